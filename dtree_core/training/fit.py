"""A model with its honest scores: where it came from, and how it does beside a baseline."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.lazy import cached_on_first_argument, cached_property
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import Cost, Score, mean_and_se
from dtree_core.models.impurity import class_shares
from dtree_core.models.model import Model, Predictions
from dtree_core.models.tree import Tree
from dtree_core.pruning.subtrees import as_part_of
from dtree_core.recipes.recipe import Recipe


@dataclass(frozen=True)
class CrossValidation:
    #: By score key, one score per fold of the experiment.
    fold_scores: dict[str, list[float]]
    #: The folds also chose the model's size, so they flatter it.
    optimistic: bool = False
    #: The size was chosen by cross-validation, afresh within each fold.
    nested: bool = False

    def summary(self, score: Score) -> tuple[float, float]:
        mean, error = mean_and_se(self.fold_scores[score.key])
        return float(mean), float(error)


class _OnTrain(NamedTuple):
    value: float
    #: On the rows that the folds hold out. With times, those are only the later ones.
    on_held: float
    #: Whether it says the same of every row, and that is the baseline's class or the centre.
    is_baseline: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """A trained model, with its recipe, its cross-validation and the rows that it came from."""

    recipe: Recipe
    model: Model
    #: None after an edit by hand, as is the time of the fit.
    cv: CrossValidation | None
    seconds: float | None
    experiment: Experiment
    #: The outputs for each fold's held-out rows, while they are at hand. They save a refit.
    held_outputs: list[np.ndarray] | None = field(default=None, repr=False)

    @property
    def title(self) -> str:
        return self.recipe.title

    def with_names(self, names: Mapping[int, str]) -> "Fit":
        """Return the same fit with these names for its tree's leaves. Nothing is scored again."""
        if not isinstance(self.model, Tree) or names == self.model.names:
            return self
        if not names:
            return self.unnamed
        named = copy(self.unnamed)
        vars(named).update(model=self.model.with_names(names), _without_names=self.unnamed)
        return named

    @cached_property
    def _without_names(self) -> "Fit":
        return replace(self, model=self.model.unnamed)

    @property
    def unnamed(self) -> "Fit":
        """Return the fit before its leaves were named: the key for work that needs no names."""
        return self if self.model.unnamed is self.model else self._without_names

    def has_model(self, model: Model) -> bool:
        """Return whether its model equals this one in size, splits and outputs."""
        own = self.model
        if type(model) is not type(own) or model.size != own.size:
            return False
        if isinstance(model, Tree) and isinstance(own, Tree) and not as_part_of(model, own):
            return False
        outputs = model.outputs(self.experiment.reporting.columns)
        return np.allclose(outputs, self.reported.outputs, atol=0)

    @cached_property
    def grown_on(self) -> Dataset:
        """Return the training rows that the model's own counts describe."""
        return self.recipe.rows_grown_on(self.experiment.train)

    def cv_summary(self, score: Score) -> tuple[float, float] | None:
        """Return the cross-validated score and its standard error, if this model could earn it.

        Leaving rows out can reveal a split that the whole table hides, as in XOR. The folds'
        models are then unlike this one, and score better than it does on its own rows.
        """
        if self.cv is None:
            return None
        own = self._on_train(score)
        if own.is_baseline:
            mean, error = mean_and_se(baseline_fold_scores(self.experiment, score))
            return float(mean), float(error)
        mean, error = self.cv.summary(score)
        margin = 2 * error + 0.01 * abs(mean - score.least(self.experiment.train))
        return None if beats(mean, own.on_held, score, by=margin) else (mean, error)

    @cached_on_first_argument
    def _on_train(self, score: Score) -> _OnTrain:
        """Return the training scores. The predictions would take megabytes, and are not kept."""
        train = self.experiment.train
        own = self.model.predictions(train.columns)
        value = on_held = score.of(train, own)
        if train.times is not None:
            targets, held = train.only([]), [rows for _, rows in self.experiment.folds]
            on_held = float(np.mean([score.of(targets.take(h), own.take(h)) for h in held]))
        is_baseline = (
            self.model.size <= 1
            and not np.ptp(own.outputs, axis=0).any()
            and (not train.n_classes or own.answers[0] == baseline_answer(train, score))
        )
        return _OnTrain(value, on_held, bool(is_baseline))

    @cached_property
    def reported(self) -> Predictions:
        """Return the model's predictions for the experiment's reporting rows."""
        return self.model.predictions(self.experiment.reporting.columns)

    def train_score(self, score: Score) -> float:
        return self._on_train(score).value

    @cached_on_first_argument
    def test_score(self, score: Score) -> float | None:
        if not (test := self.experiment.test):
            return None
        is_kept = not has_large_outputs(self.experiment.train)
        return score.of(test, self.reported if is_kept else self.model.predictions(test.columns))


def has_large_outputs(data: Dataset) -> bool:
    """Return whether a probability for each row and class takes far more memory than the table."""
    return data.n_rows * data.n_classes > max(1_000_000, 2 * data.columns.size)


def baseline_answer(data: Dataset, score: Score) -> float:
    """Return the best single answer: the commonest or cheapest class, the mean, or MAE's median."""
    if isinstance(score, Cost):
        return int(np.argmin(score.of_constant_answers(data)))
    if data.n_classes:
        return int(np.argmax(data.class_weights()))
    if score.key != "mae":
        return float(np.average(data.y, weights=data.weights))
    low, high = (
        np.quantile(sign * data.y, 0.5, weights=data.weights, method="inverted_cdf")
        for sign in (1, -1)
    )
    return float(low - high) / 2


def baseline_predictions(train: Dataset, n_rows: int, score: Score) -> Predictions:
    """Return `baseline_answer` for every row, with the classes' shares as its probabilities."""
    answer = baseline_answer(train, score)
    output = class_shares(train.class_weights()) if train.n_classes else np.array([answer])
    return Predictions(np.broadcast_to(output, (n_rows, len(output))), np.full(n_rows, answer))


def baseline_score(train: Dataset, scored: Dataset, score: Score) -> float:
    return score.of(scored, baseline_predictions(train, scored.n_rows, score))


def baseline_fold_scores(experiment: Experiment, score: Score) -> np.ndarray:
    targets = experiment.train.only([])
    return np.array(
        [
            baseline_score(targets.take(fit), targets.take(held), score)
            for fit, held in experiment.folds
        ]
    )


def n_single_class_folds(experiment: Experiment, score: Score) -> int:
    """Return how many folds hold out rows of which the score says nothing."""
    targets = experiment.train.only([])
    return sum(not score.applies_to(targets.take(held)) for _, held in experiment.folds)


def beats(one: float, other: float, score: Score, *, by: float = 0.0) -> bool:
    difference = one - other if score.higher_is_better else other - one
    return difference - by > max(1e-9 * abs(other), score.rounding)
