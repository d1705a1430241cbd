"""Peak memory as one visitor takes 100,000 × 20 through all eleven pages."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import click_node, table_file
from benchmarks.servers import serving_by_streamlit, weighing
from benchmarks.timing import megabytes, print_table
from dtree_ui.runtime.precompiling import fill_cache
from dtree_ui.widgets.pages import PAGES
from tests.browser.dashboard import Visitor, chromium_path

#: `DTREE_JOURNEY` gives another size.
N_ROWS = int(os.environ.get("DTREE_JOURNEY", "100000"))
_DOCS = Path(__file__).parents[1] / "docs"
_LONGEST_WAIT = 1_800_000
#: The secrets that `docs/deploy.md` gives for Community Cloud.
CLOUD = dict(
    re.findall(r'^(DTREE_\w+) = "(.+)"$', (_DOCS / "deploy.md").read_text("utf-8"), re.MULTILINE)
)


def _visit(user: Any, title: str) -> None:
    user.go(title)
    if title == "Upload":
        user.upload("large.csv", table_file(N_ROWS))
    elif title == "Train":  # The boosted model is fitted behind the page.
        expect(user.main).not_to_contain_text("Measuring a boosted model")
    elif title == "Tree":
        click_node(user, 1)
    elif title == "Export":
        if (
            user.choose("A meeting")
            .choose("Report")
            .page.get_by_role("button", name="Prepare the report")
            .count()
        ):
            user.press("Prepare the report")
        user.download("Report")
    elif title == "Compare":
        for button in user.page.get_by_role("button", name="Run every algorithm").all():
            button.click()  # A small table has begun without being asked.
        user.page.wait_for_selector("text=Cross-validation ranks")
    user.settle()


def _peaks(browser: Any, **environment: str) -> dict[str, str]:
    """By the end of each page: the server's, and in brackets with the process that compiles."""
    peaks = {}
    with serving_by_streamlit(**environment) as (address, server), weighing(server) as readings:
        user = Visitor(browser, address)
        user.page.set_default_timeout(_LONGEST_WAIT)
        # Compare comes last, on top of all that the other pages keep.
        for page in sorted(PAGES.values(), key=lambda page: page.title == "Compare"):
            _visit(user, page.title)
            own = megabytes("VmHWM", server)
            peaks[page.title] = f"{own:.0f} ({max(own, *readings):.0f}) MB"
        user.page.close()
    return peaks


def main() -> None:
    fill_cache()
    expect.set_options(timeout=_LONGEST_WAIT)
    with sync_playwright() as playwright, TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        settings = {
            "every thread": {},
            "Community Cloud": CLOUD,
            "Community Cloud, no compile cache": CLOUD | {"NUMBA_CACHE_DIR": empty},
        }
        runs = {name: _peaks(browser, **each) for name, each in settings.items()}
    print_table(pd.DataFrame(runs).reset_index(names="by the end of").to_dict("records"))
