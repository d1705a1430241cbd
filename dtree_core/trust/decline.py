"""Test whether a model scores worse on the latest rows than on the held-out rows before them."""

from typing import NamedTuple

import numpy as np

from dtree_core.model_selection.scores import Score
from dtree_core.models.model import Predictions
from dtree_core.training.fit import Fit, beats
from dtree_core.training.fitting import fold_outputs, train
from dtree_core.trust.baseline_gap import jackknife_margin, margin_of_error
from dtree_core.trust.refitting import before_edits

#: A smaller fall is not worth a word: in a score from 0 to 1, and as a share of an error.
LEAST_POINTS, LEAST_SHARE = 0.02, 0.1


class Decline(NamedTuple):
    earlier: float
    latest: float


def decline_over_time(fit: Fit, score: Score) -> Decline | None:
    """Return the earlier and the latest score, if the fall is beyond chance and matters.

    The latest rows are the test rows or, where there are none, those of the last fold.
    """
    experiment = fit.experiment
    if experiment.train.times is None or experiment.is_tiny:
        return None
    by_fold, test = _fold_scores(fit, score), experiment.test
    if test and len(by_fold) and score.applies_to(test):
        targets, own = test.only([]), fit.reported
        earlier, latest = float(by_fold.mean()), score.of(test, own)
        noise = jackknife_margin(targets, lambda rows: score.of(targets.take(rows), own.take(rows)))
        # If nothing has changed, a row of the folds is as noisy as a test row.
        noise *= np.sqrt(1 + test.n_rows / sum(len(held) for _, held in experiment.folds))
    elif not test and len(by_fold) > 2:
        earlier, latest = float(by_fold[:-1].mean()), float(by_fold[-1])
        noise = margin_of_error(by_fold[:-1], 0.975) * np.sqrt(len(by_fold))
    else:
        return None
    least = (
        LEAST_POINTS
        if score.higher_is_better
        else LEAST_SHARE * (earlier - score.least(experiment.train))
    )
    if not beats(earlier, latest, score, by=max(noise, least)):
        return None
    # An edited tree's splits have seen the folds' rows, so overfitting would look like a fall.
    if fit.recipe.is_edited:
        unedited = before_edits(fit.recipe).with_decision(fit.recipe.decision)
        if not decline_over_time(train(unedited, experiment), score):
            return None
    return Decline(earlier, latest)


def _fold_scores(fit: Fit, score: Score) -> np.ndarray:
    """Return the scores of the folds of which the score says something, the earliest first."""
    targets = fit.experiment.train.only([])
    held = [targets.take(rows) for _, rows in fit.experiment.folds]
    if fit.cv:
        scores = fit.cv.fold_scores[score.key]
    else:
        answers = (Predictions(each, fit.model.decide(each)) for each in fold_outputs(fit))
        scores = [score.of(rows, own) for rows, own in zip(held, answers, strict=True)]
    return np.array(scores)[[score.applies_to(rows) for rows in held]]
