"""Winnowing: a trial on half of the rows finds the columns that are not worth having."""

from dataclasses import replace

import numpy as np

from dtree_core.algorithms.c50.trees import Settings, grow_tree
from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Tree


def winnow(data: Dataset, settings: Settings) -> np.ndarray:
    """Return which columns to keep."""
    first = np.zeros(data.n_rows, dtype=bool)
    for k in range(data.n_classes):
        first[np.flatnonzero(data.y == k)[::2]] = True
    first[np.flatnonzero(first)[data.n_rows // 2 :]] = False
    if not first.any():
        return settings.allowed
    trial, held = data.take(first), data.take(~first)
    settings = replace(settings, filters_gain=False, global_pruning=False)

    def errors(tree: Tree, blanked: int | None = None) -> float:
        columns = held.columns.copy()
        if blanked is not None:
            columns[blanked] = np.nan
        return float(
            held.weights @ (settings.class_factors[held.y] * (tree.answers(columns) != held.y))
        )

    features = range(data.n_features)
    tested = np.isin(features, grow_tree(trial, replace(settings, confidence=None)).routes.feature)
    tree = grow_tree(trial, settings)
    base = errors(tree)
    harmful = np.array([f in tree.routes.feature and errors(tree, f) < base for f in features])
    if harmful.any() and errors(grow_tree(trial, replace(settings, allowed=~harmful))) > base:
        return tested
    return tested & ~harmful
