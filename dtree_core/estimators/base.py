"""What all the estimators share: scikit-learn's conventions around one `Model`."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import as_frame, encode_dataset
from dtree_core.data.schema import Task, level_text
from dtree_core.errors import DataError
from dtree_core.models.model import Model, class_array
from dtree_core.models.tree import Tree


class Estimator(BaseEstimator):
    """A subclass lists its parameters, their `_parameter_constraints`, and how to `_build`."""

    _task: ClassVar[Task]
    model_: Model

    def _build(self, data: Dataset) -> Model:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a DataFrame, raw as it is, or from an array."""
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
        """A DataFrame is matched by column name. An unseen category counts as blank, and warns."""
        rows = self._checked(X)
        return self.model_.predict(rows)

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.importances()

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            return X
        frame = as_frame(X)
        if frame.shape[1] != self.n_features_in_:
            raise DataError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame.set_axis(self.model_.schema.names, axis=1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    _task = Task.CLASSIFICATION

    def predict_proba(self, X: Any) -> np.ndarray:
        """(n_rows, n_classes) probabilities, in the order of `classes_`."""
        rows = self._checked(X)
        return self.model_.predict_proba(rows)


class Regressor(RegressorMixin, Estimator):
    _task = Task.REGRESSION


class TreeEstimator(Estimator):
    """An estimator that grows a tree, and then may prune it."""

    def _grow(self, data: Dataset) -> Tree:
        """The tree before any pruning."""
        raise NotImplementedError

    def _build(self, data: Dataset) -> Model:
        return self._grow(data)

    def get_n_leaves(self) -> int:
        return self._tree().n_leaves

    def get_depth(self) -> int:
        return self._tree().depth

    def _tree(self) -> Tree:
        check_is_fitted(self)
        if not isinstance(self.model_, Tree):
            raise TypeError(f"The model is no single tree, but a {type(self.model_).__name__}.")
        return self.model_


def encode_for(estimator: Estimator, X: Any, y: Any, sample_weight: Any = None) -> Dataset:
    """Check an estimator's parameters and input, and encode the input for its task."""
    estimator._validate_params()
    if y is None:
        raise DataError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    if not isinstance(y, pd.Series):
        name = y.columns[0] if isinstance(y, pd.DataFrame) else "y"
        y = pd.Series(column_or_1d(y, warn=True), name=name)
    if estimator._task is Task.CLASSIFICATION and y.dtype.kind == "f" and not y.hasnans:
        check_classification_targets(y)
    return encode_dataset(X, y, estimator._task, sample_weight)


def fit_model(estimator: Estimator, data: Dataset) -> Model:
    """The model that an estimator makes of rows that are already encoded. It stays unfitted."""
    estimator._validate_params()
    return clone(estimator)._build(data)


def grow_unpruned(estimator: Estimator, data: Dataset) -> Tree:
    if not isinstance(estimator, TreeEstimator):
        raise TypeError(f"Curves need a tree estimator, not {type(estimator).__name__}.")
    return estimator._grow(data)


def with_class_weight(data: Dataset, class_weight: Any) -> Dataset:
    """Row weights multiplied by `{class: weight}`, or "balanced": all classes weigh alike."""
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
