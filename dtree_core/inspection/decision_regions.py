"""A model's answers as one or two columns vary, with the others held at typical values."""

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.schema import Kind

MOST_LEVELS = 30
_STEPS = 150


def typical_row(data: Dataset) -> np.ndarray:
    """Return each column's median, or its commonest category."""
    row, is_even = np.full(data.n_features, np.nan), not np.ptp(data.weights)
    for feature, column in enumerate(data.schema.features):
        is_known = ~np.isnan(data.columns[feature])
        known, weights = data.columns[feature][is_known], data.weights[is_known]
        if len(known) and column.kind is Kind.NOMINAL:
            row[feature] = np.argmax(np.bincount(known.astype(np.int64), weights))
        elif len(known):
            row[feature] = np.quantile(
                known, 0.5, weights=None if is_even else weights, method="inverted_cdf"
            )
    return row


def axis_values(data: Dataset, feature: int) -> np.ndarray:
    """Return even steps over a column's range, or its commonest categories in order."""
    known = data.columns[feature][~np.isnan(data.columns[feature])]
    if not len(known):
        return np.zeros(0 if data.schema.features[feature].is_categorical else 1)
    if data.schema.features[feature].is_categorical:
        counts = np.bincount(known.astype(np.int64))
        commonest = np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(counts))]
        return np.sort(commonest).astype(np.float64)
    margin = np.ptp(known) / 40 or 0.5
    return np.linspace(known.min() - margin, known.max() + margin, _STEPS)


def grid_rows(held: np.ndarray, axes: dict[int, np.ndarray]) -> np.ndarray:
    """Return encoded rows for every combination of these values, the last varying fastest."""
    grids = np.meshgrid(*axes.values(), indexing="ij")
    columns = np.repeat(held[:, None], grids[0].size, axis=1)
    columns[list(axes)] = [grid.ravel() for grid in grids]
    return columns
