"""The test of each column against the target, before any cut is chosen.

Every statistic is n - 1 times the part of the target's variance that the column explains, summed
over the target's dimensions, and is referred to chi-square.
"""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.chaid.p_values import log_chi_square_tail
from dtree_core.algorithms.conditional.response import Moments, Response
from dtree_core.compiled import inner, kernel

#: With more levels at a node, p allows for sparse cells, and not every division is tried.
FEW_LEVELS = 12
#: A column that explains less than this explains only rounding errors.
_ROUNDING = 1e-13


class Room(NamedTuple):
    """Space for one column at one node."""

    #: For each row: its value, or its level with 0 for a blank.
    values: np.ndarray
    levels: np.ndarray
    #: The levels present.
    present: np.ndarray
    #: For each level. Both are all zero between uses, so that an absent level costs nothing.
    shares: np.ndarray
    amounts: np.ndarray


def room_for(n_rows: int, n_levels: int) -> Room:
    levels, present = np.empty(n_rows, np.uint32), np.empty(n_levels + 1, np.uint32)
    return Room(np.empty(n_rows), levels, present, np.zeros(n_levels + 1), np.zeros(n_levels + 1))


@kernel
def associate(
    columns: np.ndarray,
    nominal: np.ndarray,
    rows: np.ndarray,
    response: Response,
    moments: Moments,
    least_side: float,
    room: Room,
    tests: np.ndarray,
) -> None:
    """Fill `tests` with each column's statistic, degrees of freedom and log p.

    A column that does not vary has no degrees of freedom. `least_side` is a share of the weight.
    """
    for feature in range(len(columns)):
        if nominal[feature]:
            explained, n_terms = _of_levels(columns[feature], rows, response, room)
        else:
            explained, n_terms = _of_numbers(columns[feature], rows, response, least_side, room)
        statistic = (response.size - 1) * explained if explained > _ROUNDING else 0.0
        df = float(n_terms * response.degrees_of_freedom)
        log_p = log_chi_square_tail(statistic, df)
        if nominal[feature]:
            if n_terms + 1 > FEW_LEVELS:
                sparse = _log_sparse_tail(statistic, n_terms + 1, response, moments, room)
                log_p = sparse if sparse > log_p else log_p
            for i in range(n_terms + 1):
                room.shares[room.present[i]] = 0.0
        tests[feature, 0], tests[feature, 1], tests[feature, 2] = statistic, df, log_p


@inner
def _of_numbers(
    column: np.ndarray, rows: np.ndarray, response: Response, least_side: float, room: Room
) -> tuple[float, int]:
    """What is explained, and by how many terms.

    One term is the value, with blanks at its mean. Being blank is another, uncorrelated with it,
    if the blanks could be a side of a split.
    """
    values, shares, amounts = room.values, response.shares, response.amounts
    low, high = np.inf, -np.inf
    for i in range(len(rows)):
        value = values[i] = column[rows[i]]
        low, high = (value if value < low else low), (value if value > high else high)
    # From 0 to 1, so that no square overflows or vanishes. Halving keeps the span finite.
    shrink = 0.5 if high - low == np.inf else 1.0
    span = high * shrink - low * shrink if high > low else 1.0
    known = blank = total = 0.0
    for i in range(len(rows)):
        value = values[i] = (values[i] * shrink - low * shrink) / span
        if np.isnan(value):
            blank += shares[i]
        else:
            known += shares[i]
            total += shares[i] * value
    mean = total / known
    variance = by_value = by_blank = 0.0
    for k in range(len(response.means)):
        product, of_blanks = 0.0, -blank * response.means[k]
        for i in range(np.uint64(response.starts[k]), np.uint64(response.starts[k + 1])):
            deviation = values[i] - mean
            if np.isnan(deviation):
                of_blanks += amounts[i]
            else:
                variance += shares[i] * deviation * deviation
                product += amounts[i] * deviation
        by_value += product * product / response.squares[k]
        by_blank += of_blanks * of_blanks / response.squares[k]
    explained, n_terms = 0.0, 0
    if high > low:
        explained, n_terms = by_value / variance, 1
    if known >= least_side and blank >= least_side:
        explained, n_terms = explained + by_blank / (known * blank), n_terms + 1
    return explained, n_terms


@inner
def _of_levels(
    column: np.ndarray, rows: np.ndarray, response: Response, room: Room
) -> tuple[float, int]:
    """As `_of_numbers`, with the blank as a level. It leaves the levels' shares in `room`."""
    n_levels = 0
    for i in range(len(rows)):
        value = column[rows[i]]
        level = room.levels[i] = np.uint32(0.0 if np.isnan(value) else value + 1)
        if room.shares[level] == 0:
            room.present[n_levels] = level
            n_levels += 1
        room.shares[level] += response.shares[i]
    explained = 0.0
    for k in range(len(response.means)):
        first, last = np.uint64(response.starts[k]), np.uint64(response.starts[k + 1])
        for i in range(first, last):
            room.amounts[room.levels[i]] += response.amounts[i]
        total = 0.0
        for i in range(first, last):
            level = room.levels[i]
            total += room.amounts[level] * room.amounts[level] / room.shares[level]
            room.amounts[level] = 0.0
        explained += (total - response.means[k] * response.means[k]) / response.squares[k]
    return explained, n_levels - 1


@inner
def _log_sparse_tail(
    statistic: float, n_levels: int, response: Response, moments: Moments, room: Room
) -> float:
    """The tail of a chi-square that is shifted and scaled to the statistic's own spread and skew.

    Small levels and a rare class or a skewed target make both far larger than chi-square's. The
    statistic is a sum over single rows, each weighed by how much 1 / (its level's size) exceeds
    the mean of that, plus a sum over the pairs in one level. These are that sum's cumulants for
    independent rows. With large levels they tend to chi-square's.
    """
    df = response.degrees_of_freedom
    second = third = 0.0
    for i in range(n_levels):
        size = room.shares[room.present[i]] * response.size
        size = size if size > 1 else 1.0
        lone, pairs = 1 / size - n_levels / response.size, 1 - 1 / size
        second += moments.second * size * lone * lone + 2 * df * pairs
        third += size * lone * lone * (moments.third * lone + 6 * moments.pair_mixed * pairs)
        third += pairs * (12 * moments.second * lone + 4 * moments.pair_third / size)
        third += 8 * df * pairs * (1 - 2 / size)
    if not second > 0:
        return 0.0
    scale = third / (4 * second) if third > 4 * second else 1.0
    shape = second * (1 - 1 / n_levels) / (2 * scale * scale)
    return log_chi_square_tail((statistic - df * (n_levels - 1)) / scale + shape, shape)
