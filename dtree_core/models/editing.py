"""Changes made by hand. Each returns a new tree, in which the other nodes keep their numbers.

`data` is the training rows, weighted as they were for the tree.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.models.membership import rows_at
from dtree_core.models.monotone import bounded
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.split import Split
from dtree_core.models.tree import Stop, Tree, routes_of


def prune_at(tree: Tree, node: int) -> Tree:
    """Make a leaf of a node."""
    pruned = tree.collapse(np.arange(tree.n_nodes) == node)
    edited = _edits(pruned) | (pruned.figures.id == tree.figures.id[node])
    return replace(pruned, figures=replace(pruned.figures, edited=edited))


def split_at(tree: Tree, node: int, split: Split, data: Dataset) -> Tree:
    """Give a node this split, in place of all that was below it."""
    stump = measured_tree(
        routes_of([split, *[None] * split.n_branches]),
        rows_at(tree, node, data),
        tree.criterion,
        stop=np.array([Stop.NOT_A_LEAF, *[Stop.BY_HAND] * split.n_branches]),
    )
    if not stump.figures.weight.all():
        raise DataError("That split leaves a branch with no rows. Choose other values.")
    return _graft(tree, node, stump, data)


def grow_at(tree: Tree, node: int, grow: Callable[[Dataset], Tree], data: Dataset) -> Tree:
    """Grow a branch on a node's rows, in place of all that was below it."""
    rows = rows_at(tree, node, data)
    branch = grow(rows) if rows.n_rows > 1 else None
    if branch is None or branch.n_nodes == 1:
        raise DataError("With the current settings, no split is worth making here.")
    return _graft(tree, node, branch, data)


def threshold_split(rows: Dataset, feature: int, cut: float) -> Split:
    """Return the split of a column at this cut. Blanks follow the heavier side."""
    values = rows.columns[feature]
    left = float(rows.weights[values <= cut].sum() > rows.weights[values > cut].sum())
    return Split(feature=feature, cuts=(cut,), branch_of=(0, 1), blank_shares=(left, 1 - left))


def grouped_split(rows: Dataset, feature: int, groups: list[list[int]]) -> Split:
    """Return a split with a branch for each group of levels, and one for the rest.

    Blanks follow the heaviest.
    """
    values = rows.columns[feature]
    present = set(np.unique(values[~np.isnan(values)]).astype(int).tolist())
    rest = sorted(present.difference(*groups))
    groups = [group for group in (*groups, rest) if group]
    if len(groups) < 2:
        raise DataError("A split needs two groups. Choose some of the values, but not all.")
    branch = {level: i for i, group in enumerate(groups) for level in group}
    heaviest = np.argmax([rows.weights[np.isin(values, group)].sum() for group in groups])
    return Split(
        feature=feature,
        levels=tuple(sorted(branch)),
        branch_of=tuple(branch[level] for level in sorted(branch)),
        blank_shares=tuple(float(i == heaviest) for i in range(len(groups))),
    )


def _edits(tree: Tree) -> np.ndarray:
    return (
        np.zeros(tree.n_nodes, dtype=bool) if tree.figures.edited is None else tree.figures.edited
    )


def _graft(tree: Tree, node: int, branch: Tree, data: Dataset) -> Tree:
    # Nodes are known by their position in the tree, or by that in the branch plus `offset`.
    offset = tree.n_nodes
    order, splits = [offset if node == 0 else 0], []
    for place in order:  # Grows as it is read: breadth first.
        source, start = (branch, offset) if place >= offset else (tree, 0)
        splits.append(None if source.is_leaf[place - start] else source.split(place - start))
        below = (start + child for child in source.children(place - start))
        order.extend(offset if child == node else child for child in below)

    def gathered(old: np.ndarray, new: np.ndarray) -> np.ndarray:
        return np.concatenate([old, new])[order]

    def tests(source: Tree) -> np.ndarray:
        test = source.figures.test
        return np.full((source.n_nodes, 4), np.nan) if test is None else test

    fresh = np.arange(branch.n_nodes)
    stop = gathered(tree.figures.stop, branch.figures.stop)
    routes = routes_of(splits)
    grown = measured_tree(routes, data, tree.criterion, stop=stop, smoothed=tree.smoothed)
    nodes = replace(
        grown.figures,
        id=gathered(
            tree.figures.id, np.where(fresh, tree.figures.id.max() + fresh, tree.figures.id[node])
        ),
        edited=gathered(_edits(tree), fresh == 0),
        test=None if tree.figures.test is None else gathered(tests(tree), tests(branch)),
    )
    return bounded(replace(tree, routes=routes, figures=nodes, search=None))
