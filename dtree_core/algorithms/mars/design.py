"""The table as MARS sees it: numbers with their blanks filled, and an indicator for each level."""

from dataclasses import dataclass

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.models.mars import Factor
from dtree_core.models.split import BLANK
from dtree_core.schema import Kind

#: Rarer levels of a column get no indicator, and so answer as its first level does.
MOST_INDICATORS = 50


@dataclass(frozen=True, eq=False)
class Design:
    #: The plain factor that each input stands for.
    inputs: list[Factor]
    #: For each column of the table: the median that fills its blanks, and its lowest and highest.
    fills: np.ndarray
    ranges: np.ndarray


def design_of(data: Dataset) -> Design:
    inputs, spans = [], np.zeros((data.n_features, 3))
    for feature, (column, values) in enumerate(
        zip(data.schema.features, data.columns, strict=True)
    ):
        known = values[~np.isnan(values)]
        if not column.is_categorical:
            inputs.append(Factor(feature))
            spans[feature] = np.quantile(known, [0.5, 0, 1]) if len(known) else 0
            if column.kind is Kind.DATE:  # A date is a whole number of microseconds.
                spans[feature] = np.floor(spans[feature])
            continue
        counts = np.bincount(known.astype(np.int64), minlength=len(column.levels))
        levels = np.sort(1 + np.argsort(-counts[1:], kind="stable")[:MOST_INDICATORS]).tolist()
        inputs += [Factor(feature, level=level) for level in levels + [BLANK] * column.has_blanks]
    return Design(inputs, spans[:, 0], spans[:, 1:])
