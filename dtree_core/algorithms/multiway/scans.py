"""The information gain of each column at a node, from its rows in that column's order."""

from typing import NamedTuple

import numpy as np

from dtree_core.compiled import inlined, inner, kernel

#: Weights or gains closer than this are equal. A column's values have a unit, so it is not theirs.
TOLERANCE = 1e-6


class Scan(NamedTuple):
    """One entry per column. Gains are in bits per row of the node, and -1 where no split is."""

    gain: np.ndarray
    split_information: np.ndarray
    #: For numbers: how many cuts were allowed, the values beside the best, and their whole range.
    n_cuts: np.ndarray
    low: np.ndarray
    high: np.ndarray
    span: np.ndarray


@inlined
def n_log_n(n: float) -> float:
    return n * np.log2(n) if n > 0 else 0.0


@inlined
def _looked_up(table: np.ndarray, n: float) -> float:
    return table[np.uint32(n)] if len(table) else n_log_n(n)


@inner
def information(counts: np.ndarray) -> float:
    """Weight × entropy."""
    weight = total = 0.0
    for k in range(len(counts)):
        weight += counts[k]
        total += n_log_n(counts[k])
    return n_log_n(weight) - total


@kernel
def scan_columns(
    order: np.ndarray,
    columns: np.ndarray,
    nominal: np.ndarray,
    y: np.ndarray,
    index: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    min_cases: float,
    weight_of: np.ndarray,
    whole: np.ndarray,
) -> np.ndarray:
    """The fields of `Scan`, as rows. `weight_of` is scratch, and `whole` holds n·log2(n)."""
    weight, least, all_whole = 0.0, np.inf, True
    for i in range(len(index)):
        weight_of[index[i]] = weights[i]
        weight += weights[i]
        least = min(least, weights[i])
        all_whole &= weights[i] == 1
    table = whole if all_whole else whole[:0]
    slope = np.log2(np.e * len(totals) * weight / least)
    found = np.zeros((6, len(order)))
    known, left = np.empty(len(totals)), np.empty(len(totals))
    for feature in range(len(order)):
        rows, values = order[feature], columns[feature]
        for k in range(len(totals)):
            known[k], left[k] = totals[k], 0.0
        n_known, blank = len(rows), 0.0
        while n_known and np.isnan(values[rows[n_known - 1]]):
            n_known -= 1
            known[y[rows[n_known]]] -= weight_of[rows[n_known]]
            blank += weight_of[rows[n_known]]
        rows = rows[:n_known]
        if nominal[feature]:
            after, sizes = _scan_levels(rows, values, y, weight_of, left, min_cases)
        else:
            side = max(min_cases, min(25.0, 0.1 * (weight - blank) / len(totals)))
            after, sizes, n_cuts, cut = _scan_cuts(
                rows, values, y, weight_of, known, left, side, table, slope, TOLERANCE * weight
            )
            if cut:
                found[2, feature] = n_cuts
                found[3, feature], found[4, feature] = values[rows[cut - 1]], values[rows[cut]]
                found[5, feature] = values[rows[-1]] - values[rows[0]]
        found[0, feature] = (information(known) - after) / weight if after < np.inf else -1.0
        found[1, feature] = (n_log_n(weight) - sizes - n_log_n(blank)) / weight
    return found


@inner
def _scan_levels(
    rows: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    weight_of: np.ndarray,
    counts: np.ndarray,
    min_cases: float,
) -> tuple[float, float]:
    """The information left in the branches (infinite unless two are heavy), and Σ n·log2(n)."""
    after = sizes = weight = 0.0
    n_heavy = 0
    for i in range(len(rows)):
        counts[y[rows[i]]] += weight_of[rows[i]]
        weight += weight_of[rows[i]]
        if i + 1 == len(rows) or values[rows[i + 1]] != values[rows[i]]:
            after += information(counts)
            sizes += n_log_n(weight)
            n_heavy += weight > min_cases - TOLERANCE
            weight = 0.0
            for k in range(len(counts)):
                counts[k] = 0.0
    return (after if n_heavy >= 2 else np.inf), sizes


@inner
def _scan_cuts(
    rows: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    weight_of: np.ndarray,
    known: np.ndarray,
    left: np.ndarray,
    side: float,
    table: np.ndarray,
    slope: float,
    tolerance: float,
) -> tuple[float, float, int, int]:
    """As `_scan_levels` for the best cut, then the number of cuts and the rows left of the best.

    A unit of weight moved left lowers the information by at most `slope`, so the cuts after one
    that falls well short need no scoring. Nor does an allowed cut between two others, along rows
    of one class, where the information is concave: worth testing when there is no `table`.
    """
    total = 0.0
    for k in range(len(known)):
        total += known[k]
    best, best_weight, best_cut, n_cuts = np.inf, 0.0, 0, 0
    weight = hopeless_below = previous = 0.0
    last_allowed = -1
    for i in range(len(rows)):
        row = rows[i]
        if i and previous < values[row] and min(weight, total - weight) > side - TOLERANCE:
            n_cuts += 1
            flanked = (
                not len(table)
                and last_allowed == i - 1
                and y[row] == y[rows[i - 1]]
                and i + 1 < len(rows)
                and values[row] < values[rows[i + 1]]
                and total - weight - weight_of[row] > side
            )
            last_allowed = i
            if weight >= hopeless_below and not flanked:
                after = _looked_up(table, weight) + _looked_up(table, total - weight)
                for k in range(len(known)):
                    after -= _looked_up(table, left[k]) + _looked_up(table, known[k] - left[k])
                if after < best - tolerance:
                    best, best_weight, best_cut = after, weight, i
                hopeless_below = weight + (after - best) / slope
        previous = values[row]
        left[y[row]] += weight_of[row]
        weight += weight_of[row]
    return best, n_log_n(best_weight) + n_log_n(total - best_weight), n_cuts, best_cut
