"""C5.0's grouping of a column's levels into branches."""

import numpy as np

from dtree_core.algorithms.counting import log_stirling
from dtree_core.algorithms.multiway.scans import information, n_log_n
from dtree_core.compiled import inner, kernel

#: Joining costs the cube of the number of groups. More levels than this start in as many groups,
#: by their share of the node's heaviest class.
MOST_GROUPS = 48
SAME_SHARE, CLEARLY_BETTER = 0.001, 1e-4


def best_subsets(
    table: np.ndarray, weight: float, min_cases: float
) -> tuple[float, float, np.ndarray]:
    """The gain, split information and each level's branch, from (n_levels, n_classes) weights.

    Absent levels share a last branch. The gain is -1 if no grouping is allowed.
    """
    sizes = table.sum(axis=1)
    present = np.flatnonzero(sizes > 0)
    start, table = np.arange(len(present)), table[present]
    if len(present) > MOST_GROUPS:
        share = table[:, np.argmax(table.sum(axis=0))] / sizes[present]
        start = np.unique(np.round(share * (MOST_GROUPS - 1)), return_inverse=True)[1]
        table = np.column_stack([np.bincount(start, counts) for counts in table.T])
    prices = log_stirling(len(present), len(table)) / np.log(2)
    gain, split_information, groups = _join(table, weight, min_cases, prices)
    branch_of = np.full(len(sizes), groups.max(initial=-1) + 1)
    branch_of[present] = groups[start]
    return gain, split_information, branch_of


@kernel
def _join(
    table: np.ndarray, weight: float, min_cases: float, prices: np.ndarray
) -> tuple[float, float, np.ndarray]:
    n, n_classes = table.shape
    group, best_groups = np.arange(n), np.arange(n)
    sizes, totals, joined = np.zeros(n), np.zeros(n_classes), np.empty(n_classes)
    for i in range(n):
        for k in range(n_classes):
            sizes[i] += table[i, k]
            totals[k] += table[i, k]
    known = sizes.sum()

    best_score, best_gain, best_information = -np.inf, -1.0, 1.0
    while n >= 2:
        gain, spread, n_heavy = information(totals), n_log_n(weight) - n_log_n(weight - known), 0
        for i in range(n):
            gain -= information(table[i])
            spread -= n_log_n(sizes[i])
            n_heavy += sizes[i] >= min_cases - 1e-6
        score = (gain - prices[n]) / spread
        # A branch per level always competes; a grouping needs two heavy branches.
        if (n_heavy >= 2 or n == len(table)) and score >= best_score:
            best_score, best_information = score, spread / weight
            best_gain = gain / weight - prices[n] / known
            for i in range(len(group)):
                best_groups[i] = group[i]
        if n == 2:
            break
        if n == len(table):
            n = _join_alike(table, sizes, group, n)
            if n < len(table):
                continue
        least, first, second = np.inf, 0, 1
        for one in range(n - 1):
            for other in range(one + 1, n):
                if n_heavy == 2 and min(sizes[one], sizes[other]) >= min_cases - 1e-6:
                    continue
                for k in range(n_classes):
                    joined[k] = table[one, k] + table[other, k]
                loss = information(joined) - information(table[one]) - information(table[other])
                if loss / weight < least - CLEARLY_BETTER:
                    least, first, second = loss / weight, one, other
        n = _merge(table, sizes, group, n, first, second)
    return best_gain, best_information, best_groups


@inner
def _join_alike(table: np.ndarray, sizes: np.ndarray, group: np.ndarray, n: int) -> int:
    one = 0
    while one < n - 1:
        other = one + 1
        while other < n:
            if _same_shares(table, sizes, one, other):
                n = _merge(table, sizes, group, n, one, other)
            else:
                other += 1
        one += 1
    return n


@inner
def _same_shares(table: np.ndarray, sizes: np.ndarray, one: int, other: int) -> bool:
    for k in range(table.shape[1]):
        if abs(table[one, k] / sizes[one] - table[other, k] / sizes[other]) > SAME_SHARE:
            return False
    return True


@inner
def _merge(
    table: np.ndarray, sizes: np.ndarray, group: np.ndarray, n: int, one: int, other: int
) -> int:
    """Add a later group to an earlier one, close the gap, and return how many are left."""
    sizes[one] += sizes[other]
    for k in range(table.shape[1]):
        table[one, k] += table[other, k]
    for i in range(other, n - 1):
        sizes[i] = sizes[i + 1]
        for k in range(table.shape[1]):
            table[i, k] = table[i + 1, k]
    for i in range(len(group)):
        group[i] = one if group[i] == other else group[i] - (group[i] > other)
    return n - 1
