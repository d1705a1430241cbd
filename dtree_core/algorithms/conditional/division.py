"""The two-way division of one column that has the largest statistic."""

from functools import cache

import numpy as np

from dtree_core.algorithms.conditional.association import FEW_LEVELS
from dtree_core.algorithms.conditional.response import Response
from dtree_core.compiled import kernel
from dtree_core.models.split import Split

#: Figures within this share of each other are tied, and the earlier one wins.
TOLERANCE = 1e-9
#: Many levels are put in order of their share of each of this many classes, the heaviest.
ORDERED_CLASSES = 8

#: A split, and which of the node's rows take its first branch.
Division = tuple[Split, np.ndarray]


def divide_numbers(
    feature: int, values: np.ndarray, response: Response, least_side: float
) -> Division | None:
    explained, cut, blanks_left = _best_cut(values, np.argsort(values), response, least_side)
    if explained < 0:
        return None
    left, blank = values <= cut, np.isnan(values)
    if not blank.any():
        blanks_left = _is_heavier(left, response)
    cuts = (cut,) if cut < np.inf else ()
    split = Split(
        feature=feature,
        cuts=cuts,
        branch_of=(0, 1) if cuts else (0,),
        blank_shares=(float(blanks_left), float(not blanks_left)),
    )
    return split, left | blank if blanks_left else left


def divide_levels(
    feature: int, values: np.ndarray, response: Response, least_side: float
) -> Division | None:
    """The first level goes left. The blank is one more level, the last."""
    levels, level_of = np.unique(values, return_inverse=True)
    known = levels[~np.isnan(levels)]
    search = _best_subset if len(known) <= FEW_LEVELS else _best_prefix
    chosen = search(level_of, np.bincount(level_of, response.shares), response, least_side)
    if chosen is None:
        return None
    goes_left = chosen == chosen[0]
    left = goes_left[level_of]
    blanks_left = goes_left[-1] if len(known) < len(levels) else _is_heavier(left, response)
    split = Split(
        feature=feature,
        levels=tuple(known.astype(int).tolist()),
        branch_of=tuple((1 - goes_left[: len(known)]).tolist()),
        blank_shares=(float(blanks_left), float(not blanks_left)),
    )
    return split, left


def _is_heavier(side: np.ndarray, response: Response) -> bool:
    return bool(response.shares[side].sum() > 0.5 + TOLERANCE)


@cache
def _subsets(n_levels: int) -> np.ndarray:
    """Each division once, as a row of 0 and 1. The last level is always a 0."""
    return (np.arange(1, 2 ** (n_levels - 1))[:, None] >> np.arange(n_levels) & 1).astype(float)


def _best_subset(
    level_of: np.ndarray, shares: np.ndarray, response: Response, least_side: float
) -> np.ndarray | None:
    subsets, width = _subsets(len(shares)), len(response.means)
    sides = subsets @ shares
    allowed = np.minimum(sides, 1 - sides) >= least_side
    if not allowed.any():
        return None
    subsets, sides = subsets[allowed], sides[allowed]
    cells = level_of * width + response.dimension_of
    table = np.bincount(cells, response.amounts, len(shares) * width).reshape(-1, width)
    deviations = (table - np.outer(shares, response.means)) / np.sqrt(response.squares)
    explained = ((subsets @ deviations) ** 2).sum(axis=1) / (sides * (1 - sides))
    return subsets[np.argmax(explained >= explained.max() * (1 - TOLERANCE))] > 0


def _best_prefix(
    level_of: np.ndarray, shares: np.ndarray, response: Response, least_side: float
) -> np.ndarray | None:
    """The best cut of the levels in order of their mean, or of their share of some class."""
    heaviest = np.argsort(-response.means.round(12), kind="stable")[:ORDERED_CLASSES]
    best, chosen = -1.0, None
    for k in heaviest if len(heaviest) > 2 else [0]:
        rows = slice(response.starts[k], response.starts[k + 1])
        means = np.bincount(level_of[rows], response.amounts[rows], len(shares)) / shares
        ranks = np.empty(len(shares), np.min_scalar_type(len(shares)))  # Narrow sorts fastest.
        ranks[np.argsort(means.round(10), kind="stable")] = np.arange(len(shares))
        of_rows = ranks[level_of]
        order = np.argsort(of_rows, kind="stable")
        explained, cut, _ = _best_cut(of_rows.astype(float), order, response, least_side)
        if explained >= 0 and explained > best * (1 + TOLERANCE):
            best, chosen = explained, ranks <= cut
    return chosen


def _best_cut(
    values: np.ndarray, order: np.ndarray, response: Response, least_side: float
) -> tuple[float, float, bool]:
    sums = np.empty((2, len(response.means)))
    return _scan(values, order, response.dimension_of, response, least_side, sums)


@kernel
def _scan(
    values: np.ndarray,
    order: np.ndarray,
    dimension_of: np.ndarray,
    response: Response,
    least_side: float,
    sums: np.ndarray,
) -> tuple[float, float, bool]:
    """What the best cut explains (-1 if none is allowed), the cut, and whether blanks go left.

    A cut at infinity sets the blanks apart. `sums` is room for the left rows' and the blanks'.
    """
    for k in range(len(response.means)):
        sums[0, k] = sums[1, k] = 0.0
    n_known, known, blank = len(order), 0.0, 0.0
    while n_known and np.isnan(values[order[n_known - 1]]):
        n_known -= 1
        row = order[n_known]
        sums[1, dimension_of[row]] += response.amounts[row]
        blank += response.shares[row]
    best, cut, blanks_left = -1.0, 0.0, False
    for i in range(n_known):
        row, is_last = order[i], i == n_known - 1
        sums[0, dimension_of[row]] += response.amounts[row]
        known += response.shares[row]
        if not is_last and values[row] == values[order[i + 1]]:
            continue
        for with_blanks in range(2 if blank else 1):
            side = known + with_blanks * blank
            if side < least_side or 1 - side < least_side:
                continue
            explained = 0.0
            for k in range(len(response.means)):
                deviation = sums[0, k] + with_blanks * sums[1, k] - side * response.means[k]
                explained += deviation * deviation / response.squares[k]
            explained /= side * (1 - side)
            if explained > best * (1 + TOLERANCE):
                best, blanks_left = explained, with_blanks == 1
                cut = np.inf if is_last else values[row] + 0.0
    return best, cut, blanks_left
