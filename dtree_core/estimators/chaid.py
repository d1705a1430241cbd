"""CHAID as scikit-learn estimators."""

import math
from numbers import Integral, Real
from typing import Any, ClassVar

from sklearn.utils._param_validation import Interval

from dtree_core.algorithms.chaid import Limits, grow_chaid
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Classifier, Regressor, TreeEstimator
from dtree_core.models.tree import Tree


class CHAID(TreeEstimator):
    """The part that classification and regression share."""

    _weights_are_rows = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_depth": [Interval(Integral, 0, None, closed="left"), None],
        "min_samples_split": [Interval(Integral, 1, None, closed="left")],
        "min_samples_leaf": [Interval(Integral, 0, None, closed="left")],
        "alpha_merge": [Interval(Real, 0, 1, closed="right")],
        "alpha_split": [Interval(Real, 0, 1, closed="right")],
    }

    def __init__(
        self,
        *,
        max_depth: int | None = 3,
        min_samples_split: int = 20,
        min_samples_leaf: int = 7,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.alpha_merge = alpha_merge
        self.alpha_split = alpha_split

    def _grow(self, data: Dataset) -> Tree:
        depth = math.inf if self.max_depth is None else self.max_depth
        return grow_chaid(data, Limits(**{**self.get_params(), "max_depth": depth}))


class CHAIDClassifier(CHAID, Classifier):
    """A tree of multiway splits, each significant under Pearson's chi-square test.

    Numbers and dates are cut into deciles of the training rows. They, and ordered Categoricals,
    merge only with their neighbours. Sample weights count as numbers of rows in the tests.

    Parameters
    ----------
    max_depth, min_samples_split
        As in scikit-learn.
    min_samples_leaf : int
        A smaller group of levels is merged with its most similar one.
    alpha_merge : float
        Two groups of levels merge while their p exceeds this.
    alpha_split : float
        A node splits if its best Bonferroni-adjusted p is at most this.
    """


class CHAIDRegressor(CHAID, Regressor):
    """As `CHAIDClassifier`, with the F test of a one-way analysis of variance."""
