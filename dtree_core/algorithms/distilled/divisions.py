"""The best way to divide a node's bins in two, from the totals of its rows in each bin."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.distilled.bins import BLANK_BIN, N_BINS
from dtree_core.compiled import frozen, kernel

#: A row's amounts: 1 if it is real, its weight, and from `TARGETS` on its weight times each target.
REAL, WEIGHT, TARGETS = 0, 1, 2


class Division(NamedTuple):
    feature: int
    #: (N_BINS,) bool.
    goes_left: np.ndarray
    merit: float


def best_division(
    totals: np.ndarray,
    nominal: np.ndarray,
    min_rows: int,
    merit: Callable[[np.ndarray, np.ndarray], np.ndarray],
    n_targets: int,
) -> Division | None:
    """Return the division of most merit that leaves `min_rows` real rows on each side, if any does.

    `totals` is (n_features, N_BINS, n_amounts). An ordered column is cut once, with its blanks on
    either side. A nominal one is first put in the order of the target that differs most by level,
    among the first `n_targets`.
    """
    orders = np.tile(np.arange(N_BINS), (len(totals), 1))
    if nominal.any():
        orders[nominal] = _by_mean(totals[nominal, :, : TARGETS + n_targets])
    with_blanks = np.flatnonzero(~nominal & (totals[:, BLANK_BIN, WEIGHT] > 0))
    features = np.append(np.arange(len(totals)), with_blanks)
    orders = np.vstack([orders, np.roll(orders[with_blanks], 1, axis=1)])
    ordered = totals[features[:, None], orders]
    left = ordered.cumsum(axis=1)
    n_left = left[..., REAL]
    allowed = (n_left >= min_rows) & (n_left[:, -1:] - n_left >= min_rows)
    which, last = np.nonzero(allowed & (ordered[..., WEIGHT] > 0))
    if not len(which):
        return None
    merits = merit(left[which, last], left[which, -1] - left[which, last])
    best = np.argmax(merits)
    goes_left = np.zeros(N_BINS, dtype=bool)
    goes_left[orders[which[best], : last[best] + 1]] = True
    return Division(int(features[which[best]]), goes_left, float(merits[best]))


def fall_in_squares(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return by how much each division lowers the weighted sum of squared errors."""
    one, other = left[:, WEIGHT], np.maximum(right[:, WEIGHT], 1e-300)
    apart = left[:, TARGETS:] / one[:, None] - right[:, TARGETS:] / other[:, None]
    return np.sum(apart**2, axis=1) * one * other / (one + other)


def _by_mean(totals: np.ndarray) -> np.ndarray:
    """Return each column's bins in the order of their means, with the empty ones last."""
    weights, sums = totals[..., WEIGHT, None], totals[..., TARGETS:]
    means = sums / np.where(weights > 0, weights, 1)
    overall = sums.sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    widest = np.sum(weights * (means - overall) ** 2, axis=1).argmax(axis=1)
    keys = np.where(weights[..., 0] > 0, means[np.arange(len(totals)), :, widest], np.inf)
    return np.argsort(keys, axis=1, kind="stable")


def bin_totals(codes: np.ndarray, rows: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Return the sums of these rows' amounts in each column's bins. `amounts` has only theirs."""
    totals = np.zeros((len(codes), N_BINS, amounts.shape[1]))
    _add_up(frozen(codes, np.uint8), frozen(rows, np.int64), frozen(amounts, np.float64), totals)
    return totals


@kernel
def _add_up(codes: np.ndarray, rows: np.ndarray, amounts: np.ndarray, totals: np.ndarray) -> None:
    for feature in range(len(codes)):
        for i in range(len(rows)):
            code = codes[feature, rows[i]]
            for k in range(amounts.shape[1]):
                totals[feature, code, k] += amounts[i, k]
