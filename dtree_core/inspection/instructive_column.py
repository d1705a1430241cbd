"""Which of a node's columns shows most about how the criteria choose a cut."""

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.schema import Kind

#: A column in order needs this many values for its gains to form a curve.
FEWEST_FOR_A_CURVE = 5
#: Where one value, or the blank, has more of the rows, every cut parts only a few from the rest.
MOST_ALIKE = 2 / 3


def instructive_column(data: Dataset, gains: np.ndarray, own: int | None = None) -> int:
    """Return the column that best shows how the criteria choose a cut.

    Of the columns that gain anything, it is the best whose gains form a curve, or else the best
    with several cuts to compare, or else the best. The node's `own` column counts as the best.
    """
    order = np.argsort(-gains, kind="stable").tolist()
    order.sort(key=lambda feature: feature != own)
    several = []
    for feature in (each for each in order if gains[each] > 0):
        values = pd.Series(data.columns[feature])
        n_values = values.nunique()
        if (
            n_values >= FEWEST_FOR_A_CURVE
            and values.value_counts(normalize=True, dropna=False).max() <= MOST_ALIKE
            and data.schema.features[feature].kind is not Kind.NOMINAL
        ):
            return feature
        if n_values > 2:
            several.append(feature)
    return (several or order)[0]
