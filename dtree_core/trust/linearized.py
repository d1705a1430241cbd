"""Compute a mean or a score with each row's influence on it, which gives its standard error.

Each row's influence is its part in the figure's error. Summed within each subject, squared and
added up, these give the variance (Binder, 1983; for ROC AUC, DeLong and others, 1988).
"""

from typing import NamedTuple

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.roc_auc import ranked_classes
from dtree_core.model_selection.scores import (
    AnswerScore,
    RocAuc,
    Score,
)
from dtree_core.models.model import Predictions


class Linearized(NamedTuple):
    """A statistic, with each row's influence on it."""

    value: float
    #: One entry for each row of all the data, which is 0 for a row that has no part.
    influence: np.ndarray
    #: How much each row counts. They sum to 1.
    shares: np.ndarray

    @property
    def n_effective(self) -> float:
        """Return how many rows of equal weight would say as much (Kish, 1965)."""
        return float(1 / (self.shares @ self.shares))


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> Linearized | None:
    """Return the mean of the rows that have weight, or None if there are none."""
    if not weights.any():
        return None
    shares = weights / weights.sum()
    value = float(np.average(values, weights=weights))
    return Linearized(value, shares * (values - value), shares)


def counts_classes_alike(score: Score) -> bool:
    """Return whether each class counts the same in the score, however few its rows."""
    return isinstance(score, RocAuc) or (isinstance(score, AnswerScore) and score.balanced)


def mean_loss(
    score: Score, data: Dataset, predictions: Predictions, weights: np.ndarray
) -> Linearized | None:
    """Return the mean loss under these weights, or for ROC AUC one minus the area."""
    if isinstance(score, RocAuc):
        return _misranked(data, predictions.outputs, weights)
    losses = score.row_losses(data, predictions)
    if not counts_classes_alike(score):
        return weighted_mean(losses, weights)
    totals = np.bincount(data.y, weights)
    shares = weights / np.where(totals > 0, totals, 1)[data.y]
    by_class = np.bincount(data.y, shares * losses)
    shares /= shares.sum()
    return Linearized(float(shares @ losses), shares * (losses - by_class[data.y]), shares)


def _misranked(data: Dataset, outputs: np.ndarray, weights: np.ndarray) -> Linearized | None:
    classes = ranked_classes(np.bincount(data.y, weights, data.n_classes))
    if not len(classes):
        return None
    rows = np.flatnonzero(weights)
    area, influence, shares = 0.0, np.zeros(data.n_rows), np.zeros(data.n_rows)
    for k in classes:
        ranks = np.unique(outputs[rows, k], return_inverse=True)[1]
        sides = (weights[rows] * side for side in (data.y[rows] == k, data.y[rows] != k))
        positive, negative = (side / side.sum() for side in sides)
        positives, negatives = np.bincount(ranks, positive), np.bincount(ranks, negative)
        negatives_below = (np.cumsum(negatives) - negatives / 2)[ranks]
        positives_above = 1 - (np.cumsum(positives) - positives / 2)[ranks]
        own = float(positive @ negatives_below)
        area += own
        influence[rows] += positive * (own - negatives_below) + negative * (own - positives_above)
        shares[rows] += (positive + negative) / 2
    return Linearized(1 - area / len(classes), influence / len(classes), shares / len(classes))
