"""The rules that a tree proposes: each node's path, shortened for as long as that does no harm."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.c50.row_sets import packed
from dtree_core.algorithms.c50.shortening import ascend, descend, new_path
from dtree_core.data.dataset import Dataset
from dtree_core.models.conditions import Condition
from dtree_core.models.impurity import entropy
from dtree_core.models.membership import first_leaves
from dtree_core.models.rules import Rule
from dtree_core.models.tree import Tree
from dtree_core.schema import Kind
from dtree_core.work import checkpoint


class Candidate(NamedTuple):
    #: Without its conditions, which are worked out only if it is chosen.
    rule: Rule
    #: Those that its conditions lead to.
    nodes: list[int]
    bits: float
    rows: np.ndarray


def propose_rules(tree: Tree, data: Dataset, costs: np.ndarray) -> list[Candidate]:
    """Return a candidate rule for each node, children first.

    Repeats are left out, as are rules that are not worth their length.
    """
    routes, parent = tree.routes, tree.parent
    # Of the tests of one column on one side, a rule shows only the last, which is the strictest.
    by_level = routes.by_level[parent].tolist()
    branch = (np.arange(tree.n_nodes) - routes.child_start[parent]) * ~routes.by_level[parent]
    sides = list(zip(routes.feature[parent].tolist(), branch.tolist(), strict=True))
    cuts = np.append(routes.keys, 0)[routes.key_start[parent]].tolist()
    found: dict[tuple[int, frozenset[object], bytes], Candidate] = {}
    for candidate in _shortened_paths(tree, data, costs):
        tests = {sides[node]: None if by_level[node] else cuts[node] for node in candidate.nodes}
        # A rule names only the levels that its rows have.
        rows = candidate.rows.tobytes() if None in tests.values() else b""
        if (key := (candidate.rule.answer, frozenset(tests.items()), rows)) not in found:
            found[key] = candidate._replace(rows=candidate.rows.copy())
    return list(found.values())


def written(candidate: Candidate, tree: Tree, data: Dataset) -> Rule:
    """Return the candidate as a rule with one condition per column.

    It lists only the levels that its rows have.
    """
    routes, tests = tree.routes, defaultdict(list)
    for node in candidate.nodes:
        tests[int(routes.feature[tree.parent[node]])].append(node)
    conditions = []
    for feature, nodes in tests.items():
        column, ends = data.schema.features[feature], [-math.inf, math.inf]
        if column.kind is Kind.NOMINAL:
            levels = np.flatnonzero(np.bincount(data.columns[feature, candidate.rows].astype(int)))
        else:
            for node in nodes:
                parent = tree.parent[node]
                is_upper = int(node == routes.child_start[parent])
                ends[is_upper] = float(routes.keys[routes.key_start[parent]])
            if not column.is_categorical:
                conditions.append(Condition(feature=feature, low=ends[0], high=ends[1]))
                continue
            codes = np.arange(len(column.levels))
            levels = codes[(ends[0] < codes) & (codes <= ends[1])]
        conditions.append(Condition(feature=feature, levels=frozenset(levels.tolist())))
    return replace(candidate.rule, conditions=tuple(conditions))


def _shortened_paths(tree: Tree, data: Dataset, costs: np.ndarray) -> Iterator[Candidate]:
    """Yield each node's shortened path. The rows of each are overwritten by the next."""
    routes, path = tree.routes, new_path(data, tree.depth)
    totals, answers = data.class_weights(), tree.figures.class_weights.argmax(axis=1).tolist()
    total, weights = totals.sum(), data.weights if np.any(data.weights != 1) else data.weights[:0]
    of_class = [packed(data.y == k) for k in range(data.n_classes)]
    child_start, key_start = routes.child_start.tolist(), routes.key_start.tolist()
    features, by_level = routes.feature.tolist(), routes.by_level.tolist()
    parents, reached, depth = tree.parent.tolist(), (tree.figures.weight >= 1 - 1e-6).tolist(), 0
    waiting = [(child, False) for child in reversed(tree.children(0))]
    while waiting:
        node, finished = waiting.pop()
        if finished:
            checkpoint()
            answer = answers[node]
            n_kept, n_rows, covered, correct, bits = ascend(
                path, depth, of_class[answer], weights, totals[answer], total
            )
            depth -= 1
            if n_kept:
                rule, nodes = Rule((), answer, covered, correct), path.lists[0, :n_kept].tolist()
                yield Candidate(rule, nodes, bits + math.log2(n_kept), path.rows[:n_rows])
        elif reached[node]:
            parent, depth = parents[node], depth + 1
            feature, first = features[parent], key_start[parent]
            branch_of = routes.branch_of[
                first : key_start[parent + 1] if by_level[parent] else first
            ]
            descend(
                path, depth, node, costs[node], feature, data.columns[feature], routes.keys[first],
                branch_of, node - child_start[parent],
            )  # fmt: skip
            waiting.append((node, True))
            children = range(child_start[node], child_start[node + 1])
            waiting += [(child, False) for child in reversed(children)]


def by_leaf(tree: Tree, data: Dataset) -> Dataset:
    """Return the rows sorted by leaf, from left to right, so that a rule's rows lie together."""
    rank = first_leaves(tree).astype(np.min_scalar_type(tree.n_nodes))
    rows, leaves, _ = tree.arrivals(data.columns)
    of_row = np.empty(data.n_rows, rank.dtype)
    of_row[rows] = rank[leaves]
    return data.take(np.argsort(of_row, kind="stable"), with_order=False)


def condition_bits(tree: Tree, data: Dataset) -> np.ndarray:
    """Return, for each node but the root, the cost of naming the condition that leads to it."""
    routes, order = tree.routes, data.order()
    value_bits = np.array([_value_bits(data, f, order[f]) for f in range(data.n_features)])
    bits = value_bits[routes.feature[tree.parent]]
    owner = np.repeat(np.arange(tree.n_nodes), np.diff(routes.key_start))
    n_levels = np.bincount(routes.child_start[owner] + routes.branch_of, minlength=tree.n_nodes)
    for node in np.flatnonzero(n_levels > 1):
        column = data.schema.features[routes.feature[tree.parent[node]]]
        bits[node] = math.log2(math.comb(len(column.levels), n_levels[node]))
    return math.log2(data.n_features) + bits


def _value_bits(data: Dataset, feature: int, entries: np.ndarray) -> float:
    """Return the cost of naming one level, or one threshold."""
    starts = entries[: data.n_rows - np.count_nonzero(np.isnan(data.columns[feature]))] & 1
    if data.schema.features[feature].kind is Kind.NOMINAL:
        return float(entropy(np.diff(np.flatnonzero(starts), append=len(starts))))
    return 1 + math.log2(max(int(starts.sum()) - 1, 1)) / 2
