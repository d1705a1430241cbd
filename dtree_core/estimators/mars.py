"""MARS as scikit-learn estimators."""

from numbers import Integral
from typing import Any, ClassVar

from sklearn.utils._param_validation import Interval

from dtree_core.algorithms.mars import MarsPath, Settings
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Classifier, Estimator, Regressor
from dtree_core.models.mars import Mars


class MARS(Estimator):
    """The part that classification and regression share."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "degree": [Interval(Integral, 1, 10, closed="both")],
        "max_terms": [Interval(Integral, 1, None, closed="left"), None],
        "minspan": [Interval(Integral, 0, None, closed="left"), None],
        "endspan": [Interval(Integral, 0, None, closed="left"), None],
        "n_terms": [Interval(Integral, 1, None, closed="left"), None],
    }

    def __init__(
        self,
        *,
        degree: int = 1,
        max_terms: int | None = None,
        minspan: int | None = None,
        endspan: int | None = None,
        n_terms: int | None = None,
    ) -> None:
        self.degree = degree
        self.max_terms = max_terms
        self.minspan = minspan
        self.endspan = endspan
        self.n_terms = n_terms

    def _path(self, data: Dataset) -> MarsPath:
        return MarsPath(data, Settings(self.degree, self.max_terms, self.minspan, self.endspan))

    def _build(self, data: Dataset) -> Mars:
        return self._path(data).model(self.n_terms)


class MARSRegressor(MARS, Regressor):
    """Straight lines that bend at knots, added up. The defaults are those of R's earth.

    Categories become indicators, and a blank number stands for the training median. Predicting
    outside the training range warns.

    Parameters
    ----------
    degree : int
        The most factors in a term. 1 allows no interaction.
    max_terms : int
        The most terms of the forward pass, the intercept included (earth's `nk`).
    minspan, endspan : int
        The fewest rows between two knots, and beyond the last. None or 0 chooses by the table.
    n_terms : int
        How many terms the backward pass keeps. By default, the number with the least GCV.
    """


class MARSClassifier(MARS, Classifier):
    """As `MARSRegressor` on indicators of the classes, then a logistic fit on the terms kept."""


def path_of(estimator: Estimator, data: Dataset) -> MarsPath:
    """A MARS estimator's models of every size."""
    assert isinstance(estimator, MARS)
    return estimator._path(data)
