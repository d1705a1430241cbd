"""Conditional inference trees as scikit-learn estimators."""

from numbers import Integral, Real
from typing import Any, ClassVar

from dtree_core.algorithms.conditional import Limits, grow_conditional
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Classifier, CutsAtValues, Regressor
from dtree_core.estimators.docstrings import documented
from dtree_core.estimators.parameters import Interval, with_parameters
from dtree_core.models.tree import Tree


@with_parameters
class ConditionalTree(CutsAtValues):
    """The part that classification and regression share.

    Parameters
    ----------
    alpha : float, default=0.05
        A node splits if its smallest p-value, adjusted for the number of columns, is below this.
    min_samples_split : int, default=20
        A node with fewer rows is a leaf.
    min_samples_leaf : int, default=7
        The fewest rows on each side of a split. A side also needs 1% of its node's rows.
    max_depth : int or None, default=None
        The most splits between the root and a leaf. None sets no limit.
    """

    _weights_are_rows = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CutsAtValues._parameter_constraints,
        "alpha": [Interval(Real, 0, 1, closed="right")],
        "min_samples_split": [Interval(Integral, 2, None, closed="left")],
        "min_samples_leaf": [Interval(Integral, 1, None, closed="left")],
        "max_depth": [Interval(Integral, 0, None, closed="left"), None],
    }

    alpha: float = 0.05
    min_samples_split: int = 20
    min_samples_leaf: int = 7
    max_depth: int | None = None
    short_thresholds: bool = False

    def _grow(self, data: Dataset) -> Tree:
        return self._rounded(grow_conditional(data, Limits(**self._own_params())), data)


@documented
class ConditionalTreeClassifier(ConditionalTree, Classifier):
    """A conditional inference tree for classes, as partykit's ctree grows it.

    A test chooses each node's column, and only then is its cut sought, so a column gains nothing
    from having many values. It needs no pruning. Sample weights count as numbers of rows.
    """


@documented
class ConditionalTreeRegressor(ConditionalTree, Regressor):
    """A conditional inference tree for a numeric target, as partykit's ctree grows it.

    A test chooses each node's column, and only then is its cut sought, so a column gains nothing
    from having many values. It needs no pruning. Sample weights count as numbers of rows.
    """
