"""A model with its honest scores: where it came from, and how it does beside a baseline."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sklearn.base import clone

from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Estimator, fit_model
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree, checked_tree
from dtree_core.pruning.parts import as_part_of
from dtree_core.pruning.same_answer import merge_same_answers
from dtree_core.selection.folds import Fold
from dtree_core.selection.scores import Score, mean_and_se, scores_for
from dtree_core.selection.study import Study
from dtree_core.work import in_threads, report

#: Up to this many cells, a size chosen by cross-validation is chosen again inside each fold.
MOST_CELLS_TO_NEST = 400_000


@dataclass(frozen=True)
class CrossValidation:
    #: By score key, one score per fold of the study.
    fold_scores: dict[str, np.ndarray]
    #: The folds also chose the model's size, so they flatter it.
    optimistic: bool = False
    #: The size was chosen by cross-validation, afresh within each fold.
    nested: bool = False

    def summary(self, score: Score) -> tuple[float, float]:
        mean, error = mean_and_se(self.fold_scores[score.key])
        return float(mean), float(error)


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    study: Study
    title: str
    #: The settings that the model came from.
    estimator: Estimator
    cv: CrossValidation | None
    #: False once the model has been changed in a way that its estimator does not describe.
    reproducible: bool = True
    #: The time of the fit, or None for a model that was pruned or edited out of another.
    seconds: float | None = None

    @property
    def is_edited(self) -> bool:
        return isinstance(self.model, Tree) and self.model.is_edited

    def is_like(self, other: "Fit") -> bool:
        """Whether both came by the same way to the same size."""
        ways = [(f.title, f.model.size, f.estimator.get_params()) for f in (self, other)]
        return self is other or (ways[0] == ways[1] and not self.is_edited)

    def has_model(self, model: Model) -> bool:
        """Whether its model is this one in size, splits and outputs, however each was made."""
        own = self.model
        if type(model) is not type(own) or model.size != own.size:
            return False
        if isinstance(model, Tree) and isinstance(own, Tree) and not as_part_of(model, own):
            return False
        outputs = model.outputs(self.study.reporting.columns)
        return np.allclose(outputs, self.reported_outputs, atol=0)

    def merged(self) -> "Fit":
        """With the tree's agreeing leaves merged. Only rows that are shared out can notice."""
        tree = checked_tree(self.model)
        return self.changed_to(
            merge_same_answers(tree), "merged", None if tree.splits_fractionally else self.cv
        )

    def changed_to(self, model: Model, change: str, cv: CrossValidation | None = None) -> "Fit":
        """With a model that the estimator does not describe, and so without its folds' scores."""
        title = self.title if change in self.title else f"{self.title}, {change}"
        return replace(self, model=model, title=title, cv=cv, reproducible=False, seconds=None)

    @cached_property
    def _train_answers(self) -> np.ndarray:
        return self.model.answers(self.study.train.columns)

    @cached_property
    def reported_outputs(self) -> np.ndarray:
        """For the study's reporting rows."""
        return self.model.outputs(self.study.reporting.columns)

    @cached_property
    def reported_answers(self) -> np.ndarray:
        return self.model.decide(self.reported_outputs)

    def train_score(self, score: Score) -> float:
        return score.of(self.study.train, self._train_answers)

    def test_score(self, score: Score) -> float | None:
        return score.of(self.study.test, self.reported_answers) if self.study.test else None


def train(estimator: Estimator, study: Study, title: str) -> Fit:
    """Fit on the training rows, and cross-validate on the study's folds."""
    data = study.train.keep_order()
    estimator._validate_params()
    chooses = isinstance(estimator.get_params().get("ccp_alpha"), str)
    if chooses and data.columns.size > MOST_CELLS_TO_NEST:
        return _train_optimistically(estimator, study, title)
    # The folds go first, so that the time of the fit holds no compiling.
    cv = CrossValidation(_fold_scores(estimator, study), nested=chooses)
    report("Fitting the model", 0.0)
    start = time.perf_counter()
    model = fit_model(estimator, data)
    return Fit(model, study, title, estimator, cv, seconds=time.perf_counter() - start)


def _train_optimistically(estimator: Estimator, study: Study, title: str) -> Fit:
    """The folds that choose the tree's size also score it."""
    report("Fitting the model", 0.0)
    fitted, start = clone(estimator), time.perf_counter()
    paths = fitted._choose_alpha(study.train)
    model, seconds = paths.whole.at(fitted.ccp_alpha_), time.perf_counter() - start
    chosen = np.array([fitted.ccp_alpha_])
    scores = {each.key: paths.fold_scores(each, chosen).ravel() for each in scores_for(study.task)}
    cv = CrossValidation(scores, optimistic=True)
    return Fit(model, study, title, estimator, cv, seconds=seconds)


def _fold_scores(estimator: Estimator, study: Study) -> dict[str, np.ndarray]:
    data, scores = study.train, scores_for(study.task)

    def score_fold(fold: Fold) -> list[float]:
        held = data.take(fold[1], with_order=False)
        answers = fit_model(estimator, data.take(fold[0])).answers(held.columns)
        return [score.of(held, answers) for score in scores]

    by_fold = np.array(in_threads(score_fold, study.folds, message="Cross-validating"))
    return {score.key: by_fold[:, i] for i, score in enumerate(scores)}


def baseline_answer(data: Dataset, score: Score) -> float:
    """The best single answer: the commonest class, or the mean, or for MAE the median."""
    if data.n_classes:
        return int(np.argmax(data.class_weights()))
    return float(np.median(data.y) if score.power == 1 else np.mean(data.y))


def baseline_score(train: Dataset, scored: Dataset, score: Score) -> float:
    return score.of(scored, np.full(scored.n_rows, baseline_answer(train, score)))


def baseline_fold_scores(study: Study, score: Score) -> np.ndarray:
    targets = study.train.only([])
    return np.array(
        [baseline_score(targets.take(fit), targets.take(held), score) for fit, held in study.folds]
    )


def beats(one: float, other: float, score: Score, *, by: float = 0.0) -> bool:
    lead = one - other if score.higher_is_better else other - one
    return lead - by > 1e-9 * abs(other)
