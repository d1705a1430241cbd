"""The ways to make a model smaller, as the Pruning page offers them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone

from dtree_core.estimators.base import Estimator
from dtree_core.evaluation import curves, sweeps
from dtree_core.evaluation.curves import Curve
from dtree_core.selection.paths import FoldPaths
from dtree_core.selection.scores import Score
from dtree_core.selection.study import Study

CONFIDENCE = (
    "After growing: charge each leaf a pessimistic estimate of its errors, and cut the branches "
    "that then cost more than they save. A lower confidence factor prunes more."
)


@dataclass(frozen=True)
class Method:
    name: str
    explanation: str
    #: The name of what the slider changes.
    control: str
    curve: Callable[[Score], Curve]
    #: The estimator that gives the model of a value, if its settings can say so.
    refit: Callable[[Any], Estimator] | None = None
    logarithmic: bool = False
    #: Whether the models themselves, and not only their scores, depend on the score.
    uses_score: bool = False
    #: The control's current value, if the curve has a point for it that it would otherwise lack.
    added_point: float | None = None


@dataclass(frozen=True)
class Cuts:
    """A curve that only cuts the estimator's unpruned trees, which methods can therefore share."""

    estimator: Estimator
    study: Study
    curve_of: Callable[[FoldPaths], Curve]

    def grow(self) -> FoldPaths:
        return curves.unpruned_paths(self.estimator, self.study.train, self.study.folds)

    def __call__(self, score: Score) -> Curve:
        return self.curve_of(self.grow())


def setting(estimator: Estimator, parameter: str) -> Callable[[Any], Estimator]:
    return lambda value: clone(estimator).set_params(**{parameter: value})


def cart_methods(estimator: Estimator, study: Study) -> list[Method]:
    free: Any = clone(estimator).set_params(max_leaf_nodes=None, ccp_alpha=0.0)
    deep = clone(free).set_params(max_depth=None)
    cost_complexity, _, *others = tree_methods(free, study)
    methods = [
        replace(cost_complexity, refit=setting(free, "ccp_alpha")),
        replace(tree_methods(deep, study)[1], refit=setting(deep, "max_depth")),
        Method(
            "Leaves",
            "Before growing: make the most useful splits first, and stop at so many leaves.",
            "Maximum leaves",
            Cuts(free, study, curves.by_leaves),
            setting(free, "max_leaf_nodes"),
            logarithmic=True,
        ),
        Method(
            "Leaf size",
            "Before growing: allow no leaf with fewer rows than this. It can change any split, so "
            "each point is a new tree.",
            "Minimum rows in a leaf",
            lambda _: sweeps.by_leaf_size(free, study.train, study.folds),
            setting(free, "min_samples_leaf"),
            logarithmic=True,
        ),
        *others,
    ]
    aside = " The maximum leaves and the alpha from Train are set aside here."
    return [replace(method, explanation=method.explanation + aside) for method in methods]


def tree_methods(estimator: Any, study: Study) -> list[Method]:
    """What can be done to the unpruned tree of any algorithm."""

    def reduced_error(score: Score) -> Curve:
        seed = study.problem.seed
        return sweeps.by_reduced_error(estimator._grow, study.train, study.folds, score, seed)

    methods = [
        Method(
            "Cost-complexity",
            "After growing: keep a leaf only if it removes at least alpha of impurity.",
            "Alpha",
            Cuts(estimator, study, curves.by_alpha),
            logarithmic=True,
        ),
        Method(
            "Depth",
            "Before growing: ask no more questions than this on the way to a leaf.",
            "Maximum depth",
            Cuts(estimator, study, curves.by_depth),
        ),
        Method(
            "Reduced error",
            "After growing on two thirds of the training rows: cut each branch that does not help "
            "on the other third.",
            "Stage",
            reduced_error,
            uses_score=True,
        ),
    ]
    error_based = Method(
        "Error-based",
        CONFIDENCE,
        "Confidence factor",
        Cuts(estimator, study, sweeps.by_confidence),
        logarithmic=True,
    )
    return [*methods, error_based] if study.train.n_classes else methods
