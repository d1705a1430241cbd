"""The pruning methods, on binary and multiway trees."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.data.encoding import encode_dataset
from dtree_core.model_selection.reduced_error import prune_reduced_error
from dtree_core.model_selection.scores import score_for
from dtree_core.models.node_statistics import measure, measured_tree
from dtree_core.models.split import Split
from dtree_core.models.tree import routes_of
from dtree_core.pruning.error_based import _estimates, normal_deviate, prune_error_based
from dtree_core.pruning.redundant_splits import merge_same_answers
from dtree_core.schema import Task
from tests.core.pruning.test_cost_complexity import assert_pruning_is_the_cheapest, every_subtree
from tests.strategies import tables

THREE = {"branch_of": (0, 1, 2), "blank_shares": (1.0, 0.0, 0.0)}
FAN = Split(feature=0, levels=(0, 1, 2), **THREE)
BANDS = Split(feature=1, cuts=(0.5, 1.5), **THREE)


def fanned(levels, y, split=FAN):
    X = pd.DataFrame({"level": list(levels), "x": [float("abc".index(v)) for v in levels]})
    data = encode_dataset(X, list(y), Task.CLASSIFICATION)
    return measured_tree(routes_of([split, None, None, None]), data, "gini")


@st.composite
def multiway(draw):
    """A three-way tree of depth 2, the rows that it was measured on, and some other rows."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    X = pd.DataFrame({"level": list("abc") * 30, "x": rng.integers(0, 3, 90)})
    data = encode_dataset(X, rng.integers(0, 3, 90), Task.CLASSIFICATION, rng.uniform(1, 2, 90))
    train, held = data.take(np.arange(60)), data.take(np.arange(60, 90))
    return measured_tree(routes_of([FAN, *[BANDS] * 3, *[None] * 9]), train, "gini"), train, held


@given(multiway())
def test_cost_complexity_on_multiway_trees(case):
    assert_pruning_is_the_cheapest(case[0])


def assert_reduced_error_is_the_best(tree, held):
    score = score_for(held.task)

    def merit(subtree):
        value = score.of(held, subtree.predictions(held.columns))
        return round(-value if score.higher_is_better else value, 10), subtree.n_leaves

    masks = (np.isin(np.arange(tree.n_nodes), leaves) for leaves in every_subtree(tree))
    pruned = prune_reduced_error(tree, held, score)
    assert merit(pruned) == min(merit(tree.collapse(mask)) for mask in masks)


@given(multiway())
def test_reduced_error_on_multiway_trees(case):
    assert_reduced_error_is_the_best(case[0], case[2])


@given(tables(classes=st.just(0)))
def test_reduced_error_on_regression_trees(table):
    data = encode_dataset(*table[:2], Task.REGRESSION, table[2])
    even = np.arange(data.n_rows) % 2 == 0
    tree = CARTRegressor(max_depth=3)._grow(data.take(even))
    assert_reduced_error_is_the_best(tree, data.take(~even))


def test_error_based_pruning_by_hand():
    """Faultless leaves of 6, 9 and 1 rows are charged 3.27 errors; one leaf of 16, only 2.48."""
    weight, errors = np.array([6.0, 9, 1, 16]), np.array([0.0, 0, 0, 1])
    estimates = _estimates(weight, errors, 0.25, normal_deviate(0.25))
    assert estimates == pytest.approx([1.238, 1.285, 0.75, 2.476], abs=1e-3)
    assert prune_error_based(fanned("a" * 6 + "b" * 9 + "c", "D" * 15 + "R")).n_leaves == 1
    assert prune_error_based(fanned("a" * 6 + "b" * 9 + "ccc", "D" * 15 + "RRR")).n_leaves == 3


def test_a_lower_confidence_prunes_more_and_the_scale_of_weights_does_not():
    rng = np.random.default_rng(0)
    X = rng.random((600, 3))
    y = X[:, 0] + rng.normal(0, 0.3, 600) > 0.5
    tree, heavy = (CARTClassifier().fit(X, y, weight).model_ for weight in (1, 100))
    sizes = [prune_error_based(tree, confidence).n_leaves for confidence in (0.001, 0.1, 0.5)]
    assert sizes[0] < sizes[1] < sizes[2] <= tree.n_leaves
    assert prune_error_based(heavy, 0.1).n_leaves == sizes[1]


def test_two_leaves_that_both_say_a_are_merged():
    tree = CARTClassifier(max_depth=1).fit([[x] for x in range(8)], list("AAAAABAA")).model_
    assert (tree.n_leaves, merge_same_answers(tree).n_leaves) == (2, 1)


def test_levels_are_joined_anywhere_but_intervals_only_side_by_side():
    assert merge_same_answers(fanned("abc", "ABA")).split(0).branch_of == (0, 1, 0)
    assert merge_same_answers(fanned("abc", "ABA", BANDS)).split(0).branch_of == (0, 1, 2)
    assert merge_same_answers(fanned("abc", "ABB", BANDS)).split(0).branch_of == (0, 1, 1)


@given(multiway())
def test_merging_changes_no_answer_and_keeps_the_figures_true(case):
    tree, train, held = case
    merged = merge_same_answers(tree)
    assert merged.answers(held.columns).tolist() == tree.answers(held.columns).tolist()
    afresh = measure(merged, train)
    np.testing.assert_allclose(merged.figures.class_weights, afresh.class_weights)
    np.testing.assert_allclose(merged.figures.impurity, afresh.impurity, atol=1e-12)
