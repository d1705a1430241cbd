"""The area under the ROC curve, of one model or of every subtree along a path."""

import numpy as np

from dtree_core.compiled import frozen, kernel


def ranked_classes(totals: np.ndarray) -> np.ndarray:
    """Return the classes whose areas are averaged: those with rows, and rows to be told from."""
    present = np.flatnonzero(totals > 0)
    if len(present) < 2:
        return present[:0]
    return present[1:] if len(totals) == 2 else present


def area(scores: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> float:
    """Return the chance that a positive row scores above a negative one. A tie counts as half."""
    ranks = np.unique(scores, return_inverse=True)[1]
    positives, negatives = np.bincount(ranks, positive), np.bincount(ranks, negative)
    pairs = positives @ (np.cumsum(negatives) - negatives / 2)
    return float(pairs / positives.sum() / negatives.sum())


def areas_along(
    scores: np.ndarray,
    positive: np.ndarray,
    negative: np.ndarray,
    enters: np.ndarray,
    leaves: np.ndarray,
    n_points: int,
) -> np.ndarray:
    """Return `area` at each point of a path.

    A node is a leaf from point `enters` to just before `leaves`.
    """
    total = positive[0] * negative[0]
    nodes = np.flatnonzero((enters < leaves) & (positive + negative > 0))
    ranks = np.unique(scores[nodes], return_inverse=True)[1]
    points = np.concatenate([enters[nodes], leaves[nodes]])
    order = np.argsort(points, kind="stable")
    changes = (np.concatenate([side[nodes], -side[nodes]])[order] for side in (positive, negative))
    added = _added_pairs(frozen(np.tile(ranks, 2)[order], np.int64), *changes)
    return np.cumsum(np.bincount(points[order], added, n_points + 1)[:n_points]) / total


@kernel
def _added_pairs(ranks: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """How much each change adds to the weight of the pairs that are ranked rightly.

    A change is a leaf's rows coming or, with negative weights, going. Two Fenwick trees hold the
    weight of each side below any rank.
    """
    size = len(ranks) + 1
    sums, at_rank = np.zeros((size, 2)), np.zeros((size, 2))
    added, all_positive = np.empty(len(ranks)), 0.0
    for i in range(len(ranks)):
        rank = ranks[i]
        positive_below, negative_below = at_rank[rank, 0] / 2, at_rank[rank, 1] / 2
        slot = rank
        while slot > 0:
            positive_below += sums[slot, 0]
            negative_below += sums[slot, 1]
            slot -= slot & -slot
        added[i] = positive[i] * (negative_below + negative[i] / 2)
        added[i] += negative[i] * (all_positive - positive_below)
        all_positive += positive[i]
        at_rank[rank, 0] += positive[i]
        at_rank[rank, 1] += negative[i]
        slot = rank + 1
        while slot < size:
            sums[slot, 0] += positive[i]
            sums[slot, 1] += negative[i]
            slot += slot & -slot
    return added
