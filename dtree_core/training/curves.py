"""Score against size. A nested curve grows one tree per fold, and never refits for a value."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.estimators.base import Estimator, encode_for, grow_unpruned
from dtree_core.estimators.cart import CART
from dtree_core.estimators.optimal import OptimalTreeClassifier
from dtree_core.model_selection.folds import Fold, make_folds
from dtree_core.model_selection.paths import (
    FoldPaths,
    alpha_path,
    depth_path,
    grow_paths,
    leaves_path,
)
from dtree_core.model_selection.roles import with_groups
from dtree_core.model_selection.scores import Score, mean_and_se, score_for
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.recipes.steps import Decision

#: The curve against `max_leaf_nodes` ends here. Larger trees are on the other curves.
MOST_LEAVES = 200
#: The most subtrees that are scored, of a tree that shares out its blanks.
MOST_FRACTIONAL_POINTS = 40


@dataclass(frozen=True, eq=False)
class Curve(ABC):
    """The models that one size control gives. A point is a position in `values`."""

    #: The control's name, and the values that it takes, ascending.
    parameter: str
    values: np.ndarray

    @abstractmethod
    def model(self, point: int) -> Model: ...

    @abstractmethod
    def uncut(self, point: int) -> Model:
        """Return the model that a point's model was cut from, or itself if nothing was cut."""

    @abstractmethod
    def sizes(self) -> np.ndarray: ...

    @abstractmethod
    def extras(self) -> dict[str, np.ndarray]:
        """Return more figures for each point: its leaves' mean `impurity`, or its `gcv`."""

    @abstractmethod
    def fold_scores(self, score: Score) -> np.ndarray:
        """Return the scores on the held-out rows, of shape (n_folds, n_points)."""

    @abstractmethod
    def scores(self, data: Dataset, score: Score) -> np.ndarray: ...

    def table(
        self,
        score: Score,
        train: Dataset,
        test: Dataset | None = None,
        by_fold: np.ndarray | None = None,
    ) -> pd.DataFrame:
        """Return a table of each point's value, size and scores.

        `by_fold` is `fold_scores(score)`, for a caller that has them already.
        """
        by_fold = self.fold_scores(score) if by_fold is None else by_fold
        columns = {
            self.parameter: self.values,
            "n_leaves": self.sizes(),
            "train_score": self.scores(train, score),
        }
        if len(by_fold):
            columns["cv_score"], columns["cv_se"] = mean_and_se(by_fold)
        if test is not None:
            columns["test_score"] = self.scores(test, score)
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class NestedCurve(Curve):
    """A control whose trees are all subtrees of one."""

    paths: FoldPaths
    #: Whether a higher value gives a larger tree, so that strictness is minus the value.
    is_limit: bool

    @property
    def _step(self) -> int:
        return -1 if self.is_limit else 1

    @property
    def _grid(self) -> np.ndarray:
        return self._step * self.values[:: self._step].astype(np.float64)

    def with_decision(self, decision: Decision | None) -> "NestedCurve":
        return (
            replace(self, paths=self.paths.with_decision(decision.applied_to)) if decision else self
        )

    def model(self, point: int) -> Tree:
        return self.paths.whole.at(self._step * self.values[point])

    def uncut(self, point: int) -> Tree:
        return self.paths.whole.tree

    def sizes(self) -> np.ndarray:
        return self.paths.whole.n_leaves(self._grid)[:: self._step]

    def extras(self) -> dict[str, np.ndarray]:
        return {"impurity": self.paths.whole.impurities(self._grid)[:: self._step]}

    def fold_scores(self, score: Score) -> np.ndarray:
        return self.paths.fold_scores(score, self._grid)[:, :: self._step]

    def scores(self, data: Dataset, score: Score) -> np.ndarray:
        return self.paths.whole.scores(data, score, self._grid)[:: self._step]


def unpruned_paths(estimator: Estimator, data: Dataset, folds: list[Fold]) -> FoldPaths:
    """Return the paths of the estimator's trees before pruning, on all the rows and each fold."""
    if not folds:
        raise DataError("Cross-validation needs at least two rows. Add more rows.")
    return grow_paths(partial(grow_unpruned, estimator), data, folds, alpha_path)


def by_alpha(paths: FoldPaths) -> NestedCurve:
    alphas = paths.alphas
    if paths.whole.tree.splits_fractionally:  # Each point then costs a pass over the rows.
        alphas = alphas[spaced_positions(len(alphas), MOST_FRACTIONAL_POINTS)]
    return NestedCurve("ccp_alpha", alphas, paths, is_limit=False)


def spaced_positions(n_points: int, most: int) -> np.ndarray:
    """Return up to `most` positions, both ends included, closest where trees are small."""
    if n_points <= most:
        return np.arange(n_points)
    return np.unique(n_points - np.geomspace(1, n_points, most).round().astype(np.int64))


def by_depth(paths: FoldPaths) -> NestedCurve:
    depths = np.arange(1, max(paths.whole.tree.depth, 1) + 1)
    return NestedCurve("max_depth", depths, paths.along(depth_path), is_limit=True)


def by_leaves(paths: FoldPaths) -> NestedCurve:
    most = min(paths.whole.tree.n_leaves, MOST_LEAVES)
    best_first = paths.along(partial(leaves_path, most=most))
    return NestedCurve("max_leaf_nodes", np.arange(1, most + 1), best_first, is_limit=True)


def depth_curve(
    estimator: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    scoring: str | None = None,
    sample_weight: Any = None,
    *,
    groups: Any = None,
) -> pd.DataFrame:
    """Return the scores for each `max_depth`, from 1 to the depth of the estimator's tree.

    Each row is what a refit with that depth gives, once `ccp_alpha` and `max_leaf_nodes` are set
    aside: they would choose another tree at each depth.

    Parameters
    ----------
    estimator : tree estimator
        One of this package's. It need not be fitted, and is not changed.
    X : table or array of shape (n_rows, n_features)
        A pandas, polars or Arrow table. Text, blanks and dates need no encoding.
    y : array-like of shape (n_rows,)
        The target.
    cv : int, splitter or iterable of splits, default=5
        A number gives that many shuffled folds, seeded by CART's `random_state`, or else by 0.
    scoring : str or None, default=None
        "accuracy", "balanced_accuracy", "roc_auc" or "log_loss"; for a numeric target, "rmse" or
        "mae". None takes CART's own `scoring`, or else "accuracy" or "rmse".
    sample_weight : array-like of shape (n_rows,) or None, default=None
        A weight for each row.
    groups : array-like of shape (n_rows,) or None, default=None
        A label for each row. Rows with the same label stay in one fold.

    Returns
    -------
    DataFrame
        A row for each depth: `max_depth`, `n_leaves`, `train_score`, `cv_score` and its standard
        error, `cv_se`.
    """
    if isinstance(estimator, CART):
        estimator = clone(estimator).set_params(max_leaf_nodes=None)
    if isinstance(estimator, OptimalTreeClassifier):  # Its shallow trees are no part of its deep.
        tables = []
        for depth in range(1, max(estimator.max_depth, 1) + 1):
            refit = clone(estimator).set_params(max_depth=min(depth, estimator.max_depth))
            paths, score = _prepare(refit, X, y, cv, scoring, sample_weight, groups)
            curve = replace(by_depth(paths), values=np.array([depth]))
            tables.append(curve.table(score, paths.data))
        return pd.concat(tables, ignore_index=True)
    paths, score = _prepare(estimator, X, y, cv, scoring, sample_weight, groups)
    return by_depth(paths).table(score, paths.data)


def cost_complexity_curve(
    estimator: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    scoring: str | None = None,
    sample_weight: Any = None,
    *,
    groups: Any = None,
) -> pd.DataFrame:
    """Return the scores for each cost-complexity subtree, from the whole tree to its root.

    A subtree is best over a range of alphas, and its row holds the geometric mean of that range's
    ends: refitting CART with it gives the row's tree and scores. The estimator's own `ccp_alpha`
    is set aside. C4.5 and C5.0 get at most 40 rows, closest where trees are small.

    Parameters
    ----------
    estimator : tree estimator
        One of this package's. It need not be fitted, and is not changed.
    X : table or array of shape (n_rows, n_features)
        A pandas, polars or Arrow table. Text, blanks and dates need no encoding.
    y : array-like of shape (n_rows,)
        The target.
    cv : int, splitter or iterable of splits, default=5
        A number gives that many shuffled folds, seeded by CART's `random_state`, or else by 0.
    scoring : str or None, default=None
        "accuracy", "balanced_accuracy", "roc_auc" or "log_loss"; for a numeric target, "rmse" or
        "mae". None takes CART's own `scoring`, or else "accuracy" or "rmse".
    sample_weight : array-like of shape (n_rows,) or None, default=None
        A weight for each row.
    groups : array-like of shape (n_rows,) or None, default=None
        A label for each row. Rows with the same label stay in one fold.

    Returns
    -------
    DataFrame
        A row for each subtree: `ccp_alpha`, `n_leaves`, `train_score`, `cv_score` and its standard
        error, `cv_se`.
    """
    paths, score = _prepare(estimator, X, y, cv, scoring, sample_weight, groups)
    return by_alpha(paths).table(score, paths.data)


def _prepare(
    estimator: Any, X: Any, y: Any, cv: Any, scoring: str | None, sample_weight: Any, groups: Any
) -> tuple[FoldPaths, Score]:
    if not isinstance(estimator, Estimator):
        raise TypeError(f"Curves need a dtree_core estimator, not {type(estimator).__name__}.")
    data = with_groups(encode_for(estimator, X, y, sample_weight), groups)
    own, seed = (
        (estimator._scoring, estimator.random_state) if isinstance(estimator, CART) else (None, 0)
    )
    score, folds = score_for(data.task, scoring or own), make_folds(data, cv, seed)
    return unpruned_paths(estimator, data, folds), score
