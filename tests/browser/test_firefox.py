"""The main path in Firefox."""

import os
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from tests.browser.dashboard import serving
from tests.browser.firefox import firefox_path, firefox_visitor


@pytest.fixture
def user(tmp_path):
    if not firefox_path():
        if os.environ.get("DTREE_REQUIRE_FIREFOX"):
            pytest.fail("Firefox is not installed")
        pytest.skip("Firefox is not installed, so the main path was not tried in it")
    with serving() as (address, _), firefox_visitor(tmp_path) as visitor:
        visitor.open(address)
        yield visitor


def go_next(user, title):
    user.click(".st-key-next_step a", "Next")
    user.wait_for("h1", title)


def test_a_file_goes_down_the_main_path_outlives_a_reload_and_comes_back_as_sql(user, tmp_path):
    table = pd.DataFrame({"région": ["North", "South", "West"] * 80, "météo": [*range(7, 47)] * 6})
    table["outcome"] = ["lost" if region == "West" else "kept" for region in table["région"]]
    table.to_csv(tmp_path / "shops.csv", index=False)

    user.wait_for("[data-node-id]")
    user.evaluate("navigator.storage.persist = async () => (window.hasAsked = true)")
    user.upload(tmp_path / "shops.csv")
    user.wait_for("[data-node-id]", "région")
    go_next(user, "Train")
    go_next(user, "Tree")
    user.click('[data-node-id="1"]')
    user.wait_for(".st-key-inspector")
    go_next(user, "Decide")
    user.wait_for(".js-plotly-plot .main-svg")
    assert not user.evaluate("Boolean(window.hasAsked)")["value"]  # Firefox would prompt.

    user.reload()
    user.wait_for("h1", "Decide")
    user.wait_for(".stSidebar", "shops.csv")

    go_next(user, "Export")
    user.wait_for(".stImage img")
    user.click(".stMain button", "A database")
    user.click(".st-key-sql_column input")
    user.type("answer")  # With no Enter, so the click must be held until the server has it.
    user.click(".stDownloadButton button", "SQL")
    with closing(sqlite3.connect(":memory:")) as database:
        table.drop(columns="outcome").to_sql("data", database, index=False)
        scored = pd.read_sql(user.downloaded().read_text("utf-8"), database)
    assert list(scored["answer"]) == list(table["outcome"])
    assert not user.faults
