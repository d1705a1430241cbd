"""Find a tree's splits in other trees, and list where a model cuts each column."""

import math

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import Mars
from dtree_core.models.membership import Membership
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree

#: Of a larger tree, only the splits with the most rows are looked at.
MOST_SPLITS = 60
#: The rows that stand for one split.
_ROWS_PER_SPLIT = 300
#: A split that meets a smaller share of a node's rows could agree with it by chance.
_LEAST_OVERLAP = 0.1


def largest_splits(tree: Tree) -> np.ndarray:
    """Return the positions of the splits with most rows, but for those at or below an edit."""
    edited = tree.figures.edited
    is_own = True if edited is None else ~tree.carry_down(edited, np.logical_or)
    splits = np.flatnonzero(~tree.is_leaf & is_own)
    return splits[np.argsort(-tree.figures.n_rows[splits], kind="stable")[:MOST_SPLITS]]


def cuts_of(model: Model) -> list[tuple[int, float]]:
    """Return (column, value) for each of a model's thresholds or knots.

    A tree's largest splits come first.
    """
    match model:
        case Tree():
            splits = map(model.split, largest_splits(model))
            return [(split.feature, cut) for split in splits for cut in split.cuts]
        case Ensemble():
            return [cut for member in model.members for cut in cuts_of(member)]
        case RuleSet():
            conditions = (each for rule in model.rules for each in rule.conditions)
            ends = {(c.feature, end) for c in conditions for end in (c.low, c.high)}
            return sorted(end for end in ends if math.isfinite(end[1]))
        case Mars():
            return sorted({(f.feature, f.knot) for term in model.terms for f in term if f.sign})
    return []


class SplitFinder:
    """A search for a tree's splits in other trees, wherever in them they stand.

    Take the branch that each of a node's rows follows for a class. Another tree's split is alike
    if it tests the same column and removes half the Gini impurity of that class, among the rows
    that both meet. The node's split is found if such splits remove half of it among all its rows.
    """

    def __init__(self, tree: Tree, nodes: np.ndarray, data: Dataset) -> None:
        """Prepare to look for the one or more splits at the positions `nodes`."""
        self.nodes = nodes
        members = Membership(tree, data.without_zero_weights())
        parts = [
            (np.full(len(rows), place), np.full(len(rows), branch), rows, weights)
            for place, node in enumerate(self.nodes)
            for branch, child in enumerate(tree.children(node))
            for rows, weights in [_sample(members, child)]
        ]
        self._split, self._branch, rows, self._weights = map(
            np.concatenate, zip(*parts, strict=True)
        )
        self._distinct, self._row = np.unique(rows, return_inverse=True)
        self._columns = members.data.columns.take(self._distinct, axis=1)
        self._feature = tree.routes.feature[self.nodes][self._split]
        self._weight, self._risk = (
            np.bincount(np.unique(self._split), figures, len(self.nodes))
            for figures in _gini_risks(self._split, self._branch, self._weights)
        )

    def found_in(
        self, other: Tree, encoding: tuple[np.ndarray, np.ndarray] | None = None
    ) -> np.ndarray:
        """Return whether the other tree makes each of the splits at `nodes`.

        One with another schema needs an `encoding`: the rows whose weight is above 0 as it encodes
        them, and its position for each of this tree's columns.
        """
        columns, feature = self._columns, self._feature
        if encoding:
            columns, feature = encoding[0].take(self._distinct, axis=1), encoding[1][feature]
        met, children = self._meetings(other, columns, feature)
        if not len(met):
            return np.zeros(len(self.nodes), dtype=bool)
        first = self._split[met] * other.n_nodes
        branch, weights = self._branch[met], self._weights[met]
        pairs, pair = np.unique(first + other.parent[children], return_inverse=True)
        weight, before = _gini_risks(pair, branch, weights)
        _, member, part = np.unique(first + children, return_index=True, return_inverse=True)
        gain = before - np.bincount(pair[member], _gini_risks(part, branch, weights)[1])
        split = pairs // other.n_nodes
        is_alike = (gain >= before / 2) & (weight >= _LEAST_OVERLAP * self._weight[split])
        return np.bincount(split, gain * is_alike, len(self.nodes)) > self._risk / 2

    def _meetings(
        self, other: Tree, columns: np.ndarray, feature: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the entry and the child for each time a split's row meets a test of its column."""
        arrivals = other.arrivals(columns)
        leaves = (arrivals.largest() if other.splits_fractionally else arrivals).leaves
        entries, nodes = np.arange(len(self._row)), leaves[self._row]
        met, children = [], []
        while len(entries):
            entries, nodes = entries[nodes > 0], nodes[nodes > 0]
            parents = other.parent[nodes]
            is_same = other.routes.feature[parents] == feature[entries]
            met.append(entries[is_same])
            children.append(nodes[is_same])
            nodes = parents
        return np.concatenate(met), np.concatenate(children)


def _sample(members: Membership, child: int) -> tuple[np.ndarray, np.ndarray]:
    """Return some of a branch's rows, with weights that make up for the rest."""
    tree, data = members.tree, members.data
    rows, shares = members.at(child)
    parent = int(tree.parent[child])
    if 0 < tree.routes.blank_share[child] < 1:  # These follow no one branch.
        known = ~np.isnan(data.columns[tree.routes.feature[parent], rows])
        rows, shares = rows[known], shares[known]
    weights = data.weights[rows] * shares
    most = max(_ROWS_PER_SPLIT // len(tree.children(parent)), 5)
    if len(rows) <= most:
        return rows, weights
    reached, each = np.cumsum(weights), weights.sum() / most
    return rows[np.searchsorted(reached, (np.arange(most) + 0.5) * each)], np.full(most, each)


def _gini_risks(
    parts: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weight of each part that occurs, and that times its labels' Gini impurity."""
    n_labels = labels.max() + 1
    cells, cell = np.unique(parts * n_labels + labels, return_inverse=True)
    amounts, part = np.bincount(cell, weights), np.unique(cells // n_labels, return_inverse=True)[1]
    totals = np.bincount(part, amounts)
    return totals, totals - np.bincount(part, amounts**2) / totals
