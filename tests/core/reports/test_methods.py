"""The methods paragraph, in the cases in which one of its sentences would be false."""

import html
import io
import re
from functools import cache

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import metrics

import dtree_core as dt
from dtree_core.checks.table_warnings import table_warnings
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.models.search_notes import search_note
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.recipes.recipe import default_recipe
from dtree_core.recipes.steps import Decision, GrowAt, Merge, Prune, PruneAt, SplitAt, Turn
from dtree_core.reports.methods_text import methods_paragraph, reference_list
from dtree_core.reports.workbook import make_workbook
from dtree_core.schema import Kind, Task
from dtree_core.training import fitting
from dtree_ui.reports.report import make_report
from tests.core.reports.plans import project_of, summary_of


@cache
def table():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 120)).round(2)
    amount = x + z / 2 + rng.normal(size=120) / 2
    return pd.DataFrame(
        {"x": x, "z": np.where(z > 1.5, np.nan, z), "y": np.where(amount > 0, "yes", "no")}
    ).assign(amount=amount, day=range(120), shop=np.arange(120) // 4, n=np.arange(120) % 3)


def fit_of(algorithm="CART", *steps, frame=None, settings=None, decision=None, **problem):
    target = problem.pop("target", "y")
    task = Task.CLASSIFICATION if target == "y" else Task.REGRESSION
    asked = Problem(target, task, ("x", "z"), **problem)
    experiment = make_experiment(table() if frame is None else frame, asked)
    recipe = default_recipe(experiment, algorithm).with_settings(**settings or {})
    return fitting.train(recipe.with_steps(steps).with_decision(decision), experiment)


def said(*arguments, **options):
    """The paragraph, which must cite just what its list of references holds."""
    fit = fit_of(*arguments, **options)
    text = methods_paragraph(fit, "t.csv")
    listed = "\n".join(reference_list(fit.recipe))
    assert set(re.findall(r"\(\d{4}\)", text)) == set(re.findall(r"\(\d{4}\)", listed)) != set()
    assert not re.search(r"\b(None|nan|True|False)\b", text)
    return text


@pytest.mark.parametrize(
    ("name", "task"), [(name, task) for name, a in ALGORITHMS.items() for task in a.estimators]
)
def test_every_algorithm_is_named_with_its_settings_and_the_version(name, task):
    is_number = task is Task.REGRESSION
    text = said(name, target="amount" if is_number else "y")
    assert ALGORITHMS[name].full_name in text and f"Lab {dt.__version__}," in text
    hidden = {"costs", "min_weight_fraction_leaf", "monotonic_cst"}  # Named only when set.
    for key, setting in ALGORITHMS[name].settings(task).items():
        assert key in hidden or key == "ccp_alpha" or setting.label.lower() in text
    for words in ("stratified", "within each class", "2 classes"):
        assert (words in text) != is_number
    assert ("nested" in text) == (name == "CART")
    assert not re.search("optimistic|by hand|step|weighted by|left out", text)


def test_the_rows_and_test_scores_are_those_of_the_table():
    frame = table().assign(y=table().y.mask(table().day < 3))
    fit = fit_of(frame=frame, weight="n", seed=4)
    text, test = methods_paragraph(fit, "t.csv"), frame.iloc[fit.experiment.test_rows]
    assert f"120 rows: {78 - len(test)} for training, {len(test)} for testing" in text
    assert "3 left out for having no target and 39 left out for a weight of 0" in text
    assert "seed 4" in text and "numbers of identical rows" in text
    right = metrics.accuracy_score(test.y, fit.model.predict(test), sample_weight=test.n)
    assert f"test rows, the scores were accuracy {right:.1%}" in text
    assert f"mean scores were accuracy {np.mean(fit.cv.fold_scores['accuracy']):.1%}" in text
    assert "sampling weights" in said(weight="n", counts=False)


def test_roles_change_how_the_rows_are_said_to_be_divided():
    by_time, by_group = said(time="day", copies_together=True), said(group="shop")
    assert "the latest" in by_time and "forward in time" in by_time
    assert not re.search("random|stratified|seed|duplicate", by_time)
    assert "(the groups that began latest)" in said(time="day", group="shop")
    assert "same “shop” stayed together" in by_group
    assert not re.search("stratified|each class", by_group)
    assert "duplicate rows kept together" in said(copies_together=True)
    assert "time of its first row" in said(time="day", group="shop")


@pytest.mark.parametrize("method", METHODS)
def test_a_first_pruning_replaces_the_algorithms_own(method):
    algorithm = {"confidence": "C4.5", "terms": "MARS"}.get(method, "CART")
    value = {"cost_complexity": 0.02, "error_based": 0.1, "confidence": 0.1, "reduced_error": 1}
    text = said(algorithm, Prune(method, value.get(method, 2)))
    assert "Starting from the unpruned model" in text and "optimistic" in text
    assert not re.search("nested|chose the|minimum leaves|judged by|leaves = 20|0\\.25;", text)
    assert ("thus grown on 60 of" in text) == (method == "reduced_error")


@pytest.mark.parametrize("algorithm", ["C4.5", "C5.0"])
def test_settings_of_a_pruning_that_was_not_made_are_not_listed(algorithm):
    own = "confidence factor|prune = on|raise subtrees|global pruning"
    assert re.search(own, said(algorithm))
    assert not re.search(own, said(algorithm, Prune("depth", 1)))


def test_a_pruning_that_was_turned_off_is_not_described():
    assert not re.search("confidence|raise", said("C4.5", settings={"prune": False}))
    assert not re.search("judged by|minimum leaves|chose the", said(settings={"ccp_alpha": 0.1}))
    assert not re.search("reduced-error|1987", said("CART", Prune("reduced_error", 0)))


def test_a_size_that_the_scoring_folds_chose_is_not_called_nested(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CELLS_TO_NEST", 0)
    text = said()
    assert "optimistic" in text and "nested" not in text


def test_edits_are_listed_in_order_and_have_no_cross_validated_score():
    split = SplitAt((), "z", Kind.NUMERIC, (0, 1), (1.0, 0.0), (0.0,))
    left = (Turn("z", 0),)
    text = said("CART", split, GrowAt(left), PruneAt(left), Merge(), test_share=0)
    assert re.search(
        r"\(1\) splitting the root on “z” by hand; \(2\) .* regrowing .*"
        r"\(3\) making a leaf of a node at depth 1 by hand; \(4\) merging",
        text,
    )
    assert "not cross-validated" in text and "On its own training rows" in text
    assert not re.search("mean scores|test rows|nested", text)


def test_a_decision_rule_is_given_with_its_costs():
    costs = [[0, 5], [1, 0]]
    by_cost = said(decision=Decision(costs))
    assert "least expected cost" in by_cost and "treating “yes” as “no” costs 5" in by_cost
    assert "optimistic" not in by_cost
    tuned = said(decision=Decision(costs, "yes", 0.3))
    assert "at least 30%" in tuned and "guide the cut-off" in tuned
    assert "treating “yes” as “no” costs 5" in said("C5.0", settings={"costs": costs})


def test_boosting_and_the_search_claim_only_what_happened():
    assert "unboosted" in said("C5.0", settings={"trials": 2})
    assert re.search(
        r"kept \d of the 5 trials.* rules in all",
        said("C5.0", settings={"trials": 5, "rules": True}),
    )
    for settings, code in (({}, "proven_best"), ({"max_work": 1}, "best_found")):
        fit = fit_of("Optimal tree", settings=settings)
        note = search_note(fit.model)
        assert note.code == code and str(note) in methods_paragraph(fit, "t.csv")
    assert "Proven" not in said("Optimal tree", PruneAt(()))


def test_a_score_that_some_fold_cannot_measure_is_left_out():
    text = said(frame=table().head(20).assign(y=["yes"] * 2 + ["no"] * 18))
    assert "ROC AUC" not in text and "is left out" in text and "No rows were set aside" in text


def test_the_report_and_the_workbook_hold_the_same_paragraph():
    project = project_of(table()[["x", "z", "y"]].rename(columns={"x": "<b>x"}))
    summary = summary_of(project)
    parts = [methods_paragraph(project.fit, "table.csv"), *reference_list(project.fit.recipe)]
    sheet = openpyxl.load_workbook(io.BytesIO(make_workbook(summary)))["Method"]
    assert [row[0] for row in sheet.values] == [parts[0], "References", *parts[1:]]
    report = make_report(summary)
    assert all(part in html.unescape(report) for part in parts) and "“<b>x”" not in report


def test_a_leak_goes_with_the_scores_that_it_flatters():
    fit = fit_of(frame=table().assign(z=lambda frame: 1.0 * (frame["y"] == "yes")))
    (leak,) = table_warnings(fit.experiment).leaks
    assert leak.values["column"] == "z" and str(leak) in methods_paragraph(fit, "t.csv")
