"""A tree from its record. A tree may be large, so each check runs on whole arrays."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import astuple

from dtree_core.models.impurity import CLASS_IMPURITIES, CRITERION_NAMES, class_shares
from dtree_core.models.routing import Routes
from dtree_core.models.saved.checks import flattened, matrix, require, require_dates
from dtree_core.models.saved.records import NodeRecord, SplitRecord, TreeRecord
from dtree_core.models.tree import Nodes, Search, Stop, Tree, starts_of
from dtree_core.schema import Kind, Schema


def tree_from(record: TreeRecord, schema: Schema, costs: np.ndarray | None) -> Tree:
    require(
        record.criterion in CRITERION_NAMES
        and (record.criterion in CLASS_IMPURITIES) == bool(schema.classes),
        "Its criterion is unknown, or does not suit its target.",
    )
    require(
        not record.monotone
        or (len(record.monotone) == len(schema.features) and len(schema.classes) <= 2),
        "Its monotone columns do not suit its columns or its target.",
    )
    tree = Tree(
        schema=schema,
        costs=costs,
        criterion=record.criterion,
        routes=_routes(record.nodes),
        figures=_nodes(record.nodes, len(schema.classes)),
        smoothed=record.smoothed,
        tests_columns=record.tests_columns,
        monotone=record.monotone,
        search=Search(*astuple(record.search)) if record.search else None,
    )
    with np.errstate(over="ignore", invalid="ignore"):  # A sum that overflows fails its check.
        _check_keys(tree)
        _check_branches(tree)
        _check_figures(tree)
    return tree


def _lengths(parts: Sequence[Sequence[float]]) -> np.ndarray:
    return np.fromiter(map(len, parts), np.int64, len(parts))


def _routes(nodes: list[NodeRecord]) -> Routes:
    """The splits as flat arrays, once it is sure that they form a tree, breadth first."""
    splits = [node.split for node in nodes if node.split is not None]
    is_split = np.array([node.split is not None for node in nodes])

    def by_node(values: np.ndarray | list[int], at_leaves: int = 0) -> np.ndarray:
        spread = np.full(len(nodes), at_leaves)
        spread[is_split] = values
        return spread

    shares, branches = [s.blank_shares for s in splits], [s.branch_of for s in splits]
    children, n_branches = [node.children for node in nodes], by_node(_lengths(shares))
    child_start = starts_of(n_branches, first=1)
    require(
        np.array_equal(_lengths(children), n_branches)
        and np.array_equal(flattened(children, np.int64), np.arange(1, len(nodes)))
        and (child_start[:-1] > np.arange(len(nodes))).all(),
        "The nodes form a cycle or point out of range.",
    )
    keys, n_keys = list(map(_keys, splits)), _lengths(branches)
    require(np.array_equal(_lengths(keys), n_keys), "A split lacks a branch for some value.")
    return Routes(
        child_start=child_start,
        feature=by_node([split.feature for split in splits], at_leaves=-1),
        by_level=by_node([split.levels is not None for split in splits]).astype(bool),
        key_start=starts_of(by_node(n_keys)),
        keys=flattened(keys, np.float64),
        branch_of=flattened(branches, np.int32),
        blank_share=flattened([(1.0,), *shares], np.float64),
    )


def _keys(split: SplitRecord) -> tuple[float, ...]:
    if split.levels is None:
        return (*split.cuts, np.inf)
    require(not split.cuts, "A split has both thresholds and levels.")
    return split.levels


def _nodes(records: list[NodeRecord], n_classes: int) -> Nodes:
    def by_class(rows: list[tuple[float, ...]], width: int = n_classes) -> np.ndarray:
        return matrix(rows, (len(records), width), "A node's figures do not match the classes.")

    tests, no_test = [node.test for node in records], (np.nan,) * 4
    edited, sampled = [node.edited for node in records], [node.sampled for node in records]
    unbounded = np.array([node.unbounded for node in records], dtype=np.float64)
    return Nodes(
        id=np.array([node.id for node in records]),
        n_rows=np.array([node.n_rows for node in records]),
        weight=np.array([node.weight for node in records]),
        class_rows=by_class([node.class_rows for node in records]),
        class_weights=by_class([node.class_weights for node in records]),
        value=by_class([node.value for node in records], n_classes or 1),
        impurity=np.array([node.impurity for node in records]),
        stop=np.array([node.stop for node in records], dtype=np.uint8),
        test=np.array([test or no_test for test in tests]) if any(tests) else None,
        edited=np.array(edited) if any(edited) else None,
        sampled=by_class(sampled, n_classes or 1) if any(sampled) else None,
        unbounded=None if np.isnan(unbounded).all() else unbounded,
    )


def _node_of_keys(tree: Tree) -> np.ndarray:
    return np.repeat(np.arange(tree.n_nodes), np.diff(tree.routes.key_start))


def _check_keys(tree: Tree) -> None:
    """Each split's thresholds or levels ascend, and suit its column."""
    routes, columns, node = tree.routes, tree.schema.features, _node_of_keys(tree)
    require(routes.feature.max() < len(columns), "A split's column is out of range.")
    require((np.diff(routes.keys) > 0)[np.diff(node) == 0].all(), "A split is out of order.")

    def of_column(values: list[bool] | list[int]) -> np.ndarray:
        return np.array(values)[routes.feature[node]]

    by_level, is_stated = routes.by_level[node], np.isfinite(routes.keys)
    is_cut = is_stated & ~by_level
    is_categorical = of_column([column.is_categorical for column in columns])
    is_nominal = of_column([column.kind is Kind.NOMINAL for column in columns])
    require(
        not (by_level & ~is_categorical).any() and not (is_cut & is_nominal).any(),
        "A split does not suit its column's kind.",
    )
    among_levels = (routes.keys >= 0) & (routes.keys < of_column([len(c.levels) for c in columns]))
    require(among_levels[is_stated & is_categorical].all(), "A split's level is out of range.")
    require_dates(routes.keys[is_cut & of_column([c.kind is Kind.DATE for c in columns])])


def _check_branches(tree: Tree) -> None:
    """Every value, and the blank, leads to a child."""
    routes, node = tree.routes, _node_of_keys(tree)
    child = routes.child_start[node].astype(np.int64) + routes.branch_of
    require((child < routes.child_start[node + 1]).all(), "A split's branch is out of range.")
    run_starts = (np.diff(child, prepend=0) != 0) & ~routes.by_level[node]
    require((np.bincount(child[run_starts]) <= 1).all(), "A branch's intervals do not adjoin.")
    reached = routes.blank_share > 0
    reached[child] = True
    require(reached[tree.figures.weight > 0].all(), "No value leads to a node that has rows.")
    shares = _sum_of_children(tree, routes.blank_share)
    require((np.abs(shares - 1) < 1e-9).all(), "The shares of blanks do not sum to 1.")
    require(
        tree.schema.classes or not tree.splits_fractionally,
        "A regression tree shares out its blanks.",
    )


def _check_figures(tree: Tree) -> None:
    nodes = tree.figures
    require(np.bincount(nodes.id).max() == 1, "Two nodes have one number.")
    require(
        np.array_equal(nodes.stop != Stop.NOT_A_LEAF, tree.is_leaf),
        "A leaf has no reason to stop, or a split has one.",
    )
    require(nodes.weight[0] > 0 and nodes.n_rows[0] > 0, "The root is empty.")
    require(
        nodes.real_size[0] > 0
        and _agree(_sum_of_children(tree, nodes.real_size), nodes.real_size[~tree.is_leaf]),
        "The nodes' rows do not add up.",
    )
    for totals, by_class in ((nodes.n_rows, nodes.class_rows), (nodes.weight, nodes.class_weights)):
        require(
            _agree(_sum_of_children(tree, totals), totals[~tree.is_leaf])
            and (not tree.schema.classes or _agree(by_class.sum(axis=1), totals)),
            "The nodes' rows do not add up.",
        )
    if not tree.schema.classes:
        return
    require(
        (nodes.value >= 0).all() and np.allclose(nodes.value.sum(axis=1), 1),
        "A node's probabilities do not sum to 1.",
    )
    has_rows, own = nodes.weight[:, None] > 0, nodes.value
    if nodes.unbounded is not None and tree.monotone:
        held = nodes.unbounded[:, None]
        own = np.where(np.isnan(held), own, np.hstack([1 - held, held]))
    require(
        tree.smoothed or np.allclose(own * has_rows, class_shares(nodes.class_weights)),
        "A node's probabilities do not match its rows.",
    )


def _sum_of_children(tree: Tree, values: np.ndarray) -> np.ndarray:
    """For each node that is not a leaf."""
    return np.bincount(tree.parent[1:], values[1:], tree.n_nodes)[~tree.is_leaf]


def _agree(sums: np.ndarray, totals: np.ndarray) -> bool:
    return np.allclose(sums, totals, rtol=1e-6, atol=0)
