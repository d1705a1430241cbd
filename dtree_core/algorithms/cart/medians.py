"""CART's searches under absolute error, where a side's risk is its distance from its median.

Rows are added one by one to a Fenwick tree over their rank by target, which gives the median and
the risk of every prefix in log n. Nominal levels are put in order of median and tried as
prefixes: a heuristic, since no order is known to hold the best subset for this criterion.
"""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.cart.constraints import Bounds, allows
from dtree_core.algorithms.cart.scans import (
    TOLERANCE,
    Summary,
    Target,
    clear,
    heavy_enough,
    weight_of,
)
from dtree_core.algorithms.cart.subsets import Groups, keep_prefix, sort_groups, tally_groups
from dtree_core.compiled import frozen, inner, kernel
from dtree_core.data.ordering import row_of


class Medians(NamedTuple):
    #: Entries in order of target, divided among the nodes as the columns' are.
    by_target: np.ndarray
    #: At the current node: each row's rank by target, and each rank's target less the median.
    rank: np.ndarray
    ranked: np.ndarray
    #: The Fenwick tree's sums of weight, and of weight × target.
    weights: np.ndarray
    sums: np.ndarray
    right_risk: np.ndarray
    right_median: np.ndarray
    #: The node's entries in some other order, and each row's group.
    sequence: np.ndarray
    group_of: np.ndarray


def in_target_order(y: np.ndarray) -> np.ndarray:
    return (np.argsort(y) << 1).astype(np.uint32)


def room_for_medians(by_target: np.ndarray) -> Medians:
    n = len(by_target)
    return Medians(
        by_target=by_target,
        rank=np.empty(n, dtype=np.int32),
        ranked=np.empty(n),
        weights=np.empty(n + 1),
        sums=np.empty(n + 1),
        right_risk=np.empty(n),
        right_median=np.empty(n),
        sequence=np.empty(n, dtype=np.uint32),
        group_of=np.empty(n, dtype=np.int32),
    )


@inner
def rank_node(by_target: np.ndarray, target: Target, node: Summary, medians: Medians) -> Summary:
    """Rank a node's rows for the searches, and give its summary the absolute risk."""
    weight = median = risk = 0.0
    for i in range(len(by_target)):
        row = row_of(by_target[i])
        if weight < node.weight / 2:
            median = target.values[row]
        weight += weight_of(target, row)
    for i in range(len(by_target)):
        row = row_of(by_target[i])
        medians.rank[row], medians.ranked[i] = i, target.values[row] - median
        risk += weight_of(target, row) * abs(medians.ranked[i])
    return Summary(node.weight, risk, node.pure, node.mean, node.residue)


@inner
def _add(medians: Medians, size: int, rank: int, weight: float) -> None:
    slot, amount = rank + 1, weight * medians.ranked[rank]
    while slot <= size:
        medians.weights[slot] += weight
        medians.sums[slot] += amount
        slot += slot & -slot


@inner
def _risk(medians: Medians, size: int, weight: float, total: float) -> float:
    """The risk of the rows added so far, whose weights and weighted targets have these sums."""
    step = 1
    while 2 * step < size:
        step *= 2
    rank, weight_below, total_below = 0, 0.0, 0.0
    while step:
        if rank + step < size and weight_below + medians.weights[rank + step] < weight / 2:
            rank += step
            weight_below += medians.weights[rank]
            total_below += medians.sums[rank]
        step >>= 1
    return medians.ranked[rank] * (2 * weight_below - weight) + total - 2 * total_below


@inner
def _median(medians: Medians, size: int, weight: float) -> float:
    """Return the median of the rows added so far, less the node's. In a gap, it is the middle."""
    total = 0.0
    for share in (0.5 - 1e-12, 0.5 + 1e-12):
        step, rank, below = 1, 0, 0.0
        while 2 * step < size:
            step *= 2
        while step:
            if rank + step < size and below + medians.weights[rank + step] < share * weight:
                rank += step
                below += medians.weights[rank]
            step >>= 1
        total += medians.ranked[rank]
    return total / 2


@inner
def median_of(by_target: np.ndarray, target: Target) -> float:
    """Return the median of entries that are in order of target. In a gap, it is the middle."""
    weight = below = low = high = 0.0
    for i in range(len(by_target)):
        weight += weight_of(target, row_of(by_target[i]))
    for i in range(len(by_target)):
        row = row_of(by_target[i])
        if below < weight * (0.5 - 1e-12):
            low = target.values[row]
        if below < weight * (0.5 + 1e-12):
            high = target.values[row]
        below += weight_of(target, row)
    return (low + high) / 2


@inner
def _scan(
    entries: np.ndarray,
    min_leaf: int,
    target: Target,
    node: Summary,
    bar: float,
    medians: Medians,
    bounds: Bounds,
    free_cut: int,
) -> tuple[float, int]:
    """Return the best cut of these entries, as its gain and the number on its left (0: none).

    The bounds do not apply to `free_cut`.
    """
    size = len(entries)
    best_gain, best_cut = 0.0, 0
    for forwards in range(2):
        clear(medians.weights[: size + 1])
        clear(medians.sums[: size + 1])
        weight = total = 0.0
        for n_added in range(1, size - min_leaf + 1):
            cut = n_added if forwards else size - n_added
            row = row_of(entries[cut - forwards])
            _add(medians, size, medians.rank[row], weight_of(target, row))
            weight += weight_of(target, row)
            total += weight_of(target, row) * medians.ranked[medians.rank[row]]
            if n_added < min_leaf or not entries[cut] & 1:
                continue
            risk = _risk(medians, size, weight, total)
            is_bound, median = bounds.direction != 0 and cut != free_cut, 0.0
            if is_bound:
                offset = target.values[row] - medians.ranked[medians.rank[row]]
                median = offset + _median(medians, size, weight)
            if not forwards:
                medians.right_risk[cut], medians.right_median[cut] = risk, median
                continue
            if is_bound and not allows(bounds, median, medians.right_median[cut]):
                continue
            gain = node.risk - risk - medians.right_risk[cut]
            if gain > bar and heavy_enough(target, node, weight):
                best_gain, best_cut, bar = gain, cut, gain + TOLERANCE * node.risk
    return best_gain, best_cut


@inner
def best_median_cut(
    entries: np.ndarray,
    n_blanks: int,
    min_leaf: int,
    target: Target,
    node: Summary,
    bar: float,
    medians: Medians,
    bounds: Bounds,
) -> tuple[float, int, bool]:
    """As `scans.best_cut`."""
    n_known = len(entries) - n_blanks
    gain, cut = _scan(entries, min_leaf, target, node, bar, medians, bounds, n_known)
    if 0 < n_blanks < len(entries):
        blanks_first = medians.sequence[: len(entries)]
        for i in range(len(entries)):
            blanks_first[i] = entries[i - n_blanks]
        blanks_first[n_blanks] &= ~np.uint32(1)  # Blanks against the rest has been tried.
        tolerance = TOLERANCE * node.risk
        bar = max(bar, gain - tolerance) if cut else bar
        other_gain, other_cut = _scan(
            blanks_first, min_leaf, target, node, bar, medians, bounds, len(entries)
        )
        if other_cut and (not cut or other_cut - n_blanks < cut or other_gain > gain + tolerance):
            return other_gain, other_cut - n_blanks, True
    return gain, cut, False


@inner
def best_median_subset(
    entries: np.ndarray,
    by_target: np.ndarray,
    min_leaf: int,
    target: Target,
    node: Summary,
    bar: float,
    groups: Groups,
    medians: Medians,
) -> tuple[float, bool]:
    """As `subsets.best_subset`."""
    n_groups = tally_groups(entries, target, node, groups)
    # The groups' one column of sums is free here: it holds weight so far, then the next place.
    running, i = groups.sums[:, 0], 0
    for group in range(n_groups):
        running[group] = 0
        for _ in range(groups.n_rows[group]):
            medians.group_of[row_of(entries[i])] = group
            i += 1
    for i in range(len(by_target)):
        row = row_of(by_target[i])
        group = medians.group_of[row]
        if running[group] < groups.weight[group] / 2:
            groups.key[group] = target.values[row]
        running[group] += weight_of(target, row)
    sort_groups(groups, n_groups)

    place = 0
    for i in range(n_groups):
        running[groups.order[i]] = place
        place += groups.n_rows[groups.order[i]]
    for i in range(len(entries)):
        group = medians.group_of[row_of(entries[i])]
        medians.sequence[int(running[group])] = entries[i] | (i == 0)
        running[group] += 1
    sequence, free = medians.sequence[: len(entries)], Bounds(0, 0.0, 0.0, 0.0)
    gain, cut = _scan(sequence, min_leaf, target, node, bar, medians, free, len(entries))
    for i in range(n_groups):
        if running[groups.order[i]] == cut:
            keep_prefix(groups, n_groups, i + 1)
    return gain, cut > 0


def prefix_risks(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The absolute risk of the first row, of the first two, and so on."""
    medians = room_for_medians(in_target_order(y))
    by_target = medians.by_target >> 1
    medians.rank[by_target] = np.arange(len(y))
    medians.ranked[:] = y[by_target] - np.median(y)
    return _prefix_risks(frozen(weights, np.float64), medians)


@kernel
def _prefix_risks(weights: np.ndarray, medians: Medians) -> np.ndarray:
    size = len(weights)
    risks = np.empty(size)
    clear(medians.weights)
    clear(medians.sums)
    weight = total = 0.0
    for row in range(size):
        _add(medians, size, medians.rank[row], weights[row])
        weight += weights[row]
        total += weights[row] * medians.ranked[medians.rank[row]]
        risks[row] = _risk(medians, size, weight, total)
    return risks
