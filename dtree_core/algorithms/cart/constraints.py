"""CART's searches that refuse some splits for their sides' answers, as scikit-learn's do.

A cut of a monotone column needs answers that run the column's way and lie within the node's
bounds. Their midpoint then bounds all that grows on either side. Poisson deviance refuses a side
whose counts are all 0, since a rate of 0 would call any later count impossible.
"""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.cart.scans import (
    TOLERANCE,
    VARIANCE,
    Summary,
    Target,
    class_gain,
    heavy_enough,
    value_of,
    variance_gain,
    weight_of,
)
from dtree_core.algorithms.cart.subsets import Groups, keep_prefix, sort_groups, tally_groups
from dtree_core.compiled import inner
from dtree_core.data.ordering import row_of


class Constraints(NamedTuple):
    poisson: bool
    #: For each column: 1 if the answer may only rise with it, -1 if only fall, and 0 if it is free.
    directions: np.ndarray
    #: A node's least and greatest answer, at the place where its stretch of the rows starts.
    low: np.ndarray
    high: np.ndarray
    #: Answers that differ by less are equal but for rounding.
    slack: float


class Bounds(NamedTuple):
    """What the answers of a cut's sides must meet, for one column at one node."""

    direction: int
    low: float
    high: float
    slack: float


def constraints_for(y: np.ndarray, directions: np.ndarray, *, poisson: bool) -> Constraints:
    low, high = np.full(len(y), -np.inf), np.full(len(y), np.inf)
    slack = 1e-13 * float(np.abs(y).max())
    return Constraints(poisson, directions.astype(np.int64), low, high, slack)


@inner
def bounds_at(constraints: Constraints, feature: int, start: int) -> Bounds:
    low, high = constraints.low[start], constraints.high[start]
    return Bounds(constraints.directions[feature], low, high, constraints.slack)


@inner
def allows(bounds: Bounds, left: float, right: float) -> bool:
    """Return whether a cut of a monotone column may have sides with these answers."""
    return (
        (left - right) * bounds.direction <= bounds.slack
        and min(left, right) >= bounds.low - bounds.slack
        and max(left, right) <= bounds.high + bounds.slack
    )


@inner
def hand_down(
    constraints: Constraints, start: int, middle: int, direction: int, midpoint: float
) -> None:
    """Bound the children that start at `start`, as their parent did, and at `middle`."""
    low, high = constraints.low, constraints.high
    low[middle], high[middle] = low[start], high[start]
    if direction > 0:
        high[start] = low[middle] = midpoint
    elif direction < 0:
        low[start] = high[middle] = midpoint


@inner
def mean_of(entries: np.ndarray, target: Target) -> float:
    """Return the rows' mean or, of two classes, the second's share."""
    weight = total = 0.0
    for i in range(len(entries)):
        own = weight_of(target, row_of(entries[i]))
        weight += own
        total += own * value_of(target, entries[i])
    return total / weight


@inner
def with_poisson_risk(entries: np.ndarray, target: Target, node: Summary) -> Summary:
    """Return the summary with half the Poisson deviance as its risk."""
    risk = 0.0
    for i in range(len(entries)):
        row = row_of(entries[i])
        value = target.values[row]
        own = value * np.log(value / node.mean) if value > 0 else 0.0
        risk += weight_of(target, row) * (own - value + node.mean)
    return Summary(node.weight, max(risk, 0.0), node.pure, node.mean, node.residue)


@inner
def _poisson_gain(node: Summary, deviation: float, weight: float, bar: float) -> float:
    """Return a split's gain, or minus infinity if it is refused or cannot beat the bar."""
    if variance_gain(node, deviation, weight) <= bar * node.mean:  # The gain never exceeds χ².
        return -np.inf
    left, right = weight * node.mean, (node.weight - weight) * node.mean
    if right <= 0 or min(left + deviation, right - deviation) <= TOLERANCE * (left + right):
        return -np.inf
    left_gain = (left + deviation) * np.log1p(deviation / left)
    return left_gain + (right - deviation) * np.log1p(-deviation / right)


@inner
def best_allowed_cut(
    entries: np.ndarray,
    n_blanks: int,
    min_leaf: int,
    target: Target,
    node: Summary,
    bar: float,
    totals: np.ndarray,
    left: np.ndarray,
    poisson: bool,
    bounds: Bounds,
) -> tuple[float, int, bool]:
    """Return what `scans.best_cut` does, among the cuts that are allowed.

    Blanks have no place in a column's order, so the cut that sets them apart may go either way.
    """
    n_known, tolerance = len(entries) - n_blanks, TOLERANCE * node.risk
    by_classes = target.criterion != VARIANCE
    mean = totals[1] / node.weight if by_classes else node.mean
    best_gain, best, blanks_left = 0.0, 0, False
    for side in range(2 if n_blanks else 1):
        n_ahead = n_blanks * side
        weight = total = deviation = 0.0
        for cut in range(-n_ahead, len(entries) - n_ahead - min_leaf + 1):
            if cut > 0 and cut + n_ahead >= min_leaf and entries[cut] & 1:
                if poisson:
                    gain = _poisson_gain(node, deviation, weight, bar)
                elif by_classes:
                    left[0], left[1] = weight - total, total
                    gain = class_gain(target, node, totals, left, weight)
                else:
                    gain = variance_gain(node, deviation, weight)
                if gain > bar and heavy_enough(target, node, weight):
                    below = mean + deviation / weight
                    above = mean - deviation / max(node.weight - weight, target.least_weight)
                    is_free = bounds.direction == 0 or cut == n_known
                    wins = not best or cut < best or gain > best_gain + tolerance
                    if wins and (is_free or allows(bounds, below, above)):
                        best_gain, best, blanks_left = gain, cut, side == 1
                        bar = gain + tolerance
            entry = entries[cut]  # Below 0, it counts from the end, where the blanks are.
            own, value = weight_of(target, row_of(entry)), value_of(target, entry)
            weight += own
            total += own * value
            deviation += own * (value - mean - node.residue)
        if best:
            bar = best_gain - tolerance  # Lets a tie at a lower cut through.
    return best_gain, best, blanks_left


@inner
def best_poisson_subset(
    entries: np.ndarray, min_leaf: int, target: Target, node: Summary, bar: float, groups: Groups
) -> tuple[float, bool]:
    """Return what `subsets.best_subset` does, by Poisson deviance."""
    n_groups = tally_groups(entries, target, node, groups)
    for group in range(n_groups):
        groups.key[group] = groups.sums[group, 0] / groups.weight[group]
    sort_groups(groups, n_groups)
    best_gain, length, n_rows, weight, deviation = 0.0, 0, 0, 0.0, 0.0
    for i in range(n_groups - 1):
        group = groups.order[i]
        n_rows += groups.n_rows[group]
        weight += groups.weight[group]
        deviation += groups.sums[group, 0]
        if min_leaf <= n_rows <= len(entries) - min_leaf:
            gain = _poisson_gain(node, deviation, weight, bar)
            if gain > bar and heavy_enough(target, node, weight):
                best_gain, length, bar = gain, i + 1, gain + TOLERANCE * node.risk
    if length:
        keep_prefix(groups, n_groups, length)
    return best_gain, length > 0
