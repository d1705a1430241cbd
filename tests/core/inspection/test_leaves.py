"""Leaves' intervals, against hand calculations and by their coverage in simulation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dtree_core.data.encoding import encode_dataset
from dtree_core.inspection.intervals import Estimates, Parts, wilson_interval
from dtree_core.inspection.leaves import LeafCheck, check_leaves, leaves_table
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.models.tree import Arrivals
from dtree_core.recipes.recipe import Recipe
from dtree_core.schema import Task
from dtree_core.training.fitting import train
from tests.core.experiments import experiment_of

CLASSES, NUMBERS = Task.CLASSIFICATION, Task.REGRESSION


def parts_of(y, part, task=NUMBERS, weights=None, groups=None, n_parts=None):
    data = encode_dataset(pd.DataFrame({"x": part}), y, task, weights)
    arrivals = Arrivals(np.arange(len(y)), np.asarray(part), np.ones(len(y)))
    return Parts(replace(data, groups=groups), arrivals, n_parts or max(part) + 1)


def test_a_mean_has_students_interval_and_an_empty_or_tiny_part_has_none():
    y = np.array([3.0, 5, 4, 9, 4, 7, 7])
    found = parts_of(y, [0, 0, 0, 0, 0, 2, 2]).means()
    expected = stats.ttest_1samp(y[:5], 0).confidence_interval()
    assert (found.value[0], found.low[0], found.high[0]) == pytest.approx((5, *expected))
    assert found.n_rows.tolist() == [5, 0, 2]
    assert np.isnan([found.value[1], found.low[1], found.low[2]]).all()


def test_medians_of_each_part_with_weights():
    y, part = [1.0, 2, 3, 10, 5, 6, 7], [0, 0, 0, 0, 2, 2, 2]
    found = parts_of(y, part, weights=[1, 1, 1, 1, 5, 1, 1], n_parts=4).medians()
    np.testing.assert_equal(found.value, [2.5, np.nan, 5, np.nan])


def test_a_groups_identical_rows_count_once():
    once = np.array([0, 1, 1, 0, 1, 1, 1, 0])
    groups = np.repeat(np.arange(8), 5)
    found = parts_of(once[groups], [0] * 40, CLASSES, groups=groups).rates(np.array([1]))
    assert (found.low[0], found.high[0]) == pytest.approx(wilson_interval(5 / 8, 8))


@pytest.mark.parametrize("design", ["plain", "weights", "groups"])
@pytest.mark.parametrize("figure", ["rates", "means", "medians"])
def test_intervals_cover_the_truth_about_19_times_in_20(figure, design):
    rng, n_parts, size = np.random.default_rng(0), 1500, 60
    part = np.repeat(np.arange(n_parts), size)
    groups = np.arange(len(part)) // 4 if design == "groups" else None
    y = rng.normal(size=len(part))
    if groups is not None:
        y = 0.6 * y + 0.8 * rng.normal(size=len(part))[groups]
    weights = rng.lognormal(0, 0.7, len(part)) if design == "weights" else None
    if figure == "rates":
        parts = parts_of(y > stats.norm.ppf(0.7), part, CLASSES, weights, groups)
        found, truth = parts.rates(np.ones(n_parts)), 0.3
    else:
        found, truth = getattr(parts_of(y, part, NUMBERS, weights, groups), figure)(), 0
    covered = np.mean((found.low <= truth) & (truth <= found.high))
    assert 0.93 <= covered <= (0.995 if design == "groups" else 0.975)


def noise(seed, n_rows=2000, signal=0.0):
    rng = np.random.default_rng(seed)
    x = rng.random((3, n_rows))
    y = np.where(rng.random(n_rows) < 0.5 + signal * np.sign(x[0] - 0.5), "a", "b")
    return experiment_of(u=x[0], v=x[1], w=x[2], y=y)


def test_an_overgrown_trees_test_intervals_cover_the_true_rate_and_training_ones_would_not():
    recipe = Recipe("CART", CLASSES, {"max_leaf_nodes": 40, "min_samples_leaf": 15})
    fits = [train(recipe, noise(seed)) for seed in range(6)]
    table = pd.concat(leaves_table(fit.model, fit.experiment.test) for fit in fits).dropna()
    assert np.mean((table["test_low"] <= 0.5) & (table["test_high"] >= 0.5)) >= 0.92
    confidence = np.maximum(table["rate"], 1 - table["rate"])
    assert np.mean(wilson_interval(confidence, table["rows"])[0] <= 0.5) < 0.7
    assert all(check_leaves(fit).is_beyond_chance for fit in fits)


def test_real_leaves_hold_up():
    check = check_leaves(train(Recipe("CART", CLASSES, {"max_depth": 1}), noise(0, signal=0.3)))
    assert (check.n_judged, check.n_failing, check.is_beyond_chance) == (2, 0, False)


def test_without_test_rows_there_is_no_interval():
    fit = train(Recipe("CART", CLASSES, {"max_depth": 1}), noise(0, n_rows=30))
    assert check_leaves(fit) is None
    assert "test_low" not in leaves_table(fit.model, fit.experiment.test)


def test_a_rule_names_blanks_that_only_rows_with_no_target_have():
    x = np.append(np.arange(100.0), [np.nan] * 9)
    frame = pd.DataFrame({"x": x, "y": ["a"] * 70 + ["b"] * 30 + [None] * 9})
    experiment = make_experiment(frame, Problem("y", CLASSES, ("x",), test_share=0))
    tree = train(Recipe("CART", CLASSES, {}), experiment).model
    rules = leaves_table(tree, brief=True).set_index("node")["rule"]
    sizes = pd.Series(tree.apply(frame)).value_counts()
    assert {rules[node]: n for node, n in sizes.items()} == {
        "x ≤ 69.5 or missing": 79,
        "x > 69.5": 30,
    }


@pytest.mark.parametrize(("n_failing", "is_beyond"), [(3, False), (4, True)])
def test_chance_allows_for_the_noise_of_the_training_figures(n_failing, is_beyond):
    """A sound leaf fails 9% of the time. Of 13, 3 or more do in 10.5% of trees, and 4 in 2.4%."""
    train_rows, test_rows = (Estimates(*np.full((5, 13), n)) for n in (300, 100))
    leaves = np.arange(13)
    check = LeafCheck(leaves, train_rows, test_rows, leaves >= 0, leaves < n_failing)
    assert check.is_beyond_chance == is_beyond
