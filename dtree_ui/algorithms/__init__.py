"""The algorithms that the dashboard offers."""

from dtree_core.estimators.base import Estimator
from dtree_ui.algorithms import cart, chaid, mars, quinlan
from dtree_ui.algorithms.algorithm import Algorithm, changed_settings

__all__ = [
    "ALGORITHMS",
    "DEFAULT_ALGORITHM",
    "algorithm_of",
    "changed_settings",
    "settings_key",
    "title_of",
]

DEFAULT_ALGORITHM = cart.ALGORITHM
ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        cart.ALGORITHM,
        quinlan.ID3,
        quinlan.C45,
        quinlan.C50,
        chaid.ALGORITHM,
        mars.ALGORITHM,
    )
}


def algorithm_of(estimator: Estimator) -> Algorithm:
    return next(a for a in ALGORITHMS.values() if type(estimator) in a.estimators.values())


def title_of(estimator: Estimator) -> str:
    algorithm = algorithm_of(estimator)
    return ", ".join([algorithm.name, *algorithm.describe(estimator.get_params())])


def settings_key(estimator: Estimator) -> str:
    """Equal for estimators that would make the same model."""
    return f"{type(estimator).__name__}{sorted(estimator.get_params().items())}"
