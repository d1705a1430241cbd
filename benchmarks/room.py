"""25 visitors, each with a table of their own and all acting. Five run Compare on 20,000 × 20."""

import os
import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count, cycle
from threading import Event, Semaphore
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import tables
from benchmarks.browser import click_node
from benchmarks.reading import csv_bytes
from benchmarks.socket_visitor import SocketVisitor, visiting
from benchmarks.timing import megabytes, print_table, seconds_of
from dtree_ui.runtime.precompiling import fill_cache
from tests.browser.dashboard import Visitor, chromium_path, serving

#: `DTREE_ROOM` gives other sizes, in the same order.
N_VISITORS, N_COMPARING, COMPARED_ROWS, SECONDS = map(
    int, os.environ.get("DTREE_ROOM", "25 5 20000 180").split()
)
#: The least and most seconds of thought before a click.
THOUGHT = 1, 5
PAGES = ("impurity", "trust", "decide", "predict", "export", "learn", "upload")
ALGORITHMS = ("CHAID", "C4.5", "CART")

Click = tuple[str, Callable[[], Any]]


@dataclass
class Room:
    address: str
    seated: Semaphore = field(default_factory=lambda: Semaphore(0))
    begun: Event = field(default_factory=Event)
    ended: Event = field(default_factory=Event)
    #: By kind of click.
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    #: For each visitor, those whose column names they were sent.
    seen: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    faults: list[str] = field(default_factory=list)
    n_comparisons: int = 0

    def overhear(self, number: int, raw: bytes) -> None:
        self.seen[number] |= set(map(int, re.findall(rb"user(\d+)_", raw)))


def _own_table(number: int, n_rows: int, n_open: int = 0) -> bytes:
    """Return a visitor's file. Its first `n_open` rows have no outcome yet."""
    table = tables.classes(n_rows)
    frame = table.X.add_prefix(f"user{number}_").assign(outcome=table.y)
    return csv_bytes(frame.assign(outcome=frame["outcome"].mask(np.arange(n_rows) < n_open)))


def _exploring(user: SocketVisitor, chance: random.Random, number: int) -> Iterator[Click]:
    def change_page(page: str) -> Click:
        kind = "Trust, with its refits" if page == "trust" else "Page change"
        return kind, partial(user.go, page)

    def on_tree() -> Iterator[Click]:
        yield change_page("tree")
        for node in chance.sample(range(3), 3):
            yield "Node click", partial(user.click_node, node)

    def on_pruning() -> Iterator[Click]:
        yield change_page("pruning")
        for _ in range(3):
            yield "Pruning slider", partial(user.slide, chance.random())

    def on_train() -> Iterator[Click]:
        yield change_page("train")
        yield "Choice of algorithm", partial(user.pick, "Algorithm", next(algorithms))
        yield "Training", partial(user.press, "Train")

    def on_upload() -> Iterator[Click]:
        yield change_page("upload")
        yield "Form of a step", partial(user.pick, "Column to work on", column)
        yield "Form of a step", partial(user.pick, "Keep a row if it", "A formula")
        formula = f'"{column}" <> {next(absent_values)}'
        yield "Form of a step", partial(user.type, "Formula", formula)
        yield "Preparation step", partial(user.press, "Keep these rows")

    def with_new_file() -> Iterator[Click]:
        yield change_page("predict")
        yield "Page change", partial(user.choose, "Predict for", "A file")
        label = "A file with the model's columns, in any order"
        yield "Check of a file", partial(user.drop, label, "later.csv", later)
        yield change_page("decide")
        for percent in chance.sample(range(11, 40), 2):
            yield "Decide's list", partial(user.type, "Share to act on (%)", str(percent))
        user.find("download_button", "Download the list")
        yield change_page("predict")
        yield "Page change", partial(user.press, "Choose another file")

    def elsewhere() -> Iterator[Click]:
        yield from map(change_page, chance.sample(PAGES, 2))

    algorithms = cycle(chance.sample(ALGORITHMS, len(ALGORITHMS)))
    later, absent_values = _own_table(number, 1000, n_open=500), count(1000)
    column = later.split(b",")[0].decode()
    errands = [on_tree, on_pruning, on_train, on_upload, with_new_file, elsewhere]
    for errand in cycle(chance.sample(errands, len(errands))):
        yield from errand()


def _comparing(user: SocketVisitor, room: Room, table: bytes) -> Iterator[Click]:
    """One comparison after another, with a look at the tree now and then."""
    for lap in count(1):
        yield "Page change", partial(user.go, "compare")
        yield "Start of Compare", partial(user.press, "Run every algorithm")
        while not user.shows("Cross-validation ranks"):
            user.think(8)
            yield "Page change", partial(user.go, "tree")
            yield "Node click", partial(user.click_node, 0)
            yield "Page change", partial(user.go, "compare")
        room.n_comparisons += 1
        user.upload(f"table{lap}.csv", b"".join(table.splitlines(keepends=True)[:-lap]))


def _over_websocket(room: Room, number: int) -> None:
    compares, chance = number <= N_COMPARING, random.Random(number)
    table = _own_table(number, COMPARED_ROWS if compares else 2000 + 100 * number)
    with visiting(room.address, partial(room.overhear, number)) as user:
        user.upload("table.csv", table)
        user.go("tree")
        room.seated.release()
        room.begun.wait()
        clicks = _comparing(user, room, table) if compares else _exploring(user, chance, number)
        for kind, click in clicks:
            user.think(chance.uniform(*THOUGHT))
            if room.ended.is_set():
                break
            room.seconds[kind].append(seconds_of(click))
        room.faults += user.faults


def _in_chromium(room: Room, user: Any) -> None:
    until, chance = time.monotonic() + SECONDS, random.Random(0)
    for node in cycle((1, 2, 0)):
        user.page.wait_for_timeout(1000 * chance.uniform(*THOUGHT))
        if time.monotonic() > until:
            break
        room.seconds["Node click, in Chromium"].append(click_node(user, node))
        shown = user.settle().main.inner_text() + "".join(user.nodes.all_text_contents())
        room.overhear(0, shown.encode())
    room.faults += user.faults


def main() -> None:
    fill_cache()
    with (
        ThreadPoolExecutor(N_VISITORS) as pool,
        sync_playwright() as playwright,
        serving() as (address, server),
    ):
        browser = playwright.chromium.launch(executable_path=chromium_path())
        user = Visitor(browser, address).upload("table.csv", _own_table(0, 2000)).go("Tree")
        room, at_rest, visits = Room(address), megabytes("VmRSS", server.pid), []
        try:
            for number in range(1, N_VISITORS):
                visits.append(pool.submit(_over_websocket, room, number))
                visits[-1].add_done_callback(lambda _: room.seated.release())
                room.seated.acquire()
            room.begun.set()
            _in_chromium(room, user)
        finally:
            room.ended.set()
            room.begun.set()
        room.faults += [repr(error) for visit in visits if (error := visit.exception())]
        peak = megabytes("VmHWM", server.pid)
    _report(room)
    print(f"Memory: {at_rest:.0f} MB with one visitor, and {peak:.0f} MB at the peak\n")


def _report(room: Room) -> None:
    def row(kind: str, seconds: list[float]) -> dict[str, str]:
        figures = (f"{each:.2f}" for each in np.percentile(seconds, [50, 95, 100]))
        names = ("median", "95% within", "worst")
        return {"click": kind, "count": str(len(seconds)), **dict(zip(names, figures, strict=True))}

    every = [each for seconds in room.seconds.values() for each in seconds]
    print_table([*(row(*item) for item in sorted(room.seconds.items())), row("All", every)])
    print(f"Errors: {len(room.faults)}", *sorted(set(room.faults)), sep="\n  ")
    n_own = sum(number in seen for number, seen in room.seen.items())
    n_foreign = sum(bool(seen - {number}) for number, seen in room.seen.items())
    print(f"Visitors who were sent their own columns: {n_own}. Another's: {n_foreign}")
    print(f"Comparisons finished: {room.n_comparisons}")
