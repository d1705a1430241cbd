"""The algorithms that a recipe can name."""

from dtree_core.recipes.algorithm import Algorithm, Settings
from dtree_core.recipes.catalogue.cart import CART
from dtree_core.recipes.catalogue.chaid import CHAID
from dtree_core.recipes.catalogue.conditional import CONDITIONAL
from dtree_core.recipes.catalogue.distilled import DISTILLED
from dtree_core.recipes.catalogue.mars import MARS
from dtree_core.recipes.catalogue.optimal import OPTIMAL
from dtree_core.recipes.catalogue.quinlan import C45, C50, ID3
from dtree_core.schema import Task

ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (CART, ID3, C45, C50, CHAID, CONDITIONAL, OPTIMAL, DISTILLED, MARS)
}
DEFAULT_ALGORITHM = CART.name

#: What the Compare page tries, the quickest first: an algorithm, and the changes to its default.
COMPARED_MODELS: tuple[tuple[Algorithm, Settings], ...] = (
    (CART, {}),
    (C45, {}),
    (C50, {}),
    (CHAID, {}),
    (ID3, {}),
    (CONDITIONAL, {}),
    (MARS, {}),
    (C50, {"rules": True}),
    (DISTILLED, {}),
    (OPTIMAL, {}),
    (MARS, {"degree": 2}),
    (C50, {"trials": 10}),
)


def algorithms_for(task: Task) -> list[Algorithm]:
    return [algorithm for algorithm in ALGORITHMS.values() if task in algorithm.estimators]
