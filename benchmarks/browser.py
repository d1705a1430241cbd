"""What one user waits for in Chromium, with 100,000 × 20 loaded."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import tables
from benchmarks.reading import csv_bytes
from benchmarks.timing import print_table, seconds_of
from dtree_ui.runtime.precompiling import fill_cache
from tests.browser.dashboard import Visitor, chromium_path, serving

#: In the page: do something, and give the seconds until the frame after a text has changed.
_UNTIL_CHANGE = """async (target, [event, options, watched]) => {
  const text = () => document.querySelector(watched)?.textContent;
  const [before, start] = [text(), performance.now()];
  const Event = event === "click" ? MouseEvent : KeyboardEvent;
  target.dispatchEvent(new Event(event, { bubbles: true, composed: true, ...options }));
  if (event === "keydown") target.dispatchEvent(new Event("keyup", { bubbles: true, ...options }));
  while (text() === before || !text()) {
    if (performance.now() - start > 60_000) throw new Error(`${watched} did not change`);
    await new Promise(requestAnimationFrame);
  }
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def table_file(n_rows: int) -> bytes:
    table = tables.classes(n_rows)
    return csv_bytes(table.X.assign(outcome=table.y))


def click_node(user: Any, number: int) -> float:
    """Seconds until the inspector shows it."""
    watched = ".st-key-inspector strong"
    return user.node(number).locator(".card").evaluate(_UNTIL_CHANGE, ["click", {}, watched])


def _retype(
    user: Any, label: str, values: range = range(2, 9), watched: str = "[data-testid=stMain] h5"
) -> float:
    """The median seconds from Enter to a new text, by default the leading sentence."""
    box, seconds = user.page.get_by_role("textbox", name=label), []
    enter = ["keydown", {"key": "Enter"}, watched]
    for value in values:
        user.settle()
        box.fill(str(value))
        seconds.append(box.evaluate(_UNTIL_CHANGE, enter))
    return median(seconds)


def _reload(user: Any, selector: str) -> float:
    return seconds_of(lambda: (user.page.reload(), user.page.wait_for_selector(selector)))


def _check_file(user: Any, seed: int) -> float:
    """Seconds from dropping a later file to the sentence that says whether the model holds."""
    table = tables.classes(100_000)
    later = table.X + np.random.default_rng(seed).normal(0, 0.01, table.X.shape)
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "later.csv").write_bytes(csv_bytes(later.assign(outcome=table.y)))
        box = user.settle().main.locator("input[type=file]")
        headline = user.main.get_by_text("Does it hold?")
        seconds = seconds_of(lambda: (box.set_input_files(file), headline.wait_for()))
    user.settle().click("Choose another file")
    return seconds


def _try_filter(user: Any) -> float:
    """The median seconds from Enter to the number of rows that a filter keeps."""
    user.page.get_by_role("button", name="Keep these rows").scroll_into_view_if_needed()
    user.settle().pick("Column to work on", "c0")
    return _retype(user, "Value", range(2, -5, -1), ".st-key-column_panel [data-testid=stProgress]")


def _take_filter(user: Any) -> float:
    """Seconds from the button to the step in the list, with the model trained again."""
    button = user.settle().page.get_by_role("button", name="Keep these rows")
    return button.evaluate(_UNTIL_CHANGE, ["click", {}, ".st-key-steps"])


def main() -> None:
    fill_cache()
    figures = {}
    with sync_playwright() as playwright, serving() as (address, _):
        browser = playwright.chromium.launch(executable_path=chromium_path())
        user = Visitor(browser, address).upload("large.csv", table_file(100_000))
        figures["Train with defaults, to the drawn tree"] = seconds_of(
            lambda: user.open("Tree").node(0).wait_for()
        )
        figures["Node click"] = median(
            click_node(user.settle(), node) for node in (0, 1, 2, 1, 0, 2, 1)
        )
        slider = user.go("Pruning").page.get_by_role("slider")
        slider.focus()
        step = ["keydown", {"key": "ArrowRight"}, "[data-testid=stMain] strong"]
        figures["Pruning slider"] = median(
            user.settle() and slider.evaluate(_UNTIL_CHANGE, step) for _ in range(7)
        )
        figures["Decide: a new budget"] = _retype(user.go("Decide"), "Share to act on (%)")
        user.choose("Costs of mistakes")
        figures["Decide: a new cost"] = _retype(user, "A miss costs")
        figures["Reload, to the restored page"] = median(
            _reload(user.go("Upload"), "text=large.csv has") for _ in range(5)
        )
        figures["Reload, to the restored tree"] = median(
            _reload(user.go("Tree"), "[data-node-id]") for _ in range(5)
        )
        user.go("Predict").choose("A file")
        figures["A later file, to its check"] = median(_check_file(user, seed) for seed in range(3))
        figures["Prepare: the rows that a filter keeps"] = _try_filter(user.go("Upload"))
        figures["Prepare: the filter taken, and the model trained"] = _take_filter(user)
    print_table(
        [{"moment": name, "seconds": f"{seconds:.2f}"} for name, seconds in figures.items()]
    )
