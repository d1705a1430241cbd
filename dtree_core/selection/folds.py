"""Cross-validation folds."""

from numbers import Integral
from typing import Any

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.data.schema import Task

#: Positions of the rows to fit on, and of the rows held out.
Fold = tuple[np.ndarray, np.ndarray]


def make_folds(data: Dataset, cv: Any = 5, random_state: Any = 0) -> list[Fold]:
    """A number of shuffled, stratified folds, or those of a scikit-learn splitter or a list.

    Rows are dealt to the folds class by class, so a class with fewer rows than folds is no
    obstacle. Weightless rows take no part. A table gets at most one fold per row, and none if
    it has a single row.
    """
    from sklearn.model_selection import check_cv  # Too slow to load for the first page.
    from sklearn.utils import check_random_state

    classify = data.task is Task.CLASSIFICATION
    counted = data.weights > 0
    if cv is not None and not isinstance(cv, Integral):
        splits = check_cv(cv, data.y, classifier=classify).split(data.columns.T, data.y)
        positions = np.arange(data.n_rows)
        pairs = ((positions[fit], positions[held]) for fit, held in splits)
        folds = [(np.sort(fit[counted[fit]]), held[counted[held]]) for fit, held in pairs]
        return [(fit, held) for fit, held in folds if len(fit) and len(held)]

    wanted = 5 if cv is None else int(cv)
    if wanted < 2:
        raise ValueError(f"cv must be at least 2, not {cv}.")
    rows = check_random_state(random_state).permutation(np.flatnonzero(counted))
    if len(rows) < 2:
        return []
    if classify:
        rows = rows[np.argsort(data.y[rows], kind="stable")]
    n_folds = min(wanted, len(rows))
    fold_of = np.full(data.n_rows, -1)
    fold_of[rows] = np.arange(len(rows)) % n_folds
    return [
        (np.flatnonzero(counted & (fold_of != fold)), np.flatnonzero(fold_of == fold))
        for fold in range(n_folds)
    ]
