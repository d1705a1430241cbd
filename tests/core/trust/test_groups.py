"""Figures by group: against scikit-learn, and in simulations whose truth is known."""

from datetime import date, time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.scores import SCORES, score_for
from dtree_core.models.model import Predictions
from dtree_core.schema import Schema, Task
from dtree_core.trust.actions import within_budget
from dtree_core.trust.grouping import BLANK, MOST_GROUPS, grouping_of
from dtree_core.trust.groups import compare_groups, held_out_rows
from tests.core.trust.fits import experiment_of, fit_of, noise

COSTS = ((0, 9), (1, -2))
COST = score_for(Task.CLASSIFICATION, "cost", COSTS)


def rows_of(y, outputs, weights=None, subjects=None):
    n_classes = outputs.shape[1] if outputs.shape[1] > 1 else 0
    schema = Schema((), "y", tuple(range(n_classes)), positive=1 if n_classes else None)
    weights = np.ones(len(y)) if weights is None else weights
    answers = outputs.argmax(axis=1) if n_classes else outputs[:, 0]
    return Dataset(schema, np.empty((0, len(y))), y, weights, subjects), Predictions(
        outputs, answers
    )


def simulated(random, score, n_subjects, repeats=1, weighted=False):
    """Return a column that says nothing, and rows. A subject's rows are all the same."""
    subjects = np.repeat(np.arange(n_subjects), repeats)
    column = random.choice(list("abcde"), n_subjects, p=[0.5, 0.25, 0.13, 0.08, 0.04])
    if score.task is Task.REGRESSION:
        y, outputs = random.lognormal(size=n_subjects), np.full((n_subjects, 1), 1.6)
    else:
        chances = random.beta(0.7, 1.6, n_subjects).round(1)
        y, outputs = random.random(n_subjects) < chances, np.c_[1 - chances, chances]
    weights = random.lognormal(0, 0.8, len(subjects)) if weighted else None
    rows = rows_of(y[subjects], outputs[subjects], weights, subjects if repeats > 1 else None)
    return pd.Series(column[subjects], name="g"), *rows


def codes(comparison):
    return [each.code for each in comparison.findings]


REFERENCES = {
    "accuracy": lambda y, p, **w: metrics.accuracy_score(y, p.answers, **w),
    "balanced_accuracy": lambda y, p, **w: metrics.balanced_accuracy_score(y, p.answers, **w),
    "roc_auc": lambda y, p, **w: metrics.roc_auc_score(y, p.outputs[:, 1], **w),
    "log_loss": lambda y, p, **w: metrics.log_loss(y, p.outputs, **w),
    "cost": lambda y, p, **w: np.sum(
        metrics.confusion_matrix(y, p.answers, normalize="all", **w).T * COSTS
    ),
    "rmse": lambda y, p, **w: metrics.root_mean_squared_error(y, p.answers, **w),
    "mae": lambda y, p, **w: metrics.mean_absolute_error(y, p.answers, **w),
    "poisson_deviance": lambda y, p, **w: metrics.mean_poisson_deviance(y, p.answers, **w),
}


@pytest.mark.parametrize("key", SCORES)
def test_weighted_figures_are_scikit_learns(key):
    score = COST if key == "cost" else SCORES[key]
    values, data, predictions = simulated(np.random.default_rng(0), score, 600, weighted=True)
    table = compare_groups(values, data, predictions, score).table()
    assert table["group"].tolist() == list("abcde")
    for row in table.itertuples():
        own = (values == row.group).to_numpy()
        y, said, weights = data.y[own], predictions.take(own), data.weights[own]
        assert row.rows == own.sum() and row.score_low < row.score < row.score_high
        assert row.score == pytest.approx(REFERENCES[key](y, said, sample_weight=weights))
        if not data.n_classes:
            assert row.bias == pytest.approx(np.average(said.answers - y, weights=weights))
            continue
        rates = metrics.confusion_matrix(y, said.answers, sample_weight=weights, normalize="true")
        assert (row.misses, row.false_alarms) == pytest.approx((rates[1, 0], rates[0, 1]))
        assert row.acted == pytest.approx(np.average(said.answers, weights=weights))


def test_roc_auc_of_three_classes_is_scikit_learns():
    random = np.random.default_rng(0)
    y, outputs = random.integers(3, size=200), random.dirichlet([1, 1, 1], 200)
    found = compare_groups(
        pd.Series(np.arange(200) // 100), *rows_of(y, outputs), SCORES["roc_auc"]
    )
    expected = metrics.roc_auc_score(y[:100], outputs[:100], multi_class="ovr")
    assert found.figures["score"].value[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("score", "design"),
    [
        (SCORES["accuracy"], {"n_subjects": 400}),
        (SCORES["roc_auc"], {"n_subjects": 400, "weighted": True}),
        (COST, {"n_subjects": 150, "repeats": 5, "weighted": True}),
        (SCORES["rmse"], {"n_subjects": 400}),
    ],
)
def test_groups_that_do_not_differ_raise_at_most_one_alarm_in_twenty(score, design):
    random = np.random.default_rng(1)
    found = [codes(compare_groups(*simulated(random, score, **design), score)) for _ in range(100)]
    assert sum(each[0] == "no_gap_between_groups" for each in found) >= 95


@pytest.mark.parametrize("key", ["accuracy", "roc_auc", "log_loss", "mae", "rmse"])
def test_intervals_cover_the_true_score(key):
    random, score = np.random.default_rng(3), SCORES[key]
    truth = score.of(*simulated(random, score, 100_000)[1:])
    samples = (simulated(random, score, 500, repeats=2, weighted=True) for _ in range(50))
    tables = pd.concat(compare_groups(*each, score).table() for each in samples)
    assert 0.9 <= tables.dropna().eval("score_low <= @truth <= score_high").mean() < 1, truth


def test_a_real_gap_is_found_and_the_worse_group_is_named():
    random, named = np.random.default_rng(2), []
    values = pd.Series(np.where(np.arange(1000) < 250, "worse", "usual"))
    for _ in range(40):
        y = random.random(1000) < 0.4
        said = y ^ (random.random(1000) < np.where(values == "worse", 0.3, 0.15))
        rows = rows_of(y, np.c_[~said, said].astype(float))
        finding = compare_groups(values, *rows, SCORES["accuracy"]).findings[0]
        named.append((finding.values.get("group"), finding.values.get("figure")))
    assert named.count(("worse", "score")) >= 36


def test_rates_are_weighted_and_rows_of_no_weight_are_left_out():
    y, weights = np.array([1, 1, 0, 0, 0, 1]), np.array([1, 3, 1, 1, 2, 0.0])
    acted = np.array([True, False, True, False, False, True])
    rows = rows_of(y, np.c_[~acted, acted].astype(float), weights)
    found = compare_groups(pd.Series(list("aaaaab")), *rows, SCORES["accuracy"], positive=1)
    figures = found.table()[["rows", "misses", "false_alarms", "acted"]]
    assert figures.to_numpy().tolist() == [[5, 0.75, 0.25, 0.25]]
    assert codes(found) == ["only_one_group"]


def test_few_rows_or_few_subjects_are_too_few_to_tell():
    y, outputs = np.arange(200) % 2, np.eye(2)[np.arange(200) // 2 % 2]
    values, score = pd.Series(["a"] * 100 + ["b"] * 97 + ["c"] * 3), SCORES["accuracy"]
    found = compare_groups(values, *rows_of(y, outputs), score)
    assert codes(found) == ["no_gap_between_groups", "some_groups_too_small"]
    assert found.findings[1].values["groups"] == ("c",)
    few = rows_of(y, outputs, subjects=np.arange(200) // 25)
    assert codes(compare_groups(values, *few, score)) == ["groups_too_small"]


def test_a_group_of_one_class_has_no_roc_auc():
    y, outputs = np.r_[np.arange(60) % 2, np.zeros(30)], np.tile([0.6, 0.4], (90, 1))
    found = compare_groups(pd.Series(np.arange(90) // 30), *rows_of(y, outputs), SCORES["roc_auc"])
    assert found.table()["score"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (
            [*range(1, 81), None],
            ["under 20", "20 to under 40", "40 to under 60", "60 or more", BLANK],
        ),
        ([0] * 500 + list(range(5, 25)), ["under 5", "5 or more"]),
        ([2.0, 1.0, None], ["1", "2", BLANK]),
        ([None, None], [BLANK]),
        ([time(9, 30), time(8)], ["08:00:00", "09:30:00"]),
        ([date(2024, 5, 1), None], ["2024-05-01", BLANK]),
        (pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True), ["low", "high"]),
        ([*"abcdefghijkl", *"defghijkl"], [*"defghijkl", "(3 others)"]),
        (
            pd.date_range("2020-01-01", "2023-12-31", tz="Europe/Paris"),
            [
                "before 2021-01-01",
                "2021-01-01 to before 2022-01-01",
                "2022-01-01 to before 2023-01-01",
                "2023-01-01 or later",
            ],
        ),
    ],
)
def test_groups_are_named(values, names):
    assert grouping_of(pd.Series(values)).names == names


@given(st.lists(st.floats(-1e12, 1e12), min_size=MOST_GROUPS + 1, max_size=40, unique=True))
def test_each_number_is_in_the_band_that_names_it(numbers):
    names, positions = grouping_of(pd.Series(numbers))
    assert len(names) > 1
    for number, position in zip(numbers, positions, strict=True):
        words = names[position].split()
        assert words[0] == "under" or number >= float(words[0])
        assert words[-1] == "more" or number < float(words[-1])


@pytest.mark.parametrize("test_share", [0.25, 0])
def test_held_out_rows_were_not_learnt_from(test_share):
    frame = noise(200)
    frame["y"] = frame["y"].astype("boolean").mask(frame.index < 20)
    fit = fit_of(experiment_of(frame, test_share=test_share))
    positions, data, predictions = held_out_rows(fit)
    assert len(positions) == (45 if test_share else 180)
    assert data.y.tolist() == frame["y"].iloc[positions].astype(int).tolist()
    score = SCORES["accuracy"]
    expected = fit.test_score(score) if test_share else fit.cv.summary(score)[0]
    assert score.of(data, predictions) == pytest.approx(expected)


def rare_class():
    """Nobody is likelier than not to be of the class, and the long terms are the likeliest."""
    chances = np.repeat([0.3, 0.1, 0.1, 0.02], 200)
    y = np.random.default_rng(0).random(800) < chances
    terms = pd.Series(np.repeat(["long", "short"], 400), name="term")
    return terms, *rows_of(y, np.c_[1 - chances, chances]), SCORES["accuracy"]


@pytest.mark.parametrize("positive", [0, 1])
def test_where_all_rows_are_treated_alike_no_gap_is_ruled_out(positive):
    _, *rest = rare_class()
    comparison = compare_groups(pd.Series(["a", "b"] * 400), *rest, positive=positive)
    assert codes(comparison) == ["all_rows_treated_alike"] and list(comparison.figures) == ["score"]
    assert comparison.findings[0].values == {"are_acted_on": positive == 0}


def test_a_budget_acts_on_the_likeliest_and_on_a_part_of_those_that_tie():
    comparison = compare_groups(*rare_class(), plan=SimpleNamespace(share=0.375))
    assert comparison.figures["acted"].value.tolist() == pytest.approx([0.625, 0.125])
    assert comparison.beyond_chance("acted").all()
    assert comparison.action_rule.values == {"name": "1", "share": 0.375}


def test_a_plan_with_a_cut_off_acts_by_its_own_answers():
    plan = SimpleNamespace(answers=lambda outputs: 1 * (outputs[:, 1] >= 0.1))
    assert compare_groups(*rare_class(), plan=plan).figures["acted"].value.tolist() == [1, 0.5]


def test_a_budget_is_a_share_of_the_weight():
    acted = within_budget(np.array([0.1, 0.3, 0.2, 0.2]), np.array([4.0, 2, 1, 3]), 0.3)
    assert acted.tolist() == [0, 1, 0.25, 0.25]
