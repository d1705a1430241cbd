"""Compare a score, and each segment's rate, between earlier rows and later ones."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.intervals import effective_rows
from dtree_core.model_selection.scores import Cost, LogLoss, RocAuc, Score
from dtree_core.models.model import Predictions
from dtree_core.trust.linearized import Linearized, counts_classes_alike, mean_loss

#: Each side needs this many effective subjects. ROC AUC and balanced accuracy need it of each of
#: two classes.
FEWEST_SUBJECTS = 10


class Sample(NamedTuple):
    """Values to be averaged within parts, with an entry for each row in each of its parts."""

    values: np.ndarray
    weights: np.ndarray
    parts: np.ndarray
    #: Codes, which two samples share.
    subjects: np.ndarray


class MeanDifferences(NamedTuple):
    """Arrays with an entry for each part. What the rows cannot give is NaN."""

    then: np.ndarray
    now: np.ndarray
    #: Of the difference.
    standard_error: np.ndarray
    #: The effective number of subjects on the thinner side.
    n_subjects: np.ndarray

    @property
    def p_values(self) -> np.ndarray:
        freedom = np.where(self.n_subjects > FEWEST_SUBJECTS - 1e-6, self.n_subjects - 1, np.nan)
        gap = np.abs(self.now - self.then)
        return 2 * stdtr(freedom, -gap / np.maximum(self.standard_error, 1e-12 * gap + 1e-300))


@np.errstate(divide="ignore", invalid="ignore")
def mean_differences(then: Sample, now: Sample, n_parts: int) -> MeanDifferences:
    """Return each part's mean on both sides, and the noise in their difference.

    A subject's rows are taken together, also across the sides. The variance is the larger of two
    estimates, from each side's own spread and from both pooled, since a small side that happens
    to lack the rare values understates its own.
    """
    values, weights, parts, subjects = (
        np.concatenate(pair) for pair in zip(then, now, strict=True)
    )
    sides = np.repeat([0, 1], [len(then.values), len(now.values)])
    cells = 2 * parts + sides
    units, pairs = pd.factorize(subjects.astype(np.int64) * n_parts + parts)

    def by_side(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(cells, amounts, 2 * n_parts).reshape(-1, 2)

    def squares(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(pairs % n_parts, np.bincount(units, amounts) ** 2, n_parts)

    totals = by_side(weights)
    shares, means = weights / totals.ravel()[cells], by_side(weights * values) / totals
    errors, n_rows = shares * (values - means.ravel()[cells]), 1 / by_side(shares**2)
    own, n_subjects = (
        np.column_stack([squares(amounts * (sides == side)) for side in (0, 1)])
        for amounts in (errors, shares)
    )
    n_subjects = np.where(totals > 0, 1 / n_subjects, 0)
    # Each side's design effect: how many of its rows say as much as one independent row.
    plain = by_side(errors**2)
    effects = np.where(plain > 0, own / plain, np.inf).clip(1, n_rows / n_subjects)
    spread = np.sum(plain * n_rows**2, axis=1) / n_rows.sum(axis=1)
    pooled = spread * np.sum(effects / n_rows, axis=1)
    variance = np.maximum(squares(errors * (2 * sides - 1)), pooled)
    return MeanDifferences(means[:, 0], means[:, 1], np.sqrt(variance), n_subjects.min(axis=1))


class ScoredRows(NamedTuple):
    #: Its `groups` are the subjects.
    data: Dataset
    predictions: Predictions
    #: Each row's fold, where several models made the predictions.
    folds: np.ndarray | None = None


class ScoreChange(NamedTuple):
    then: float
    now: float
    #: The 95% interval of `now - then`, or None if there are too few rows for one.
    interval: tuple[float, float] | None


def score_of(rows: ScoredRows, score: Score) -> float | None:
    """Return the score of these rows, or None if it says nothing of them."""
    loss = _loss(rows, score)
    return None if loss is None else _score_from(loss.value, score)


def score_change(
    then: ScoredRows, now: ScoredRows, score: Score, inflation: float = 1.0
) -> ScoreChange | None:
    """Return the score on both sides, with the interval of its change, or None if one has none.

    The variance is multiplied by `inflation`.
    """
    earlier, later = _loss(then, score), _loss(now, score)
    if earlier is None or later is None:
        return None
    before, after = _score_from(earlier.value, score), _score_from(later.value, score)
    sizes = np.array([_n_subjects(rows, score) for rows in (then, now)])
    if sizes.min() < FEWEST_SUBJECTS - 1e-6:
        return ScoreChange(before, after, None)
    found = mean_differences(_sample(earlier, then), _sample(later, now), 1)
    variance = found.standard_error[0] ** 2 * inflation
    if then.data.n_classes:
        # Rows without a single mistake still leave room for about three.
        span = float(np.ptp(score.matrix)) if isinstance(score, Cost) else 1.0
        span /= then.data.n_classes if counts_classes_alike(score) else 1
        variance = max(variance, 2 * span**2 * np.sum(1 / sizes**2))
    half = float(stdtrit(found.n_subjects[0] - 1, 0.975) * np.sqrt(variance))
    if score.key == "rmse" and before + after:
        half /= before + after  # A difference of squares is this many times that of their roots.
    return ScoreChange(before, after, (after - before - half, after - before + half))


def tolerated_decline(score: Score, then: float, baseline: float, data: Dataset) -> float:
    """Return the least change for the worse that a model which holds must rule out."""
    if isinstance(score, Cost):
        return 0.1 * (max(baseline, then) - score.least(data))
    if not score.higher_is_better:
        return 0.1 * then
    # Five points are too many where the errors are few, or where one answer is nearly always right.
    return min(0.05, max(1 - then, 0.02), max(1 - baseline, 0.01) / 4)


def _score_from(loss: float, score: Score) -> float:
    return 1 - loss if isinstance(score, RocAuc) else float(score.from_loss(loss))


def _loss(rows: ScoredRows, score: Score) -> Linearized | None:
    data, predictions, folds = rows
    if folds is None or not isinstance(score, LogLoss):
        return mean_loss(score, data, predictions, data.weights)
    # One model's probabilities cannot be ranked among another's.
    each = (mean_loss(score, data, predictions, data.weights * (folds == f)) for f in set(folds))
    if not (found := [loss for loss in each if loss is not None]):
        return None
    value, influence, shares = (np.mean(field, axis=0) for field in zip(*found, strict=True))
    return Linearized(float(value), influence, shares)


def _sample(loss: Linearized, rows: ScoredRows) -> Sample:
    assert rows.data.groups is not None
    counted = loss.shares > 0
    shares = loss.shares[counted]
    parts = np.zeros(len(shares), np.intp)
    return Sample(loss.influence[counted] / shares, shares, parts, rows.data.groups[counted])


def _n_subjects(rows: ScoredRows, score: Score) -> float:
    """Return the effective subjects of all the rows, or of the second largest class."""
    data = rows.data.only([])
    if not counts_classes_alike(score):
        return effective_rows(data)
    return sorted([0.0, *(effective_rows(data.take(data.y == k)) for k in np.unique(data.y))])[-2]
