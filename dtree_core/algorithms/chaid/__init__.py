"""CHAID (Kass, 1980): merge each column's levels, then split on the most significant column.

Any two groups of a nominal column may merge, and only neighbours of an ordered one. An ordered
column's blank floats: it joins its most alike group if the split's p then falls, and stays apart
once p is below the smallest float. There is no exhaustive CHAID. The Python package `CHAID` gives
other trees, since it has no Bonferroni adjustment.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from dtree_core.algorithms.binning import Binned, bin_columns
from dtree_core.algorithms.chaid.merging import (
    FIRST,
    MOST_GROUPS,
    ROWS,
    WEIGHT,
    merge_columns,
    merge_levels,
    tabulate,
)
from dtree_core.algorithms.grouping_counts import log_stirling
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.split import Split
from dtree_core.models.tree import Stop, Tree, routes_of
from dtree_core.work import checkpoint

N_BINS = 10
_NO_TEST = (math.nan,) * 4


@dataclass(frozen=True)
class Limits:
    max_depth: float
    min_samples_split: int
    min_samples_leaf: int
    alpha_merge: float
    alpha_split: float


@dataclass(frozen=True, eq=False)
class _Grouping:
    feature: int
    #: For each code, the blank's last: its branch, or -1 if the node has no such row.
    branch_of: np.ndarray
    heaviest: int
    #: The statistic, its degrees of freedom, and the logarithm of the adjusted p.
    test: tuple[float, ...]


def grow_chaid(data: Dataset, limits: Limits) -> Tree:
    data = data.without_zero_weights()
    binned = bin_columns(data, N_BINS)
    splits: list[Split | None] = []
    stops, tests = [], []
    waiting = deque([(np.arange(data.n_rows), 0)])
    while waiting:
        checkpoint()
        rows, depth = waiting.popleft()
        stop, best = _examine(data, binned, rows, depth, limits)
        stops.append(stop)
        tests.append((*best.test[:3], min(best.test[3], 0.0)) if best else _NO_TEST)
        if best is None or stop is not Stop.NOT_A_LEAF:
            splits.append(None)
            continue
        splits.append(_split(best, binned))
        branches = best.branch_of[binned.codes[best.feature, rows]]
        waiting.extend((rows[branches == b], depth + 1) for b in range(branches.max() + 1))
    criterion = "gini" if data.n_classes else "squared_error"
    tree = measured_tree(routes_of(splits), data, criterion, stop=np.array(stops))
    return replace(tree, figures=replace(tree.figures, test=np.array(tests)))


def _examine(
    data: Dataset, binned: Binned, rows: np.ndarray, depth: int, limits: Limits
) -> tuple[Stop, _Grouping | None]:
    y, weights = data.y[rows].astype(np.float64), data.weights[rows]
    if y.min() == y.max():
        return Stop.PURE, None
    if depth >= limits.max_depth:
        return Stop.MAX_DEPTH, None
    if len(rows) < limits.min_samples_split:
        return Stop.TOO_FEW_ROWS, None
    if not data.n_classes:
        y -= np.average(y, weights=weights)
    best = _best_grouping(binned, rows, y, weights, data.n_classes, limits)
    if best is None:
        return Stop.NO_SPLIT, None
    significant = min(best.test[3], 0.0) <= math.log(limits.alpha_split)
    return Stop.NOT_A_LEAF if significant else Stop.NOT_SIGNIFICANT, best


def _best_grouping(
    binned: Binned,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    limits: Limits,
) -> _Grouping | None:
    """Return the grouping of the most significant column, or None.

    One kernel ranks the columns, since a call for each would cost more than a small node.
    """
    ordered = [cuts is not None for cuts in binned.cuts]

    def group(feature: int) -> _Grouping | None:
        n_codes = binned.n_levels[feature] + 1
        table = tabulate(binned.codes[feature], rows, y, weights, n_codes, n_classes)
        return _group(feature, table, ordered[feature], n_classes > 0, limits)

    counts, log_ps = merge_columns(
        binned.codes, rows, y, weights, binned.n_levels, np.array(ordered), n_classes,
        math.log(limits.alpha_merge), float(limits.min_samples_leaf),
    )  # fmt: skip
    best, least = None, math.inf
    for feature, (n_levels, n_groups, floats) in enumerate(counts.tolist()):
        if n_groups > 1:
            ways = log_multiplier(n_levels, n_groups, ordered=ordered[feature], floats=floats)
            log_p = log_ps[feature] + ways
        elif n_levels > MOST_GROUPS and (found := group(feature)):
            log_p = found.test[3]
        else:
            continue
        if best is None or log_p < least - 1e-9:
            best, least = feature, log_p
    return None if best is None else group(best)


def _group(
    feature: int, table: np.ndarray, ordered: bool, classify: bool, limits: Limits
) -> _Grouping | None:
    present = np.flatnonzero(table[:, ROWS])
    if len(present) < 2:
        return None
    floats, levels = bool(ordered and table[-1, ROWS]), table[present]
    start = np.arange(len(present))
    if len(present) > MOST_GROUPS and not ordered:
        column = FIRST + (np.argmax(levels[:, FIRST:].sum(axis=0)) if classify else 0)
        rank = np.argsort(np.argsort(levels[:, column] / levels[:, WEIGHT], kind="stable"))
        start = rank * MOST_GROUPS // len(present)
        levels = np.column_stack([np.bincount(start, amounts) for amounts in levels.T])
    groups, (*test, log_p) = merge_levels(
        levels,
        ordered,
        floats,
        classify,
        math.log(limits.alpha_merge),
        float(limits.min_samples_leaf),
    )
    firsts = np.flatnonzero(groups == np.arange(len(groups)))
    if len(firsts) < 2:
        return None
    branch_of = np.full(len(table), -1)
    branch_of[present] = np.searchsorted(firsts, groups[start])
    log_p += log_multiplier(len(present), len(firsts), ordered=ordered, floats=floats)
    return _Grouping(feature, branch_of, int(np.argmax(levels[firsts, WEIGHT])), (*test, log_p))


def log_multiplier(n_levels: int, n_groups: int, *, ordered: bool, floats: bool) -> float:
    """Return the log of Bonferroni's multiplier: the number of ways to reach so many groups."""
    c, r = n_levels, n_groups
    if not ordered:
        return float(log_stirling(c, r)[r])
    if floats:
        return math.log(math.comb(c - 2, r - 2) + r * math.comb(c - 2, r - 1))
    return math.log(math.comb(c - 1, r - 1))


def _split(grouping: _Grouping, binned: Binned) -> Split:
    """Return the split that a grouping makes.

    A bin that the node lacks goes with the next one above, and blanks with the heaviest branch.
    """
    known, blank = grouping.branch_of[:-1], int(grouping.branch_of[-1])
    if binned.cuts[grouping.feature] is not None:
        seen = np.flatnonzero(known >= 0)
        known = known[seen[np.searchsorted(seen, np.arange(len(known))).clip(max=len(seen) - 1)]]
    return binned.split(grouping.feature, known, grouping.heaviest if blank < 0 else blank)
