"""The distilled tree as scikit-learn estimators."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from dtree_core.algorithms.distilled import grow_distilled
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Classifier, Regressor, TreeEstimator
from dtree_core.estimators.docstrings import documented
from dtree_core.estimators.parameters import Interval, with_parameters
from dtree_core.models.tree import Tree


@with_parameters
class DistilledTree(TreeEstimator):
    """The part that classification and regression share.

    Parameters
    ----------
    max_leaf_nodes : int, default=20
        The most leaves, up to 500.
    short_thresholds : bool, default=False
        Cut between two neighbouring numbers at the shortest decimal in the middle half of their
        gap, and not at their midpoint. The training rows divide in the same way.
    random_state : int, RandomState or None, default=0
        The seed of the boosting, of the made rows, and of a large table's sample.
    exclude : list of str or None, default=None
        The names of columns that the tree must not split on, such as identifiers.
    safeguards : dict or None, default=None
        The names of the columns of X that hold each row's `"counts"`, `"group"` and `"time"`, and
        `"duplicates": True` to take equal rows for a group. The tree does not split on them. A
        row is repeated by its count, and any folds within `fit` keep to the groups and the time.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_leaf_nodes": [Interval(Integral, 1, 500, closed="both")],
        "short_thresholds": ["boolean"],
        "random_state": ["random_state"],
        "exclude": ["array-like", None],
        "safeguards": [dict, None],
    }

    max_leaf_nodes: int = 20
    short_thresholds: bool = False
    random_state: Any = 0
    exclude: Any = None
    safeguards: Any = None

    def _grow(self, data: Dataset) -> Tree:
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        return grow_distilled(
            data, int(self.max_leaf_nodes), random, short_thresholds=self.short_thresholds
        )


@documented
class DistilledTreeClassifier(DistilledTree, Classifier):
    """A small tree whose splits imitate gradient boosting, and so rank rows well.

    Its nodes count real rows only. A leaf's probabilities are its classes' shares, with one more
    row that is mixed as the root is. With over 30 classes nothing is boosted, and the tree is
    CART's. Sample weights that are all whole numbers count as repeated rows.
    """


@documented
class DistilledTreeRegressor(DistilledTree, Regressor):
    """A small regression tree whose splits imitate gradient boosting.

    Its nodes count real rows only, and a leaf answers with their mean. Sample weights that are all
    whole numbers count as repeated rows.
    """
