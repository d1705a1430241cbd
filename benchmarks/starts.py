"""From `streamlit run` to the first tree in Chromium, with the compile cache and without."""

import time
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.servers import serving_by_streamlit
from benchmarks.timing import REPEATS, print_table
from dtree_ui.runtime.precompiling import fill_cache
from tests.browser.dashboard import Visitor, chromium_path


def _start(browser: Any, path: str, **environment: str) -> float:
    start = time.perf_counter()
    with serving_by_streamlit(**environment) as (address, _):
        visitor = Visitor(browser, address, path)
        visitor.node(0).wait_for()
        seconds = time.perf_counter() - start
        visitor.page.close()
    return seconds


def _cold_start(browser: Any, path: str) -> float:
    with TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        return _start(browser, path, NUMBA_CACHE_DIR=empty)


def main() -> None:
    fill_cache()
    rows = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        for name, path in (("the first screen", ""), ("a link to Tree", "/tree")):
            runs = [(_start(browser, path), _cold_start(browser, path)) for _ in range(REPEATS)]
            cached, cold = map(median, zip(*runs, strict=True))
            seconds = {"cached": f"{cached:.1f} s", "with no cache": f"{cold:.1f} s"}
            rows.append({"first tree on": name, **seconds, "ratio": f"{cold / cached:.2f}"})
    print_table(rows)
