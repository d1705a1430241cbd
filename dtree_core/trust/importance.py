"""Compute each column's permutation importance on held-out rows (Breiman, 2001)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.folds import Fold, make_folds
from dtree_core.model_selection.scores import Score
from dtree_core.models.model import Model
from dtree_core.models.used_columns import used_names
from dtree_core.recipes.building import build
from dtree_core.training.fit import Fit
from dtree_core.trust.baseline_gap import margin_of_error
from dtree_core.trust.refitting import before_edits
from dtree_core.trust.sampling import subsample
from dtree_core.work import checkpoint, in_threads

N_SHUFFLES = 10
MOST_ROWS = 10_000
_N_PARTS = 10
_DOING = "Shuffling each column"


def importance_of(fit: Fit, score: Score) -> pd.DataFrame | None:
    """Return each column's permutation importance, the largest first.

    The table has the `loss`, its `spread`, and the model's `own` share of credit.

    The rows are the test rows, or else each fold's, with that fold's model. None if there are
    neither. The spread is half the width of a 95% interval, from how the loss differs between parts
    of the test rows, or between the folds. Shuffles alone would miss the luck of the rows.
    """
    experiment, seed = fit.experiment, fit.experiment.problem.seed

    def in_fold(fold: Fold) -> np.ndarray:
        model = build(before_edits(fit.recipe), experiment.train.take(fold[0]))
        held = subsample(experiment.train.take(fold[1], with_order=False), MOST_ROWS)
        return shuffling_losses(model, held, score, seed)

    if experiment.test:
        test = subsample(experiment.test, MOST_ROWS)
        parts = [rows for _, rows in make_folds(replace(test, times=None), _N_PARTS)]
        losses = shuffling_losses(fit.model, test, score, seed, parts)
        loss, by_part = losses[:, 0], losses[:, 1:]
    elif experiment.folds:
        is_large = experiment.train.is_large
        by_part = np.hstack(
            in_threads(in_fold, experiment.folds, message=_DOING, worthwhile=is_large)
        )
        loss = by_part.mean(axis=1)
    else:
        return None
    spread = [margin_of_error(each, 0.975) for each in by_part]
    table = pd.DataFrame(
        {"loss": loss, "spread": spread, "own": fit.model.importances()},
        pd.Index(fit.model.schema.names, name="column"),
    )
    return table.sort_values(["loss", "own"], ascending=False)


def shuffling_losses(
    model: Model,
    held: Dataset,
    score: Score,
    seed: int,
    parts: Sequence[np.ndarray] = (),
    n_shuffles: int = N_SHUFFLES,
) -> np.ndarray:
    """Return how much worse the score gets, on average, when each column is shuffled.

    The shape is (n_features, 1 + n_parts): all the rows, and then each part of them. It is 0 for a
    column that is not in use.
    """
    random, targets = np.random.default_rng(seed), held.only([])
    shuffles = [_donors(held.weights, random) for _ in range(n_shuffles)]
    scored = [(rows, targets.take(rows)) for rows in (np.arange(held.n_rows), *parts)]

    def merits(columns: np.ndarray) -> np.ndarray:
        checkpoint()
        predictions = model.predictions(columns)
        scores = np.array([score.of(part, predictions.take(rows)) for rows, part in scored])
        return scores if score.higher_is_better else -scores

    def losses_of(feature: int) -> np.ndarray:
        columns, total = held.columns.copy(), np.zeros(len(scored))
        for donors in shuffles:
            columns[feature] = held.columns[feature, donors]
            total += intact - merits(columns)
        return total / n_shuffles

    intact = merits(held.columns)
    used = [held.schema.names.index(name) for name in used_names(model)]
    losses = np.zeros((held.n_features, len(scored)))
    if used:
        losses[used] = in_threads(losses_of, used, message=_DOING, worthwhile=held.is_large)
    return losses


def _donors(weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return the row from which each takes its value.

    It is a permutation, except that heavier rows give more often.
    """
    order = random.permutation(len(weights))
    reached = np.cumsum(weights[order] / weights.mean())
    drawn = np.searchsorted(reached, np.arange(len(weights)) + 0.5).clip(max=len(weights) - 1)
    return random.permutation(order[drawn])


def is_important(table: pd.DataFrame) -> pd.Series:
    """Return whether shuffling each column costs more than chance would."""
    return table["loss"] > table["spread"] + 1e-12
