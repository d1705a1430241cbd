"""CHAID as scikit-learn estimators."""

import math
from numbers import Integral, Real
from typing import Any, ClassVar

from dtree_core.algorithms.chaid import Limits, grow_chaid
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Classifier, CutsAtValues, Regressor
from dtree_core.estimators.docstrings import documented
from dtree_core.estimators.parameters import Interval, with_parameters
from dtree_core.models.tree import Tree


@with_parameters
class CHAID(CutsAtValues):
    """The part that classification and regression share.

    Parameters
    ----------
    max_depth : int or None, default=3
        The most splits between the root and a leaf. None sets no limit.
    min_samples_split : int, default=20
        A node with fewer rows is a leaf.
    min_samples_leaf : int, default=7
        A group of levels with fewer rows is merged with the most similar group.
    alpha_merge : float, default=0.05
        Two groups of levels merge while the p-value of their difference exceeds this.
    alpha_split : float, default=0.05
        A node splits if its smallest Bonferroni-adjusted p-value is at most this.
    """

    _weights_are_rows = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CutsAtValues._parameter_constraints,
        "max_depth": [Interval(Integral, 0, None, closed="left"), None],
        "min_samples_split": [Interval(Integral, 1, None, closed="left")],
        "min_samples_leaf": [Interval(Integral, 0, None, closed="left")],
        "alpha_merge": [Interval(Real, 0, 1, closed="right")],
        "alpha_split": [Interval(Real, 0, 1, closed="right")],
    }

    max_depth: int | None = 3
    min_samples_split: int = 20
    min_samples_leaf: int = 7
    alpha_merge: float = 0.05
    alpha_split: float = 0.05
    short_thresholds: bool = False

    def _grow(self, data: Dataset) -> Tree:
        depth = math.inf if self.max_depth is None else self.max_depth
        limits = Limits(**{**self._own_params(), "max_depth": depth})
        return self._rounded(grow_chaid(data, limits), data)


@documented
class CHAIDClassifier(CHAID, Classifier):
    """A tree of multiway splits, each significant under Pearson's chi-square test.

    Numbers and dates are cut into deciles of the training rows. They, and ordered Categoricals,
    merge only with their neighbours. Sample weights count as numbers of rows in the tests.
    """


@documented
class CHAIDRegressor(CHAID, Regressor):
    """A regression tree of multiway splits, each significant under a one-way ANOVA's F test.

    Numbers and dates are cut into deciles of the training rows. They, and ordered Categoricals,
    merge only with their neighbours. Sample weights count as numbers of rows in the tests.
    """
