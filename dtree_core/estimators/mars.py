"""MARS as scikit-learn estimators."""

from numbers import Integral
from typing import Any, ClassVar

from dtree_core.algorithms.mars import MarsPath, Settings
from dtree_core.data.dataset import Dataset
from dtree_core.estimators.base import Classifier, Estimator, Regressor
from dtree_core.estimators.docstrings import documented
from dtree_core.estimators.parameters import Interval, with_parameters
from dtree_core.models.mars import Mars


@with_parameters
class MARS(Estimator):
    """The part that classification and regression share.

    Parameters
    ----------
    degree : int, default=1
        The most factors in a term, up to 10. With 1, columns do not interact.
    max_terms : int or None, default=None
        The most terms of the forward pass, the intercept included (earth's `nk`). None chooses by
        the number of columns.
    minspan : int or None, default=None
        The fewest rows between two knots. None or 0 chooses by the size of the table.
    endspan : int or None, default=None
        The fewest rows beyond the outermost knots. None or 0 chooses by the number of columns.
    n_terms : int or None, default=None
        How many terms the backward pass keeps. None keeps the number with the lowest generalised
        cross-validation error (GCV).
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "degree": [Interval(Integral, 1, 10, closed="both")],
        "max_terms": [Interval(Integral, 1, None, closed="left"), None],
        "minspan": [Interval(Integral, 0, None, closed="left"), None],
        "endspan": [Interval(Integral, 0, None, closed="left"), None],
        "n_terms": [Interval(Integral, 1, None, closed="left"), None],
    }

    degree: int = 1
    max_terms: int | None = None
    minspan: int | None = None
    endspan: int | None = None
    n_terms: int | None = None

    def _path(self, data: Dataset) -> MarsPath:
        return MarsPath(data, Settings(self.degree, self.max_terms, self.minspan, self.endspan))

    def _build(self, data: Dataset) -> Mars:
        return self._path(data).model(self.n_terms)


@documented
class MARSRegressor(MARS, Regressor):
    """Multivariate adaptive regression splines: a sum of straight lines that bend at knots.

    Categories become indicators, and a blank number stands for the training median. Predicting
    outside the training range warns. The defaults are those of R's earth.
    """


@documented
class MARSClassifier(MARS, Classifier):
    """Multivariate adaptive regression splines for classes.

    The terms, straight lines that bend at knots, are chosen on indicators of the classes. A
    logistic regression on those terms then gives the probabilities.

    Categories become indicators, and a blank number stands for the training median. Predicting
    outside the training range warns. The defaults are those of R's earth.
    """


def path_of(estimator: Estimator, data: Dataset) -> MarsPath:
    """Return a MARS estimator's models of every size."""
    assert isinstance(estimator, MARS)
    return estimator._path(data)
