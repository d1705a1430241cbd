"""The algorithms that the dashboard offers, one module each."""

from dtree_core.estimators.base import Estimator
from dtree_ui.algorithms import cart
from dtree_ui.algorithms.algorithm import Algorithm

DEFAULT_ALGORITHM = cart.ALGORITHM
ALGORITHMS = {algorithm.name: algorithm for algorithm in (cart.ALGORITHM,)}


def algorithm_of(estimator: Estimator) -> Algorithm:
    return next(a for a in ALGORITHMS.values() if type(estimator) in a.estimators.values())


def title_of(estimator: Estimator) -> str:
    algorithm = algorithm_of(estimator)
    return ", ".join(part for part in (algorithm.name, algorithm.describe(estimator)) if part)


def settings_key(estimator: Estimator) -> str:
    """Equal for estimators that would make the same model."""
    return f"{type(estimator).__name__}{sorted(estimator.get_params().items())}"
