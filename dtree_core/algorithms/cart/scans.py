"""CART's search for the best cut of a sorted column.

Risk is weight × impurity, and a split's gain is the node's risk less both sides'. A candidate
must beat the `bar`, which is the best gain so far plus a tolerance: the earlier one wins a tie.
"""

from typing import NamedTuple

import numpy as np

from dtree_core.compiled import inlined, inner
from dtree_core.data.ordering import mark_of, row_of

VARIANCE, GINI, ENTROPY, MISCLASSIFICATION = range(4)

#: Gains within this share of the node's risk are tied, whatever the target's scale.
TOLERANCE = 1e-10

#: The cuts that `_scan_marks` tries to rule out at once.
_BLOCK = 32


class Target(NamedTuple):
    criterion: int
    #: Class codes, or a numeric target's values. The other array is empty.
    labels: np.ndarray
    values: np.ndarray
    #: Whether there are two classes, and so each entry has its row's class as a mark.
    marked: bool
    weights: np.ndarray
    #: False if every weight is 1, which spares the scans a lookup per row.
    weighted: bool
    least_weight: float
    #: The least that a side of a split may weigh.
    min_side_weight: float
    #: n·log2(n) for whole n. Empty unless the criterion is entropy and the rows are unweighted.
    n_log_n: np.ndarray


class Summary(NamedTuple):
    """A node's rows as a whole."""

    weight: float
    risk: float
    pure: bool
    #: The mean, and what rounding left out of it, which matters for targets such as 1e9 ± 1.
    mean: float
    residue: float


@inlined
def weight_of(target: Target, row: int) -> float:
    return target.weights[row] if target.weighted else 1.0


@inlined
def value_of(target: Target, entry: int) -> float:
    return np.float64(mark_of(entry)) if target.marked else target.values[row_of(entry)]


@inner
def heavy_enough(target: Target, node: Summary, left_weight: float) -> bool:
    lighter = min(left_weight, node.weight - left_weight)
    return lighter + TOLERANCE * node.weight >= target.min_side_weight


@inner
def summarise(entries: np.ndarray, target: Target, totals: np.ndarray) -> Summary:
    """Return a node's summary, and fill `totals` with the class weights if there are classes."""
    weight = 0.0
    if target.criterion != VARIANCE:
        clear(totals)
        for i in range(len(entries)):
            row = row_of(entries[i])
            totals[target.labels[row]] += weight_of(target, row)
        n_present = 0
        for k in range(len(totals)):
            weight += totals[k]
            n_present += totals[k] > 0
        risk = class_risk(target, totals, totals, 0.0, weight)
        return Summary(weight, risk, n_present == 1, 0.0, 0.0)

    first, pure, total = value_of(target, entries[0]), True, 0.0
    for i in range(len(entries)):
        own, value = weight_of(target, row_of(entries[i])), value_of(target, entries[i])
        weight += own
        total += own * value
        pure &= value == first
    mean, residue, risk = total / weight, 0.0, 0.0
    for i in range(len(entries)):
        own, deviation = weight_of(target, row_of(entries[i])), value_of(target, entries[i]) - mean
        residue += own * deviation
        risk += own * deviation * deviation
    return Summary(weight, risk, pure, mean, residue / weight)


@inner
def clear(array: np.ndarray) -> None:
    for i in range(len(array)):
        array[i] = 0


@inlined
def deviation_of(target: Target, node: Summary, entry: int) -> float:
    return weight_of(target, row_of(entry)) * (value_of(target, entry) - node.mean - node.residue)


@inlined
def _n_log_n(table: np.ndarray, n: float) -> float:
    if len(table):
        return table[np.uint32(n)]
    return n * np.log2(n) if n > 0 else 0.0


@inlined
def class_risk(
    target: Target, these: np.ndarray, others: np.ndarray, less: float, weight: float
) -> float:
    """Return the risk of the class weights `these - less * others`, which sum to `weight`."""
    total = 0.0
    if target.criterion == GINI:
        for k in range(len(these)):
            total += (these[k] - less * others[k]) ** 2
        return weight - total / weight
    if target.criterion == ENTROPY:
        for k in range(len(these)):
            total += _n_log_n(target.n_log_n, these[k] - less * others[k])
        return _n_log_n(target.n_log_n, weight) - total
    for k in range(len(these)):
        total = max(total, these[k] - less * others[k])
    return weight - total


@inner
def class_gain(
    target: Target, node: Summary, totals: np.ndarray, left: np.ndarray, left_weight: float
) -> float:
    left_risk = class_risk(target, left, left, 0.0, left_weight)
    right_weight = node.weight - left_weight
    right_risk = class_risk(target, totals, left, 1.0, right_weight) if right_weight > 0 else 0.0
    return node.risk - left_risk - right_risk


@inner
def variance_gain(node: Summary, left_deviation: float, left_weight: float) -> float:
    right_weight = node.weight - left_weight
    if right_weight <= 0:  # Weights so unequal that the lighter ones vanish in the sum.
        return 0.0
    return left_deviation**2 * node.weight / (left_weight * right_weight)


@inner
def _scan_values(
    entries: np.ndarray,
    blanks: np.ndarray,
    first_cut: int,
    target: Target,
    node: Summary,
    bar: float,
) -> tuple[float, int]:
    """The best cut by variance, as its gain and the number of `entries` on its left (0: none).

    `blanks` start on the left. Cuts run from `first_cut` to just before the last entry.
    """
    weight = deviation = 0.0
    for i in range(len(blanks)):
        weight += weight_of(target, row_of(blanks[i]))
        deviation += deviation_of(target, node, blanks[i])
    best_gain, best_cut = 0.0, 0
    for i in range(len(entries)):
        # `variance_gain(...) > bar` without its division, and rarely true.
        beats = deviation * deviation * node.weight > bar * weight * (node.weight - weight)
        if beats and entries[i] & 1 and i >= first_cut:
            gain = variance_gain(node, deviation, weight)
            if gain > bar and heavy_enough(target, node, weight):
                best_gain, best_cut, bar = gain, i, gain + TOLERANCE * node.risk
        weight += weight_of(target, row_of(entries[i]))
        deviation += deviation_of(target, node, entries[i])
    return best_gain, best_cut


@inner
def _scan_classes(
    entries: np.ndarray,
    blanks: np.ndarray,
    first_cut: int,
    target: Target,
    node: Summary,
    bar: float,
    totals: np.ndarray,
    left: np.ndarray,
) -> tuple[float, int]:
    """As `_scan_values`, for classes.

    Most cuts need no scoring, for one of two reasons. Moving weight to the left never lowers the
    left risk, and lowers the right by at most `slope` for each unit, so the cuts after one that
    falls well short are hopeless too. And along rows of one class the gain is convex, so a cut
    between two such rows cannot beat both of the cuts beside it.
    """
    slope = 2.0
    if target.criterion == ENTROPY:
        slope = np.log2(np.e * len(totals) * node.weight / target.least_weight)
    clear(left)
    weight = 0.0
    for i in range(len(blanks)):
        row = row_of(blanks[i])
        left[target.labels[row]] += weight_of(target, row)
        weight += weight_of(target, row)
    best_gain, best_cut, hopeless_below = 0.0, 0, 0.0
    last_flanked = len(entries) - 2 if target.min_side_weight == 0 else 0
    label = np.uint32(0)
    for i in range(len(entries)):
        row = row_of(entries[i])
        previous, label = label, np.uint32(target.labels[row])
        if weight >= hopeless_below and entries[i] & 1 and i >= first_cut:
            flanked = first_cut < i <= last_flanked and entries[i - 1] & entries[i + 1] & 1
            if label != previous or not flanked:
                gain = class_gain(target, node, totals, left, weight)
                if gain > bar and heavy_enough(target, node, weight):
                    best_gain, best_cut, bar = gain, i, gain + TOLERANCE * node.risk
                hopeless_below = weight + max(bar - gain, 0.0) / slope
        left[label] += weight_of(target, row)
        weight += weight_of(target, row)
    return best_gain, best_cut


@inner
def _scan_counts(
    entries: np.ndarray,
    blanks: np.ndarray,
    first_cut: int,
    target: Target,
    node: Summary,
    bar: float,
    totals: np.ndarray,
    left: np.ndarray,
) -> tuple[float, int]:
    """As `_scan_classes`, for Gini without weights, at a cost that is the same for any number
    of classes. Each side's sum of squared counts is a whole number, so it can run on exactly.
    """
    left_squares = right_squares = 0.0
    for k in range(len(totals)):
        left[k] = 0
        right_squares += totals[k] * totals[k]
    best_gain, best_cut, weight = 0.0, 0, 0.0
    for i in range(-len(blanks), len(entries)):
        entry = blanks[i] if i < 0 else entries[i]
        rest = node.weight - weight
        # `gain > bar` without its divisions, and rarely true.
        needed = (bar + node.weight - node.risk) * (1 - TOLERANCE) * weight * rest
        if left_squares * rest + right_squares * weight > needed and entry & 1 and i >= first_cut:
            gain = node.risk - (weight - left_squares / weight) - (rest - right_squares / rest)
            if gain > bar and heavy_enough(target, node, weight):
                best_gain, best_cut, bar = gain, i, gain + TOLERANCE * node.risk
        label = np.uint32(target.labels[row_of(entry)])
        left_squares += 2 * left[label] + 1
        right_squares -= 2 * (totals[label] - left[label]) - 1
        left[label] += 1
        weight += 1
    return best_gain, best_cut


@inner
def _scan_marks(
    entries: np.ndarray,
    blanks: np.ndarray,
    first_cut: int,
    target: Target,
    node: Summary,
    bar: float,
    totals: np.ndarray,
    left: np.ndarray,
) -> tuple[float, int]:
    """As `_scan_classes`, for Gini or entropy of two classes without weights.

    A cut's gain follows from how far its left side's count of ones is from the expected count.
    For entropy that gives χ², which the gain in nats never exceeds. A block's own count limits
    this deviation all along the block, and that rules out most blocks whole.
    """
    by_variance = target.criterion == VARIANCE
    rate = node.mean if by_variance else totals[1] / node.weight
    scale = (1.0 if by_variance else np.log(2) * rate * (1 - rate)) / node.weight
    n_ones = 0
    for i in range(len(blanks)):
        n_ones += mark_of(blanks[i])
    best_gain, best_cut = 0.0, 0
    for start in range(0, len(entries), _BLOCK):
        block, weight = entries[start : start + _BLOCK], np.float64(len(blanks) + start)
        if start and len(block) == _BLOCK:
            n_more = starts = 0
            for i in range(len(block)):
                n_more += mark_of(block[i])
                starts |= block[i] & 1
            highest = n_ones + n_more - rate * (weight + n_more)
            lowest = n_ones - rate * (weight + _BLOCK - n_more)
            end = weight + _BLOCK
            least = bar * scale * min(weight * (node.weight - weight), end * (node.weight - end))
            if not starts or max(highest * highest, lowest * lowest) < least:
                n_ones += n_more
                continue
        for i in range(len(block)):
            deviation = n_ones - rate * weight
            may_beat = deviation * deviation > bar * scale * weight * (node.weight - weight)
            if may_beat and block[i] & 1 and start + i >= first_cut:
                if by_variance:
                    gain = variance_gain(node, deviation, weight)
                else:
                    left[0], left[1] = weight - n_ones, n_ones
                    gain = class_gain(target, node, totals, left, weight)
                if gain > bar and heavy_enough(target, node, weight):
                    best_gain, best_cut, bar = gain, start + i, gain + TOLERANCE * node.risk
            n_ones += mark_of(block[i])
            weight += 1
    return best_gain, best_cut


@inner
def best_cut(
    entries: np.ndarray,
    n_blanks: int,
    min_leaf: int,
    target: Target,
    node: Summary,
    bar: float,
    totals: np.ndarray,
    left: np.ndarray,
) -> tuple[float, int, bool]:
    """Return the best cut's gain, its known rows on the left, and whether blanks go left.

    The number of rows is 0 if no cut beats the bar. Blanks are tried on the right, where a cut may
    set them apart, then on the left.
    """
    n_rows = len(entries)
    n_known = n_rows - n_blanks
    best_gain, best, blanks_left = 0.0, 0, False
    for side in range(2 if n_blanks else 1):
        n_ahead = n_blanks * side
        scanned = entries[: max(0, min(n_rows - min_leaf + 1, n_rows) - n_ahead)]
        blanks = entries[n_known : n_known + n_ahead]
        first_cut = max(1, min_leaf - n_ahead)
        if target.marked and not target.weighted and target.criterion != MISCLASSIFICATION:
            gain, cut = _scan_marks(scanned, blanks, first_cut, target, node, bar, totals, left)
        elif target.criterion == VARIANCE:
            gain, cut = _scan_values(scanned, blanks, first_cut, target, node, bar)
        elif target.criterion == GINI and not target.weighted:
            gain, cut = _scan_counts(scanned, blanks, first_cut, target, node, bar, totals, left)
        else:
            gain, cut = _scan_classes(scanned, blanks, first_cut, target, node, bar, totals, left)
        if cut and (not best or cut < best or gain > best_gain + TOLERANCE * node.risk):
            best_gain, best, blanks_left = gain, cut, side == 1
            bar = max(bar, gain - TOLERANCE * node.risk)  # Lets a tie at a lower cut through.
    return best_gain, best, blanks_left
