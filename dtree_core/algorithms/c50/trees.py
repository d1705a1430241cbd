"""One C5.0 tree: grown, pruned node by node, then pruned as a whole."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtree_core.algorithms.multiway.choice import Choice, Method, plain_choice
from dtree_core.algorithms.multiway.growth import Grower, Limits
from dtree_core.algorithms.multiway.mutable_tree import MutableTree
from dtree_core.algorithms.multiway.rows import present_rows
from dtree_core.algorithms.multiway.subtree_raising import Bound, Raising, prune
from dtree_core.compiled import kernel
from dtree_core.data.dataset import Dataset
from dtree_core.models.class_tables import for_each_node
from dtree_core.models.conditions import path_conditions
from dtree_core.models.node_statistics import measure
from dtree_core.models.tree import Tree
from dtree_core.pruning.redundant_splits import join_siblings, joined_tree

#: The normal deviates that C5.0 interpolates between: 0.6925 at a confidence of 0.25.
_CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1)
_DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)
#: A branch that weighs no more is empty.
EMPTY = 0.05


@dataclass(frozen=True, eq=False)
class Settings:
    #: None leaves the tree unpruned.
    confidence: float | None
    min_cases: float
    subsets: bool
    global_pruning: bool
    allowed: np.ndarray
    #: What each class's rows weigh for their costs.
    class_factors: np.ndarray
    filters_gain: bool = True
    #: Limited after the first trial of boosting, which also stops regrowing.
    leaves_per_row: float = np.inf


def grow_tree(data: Dataset, settings: Settings) -> Tree:
    factors = settings.class_factors
    weighted = data.reweighted(data.weights * factors[data.y])
    min_cases = settings.min_cases * float(factors.min())
    limits = Limits(
        min_cases, purity=0.999, least_branch=EMPTY, collapse_share=0.999, collapse_margin=0.0
    )
    growing = MutableTree(weighted, data.order(), factors)
    grower = Grower(growing, _choice(growing, settings), limits)
    grower.grow(0, present_rows(weighted.weights))
    if settings.confidence is not None:
        deviate = float(np.interp(settings.confidence, _CONFIDENCES, _DEVIATES))
        bound = Bound(settings.confidence, deviate, ceiling=0.67, light=min_cases)
        regrow = grower.grow if settings.leaves_per_row == np.inf else None
        prune(growing, bound, Raising.HEAVIEST_BRANCH, regrow)
    tree = growing.finish()
    if settings.confidence is not None and settings.global_pruning:
        tree = _prune_globally(tree, weighted)
    tidied = _tidied(tree, fuses_empty=settings.subsets)
    return tree if tidied is tree else replace(tidied, figures=measure(tidied, weighted))


def _choice(tree: MutableTree, settings: Settings) -> Choice:
    """A gain must reach the average or, on a large table, the cost of naming a column."""
    data, plain = tree.data, plain_choice(Method.C50, tree.data)
    large = min(max((data.n_cases // data.n_classes - 500) / 500, 0.0), 1.0)
    return plain._replace(
        allowed=settings.allowed,
        averaged=plain.averaged | settings.subsets,
        grouped=(tree.table.n_levels > 2) & settings.subsets,
        of_average=(1 - large) * settings.filters_gain,
        of_naming=0.9 * large * settings.filters_gain,
        leaves_per_row=float(settings.leaves_per_row),
    )


def _tidied(tree: Tree, *, fuses_empty: bool) -> Tree:
    """Fuse the sibling leaves that agree, and drop those that no row could reach."""
    as_empty = tree.node_answers[tree.parent] if fuses_empty else -1
    tree = join_siblings(tree, np.where(tree.figures.weight > EMPTY, tree.node_answers, as_empty))
    joins = np.arange(tree.n_nodes)
    for leaf in np.flatnonzero(tree.figures.weight == 0).tolist():
        siblings = tree.children(tree.parent[leaf])
        if len(siblings) > 2 and leaf > siblings.start and tree.is_leaf[leaf]:
            unreachable = any(c.levels == frozenset() for c in path_conditions(tree, leaf))
            joins[leaf] = siblings.start if unreachable else leaf
    return joined_tree(tree, joins)


def _prune_globally(tree: Tree, data: Dataset) -> Tree:
    """Cut the subtrees that add the fewest errors per leaf, up to one standard error in all."""
    nodes = tree.figures
    own_errors = nodes.weight - for_each_node(partial(np.max, axis=1), nodes.held["class_weights"])
    errors = data.weights @ (tree.answers(data.columns) != data.y)
    budget = float(np.sqrt(max(errors * (1 - errors / nodes.weight[0]), 0)))
    return tree.collapse(
        _spend(tree.parent, own_errors, nodes.weight > EMPTY, tree.is_leaf.copy(), budget)
    )


@kernel
def _spend(
    parent: np.ndarray,
    own_errors: np.ndarray,
    reached: np.ndarray,
    closed: np.ndarray,
    budget: float,
) -> np.ndarray:
    n_nodes = len(parent)
    errors, leaves, cost = np.empty(n_nodes), np.empty(n_nodes), np.empty(n_nodes)
    while budget > 0:
        errors[:] = 0.0
        leaves[:] = 0.0
        least = np.inf
        for node in range(n_nodes - 1, -1, -1):
            cost[node] = np.inf
            if closed[node]:
                errors[node], leaves[node] = own_errors[node], reached[node]
            elif own_errors[node] - errors[node] <= budget and leaves[node] > 1:
                cost[node] = (own_errors[node] - errors[node]) / (leaves[node] - 1)
                least = min(least, cost[node])
            if node:
                errors[parent[node]] += errors[node]
                leaves[parent[node]] += leaves[node]
        cut = closed.copy()
        for node in range(n_nodes):
            if node and cut[parent[node]]:
                cut[node] = True
            elif cost[node] <= least + 1e-9 and least < np.inf:
                cut[node] = True
                budget -= own_errors[node] - errors[node]
        if least == np.inf or budget < 0:
            break
        closed = cut
    return closed
