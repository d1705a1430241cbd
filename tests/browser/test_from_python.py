"""`open_dashboard`, as a notebook or a script calls it."""

import socket
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from sklearn.tree import DecisionTreeClassifier

import dtree_core as dt
from dtree_core.schema import Kind
from dtree_ui import open_dashboard
from dtree_ui.shell.from_python import _project_of
from tests.browser.dashboard import Visitor

STAFF = pd.DataFrame({"pay": [1, 2, 8, 9], "left": ["no", "no", "yes", "yes"]})


def test_it_shows_a_scikit_learn_tree_on_this_computer_only(browser):
    theirs = DecisionTreeClassifier(class_weight={"yes": 2}).fit(STAFF[["pay"]], STAFF["left"])
    model = dt.from_sklearn(theirs, target="left")
    dashboard = open_dashboard(STAFF, model, browser=False, wait=False)
    port = urlsplit(dashboard.url).port
    try:
        sockets = psutil.Process(dashboard._process.pid).net_connections()
        assert [one.laddr for one in sockets if one.status == "LISTEN"] == [("127.0.0.1", port)]
        visitor = Visitor(browser, dashboard.url)
        expect(visitor.node(0)).to_contain_text("pay")
        visitor.node(2).click()
        expect(visitor.main).to_contain_text("scikit-learn grew the tree no further")
        expect(visitor.go("Predict").choose("One row").main).to_contain_text("yes: 100.0%")
        expect(visitor.export("A spreadsheet", "Rules").main).to_contain_text("pay")
        expect(visitor.go("Upload").main).to_contain_text("4 rows")
        assert visitor.page.evaluate("indexedDB.databases()") == []
        visitor.page.close()
    finally:
        dashboard.stop()
    assert repr(dashboard) == "A stopped dashboard"


def test_the_columns_keep_their_types():
    table = pd.DataFrame(
        {
            "size": pd.Categorical(["S", "L", None, "M"], ["S", "M", "L"], ordered=True),
            "band": pd.cut([1, 5, 20, 5], [0, 2, 10, 100]),
            "month": pd.period_range("2024-01", periods=4, freq="M"),
            "mixed": [1, "a", None, 2.5],
            7: [0.1, np.nan, 0.30000000000000004, 4],
            "y": [True, False, True, False],
        },
        index=[5, 5, 3, 1],
    )
    project = _project_of(table, None, "y")
    frame, columns = project.loaded.table.frame, project.loaded.columns
    kinds = [Kind.ORDINAL, Kind.ORDINAL, Kind.DATE, Kind.NOMINAL, Kind.NUMERIC, Kind.NOMINAL]
    assert [column.kind for column in columns.values()] == kinds
    assert list(frame["size"].cat.categories) == ["S", "M", "L"]
    assert list(frame["band"].cat.categories) == ["(0, 2]", "(2, 10]", "(10, 100]"]
    assert frame["mixed"].isna().tolist() == [False, False, True, False]
    np.testing.assert_array_equal(frame["7"], table[7])


def test_a_categorical_stays_one_whatever_its_levels_look_like():
    levels = {"shop": [1, 2, 3, None], "region": ["NA", "EU", "eu", None], "y": range(20)}
    table = pd.DataFrame({name: np.resize(list(each), 80) for name, each in levels.items()})
    project = _project_of(table.astype("category"), None, "y")
    frame = project.loaded.table.frame
    assert {column.kind for column in project.loaded.columns.values()} == {Kind.NOMINAL}
    assert frame.nunique().tolist() == [3, 3, 20] and frame.isna().sum().tolist() == [20, 20, 0]
    assert project.experiment.train.n_classes == 20


def test_faults_are_raised_in_the_callers_program():
    with pytest.raises(dt.DataError, match="no column 'gone'"):
        open_dashboard(STAFF, target="gone")
    with pytest.raises(TypeError, match="fit it first"):
        open_dashboard(STAFF, dt.CARTClassifier())
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(dt.DataError, match="Port"):
        open_dashboard(STAFF, port=taken.getsockname()[1])
