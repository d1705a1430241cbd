"""The binary splits that a node could make, and what each criterion thinks of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtree_core.algorithms.cart import grow_cart
from dtree_core.algorithms.cart.medians import prefix_risks
from dtree_core.algorithms.cart.thresholds import cuts_between
from dtree_core.data.dataset import Dataset
from dtree_core.models.impurity import CLASS_IMPURITIES, criteria_for, entropy, shown_gain
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.schema import Kind
from dtree_core.work import checkpoint, in_threads

#: Up to this many levels, every grouping is listed. Above it, a selection that holds the best.
ALL_GROUPINGS = 5
SOME_GROUPINGS = 12

#: Gains within this share of the node's impurity are tied.
TIE = 1e-9

#: Class weights are tabulated for this many candidates × classes at a time.
_BLOCK_CELLS = 2**17


@dataclass(frozen=True, eq=False)
class CriterionScores:
    """One criterion's figures for each candidate, with the blanks on the side that it prefers."""

    parent: float
    #: (n_candidates, 2): left and right.
    weights: np.ndarray
    impurities: np.ndarray
    blanks_left: np.ndarray

    @property
    def index(self) -> np.ndarray:
        """Return the sides' impurities, averaged by weight."""
        return np.sum(self.weights * self.impurities, axis=1) / self.weights.sum(axis=1)

    @property
    def gains(self) -> np.ndarray:
        gains = self.parent - self.index
        return np.where(gains > TIE * self.parent, gains, 0.0)

    @property
    def best(self) -> int:
        gains = self.gains
        return int(np.argmax(gains >= gains.max() - TIE * self.parent))


@dataclass(frozen=True, eq=False)
class Candidates:
    """A column's thresholds, or groupings of its levels, at one node."""

    data: Dataset
    feature: int
    #: Thresholds, the last infinite if it parts the known values from the blanks; or the levels.
    keys: np.ndarray
    #: For groupings: (n_candidates, n_levels), true on the left.
    members: np.ndarray | None
    scores: dict[str, CriterionScores]

    def __len__(self) -> int:
        return len(self.keys if self.members is None else self.members)

    def split(self, candidate: int, criterion: str) -> Split:
        left = float(self.scores[criterion].blanks_left[candidate])
        feature, shares = self.feature, (left, 1 - left)
        if self.members is not None:
            levels, branches = tuple(map(int, self.keys)), tuple(map(int, ~self.members[candidate]))
            return Split(feature=feature, levels=levels, branch_of=branches, blank_shares=shares)
        cut = float(self.keys[candidate])
        cuts, branches = ((cut,), (0, 1)) if np.isfinite(cut) else ((), (0,))
        return Split(feature=feature, cuts=cuts, branch_of=branches, blank_shares=shares)

    def sides(self, candidate: int, criterion: str) -> tuple[Dataset, Dataset]:
        values = self.data.columns[self.feature]
        if self.members is None:
            left = values <= self.keys[candidate]
        else:
            left = np.isin(values, self.keys[self.members[candidate]])
        left |= np.isnan(values) & self.scores[criterion].blanks_left[candidate]
        rows = self.data.only([self.feature])
        return rows.take(left, with_order=False), rows.take(~left, with_order=False)


def candidates_of(data: Dataset, feature: int, *, short: bool = False) -> Candidates:
    """Return every binary split of a column, scored by each criterion.

    Leaf-size limits are set aside. A column with one value has no candidates.
    """
    column, values = data.schema.features[feature], data.columns[feature]
    blanks = np.flatnonzero(np.isnan(values))
    known = np.argsort(values, kind="stable")[: len(values) - len(blanks)]
    distinct, firsts = np.unique(values[known], return_index=True)
    if len(distinct) + bool(len(blanks)) < 2:
        return Candidates(data, feature, np.empty(0), None, {})

    # A candidate is a number of rows at the front of some order of the rows.
    if column.kind is Kind.NOMINAL:
        keys, members = distinct, _groupings(data, feature, distinct, has_blanks=len(blanks) > 0)
        lefts = [np.isin(values[known], distinct[member]) for member in members]
        orders = [(np.append(known[left], known[~left]), np.array([left.sum()])) for left in lefts]
    else:
        keys = cuts_between(distinct[:-1], distinct[1:], column.kind, short=short)
        members, sizes = None, firsts[1:]
        if len(blanks):
            keys, sizes = np.append(keys, np.inf), np.append(sizes, len(known))
        orders = [(known, sizes)]
    scores = {name: _scores_by(data, name, orders, blanks) for name in criteria_for(data.task)}
    return Candidates(data, feature, keys, members, scores)


def _groupings(data: Dataset, feature: int, levels: np.ndarray, *, has_blanks: bool) -> np.ndarray:
    n = len(levels)
    if n <= ALL_GROUPINGS:
        members = (np.arange(1, 2**n, 2)[:, None] >> np.arange(n) & 1).astype(bool)
    else:
        values = data.columns[feature]
        y = data.y == np.argmax(data.class_weights()) if data.n_classes else data.y
        sums = pd.DataFrame({"y": y * data.weights, "weight": data.weights}).groupby(values).sum()
        rank = (sums["y"] / sums["weight"]).rank(method="first").to_numpy()
        lengths = np.unique(np.linspace(1, n, SOME_GROUPINGS).round())
        stumps = [stump_of(data, feature, name) for name in criteria_for(data.task)]
        best = [np.equal(stump.split(0).branch_of, 0) for stump in stumps if stump.n_leaves > 1]
        members = np.array([*(rank <= length for length in lengths), *best])
        members = members == members[:, :1]
        members = members[np.sort(np.unique(members, axis=0, return_index=True)[1])]
    return members[has_blanks | ~members.all(axis=1)]


def _scores_by(
    data: Dataset, criterion: str, orders: list[tuple[np.ndarray, np.ndarray]], blanks: np.ndarray
) -> CriterionScores:
    def judged(*, blanks_left: bool) -> CriterionScores:
        weights, impurities = [], []
        for known, sizes in orders:
            rows = np.append(blanks, known) if blanks_left else np.append(known, blanks)
            n_left = sizes + len(blanks) * blanks_left
            left = _prefixes(data, criterion, rows, n_left)
            right = _prefixes(data, criterion, rows[::-1], len(rows) - n_left)
            weights.append(np.column_stack([left[0], right[0]]))
            impurities.append(np.column_stack([left[1], right[1]]))
        both = np.concatenate(weights)
        side = np.full(len(both), blanks_left) if len(blanks) else both[:, 0] > both[:, 1]
        return CriterionScores(parent, both, np.concatenate(impurities), side)

    parent = impurity_of(data, criterion)
    right = judged(blanks_left=False)
    if not len(blanks):
        return right
    left = judged(blanks_left=True)
    better = left.gains > right.gains + TIE * parent
    return CriterionScores(
        parent,
        np.where(better[:, None], left.weights, right.weights),
        np.where(better[:, None], left.impurities, right.impurities),
        better,
    )


def impurity_of(data: Dataset, criterion: str) -> float:
    return float(_prefixes(data, criterion, np.arange(data.n_rows), np.array([data.n_rows]))[1][0])


def _prefixes(
    data: Dataset, criterion: str, rows: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weight and impurity of the first so many of these rows, for each size."""
    y, weights = data.y[rows], data.weights[rows]

    def running(amounts: np.ndarray) -> np.ndarray:
        return np.append(0.0, np.cumsum(amounts))[sizes]

    weight = running(weights)
    if criterion in CLASS_IMPURITIES:
        impurities = np.empty(len(sizes))
        for block, by_class in _running_class_weights(y, weights, sizes, data.n_classes):
            impurities[block] = CLASS_IMPURITIES[criterion](by_class)
        return weight, impurities
    divisor = np.where(weight > 0, weight, 1)
    if criterion == "absolute_error":
        return weight, np.append(0.0, prefix_risks(y, weights))[sizes].clip(0) / divisor
    shifted = y - y[0]
    mean, square = running(weights * shifted) / divisor, running(weights * shifted**2) / divisor
    return weight, (square - mean**2).clip(0)


def _running_class_weights(
    y: np.ndarray, weights: np.ndarray, sizes: np.ndarray, n_classes: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield blocks of positions in `sizes`, each with its (n_positions, n_classes) weights."""
    ascending, step = np.argsort(sizes, kind="stable"), max(_BLOCK_CELLS // n_classes, 1)
    start, before = 0, np.zeros(n_classes)
    for first in range(0, len(sizes), step):
        checkpoint()
        block = ascending[first : first + step]
        ends = sizes[block]
        rows = slice(start, ends[-1])
        joins_at = np.repeat(np.arange(len(block)), np.diff(ends, prepend=start))
        added = np.bincount(joins_at * n_classes + y[rows], weights[rows], len(block) * n_classes)
        by_class = before + np.cumsum(added.reshape(-1, n_classes), axis=0)
        yield block, by_class
        start, before = ends[-1], by_class[-1]


def stump_of(
    data: Dataset, feature: int, criterion: str, min_leaf: int = 1, *, short: bool = False
) -> Tree:
    """Return a column's best two-way split, as a tree of that column alone."""
    return grow_cart(
        data.only([feature]),
        criterion,
        max_depth=1,
        min_samples_leaf=min_leaf,
        short_thresholds=short,
    )


def column_gains(data: Dataset) -> pd.DataFrame:
    """Return each column's best gain by each criterion. Squared error's is in RMSE.

    Classification adds `gain_ratio`: the information gain of the best split by entropy, over the
    entropy of that split's two sizes.
    """

    def gains(feature: int) -> dict[str, float]:
        stumps = {name: stump_of(data, feature, name) for name in criteria_for(data.task)}
        row = {
            name: float(shown_gain(name, stump.figures.impurity[0], stump.gains[0]))
            for name, stump in stumps.items()
        }
        if "entropy" in row:
            split_information = (
                float(entropy(stumps["entropy"].figures.weight[1:])) if row["entropy"] else 1
            )
            row["gain_ratio"] = row["entropy"] / split_information
        return row

    features, message = range(data.n_features), "Ranking the columns"
    return pd.DataFrame(in_threads(gains, features, message=message, worthwhile=data.is_large))


def ranks_of(gains: pd.DataFrame) -> pd.DataFrame:
    """Return each column's rank under each measure, 1 for the best.

    Ties share a rank, and a column with no gain has none.
    """
    relative = (gains / gains.max().where(gains.max() > 0, 1)).round(9)
    return relative.where(relative > 0).rank(ascending=False, method="min")
