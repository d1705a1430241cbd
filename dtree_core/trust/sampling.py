"""Subsample the rows, where all of them would cost time and add nothing."""

import numpy as np

from dtree_core.data.dataset import Dataset


def subsample(data: Dataset, n_rows: int) -> Dataset:
    """Return about this many rows that have weight.

    A rare class keeps more of its rows, and each class keeps its total weight.
    """
    data = data.without_zero_weights()
    if data.n_rows <= n_rows:
        return data
    labels = data.y if data.n_classes else np.zeros(data.n_rows, dtype=np.int32)
    sizes = np.bincount(labels)
    chances = np.maximum(n_rows / data.n_rows, n_rows / 4 / len(sizes) / sizes.clip(1))
    kept = np.random.default_rng(0).random(data.n_rows) < chances[labels]
    totals, left = (np.bincount(labels, data.weights * each) for each in (1, kept))
    factors = totals / np.where(left > 0, left, 1)
    return data.reweighted(data.weights * factors[labels]).take(kept, with_order=False)
