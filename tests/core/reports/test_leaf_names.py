"""A leaf is called the same in every output, and its name stays text in each."""

import io
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.project.checking import check_project
from dtree_core.project.naming import name_leaf
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.reports.action_list import list_csv
from dtree_core.reports.summary import Summary
from dtree_core.reports.workbook import make_workbook
from dtree_core.scoring.batch import score_file
from tests.core.project.projects import trained
from tests.core.project.test_naming import NEW_MONTHLY, customers

NAME = """=1+1 O'Neil "<b>" & \\n"""


@pytest.fixture(scope="module")
def rows():
    frame = pd.read_csv(io.BytesIO(customers().raw))
    frame.loc[::7, "left"] = np.nan
    return frame


@pytest.fixture(scope="module")
def project(rows):
    loaded = load(Source("a.csv", rows.to_csv(index=False).encode()))
    plain = Project.start(loaded, first_problem(loaded, "left")).with_model()
    return name_leaf(plain, int(plain.fit.model.apply(NEW_MONTHLY)[0]), NAME)


def labels(tree, frame):
    named = tree.apply(NEW_MONTHLY)[0]
    return [NAME if number == named else f"Leaf {number}" for number in tree.apply(frame)]


def in_sqlite(tree, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        return pd.read_sql(dt.to_sql(tree, details=True), database)


def in_python(tree, frame):
    exec(dt.to_python(tree, details=True), scope := {})
    return pd.DataFrame(map(scope["predict"], frame.to_dict("records")))


@pytest.mark.parametrize("run", [in_sqlite, in_python])
def test_exported_code_gives_each_rows_segment_beside_its_node(project, rows, run):
    tree = project.fit.model
    given = run(tree, rows)
    assert given["segment"].tolist() == labels(tree, rows)
    assert given["node"].tolist() == tree.apply(rows).tolist()
    assert "segment" not in run(tree.unnamed, rows)


@pytest.mark.parametrize("run", [in_sqlite, in_python])
def test_a_row_that_is_shared_among_leaves_has_no_segment(project, run):
    plain = trained(project.with_analysis(leaf_names=()), "C4.5")
    tree = name_leaf(plain, int(plain.fit.model.apply(NEW_MONTHLY)[0]), NAME).fit.model
    given = run(tree, pd.DataFrame({"tenure": [1, np.nan], "contract": "monthly"}))["segment"]
    assert given[0] == NAME
    assert pd.isna(given[1])


def test_a_scored_file_is_the_same_whether_named_before_or_after(project, rows):
    tree, raw = project.fit.model, project.source.raw
    file = score_file(tree, raw, {})
    assert file.batch.added["segment"].tolist() == labels(tree, rows)
    written = file.download.write()
    assert written == score_file(tree.unnamed, raw, {}).with_names(tree).download.write()
    cells = pd.read_csv(io.BytesIO(written))["segment"]
    assert cells.str.endswith(NAME).any()
    assert not cells.str.startswith("=").any()


def test_the_list_the_check_and_the_workbook_call_a_leaf_alike(project):
    tree = project.fit.model
    later = score_file(tree, customers(copies=7).raw, {})
    summary = Summary.of(project, check=check_project(project, later, "b.csv"))
    book = pd.read_excel(io.BytesIO(make_workbook(summary)), None, engine="calamine")
    assert book["List"]["Segment"].tolist() == labels(tree, book["List"])
    ranked = book["Segments"].dropna(subset="Rule")
    assert (ranked["Rank"][0], ranked["Segment"][0]) == (1, NAME)
    assert set(ranked["Segment"]) == set(book["List"]["Segment"])
    assert book["Rules"].dropna(subset="Name")["Leaf"].tolist() == list(tree.leaf_names)
    listed = pd.read_csv(io.BytesIO(list_csv(summary.account.listed)))
    assert listed["Segment"][0] == f"'{NAME}"


def test_pictures_and_rules_hold_the_name_as_text(project):
    tree = project.fit.model
    texts = ElementTree.fromstring(dt.to_svg(tree)).iterfind(".//{*}text")
    assert NAME in " ".join(each.text for each in texts)
    assert """=1+1 O'Neil \\"<b>\\" &amp; \\\\n""" in dt.to_dot(tree)
    assert f"# {NAME}\nIF " in dt.to_rules(tree)
