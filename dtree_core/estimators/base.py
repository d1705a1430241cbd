"""What all the estimators share: scikit-learn's conventions around one `Model`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from dtree_core.algorithms.rounding import M, with_rounded_thresholds
from dtree_core.data import notes
from dtree_core.data.ambiguous_readings import lost_readings
from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import check_target, checked_weights, encode_dataset, rarest_class
from dtree_core.data.inputs import as_frame, as_named, as_target
from dtree_core.data.type_warnings import wrong_types
from dtree_core.errors import DataError
from dtree_core.estimators.parameters import check_parameters
from dtree_core.model_selection.roles import with_safeguards
from dtree_core.models.model import Model, class_array
from dtree_core.models.tree import Tree
from dtree_core.schema import Task, level_text


class Estimator(BaseEstimator):
    """The base class of this package's estimators.

    A subclass lists its parameters, their `_parameter_constraints`, and how to `_build`.
    """

    _task: ClassVar[Task]
    _parameter_constraints: ClassVar[dict[str, Any]]
    #: Whether its limits and tests take a weight for a number of rows.
    _weights_are_rows: ClassVar[bool] = False
    model_: Model

    def _build(self, data: Dataset) -> Model:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table, raw as it is.

        Parameters
        ----------
        X : table or array of shape (n_rows, n_features)
            A pandas, polars or Arrow table. Text, blanks and dates need no encoding.
        y : array-like of shape (n_rows,)
            The target, with no blanks.
        sample_weight : array-like of shape (n_rows,), default=None
            The weight of each row. A row of weight 0 is left out.

        Returns
        -------
        self
        """
        X = as_named(X)
        self.model_ = self._build(encode_for(self, X, y, sample_weight))
        schema = self.model_.schema
        self.n_features_in_ = len(schema.features)
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = np.array(schema.names, dtype=object)
        if schema.classes:
            self.classes_ = class_array(schema)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Give each row's class or value. An unseen category counts as blank, and warns.

        Parameters
        ----------
        X : table or array of shape (n_rows, n_features)
            A table is matched by column name, and an array by position.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        rows = self._checked(X)
        return self.model_.predict(rows)

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.importances()

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        if isinstance(X := as_named(X, self.model_.schema.names), pd.DataFrame):
            return X
        frame = as_frame(X)
        if frame.shape[1] != self.n_features_in_:
            raise DataError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame.set_axis(self.model_.schema.names, axis=1)

    @property
    def _repr_html_(self) -> Callable[[], str]:
        """Return the function that shows the model, once there is one.

        Like scikit-learn's, it is absent if `display="text"`.
        """
        diagram = super()._repr_html_
        return self.model_._repr_html_ if self.__sklearn_is_fitted__() else diagram

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self), **html}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    _task = Task.CLASSIFICATION

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each row's probability of each class.

        Parameters
        ----------
        X : table or array of shape (n_rows, n_features)
            A table is matched by column name, and an array by position.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of `classes_`.
        """
        rows = self._checked(X)
        return self.model_.predict_proba(rows)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy.

        Parameters
        ----------
        X : table or array of shape (n_rows, n_features)
            A table is matched by column name, and an array by position.
        y : array-like of shape (n_rows,)
            The true answers, in any form that `fit` takes.
        sample_weight : array-like of shape (n_rows,), default=None
            The weight of each row.

        Returns
        -------
        float
        """
        predicted, target = self.predict(X), _target_for(self, y)
        check_target(target, len(predicted))
        weights = checked_weights(sample_weight, len(target))
        actual, classes = target.to_numpy(dtype=object), self.model_.schema.classes
        if set(classes).isdisjoint(actual):
            warnings.warn(
                str(notes.no_known_class(example=actual[0], classes=classes)), stacklevel=2
            )
        return float(np.average(predicted.astype(object) == actual, weights=weights))


class Regressor(RegressorMixin, Estimator):
    _task = Task.REGRESSION

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give R².

        Parameters
        ----------
        X : table or array of shape (n_rows, n_features)
            A table is matched by column name, and an array by position.
        y : array-like of shape (n_rows,)
            The true answers, in any form that `fit` takes.
        sample_weight : array-like of shape (n_rows,), default=None
            The weight of each row.

        Returns
        -------
        float
        """
        target = _target_for(self, y)
        check_target(target, len(target))
        return super().score(X, target.astype(float), checked_weights(sample_weight, len(target)))


class TreeEstimator(Estimator):
    """An estimator that grows a tree, and then may prune it."""

    def _grow(self, data: Dataset) -> Tree:
        """Return the tree before any pruning."""
        raise NotImplementedError

    def _build(self, data: Dataset) -> Model:
        return self._grow(data)

    def apply(self, X: Any) -> np.ndarray:
        return self._tree().apply(self._checked(X))

    def decision_path(self, X: Any) -> Any:
        return self._tree().decision_path(self._checked(X))

    def nodes(self) -> pd.DataFrame:
        return self._tree().nodes()

    apply.__doc__, decision_path.__doc__ = Tree.apply.__doc__, Tree.decision_path.__doc__
    nodes.__doc__ = Tree.nodes.__doc__

    def get_n_leaves(self) -> int:
        return self._tree().n_leaves

    def get_depth(self) -> int:
        return self._tree().depth

    def _tree(self) -> Tree:
        check_is_fitted(self)
        if not isinstance(self.model_, Tree):
            raise TypeError(f"The model is no single tree, but a {type(self.model_).__name__}.")
        return self.model_


class CutsAtValues(TreeEstimator):
    """An estimator whose thresholds are values of the training rows.

    Parameters
    ----------
    short_thresholds : bool, default=False
        Round each threshold up to the fewest decimals that stay below its column's next value:
        47.4 for 47.312819, if 47.45 is next. The training rows divide in the same way.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"short_thresholds": ["boolean"]}
    short_thresholds: bool

    def _own_params(self) -> dict[str, Any]:
        """Return the parameters that the algorithm itself takes."""
        return {k: v for k, v in self.get_params().items() if k != "short_thresholds"}

    def _rounded(self, model: M, data: Dataset) -> M:
        return with_rounded_thresholds(model, data) if self.short_thresholds else model


def encode_for(estimator: Estimator, X: Any, y: Any, sample_weight: Any = None) -> Dataset:
    """Check an estimator's parameters and input, and encode the input for its task."""
    check_parameters(estimator, estimator._parameter_constraints)
    target, frame = _target_for(estimator, y), as_frame(X)
    safeguards, excluded = (getattr(estimator, name, None) for name in ("safeguards", "exclude"))
    roles = [name for kind, name in (safeguards or {}).items() if kind != "duplicates"]
    used = _with_blank_columns(frame, () if excluded is None else excluded, "exclude")
    used = _with_blank_columns(used, roles, "safeguards")
    data = encode_dataset(used, target, estimator._task, sample_weight)
    found = lost_readings(used, data.schema) + wrong_types(X, used, data.schema)
    data = with_safeguards(data, frame, safeguards or {})
    total, n_rows = float(data.weights.sum()), int(np.count_nonzero(data.weights))
    if estimator._weights_are_rows and total <= n_rows - 1:
        found.append(notes.weights_count_as_rows(total=total, n_rows=n_rows))
    for warning in found:
        warnings.warn(str(warning), stacklevel=3)
    if data.n_classes != 2:
        return data
    # A program's weights may undo a sampling, or make a rare class weigh as much as the other.
    positive = rarest_class(data.class_weights(), np.bincount(data.y, data.weights > 0))
    return replace(data, schema=replace(data.schema, positive=positive))


def _with_blank_columns(frame: pd.DataFrame, names: Any, parameter: str) -> pd.DataFrame:
    """Return the table with these columns blank, so that the others keep their positions."""
    if not len(names):
        return frame
    labels, blanked = {str(label): label for label in frame.columns}, frame.copy(deep=False)
    for name in map(str, names):
        if name not in labels:
            raise DataError(f"`{parameter}` names {name!r}, which is not a column of X.")
        blanked[labels[name]] = np.nan
    return blanked


def _target_for(estimator: Estimator, y: Any) -> pd.Series:
    if y is None:
        raise DataError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    y = as_target(y)
    if estimator._task is Task.CLASSIFICATION and y.dtype.kind == "f" and not y.hasnans:
        check_classification_targets(y)
    return y


def fit_model(estimator: Estimator, data: Dataset) -> Model:
    """Return the model that an estimator makes of encoded rows. The estimator stays unfitted."""
    check_parameters(estimator, estimator._parameter_constraints)
    return clone(estimator)._build(data.for_growing())


def grow_unpruned(estimator: Estimator, data: Dataset) -> Tree:
    if not isinstance(estimator, TreeEstimator):
        raise TypeError(f"Curves need a tree estimator, not {type(estimator).__name__}.")
    return estimator._grow(data.for_growing())


def with_class_weight(data: Dataset, class_weight: Any) -> Dataset:
    """Return the rows with their weights multiplied by `{class: weight}`.

    With "balanced", all classes weigh alike.
    """
    if class_weight is None:
        return data
    if class_weight == "balanced":
        totals = data.class_weights()
        factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    else:
        given = {level_text(label): weight for label, weight in class_weight.items()}
        names = data.schema.class_names
        # A fold may lack a class, so a stray key is an error only if a class lacks a weight too.
        if (unknown := given.keys() - names) and set(names) - given.keys():
            raise DataError(f"class_weight names {sorted(unknown)}, but the classes are {names}.")
        factors = np.array([given.get(name, 1) for name in names], dtype=np.float64)
    weights = data.weights * factors[data.y]
    if not (np.all(np.isfinite(weights) & (weights >= 0)) and weights.any()):
        raise DataError("class_weight must be finite, not negative, and not zero for every row.")
    return data.reweighted(weights)
