from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtree_core import CARTClassifier
from dtree_core.pruning.cost_complexity import (
    alpha_steps,
    closing_alphas,
    prune_cost_complexity,
    typical_alphas,
)
from tests.strategies import tables


def every_subtree(tree, node=0):
    """Each way to prune, as the list of its leaves."""
    yield [node]
    if not tree.is_leaf[node]:
        for parts in product(*(every_subtree(tree, child) for child in tree.children(node))):
            yield [leaf for part in parts for leaf in part]


def assert_pruning_is_the_cheapest(tree):
    risk = tree.figures.weight * tree.figures.impurity / tree.figures.weight[0]
    subtrees = list(every_subtree(tree))
    for alpha in [*typical_alphas(alpha_steps(closing_alphas(tree)))[1:], 0.00123, 0.0345]:
        costs = [risk[leaves].sum() + alpha * len(leaves) for leaves in subtrees]
        pruned = prune_cost_complexity(tree, alpha)
        expected = tree.figures.id[subtrees[np.argmin(costs)]]
        assert sorted(pruned.figures.id[pruned.is_leaf]) == sorted(expected)


@given(tables(), st.sampled_from(["gini", "entropy", "misclassification"]))
def test_pruning_finds_the_cheapest_of_all_subtrees(table, criterion):
    assert_pruning_is_the_cheapest(
        CARTClassifier(criterion=criterion, max_depth=4).fit(*table).model_
    )


def test_a_split_that_gains_nothing_goes_at_any_alpha_above_zero():
    X, y = [[0], [0], [1], [1]], [0, 1, 0, 1]
    assert CARTClassifier(ccp_alpha=0).fit(X, y).get_n_leaves() == 2
    assert CARTClassifier(ccp_alpha=1e-300).fit(X, y).get_n_leaves() == 1


def test_an_alpha_exactly_on_a_step_prunes():
    X, y = [[0], [1]], [0, 1]
    assert closing_alphas(CARTClassifier().fit(X, y).model_)[0] == pytest.approx(0.5)
    assert CARTClassifier(ccp_alpha=0.5).fit(X, y).get_n_leaves() == 1
