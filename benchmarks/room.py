"""Ten browsers with their own tables, for five minutes, while another trains on a million rows."""

import re
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import tables
from benchmarks.browser import click_node, table_file
from benchmarks.reading import csv_bytes
from benchmarks.timing import megabytes
from tests.browser.dashboard import Visitor, chromium_path, serving

N_USERS, SECONDS = 10, 300
PAGES = ("Train", "Impurity", "Pruning", "Predict", "Export")


def _own_table(user: int) -> bytes:
    table = tables.classes(2000 + 300 * user)
    return csv_bytes(table.X.add_prefix(f"user{user}_").assign(outcome=table.y))


def main() -> None:
    clicks, n_strays = [], 0
    with (
        sync_playwright() as playwright,
        serving() as (address, server),
        tempfile.TemporaryDirectory() as folder,
    ):
        browser = playwright.chromium.launch(executable_path=chromium_path())
        users = [Visitor(browser, address, "/tree").settle()]
        at_rest = megabytes("VmRSS", server.pid)
        users += [Visitor(browser, address) for _ in range(N_USERS - 1)]
        for number, user in enumerate(users):
            user.upload("table.csv", _own_table(number)).open("Tree")
        Path(folder, "million.csv").write_bytes(table_file(1_000_000))
        heavy = Visitor(browser, address).settle()
        heavy.page.locator("input[type=file]").first.set_input_files(Path(folder, "million.csv"))
        heavy.page.wait_for_selector("text=million.csv has")
        heavy.go("Train")

        start, turn = time.perf_counter(), 0
        while time.perf_counter() - start < SECONDS:
            if not heavy.page.get_by_role("button", name="Cancel").count():
                heavy.page.get_by_role("button", name="Train", exact=True).click()
            # One user's click is timed while the next changes page and the others' pages load.
            number, turn = turn % N_USERS, turn + 1
            user, other = users[number], users[(number + N_USERS // 2) % N_USERS]
            user.open("Tree").node(0).wait_for()
            user.settle()
            other.page.get_by_test_id("stSidebarNavLink").filter(
                has_text=PAGES[turn % len(PAGES)]
            ).click()
            clicks.append(click_node(user, 1 + (turn - 1) // N_USERS % 2))
            seen = user.settle().main.inner_text() + "".join(user.nodes.all_text_contents())
            n_strays += set(re.findall(r"user(\d)_", seen)) != {str(number)}
        n_faults = sum(len(user.settle().faults) for user in users)
        peak = megabytes("VmHWM", server.pid)
        for user in (*users, heavy):
            user.page.close()
        time.sleep(80)
        after = megabytes("VmRSS", server.pid)
    middle, most, worst = np.percentile(clicks, [50, 95, 100])
    print(
        f"{len(clicks)} clicks: median {middle:.2f} s, 95% within {most:.2f} s, worst {worst:.2f} s"
    )
    print(f"Errors: {n_faults}. Pages with another's data: {n_strays}")
    print(
        f"Memory: {at_rest:.0f} MB with one visitor, {peak:.0f} MB at the peak, "
        f"{after:.0f} MB after all left\n"
    )
