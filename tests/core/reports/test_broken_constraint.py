"""What leaves the app once an edit by hand has broken a monotone column."""

import html
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

from dtree_core import to_rules
from dtree_core.models import editing
from dtree_core.models.monotone import broken_constraints
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import SplitAt
from dtree_core.reports.slide import model_slide, slide_file, slide_of
from dtree_core.reports.workbook import make_workbook
from dtree_core.schema import Task
from dtree_ui.reports.report import make_report
from tests.core.reports.plans import project_of, summary_of


@pytest.fixture(scope="module")
def projects():
    """A tree that may only rise with age and pay, and the same split where it falls with age."""
    age, pay, noise = np.random.default_rng(0).integers(20, 80, (3, 400))
    table = pd.DataFrame({"age": age, "pay": pay, "y": pay - age + noise / 9})
    settings = {"max_depth": 2, "monotonic_cst": {"age": 1, "pay": 1}}
    grown = project_of(table, Recipe("CART", Task.REGRESSION, settings))
    split = editing.threshold_split(grown.experiment.train, 0, 49.5)
    return grown, grown.train(grown.fit.recipe.then(SplitAt.of(grown.fit.model, 0, split)))


def slide_text(slide):
    (page,) = Presentation(io.BytesIO(slide_file(slide))).slides
    return " ".join(each.text_frame.text for each in page.shapes if each.has_text_frame)


def test_the_title_names_only_the_columns_that_still_hold(projects):
    grown, edited = projects
    assert not broken_constraints(grown.fit.model)
    assert "monotone in age and pay" in grown.fit.recipe.title_of(grown.fit.model)
    assert list(broken_constraints(edited.fit.model)) == ["age"]
    assert "monotone in pay," in edited.fit.recipe.title_of(edited.fit.model)


def test_every_document_warns_by_the_leaves_labels_and_names_no_button(projects):
    summary, tree = summary_of(projects[1]), projects[1].fit.model
    warning = broken_constraints(tree)["age"]
    assert all(tree.label_of(leaf) in str(warning) for leaf in np.flatnonzero(tree.is_leaf))
    sheet = openpyxl.load_workbook(io.BytesIO(make_workbook(summary))).worksheets[0]
    for document in (
        slide_text(slide_of(summary)),
        slide_text(model_slide(tree, "model.json")),
        html.unescape(make_report(summary).split('<div class="chart">')[0]),
        " ".join(str(cell) for row in sheet.values for cell in row),
        summary.methods_paragraph,
        to_rules(tree),
    ):
        assert str(warning) in " ".join(document.split())
        assert "monotone in age" not in document and "Undo" not in document
