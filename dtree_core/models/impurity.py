"""The impurity measures, on arrays of class weights, and how each is named and shown."""

from collections.abc import Callable

import numpy as np
from scipy.special import entr

from dtree_core.schema import Task


def class_shares(weights: np.ndarray) -> np.ndarray:
    """Return each class's share of the weight, along the last axis.

    An empty node has shares of zero.
    """
    total = np.sum(weights, axis=-1, keepdims=True)
    return weights / np.where(total > 0, total, 1)


def gini(weights: np.ndarray) -> np.ndarray:
    shares = class_shares(weights)
    return np.sum(shares * (1 - shares), axis=-1)


def entropy(weights: np.ndarray) -> np.ndarray:
    """Return the entropy of class weights, in bits."""
    return np.sum(entr(class_shares(weights)), axis=-1) / np.log(2) + 0.0  # Never -0.0.


def misclassification(weights: np.ndarray) -> np.ndarray:
    shares = class_shares(weights)
    return np.sum(shares, axis=-1) - np.max(shares, axis=-1)


CLASS_IMPURITIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "gini": gini,
    "entropy": entropy,
    "misclassification": misclassification,
}

CRITERION_NAMES = {
    "gini": "Gini",
    "entropy": "Entropy",
    "misclassification": "Misclassification error",
    "squared_error": "RMSE",
    "absolute_error": "Absolute error",
    "poisson": "Half Poisson deviance",
}


def criteria_for(task: Task) -> list[str]:
    classify = task is Task.CLASSIFICATION
    return list(CLASS_IMPURITIES) if classify else ["squared_error", "absolute_error"]


def shown_impurity(criterion: str, impurity: np.ndarray) -> np.ndarray:
    """Return an impurity in the units of `CRITERION_NAMES`: a variance is shown as its root."""
    return np.sqrt(impurity) if criterion == "squared_error" else impurity


def shown_gain(criterion: str, before: float, gain: float | np.ndarray) -> np.ndarray:
    """Return the fall from an impurity of `before`, in the units of `shown_impurity`."""
    after = np.maximum(before - gain, 0)
    return shown_impurity(criterion, np.array(before)) - shown_impurity(criterion, after)


def highest_impurity(criterion: str, n_classes: int) -> float:
    """Return the impurity of an even mix of all the classes."""
    return float(CLASS_IMPURITIES[criterion](np.ones(n_classes)))


def impurity_range(criterion: str, share: np.ndarray, n_classes: int) -> tuple[np.ndarray, ...]:
    """Return the least and the most impurity that a node can have when one class has this share.

    The least comes when a single class holds the rest, and the most when all share it evenly.
    """
    rest = np.repeat((1 - share)[:, None] / (n_classes - 1), n_classes - 1, axis=1)
    measure = CLASS_IMPURITIES[criterion]
    return measure(np.column_stack([share, 1 - share])), measure(np.column_stack([share, rest]))
