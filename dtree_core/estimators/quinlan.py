"""ID3, C4.5 and C5.0 as scikit-learn estimators."""

from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from dtree_core.algorithms.c45 import grow_c45
from dtree_core.algorithms.c50 import fit_c50
from dtree_core.algorithms.id3 import grow_id3
from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.estimators.base import Classifier, CutsAtValues
from dtree_core.estimators.docstrings import documented
from dtree_core.estimators.parameters import Interval, with_parameters
from dtree_core.models.decision import cost_matrix, costs_in_order
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.schema import Schema

_PRUNING = {
    "confidence": [Interval(Real, 0, 0.5, closed="right")],
    "min_cases": [Interval(Real, 1, None, closed="left")],
}


@documented
@with_parameters
class ID3Classifier(CutsAtValues, Classifier):
    """ID3: one branch per level of the column with the highest information gain, and no pruning.

    A blank is a level. A branch that no row reaches answers as its parent.

    Parameters
    ----------
    max_bins : int, default=5
        Numbers and dates are cut into at most this many bins of about equal size. From 2 to 32.
    max_depth : int or None, default=None
        The most splits between the root and a leaf. None sets no limit.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CutsAtValues._parameter_constraints,
        "max_bins": [Interval(Integral, 2, 32, closed="both")],
        "max_depth": [Interval(Integral, 0, None, closed="left"), None],
    }

    max_bins: int = 5
    max_depth: int | None = None
    short_thresholds: bool = False

    def _grow(self, data: Dataset) -> Tree:
        return self._rounded(grow_id3(data, **self._own_params()), data)


@documented
@with_parameters
class C45Classifier(CutsAtValues, Classifier):
    """C4.5, with J48's defaults: multiway splits chosen by gain ratio, then error-based pruning.

    A row with a blank goes down every branch, in part. Sample weights count as numbers of rows.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence factor of error-based pruning, above 0 and up to 0.5. Lower prunes more.
    min_cases : float, default=2
        At least two branches of a split must have this many rows.
    prune : bool, default=True
        Whether to prune the grown tree.
    subtree_raising : bool, default=True
        Whether pruning may put a node's heaviest branch in its place.
    """

    _weights_are_rows = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CutsAtValues._parameter_constraints,
        **_PRUNING,
        "prune": ["boolean"],
        "subtree_raising": ["boolean"],
    }

    confidence: float = 0.25
    min_cases: float = 2
    prune: bool = True
    subtree_raising: bool = True
    short_thresholds: bool = False

    def _grow(self, data: Dataset) -> Tree:
        return self._rounded(grow_c45(data, min_cases=self.min_cases, confidence=None), data)

    def _build(self, data: Dataset) -> Tree:
        tree = grow_c45(
            data,
            min_cases=self.min_cases,
            confidence=self.confidence if self.prune else None,
            subtree_raising=self.subtree_raising,
        )
        return self._rounded(tree, data)


@documented
@with_parameters
class C50Classifier(CutsAtValues, Classifier):
    """C5.0, with the defaults of R's C50. The model is a tree, a rule set, or several that vote.

    A row with a blank goes down every branch, in part. Sample weights count as numbers of rows.

    Parameters
    ----------
    rules : bool, default=False
        Turn each tree into a set of rules, which may overlap.
    trials : int, default=1
        Boost with up to this many models, at most 100.
    winnow : bool, default=False
        First drop the columns that do not help on a trial half of the rows.
    confidence : float, default=0.25
        The confidence factor of error-based pruning, above 0 and up to 0.5. Lower prunes more.
    min_cases : float, default=2
        At least two branches of a split must have this many rows.
    subsets : bool, default=True
        Group a column's levels into branches, rather than giving each its own.
    global_pruning : bool, default=True
        Finally prune the tree as a whole, up to one standard error. Costs turn this off.
    costs : array of shape (n_classes, n_classes), nested dict, DataFrame or None, default=None
        `costs[predicted][actual]`; a DataFrame has the predicted classes as its rows. The answer
        is the class of least expected cost.
    """

    _weights_are_rows = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CutsAtValues._parameter_constraints,
        **_PRUNING,
        **{name: ["boolean"] for name in ("rules", "winnow", "subsets", "global_pruning")},
        "trials": [Interval(Integral, 1, 100, closed="both")],
        "costs": ["array-like", dict, None],
    }

    rules: bool = False
    trials: int = 1
    winnow: bool = False
    confidence: float = 0.25
    min_cases: float = 2
    subsets: bool = True
    global_pruning: bool = True
    costs: Any = None
    short_thresholds: bool = False

    def _fit(self, data: Dataset, **changes: Any) -> Any:
        costs = None if self.costs is None else _cost_matrix(self.costs, data.schema)
        model = fit_c50(data, **{**self._own_params(), "costs": costs, **changes})
        return self._rounded(model, data)

    def _grow(self, data: Dataset) -> Tree:
        return self._fit(data, confidence=None, rules=False, trials=1)

    def _build(self, data: Dataset) -> Model:
        return self._fit(data)


def _cost_matrix(costs: Any, schema: Schema) -> np.ndarray:
    matrix = cost_matrix(costs_in_order(costs, schema), len(schema.classes))
    if matrix.min() < 0 or not matrix.any():
        raise DataError("Costs must be numbers that are not negative, and not all zero.")
    return matrix
