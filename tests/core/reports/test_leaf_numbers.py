"""A pruned tree's leaves have the same numbers in every form, though these skip some."""

import io
import re
import sqlite3
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd

from dtree_core import to_python, to_sql
from dtree_core.codegen.rules import rules_table
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import PruneAt, path_to
from dtree_core.render.dot import to_dot
from dtree_core.render.svg import to_svg
from dtree_core.reports.slide import slide_of
from dtree_core.reports.workbook import make_workbook
from dtree_core.schema import Task
from dtree_core.scoring.batch import score_file
from dtree_ui.reports.report import make_report
from tests.core.reports.plans import project_of, summary_of


def numbers_in(text):
    return set(map(int, re.findall(r"[Ll]eaf (\d+)", text)))


def test_every_export_numbers_the_leaves_alike():
    x = np.arange(400) % 4
    table = pd.DataFrame({"x": x, "y": 10.5 * x + np.arange(400) / 999})
    grown = project_of(table, Recipe("CART", Task.REGRESSION, {"max_depth": 2}))
    project = grown.train(grown.fit.recipe.then(PruneAt(path_to(grown.fit.model, 1))))
    tree, summary, rows = project.fit.model, summary_of(project), pd.DataFrame({"x": range(4)})
    expected = [1, 1, 5, 6]

    assert tree.apply(rows).tolist() == expected
    exec(to_python(tree, details=True), scope := {})
    assert [scope["predict"]({"x": each})["node"] for each in range(4)] == expected
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("data", database, index=False)
        assert pd.read_sql(to_sql(tree, details=True), database)["node"].tolist() == expected
    scored = score_file(tree, rows.to_csv(index=False).encode(), {}).batch.added
    assert [numbers_in(rule) for rule in scored["rule"]] == [{each} for each in expected]
    assert set(rules_table(tree)["Leaf"]) == set(expected)
    book = openpyxl.load_workbook(io.BytesIO(make_workbook(summary)))
    for text in (
        to_dot(tree),
        to_svg(tree),
        repr(slide_of(summary)),
        make_report(summary).split("<script")[0],
        repr([list(sheet.values) for sheet in book]),
    ):
        assert numbers_in(text) == set(expected)
