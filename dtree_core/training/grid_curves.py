"""Curves whose models are made one by one: a few settings, each tried on every fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtree_core.algorithms.mars import MarsPath
from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.folds import Fold
from dtree_core.model_selection.paths import FoldPaths
from dtree_core.model_selection.scores import Score, scores_on
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.pruning.error_based import prune_error_based
from dtree_core.recipes.steps import Decision
from dtree_core.training.curves import Curve
from dtree_core.work import in_threads

CONFIDENCES = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.35, 0.5)


@dataclass(frozen=True, eq=False)
class Sweep(Curve):
    """A curve that keeps the models of all the training rows, and only the scores of the folds'."""

    models: Sequence[Model]
    #: What they were all cut from, if anything.
    source: Model | None
    #: By score key, (n_folds, n_points).
    held_scores: dict[str, np.ndarray]

    def model(self, point: int) -> Model:
        return self.models[point]

    def uncut(self, point: int) -> Model:
        return self.source or self.models[point]

    def sizes(self) -> np.ndarray:
        return np.array([model.size for model in self.models])

    def extras(self) -> dict[str, np.ndarray]:
        trees = [m.figures.impurity[0] - m.gains.sum() for m in self.models if isinstance(m, Tree)]
        gcv = [m.gcv for m in self.models if isinstance(m, Mars)]
        figures = {"impurity": np.maximum(trees, 0), "gcv": np.array(gcv)}
        return {name: each for name, each in figures.items() if len(each) == len(self.models)}

    def fold_scores(self, score: Score) -> np.ndarray:
        return self.held_scores[score.key]

    def scores(self, data: Dataset, score: Score) -> np.ndarray:
        return score.of_each(data, self.models)


def sweep(
    parameter: str,
    values: Sequence[Any],
    models_of: Callable[[int | None], Sequence[Model]],
    data: Dataset,
    folds: list[Fold],
    *,
    source: Callable[[Sequence[Model]], Model] | None = None,
    decision: Decision | None = None,
) -> Sweep:
    """Return the curve of a parameter's values, scored on every fold.

    `models_of` gives one model per value for a fold's number, or for None on all the rows.

    Each then answers by `decision`, if there is one.
    """
    scores = scores_on(data, decision.costs if decision else None)

    def ruled(model: Model) -> Model:
        return decision.applied_to(model) if decision else model

    def run(fold: int | None) -> Any:
        if fold is None:
            return [ruled(model) for model in models_of(None)]
        held = data.take(folds[fold][1], with_order=False)
        made = [ruled(model).predictions(held.columns) for model in models_of(fold)]
        return [[score.of(held, each) for each in made] for score in scores]

    models, *by_fold = in_threads(
        run, [None, *range(len(folds))], message="Trying each fold", worthwhile=data.is_large
    )
    held = np.reshape(by_fold, (len(folds), len(scores), len(values)))
    held_scores = {score.key: held[:, i] for i, score in enumerate(scores)}
    uncut = ruled(source(models)) if source else None
    return Sweep(parameter, np.array(values), models, uncut, held_scores)


def fitting_rows(data: Dataset, folds: list[Fold], fold: int | None) -> Dataset:
    return data if fold is None else data.take(folds[fold][0])


def by_refitting(
    parameter: str,
    values: Sequence[Any],
    models_of: Callable[[Dataset], Sequence[Model]],
    data: Dataset,
    folds: list[Fold],
    *,
    source: Callable[[Sequence[Model]], Model] | None = None,
    decision: Decision | None = None,
) -> Sweep:
    """Return a `sweep` whose models are made afresh from each fold's rows."""

    def of_fold(fold: int | None) -> Sequence[Model]:
        return models_of(fitting_rows(data, folds, fold))

    return sweep(parameter, values, of_fold, data, folds, source=source, decision=decision)


def by_confidence(paths: FoldPaths, decision: Decision | None = None) -> Sweep:
    """Return the curve of error-based pruning, for trees that are already grown."""

    def trees_of(fold: int | None) -> list[Tree]:
        tree = (paths.whole if fold is None else paths.by_fold[fold]).tree
        return [prune_error_based(tree, confidence) for confidence in CONFIDENCES]

    return sweep(
        "confidence", CONFIDENCES, trees_of, paths.data, paths.folds,
        source=lambda _: paths.whole.tree, decision=decision,
    )  # fmt: skip


def by_terms(
    path_of: Callable[[Dataset], MarsPath],
    data: Dataset,
    folds: list[Fold],
    decision: Decision | None = None,
) -> Sweep:
    """Return a MARS model's curve over its number of terms, from one pair of passes per fold."""
    whole = path_of(data)
    sizes = range(1, len(whole.terms) + 1)

    def models_of(fold: int | None) -> list[Mars]:
        path = whole if fold is None else path_of(fitting_rows(data, folds, fold))
        return [path.model(size) for size in sizes]

    return sweep("n_terms", sizes, models_of, data, folds, decision=decision)
