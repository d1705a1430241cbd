"""Merging sibling leaves that give the same answer. The tree gets shorter and says the same."""

from dataclasses import replace

import numpy as np

from dtree_core.models.impurity import CLASS_IMPURITIES
from dtree_core.models.routing import Routes
from dtree_core.models.tree import Nodes, Tree, starts_of


def merge_same_answers(tree: Tree) -> Tree:
    """Close each split whose leaves all agree, then join the agreeing leaves of wider splits.

    Leaves of a split by intervals are joined only where they adjoin, so that each branch stays
    one interval. A joined leaf keeps the number of the first.
    """
    answers = tree.node_answers
    disagreements = np.zeros(tree.n_nodes)
    for layer in reversed(tree.layers[1:]):
        parents = tree.parent[layer]
        np.add.at(
            disagreements, parents, disagreements[layer] + (answers[layer] != answers[parents])
        )
    if (edited := tree.figures.edited) is not None:  # A merged leaf inherits the mark of an edit.
        edited = edited.copy()
        for layer in reversed(tree.layers[1:]):
            parents = tree.parent[layer]
            np.logical_or.at(edited, parents, edited[layer] & (disagreements[parents] == 0))
        tree = replace(tree, figures=replace(tree.figures, edited=edited))
    closed = tree.collapse(disagreements == 0)
    return join_siblings(closed, closed.node_answers)


def join_siblings(tree: Tree, keys: np.ndarray) -> Tree:
    """Join the sibling leaves whose keys are equal, unless that would leave one branch."""
    joins = np.arange(tree.n_nodes)
    for node in np.flatnonzero(np.diff(tree.routes.child_start) > 2).tolist():
        first_with: dict[float, int] = {}
        for child in tree.children(node):
            key, is_leaf = keys[child], tree.is_leaf[child]
            if not tree.routes.by_level[node] and not (is_leaf and key in first_with):
                first_with.clear()
            if is_leaf:
                joins[child] = first_with.setdefault(key, child)
        if len(set(joins[tree.children(node)])) == 1:
            joins[tree.children(node)] = tree.children(node)
    return joined_tree(tree, joins)


def joined_tree(tree: Tree, joins: np.ndarray) -> Tree:
    """Return the tree with some sibling leaves joined.

    `joins` gives each node itself, or for a leaf an elder sibling that takes over its rows.
    """
    kept, group = np.unique(joins, return_inverse=True)
    if len(kept) == tree.n_nodes:
        return tree
    routes, nodes = _joined_routes(tree, kept, group), _joined_nodes(tree, kept, group)
    return replace(tree, routes=routes, figures=nodes, search=None)


def _joined_routes(tree: Tree, kept: np.ndarray, group: np.ndarray) -> Routes:
    """Return the routes after joining. Only leaves go, so every key stays."""
    routes = tree.routes
    first_child = np.repeat(routes.child_start[:-1], np.diff(routes.key_start))
    n_children = np.bincount(tree.parent[kept[1:]], minlength=tree.n_nodes)
    return Routes(
        child_start=starts_of(n_children[kept], first=1),
        feature=routes.feature[kept],
        by_level=routes.by_level[kept],
        key_start=starts_of(np.diff(routes.key_start)[kept]),
        keys=routes.keys,
        branch_of=group[first_child + routes.branch_of] - group[first_child],
        blank_share=np.bincount(group, routes.blank_share),
    )


def _joined_nodes(tree: Tree, kept: np.ndarray, group: np.ndarray) -> Nodes:
    def total(values: np.ndarray) -> np.ndarray:
        totals = np.zeros((len(kept), *values.shape[1:]))
        np.add.at(totals, group, values)
        return totals

    old, firsts = tree.figures, tree.figures.take(kept)
    weight, class_weights = total(old.weight), total(old.class_weights)
    share = old.weight / np.where(weight > 0, weight, 1)[group]
    if tree.schema.classes:
        value = np.where(weight[:, None] > 0, total(old.value * share[:, None]), firsts.value)
        impurity = CLASS_IMPURITIES[tree.criterion](class_weights)
    else:  # The leaves have one centre, so their spreads around it average.
        value, impurity = firsts.value, total(old.impurity * share)
    return replace(
        firsts,
        n_rows=total(old.n_rows),
        weight=weight,
        class_rows=total(old.class_rows),
        class_weights=class_weights,
        value=value,
        impurity=impurity,
        unbounded=None if old.unbounded is None else _joined_unbounded(old, value, share, group),
        edited=None if old.edited is None else total(old.edited) > 0,
        sampled=None if old.sampled is None else total(old.sampled),
    )


def _joined_unbounded(
    old: Nodes, value: np.ndarray, share: np.ndarray, group: np.ndarray
) -> np.ndarray:
    """Return `Nodes.unbounded` after joining: the joined leaves' own estimates, averaged."""
    assert old.unbounded is not None
    own = np.bincount(
        group, share * np.where(np.isnan(old.unbounded), old.value[:, -1], old.unbounded)
    )
    was_held = np.bincount(group, ~np.isnan(old.unbounded)) > 0
    return np.where(was_held & (own != value[:, -1]), own, np.nan)
