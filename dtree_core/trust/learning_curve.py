"""Compute the learning curve: the cross-validated score on growing parts of the rows."""

import math
from dataclasses import dataclass

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.folds import held_out_mask
from dtree_core.model_selection.scores import Score
from dtree_core.recipes.building import build
from dtree_core.training.fit import Fit
from dtree_core.trust.refitting import before_edits
from dtree_core.work import in_threads

#: The parts of a fold's rows that are learnt from.
SHARES = (0.125, 0.25, 0.5, 0.75, 1.0)
HALF = SHARES.index(0.5)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    #: For each share, the rows learnt from, averaged over the folds.
    n_rows: np.ndarray
    #: By score key, (n_folds, n_shares) scores on the rows learnt from, and on those held out.
    trained: dict[str, np.ndarray]
    held: dict[str, np.ndarray]

    def gains(self, score: Score) -> np.ndarray:
        """Return how much better all of each fold's rows do than half of them."""
        change = self.held[score.key][:, -1] - self.held[score.key][:, HALF]
        return change if score.higher_is_better else -change


def learning_curve(fit: Fit) -> LearningCurve | None:
    """Return the recipe's scores on growing parts of each fold's rows.

    It is None for a table that is too small to spare test rows, or that has no two folds.
    """
    experiment, recipe = fit.experiment, before_edits(fit.recipe)
    if experiment.is_tiny or len(experiment.folds) < 2:
        return None
    data, scores = experiment.train.keep_order(), recipe.scores_on(experiment.train)

    def point(place: tuple[int, float]) -> tuple[int, list[list[float]]]:
        (fitted, held), share = experiment.folds[place[0]], place[1]
        rows = fraction_of_rows(data.take(fitted), share, experiment.problem.seed + place[0])
        model = build(recipe, rows)
        sides = (rows, data.take(held, with_order=False))
        answered = [(side, model.predictions(side.columns)) for side in sides]
        return rows.n_rows, [[score.of(*each) for score in scores] for each in answered]

    places = [(fold, share) for fold in range(len(experiment.folds)) for share in SHARES]
    points = in_threads(point, places, message="Training on fewer rows", worthwhile=data.is_large)
    n_rows, figures = (np.array(each) for each in zip(*points, strict=True))
    figures = figures.reshape(-1, len(SHARES), 2, len(scores))
    trained, held = (
        {score.key: figures[:, :, side, i] for i, score in enumerate(scores)} for side in (0, 1)
    )
    return LearningCurve(n_rows.reshape(-1, len(SHARES)).mean(axis=0), trained, held)


def fraction_of_rows(rows: Dataset, share: float, seed: int) -> Dataset:
    """Return this share of the rows.

    They are the latest, if there are times, or else whole groups with classes in proportion.

    With one seed, a larger share holds every smaller one.
    """
    if rows.times is None:
        return rows.take(~held_out_mask(rows, 1 - share, seed))
    return rows.take(rows.times >= np.sort(rows.times)[-math.ceil(share * rows.n_rows)])
