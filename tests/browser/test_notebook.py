"""A notebook that a real kernel ran, saved as HTML, and opened with no network."""

import base64
import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

NAME = "</script><script>alert(1)</script>$x$"
CELLS = [
    f"""
import numpy as np, pandas as pd, dtree_core as dt
x = np.arange(2000)
X, y = pd.DataFrame({{{NAME!r}: x}}), pd.Series(np.array(list("abcd"))[x // 500], name="Group")
small = dt.CARTClassifier().fit(X, y)
small
""",
    "small.model_",
    "dt.CARTRegressor().fit(X, x)",
]


@pytest.fixture(scope="module")
def notebook(browser):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    return NotebookClient(notebook, timeout=600, startup_timeout=300).execute()


@pytest.fixture
def opened(browser, notebook, tmp_path):
    contexts, faults = [], []

    def opened(theme="light", scripts=True):
        html = HTMLExporter(theme=theme).from_notebook_node(notebook)[0]
        saved = tmp_path / "saved.html"
        saved.write_text(html if scripts else re.sub("<script.*?</script>", "", html, flags=re.S))
        contexts.append(browser.new_context(offline=True, viewport={"width": 1100, "height": 700}))
        page = contexts[-1].new_page()
        page.on("dialog", lambda dialog: (faults.append("a script ran"), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(saved.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


def camera(view):
    return view.locator(".stage > svg > g").get_attribute("transform")


def test_two_views_of_one_tree_fold_and_zoom_apart(opened):
    page = opened()
    first, second = page.locator(".viewer").all()[:2]
    for view in (first, second):
        expect(view.locator("[data-node-id]")).to_have_count(7)
    expect(page.locator("img:visible")).to_have_count(0)
    assert NAME in first.locator('[data-node-id="0"] title').first.text_content()
    before = camera(first), camera(second)
    first.get_by_role("button", name="Zoom in").click()
    assert camera(first) != before[0]
    first.locator('[data-node-id="0"] .fold').click()
    expect(first.locator("[data-node-id]")).to_have_count(1)
    expect(second.locator("[data-node-id]")).to_have_count(7)
    assert camera(second) == before[1]


def test_the_wheel_over_a_tree_scrolls_the_page(opened):
    page = opened()
    view = page.locator(".viewer").first
    view.hover()
    before, top = camera(view), view.bounding_box()["y"]
    page.mouse.wheel(0, 200)
    page.wait_for_function(
        "([view, top]) => view.getBoundingClientRect().y < top", arg=[view.element_handle(), top]
    )
    assert camera(view) == before


def test_a_large_tree_says_where_it_stops(opened):
    page = opened()
    view = page.locator(".viewer").last
    expect(page.get_by_text("of the tree's 3,999 nodes")).to_be_visible()
    view.get_by_label("Depth shown").select_option("10")
    ends = view.locator(".absent").all_text_contents()
    assert sum(int(end.removesuffix(" leaves not shown")) for end in ends) == 2000


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_view_takes_the_notebooks_theme(opened, theme):
    view = opened(theme).locator(".viewer").first
    ink, paper = (
        int(re.findall(r"\d+", part.first.evaluate("part => getComputedStyle(part).fill"))[0])
        for part in (view.locator(".card text"), view.locator(".card .paper"))
    )
    assert (paper - ink if theme == "light" else ink - paper) > 200


def test_without_scripts_the_picture_shows(opened):
    page = opened(scripts=False)
    pictures = page.locator("img:visible")
    expect(pictures).to_have_count(3)
    assert all(pictures.evaluate_all("all => all.map(each => each.naturalWidth)"))
    small, _, large = (
        base64.b64decode(each.get_attribute("src").partition(",")[2]).decode()
        for each in pictures.all()
    )
    assert small.count("data-node-id") == 7 and "is cut at depth" not in small
    assert "is cut at depth 3" in large
