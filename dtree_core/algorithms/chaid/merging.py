"""Merging a column's levels for as long as the target does not tell them apart.

A table has one row per group. Its columns are the number of rows, their weight, and then either
the weight of each class, or the weighted sum and sum of squares of the centred target.
"""

import numpy as np

from dtree_core.algorithms.chaid.p_values import log_chi_square_tail, log_f_tail
from dtree_core.compiled import inner, kernel

ROWS, WEIGHT, FIRST = 0, 1, 2
#: Merging costs the cube of the number of levels. More than this start in as many groups, by
#: their mean target or their share of the heaviest class.
MOST_GROUPS = 100
_TIE = 1e-12
#: A blank joins a group only to make a split more significant. Past this, nothing is gained.
_SMALLEST_LOG = -745.0


@kernel
def tabulate(
    codes: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_codes: int,
    n_classes: int,
) -> np.ndarray:
    """`y` and `weights` are those of `rows`."""
    table = np.zeros((n_codes, FIRST + (n_classes or 2)))
    for i in range(len(rows)):
        code, weight = codes[rows[i]], weights[i]
        table[code, ROWS] += 1
        table[code, WEIGHT] += weight
        if n_classes:
            table[code, FIRST + int(y[i])] += weight
        else:
            table[code, FIRST] += weight * y[i]
            table[code, FIRST + 1] += weight * y[i] * y[i]
    return table


@inner
def _test(
    table: np.ndarray, groups: np.ndarray, classify: bool
) -> tuple[float, float, float, float]:
    """Of these groups alone: the statistic, its two degrees of freedom, and log p."""
    weight = 0.0
    for g in groups:
        weight += table[g, WEIGHT]
    if classify:
        statistic, n_present = 0.0, 0
        for k in range(FIRST, table.shape[1]):
            total = 0.0
            for g in groups:
                total += table[g, k]
            if total > 0:
                n_present += 1
                for g in groups:
                    expected = table[g, WEIGHT] * total / weight
                    statistic += (table[g, k] - expected) ** 2 / expected
        df = (len(groups) - 1.0) * (n_present - 1.0)
        return statistic, df, 0.0, log_chi_square_tail(statistic, df)

    mean = squares = between = within = 0.0
    for g in groups:
        mean += table[g, FIRST] / weight
        squares += table[g, FIRST + 1]
    for g in groups:
        between += table[g, WEIGHT] * (table[g, FIRST] / table[g, WEIGHT] - mean) ** 2
        within += table[g, FIRST + 1] - table[g, FIRST] ** 2 / table[g, WEIGHT]
    df, df_within, rounding = len(groups) - 1.0, weight - len(groups), 1e-14 * squares
    if between <= rounding or df_within <= 0:
        return 0.0, df, df_within, 0.0
    statistic = between / df / (max(within, rounding) / df_within)
    return statistic, df, df_within, log_f_tail(statistic, df, df_within)


@kernel
def merge_levels(
    table: np.ndarray,
    ordered: bool,
    floats: bool,
    classify: bool,
    log_alpha: float,
    min_rows: float,
) -> tuple[np.ndarray, tuple[float, float, float, float]]:
    """Each level's group, known by its first level, and the test of the groups.

    If `floats`, the last level is the blank of an ordered column, and may join any group.
    """
    n = len(table)
    group, alive = np.arange(n), np.arange(n)
    likeness, pair = np.full((n, n), np.nan), np.empty(2, np.int64)
    n_alive, blank = n, n - 1 if floats else -1

    while n_alive - floats > 2:
        best, one, other = -np.inf, 0, 1
        for i in range(n_alive - floats - 1):
            for j in range(i + 1, i + 2 if ordered else n_alive):
                pair[0], pair[1] = alive[i], alive[j]
                if np.isnan(likeness[pair[0], pair[1]]):
                    likeness[pair[0], pair[1]] = _test(table, pair, classify)[3]
                if likeness[pair[0], pair[1]] > best + _TIE:
                    best, one, other = likeness[pair[0], pair[1]], i, j
        if best <= log_alpha:
            break
        for g in range(n):
            likeness[alive[one], g] = likeness[g, alive[one]] = np.nan
        n_alive = _merge(table, group, alive, n_alive, one, other)

    if floats and n_alive > 2:
        one = _most_alike(table, alive[:n_alive], n_alive - 1, ordered, blank, classify, pair)
        joined = table.copy()
        _merge(joined, group.copy(), alive.copy(), n_alive, one, n_alive - 1)
        apart = _test(table, alive[:n_alive], classify)[3]
        if apart > _SMALLEST_LOG and _test(joined, alive[: n_alive - 1], classify)[3] < apart:
            n_alive = _merge(table, group, alive, n_alive, one, n_alive - 1)

    while n_alive > 1:
        small = 0
        for i in range(n_alive):
            if table[alive[i], ROWS] < table[alive[small], ROWS]:
                small = i
        if table[alive[small], ROWS] >= min_rows:
            break
        partner = _most_alike(table, alive[:n_alive], small, ordered, blank, classify, pair)
        n_alive = _merge(table, group, alive, n_alive, min(small, partner), max(small, partner))
    return group, _test(table, alive[:n_alive], classify)


@kernel
def merge_columns(
    codes: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_levels: np.ndarray,
    ordered: np.ndarray,
    n_classes: int,
    log_alpha: float,
    min_rows: float,
) -> tuple[np.ndarray, np.ndarray]:
    """For each column, how many levels, groups and floating blanks it has; and its log p.

    A column with more than `MOST_GROUPS` levels is left unmerged, with no groups.
    """
    counts, log_p = np.zeros((len(codes), 3), np.int64), np.zeros(len(codes))
    for f in range(len(codes)):
        table = tabulate(codes[f], rows, y, weights, n_levels[f] + 1, n_classes)
        floats, n = ordered[f] and table[-1, ROWS] > 0, 0
        for level in range(len(table)):
            if table[level, ROWS]:
                for k in range(table.shape[1]):
                    table[n, k] = table[level, k]
                n += 1
        counts[f, 0], counts[f, 2] = n, floats
        if 2 <= n <= MOST_GROUPS:
            groups, test = merge_levels(
                table[:n], ordered[f], floats, n_classes > 0, log_alpha, min_rows
            )
            log_p[f] = test[3]
            for level in range(n):
                counts[f, 1] += groups[level] == level
    return counts, log_p


@inner
def _most_alike(
    table: np.ndarray,
    alive: np.ndarray,
    own: int,
    ordered: bool,
    blank: int,
    classify: bool,
    pair: np.ndarray,
) -> int:
    best, partner = -np.inf, -1
    for i in range(len(alive)):
        if i != own and (not ordered or abs(i - own) == 1 or blank in (alive[i], alive[own])):
            pair[0], pair[1] = alive[own], alive[i]
            log_p = _test(table, pair, classify)[3]
            if partner < 0 or log_p > best + _TIE:
                best, partner = log_p, i
    return partner


@inner
def _merge(
    table: np.ndarray, group: np.ndarray, alive: np.ndarray, n_alive: int, one: int, other: int
) -> int:
    """Add the later of two living groups to the earlier, and return how many are left."""
    kept, gone = alive[one], alive[other]
    for k in range(table.shape[1]):
        table[kept, k] += table[gone, k]
    for level in range(len(group)):
        if group[level] == gone:
            group[level] = kept
    for i in range(other, n_alive - 1):
        alive[i] = alive[i + 1]
    return n_alive - 1
