"""What a tree costs, and which cuts of a chain could still give a cheaper one."""

import math
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.optimal.chains import is_cut
from dtree_core.compiled import inner, kernel
from dtree_core.data.ordering import row_of

#: Above any tree's cost, and small enough that a few can be added.
ENDLESS = 2**61


class Prices(NamedTuple):
    """A tree costs `error` for each unit of misclassified weight, and `split` for each split.

    A split's price only breaks ties. Since it is part of the cost, every bound respects it.
    """

    error: int
    split: int
    min_leaf: int
    #: The most that it can cost to give up a leaf of fewer than `min_leaf` rows.
    small_leaf: int


def whole_weights(weights: np.ndarray, min_leaf: int) -> tuple[np.ndarray, Prices]:
    """Weights as integers, whose sums are exact in any order.

    Fractions are scaled to a total near 2⁵⁸ and rounded. A split then costs about 10⁻¹² of that,
    and more than all the rounding, so that 0.1 + 0.2 ties with 0.3.
    """
    total = math.fsum(weights)
    if total < 2**30 and np.array_equal(weights, weights.round()):
        whole, error, split = weights.astype(np.int32), 2**28, 1
    else:
        scaled = np.ldexp(weights, 58 - math.frexp(total)[1])
        whole, error, split = scaled.round().clip(1).astype(np.int64), 1, max(2**18, len(weights))
    small_leaf = int(np.sort(whole)[::-1][: min_leaf - 1].sum()) * error
    return whole, Prices(error, split, min_leaf, small_leaf)


class End(NamedTuple):
    """A cut, the price of the weight that passes it, and the least that each side can cost."""

    cut: int
    passed: int
    inside: int
    outside: int


@inner
def open_range(low: End, high: End, bar: int, slack: int) -> tuple[int, int]:
    """Only a cut that passes a weight strictly between these can cost less than `bar`.

    A side that loses rows saves at most their weight. One that gains rows saves nothing, unless
    they let a small leaf reach the minimum size: `slack` is the most that this can save.
    """
    inside, outside = max(low.inside - slack, 0), max(high.outside - slack, 0)
    if max(inside + outside, high.inside + low.outside - (high.passed - low.passed)) >= bar:
        return 0, 0
    least = low.passed + max(inside + low.outside - bar, 0)
    return least, high.passed - max(outside + high.inside - bar, 0)


@kernel
def open_cuts(
    entries: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    n_rows: int,
    low: End,
    high: End,
    bar: int,
    slack: int,
    prices: Prices,
    found: np.ndarray,
) -> int:
    """Write each cut in `open_range`, with what it passes, and return how many there are."""
    least, most = open_range(low, high, bar, slack)
    n_found, passed = 0, low.passed
    for cut in range(low.cut + 1, min(high.cut - 1, start + n_rows - prices.min_leaf) + 1):
        passed += int(weights[row_of(entries[np.uint64(cut - 1)])]) * prices.error
        if passed >= most:
            break
        found[np.uint64(n_found), 0], found[np.uint64(n_found), 1] = cut, passed
        n_found += (passed > least) & (cut - start >= prices.min_leaf) & is_cut(entries, cut, stop)
    return n_found
