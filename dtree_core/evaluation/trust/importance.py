"""Which columns really matter: what shuffling each one costs on held-out rows (Breiman, 2001)."""

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.evaluation.fit import Fit
from dtree_core.evaluation.trust.refitting import before_edits
from dtree_core.evaluation.trust.sampling import at_most
from dtree_core.models.model import Model
from dtree_core.models.used import used_names
from dtree_core.recipes.building import build
from dtree_core.selection.folds import Fold
from dtree_core.selection.scores import Score
from dtree_core.work import in_threads

N_SHUFFLES = 10
MOST_ROWS = 10_000


def importance_of(fit: Fit, score: Score) -> pd.DataFrame | None:
    """By column, the costliest first: `loss`, its `spread`, and the model's `own` share of credit.

    The rows are the test rows, or else each fold's, with that fold's model. None if there are
    neither. The spread is the standard deviation over the shuffles, and the folds.
    """
    study, seed = fit.study, fit.study.problem.seed

    def in_fold(fold: Fold) -> np.ndarray:
        model = build(before_edits(fit.recipe), study.train.take(fold[0]))
        return shuffling_losses(model, study.train.take(fold[1], with_order=False), score, seed)

    if study.test:
        losses = shuffling_losses(fit.model, study.test, score, seed)
    elif study.folds:
        losses = np.hstack(in_threads(in_fold, study.folds, message="Shuffling each column"))
    else:
        return None
    table = pd.DataFrame(
        {"loss": losses.mean(axis=1), "spread": losses.std(axis=1), "own": fit.model.importances()},
        pd.Index(fit.model.schema.names, name="column"),
    )
    return table.sort_values(["loss", "own"], ascending=False)


def shuffling_losses(
    model: Model, held: Dataset, score: Score, seed: int, n_shuffles: int = N_SHUFFLES
) -> np.ndarray:
    """(n_features, n_shuffles): how much worse the score gets. It is 0 for a column not in use."""
    held = at_most(held, MOST_ROWS)
    random, intact = np.random.default_rng(seed), score.of_model(held, model)
    shuffles = [_donors(held.weights, random) for _ in range(n_shuffles)]

    def losses_of(feature: int) -> list[float]:
        columns, scores = held.columns.copy(), []
        for donors in shuffles:
            columns[feature] = held.columns[feature, donors]
            scores.append(score.of(held, model.predictions(columns.view())))
        return [intact - each if score.higher_is_better else each - intact for each in scores]

    used = [held.schema.names.index(name) for name in used_names(model)]
    losses = np.zeros((held.n_features, n_shuffles))
    if used:
        losses[used] = in_threads(losses_of, used, message="Shuffling each column")
    return losses


def _donors(weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The row from which each takes its value: a permutation, but heavier rows give more often."""
    order = random.permutation(len(weights))
    reached = np.cumsum(weights[order] / weights.mean())
    drawn = np.searchsorted(reached, np.arange(len(weights)) + 0.5).clip(max=len(weights) - 1)
    return random.permutation(order[drawn])


def helps(table: pd.DataFrame) -> pd.Series:
    """Whether shuffling each column costs more than the shuffles differ among themselves."""
    return table["loss"] > table["spread"] + 1e-12
