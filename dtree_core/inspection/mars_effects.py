"""What one or two columns do to a MARS model's sum, with the others held."""

from itertools import combinations

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.decision_regions import grid_rows, typical_row
from dtree_core.models.mars import Mars
from dtree_core.models.split import BLANK

_STEPS = 40


def held_values(model: Mars, train: Dataset | None) -> np.ndarray:
    """Return the values at which to hold the other columns.

    They are medians and commonest categories or, with no rows at hand, first categories.
    """
    return typical_row(train) if train else model.fills.copy()


def knots_of(model: Mars, feature: int) -> list[float]:
    return sorted({f.knot for term in model.terms for f in term if f.feature == feature and f.sign})


def interactions(model: Mars) -> list[tuple[int, int]]:
    features = (sorted({factor.feature for factor in term}) for term in model.terms)
    return list(dict.fromkeys(pair for each in features for pair in combinations(each, 2)))


def effect_of(
    model: Mars, held: np.ndarray, features: list[int], response: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return each column's steps, and the sum on their grid."""
    axes = {feature: _steps(model, feature) for feature in features}
    sums = model.sums(grid_rows(held, axes))[:, response]
    return list(axes.values()), sums.reshape([len(steps) for steps in axes.values()])


def _steps(model: Mars, feature: int) -> np.ndarray:
    """Return the values at which to evaluate a column.

    Numbers cover their training range, knots included. Levels are followed by NaN if blanks count.
    """
    column = model.schema.features[feature]
    if not column.is_categorical:
        low, high = model.ranges[feature]
        return np.union1d(np.linspace(low, high, _STEPS), knots_of(model, feature))
    named = {f.level for term in model.terms for f in term if f.feature == feature}
    levels = [code for code in range(len(column.levels)) if code in named or code < 12]
    return np.array(levels + [np.nan] * (BLANK in named), dtype=np.float64)
