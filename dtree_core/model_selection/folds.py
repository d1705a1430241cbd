"""Cross-validation folds, and the rows set aside for a test. Both respect groups and time."""

from numbers import Integral
from typing import Any

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.schema import Task

#: Positions of the rows to fit on, and of the rows held out.
Fold = tuple[np.ndarray, np.ndarray]


def make_folds(data: Dataset, cv: Any = 5, random_state: Any = 0) -> list[Fold]:
    """Return so many shuffled, stratified folds, or those of a scikit-learn splitter or a list.

    Rows, or whole groups, are dealt to the folds class by class, so a class with fewer rows than
    folds is no obstacle. With times, each fold instead holds out the rows that follow those it
    fits on. Weightless rows take no part. There is at most one fold per row or group, and none if
    there is only one.
    """
    counted = data.weights > 0
    if cv is not None and not isinstance(cv, Integral):
        return _of_splitter(data, cv, counted)
    wanted = 5 if cv is None else int(cv)
    if wanted < 2:
        raise ValueError(f"cv must be at least 2, not {cv}.")
    if data.times is not None:
        return _running_forward(data.times, counted, wanted)

    is_generator = isinstance(random_state, np.random.RandomState)
    random = random_state if is_generator else np.random.RandomState(random_state)
    unit_of, strata = _units(data)
    units = random.permutation(np.unique(unit_of[counted]))
    if len(units) < 2:
        return []
    units = units[np.argsort(strata[units], kind="stable")]
    n_folds = min(wanted, len(units))
    fold_of_unit = np.full(len(strata), -1)
    fold_of_unit[units] = np.arange(len(units)) % n_folds
    fold_of = fold_of_unit[unit_of]
    return [
        (np.flatnonzero(counted & (fold_of != fold)), np.flatnonzero(counted & (fold_of == fold)))
        for fold in range(n_folds)
    ]


def held_out_mask(data: Dataset, share: float, seed: int) -> np.ndarray:
    """Return a mask of the rows to hold out.

    They are the latest rows, if there are times. Otherwise each class gives its share of rows, in
    whole groups if there are any, and keeps at least one row or group for training.
    """
    if data.times is not None:
        times, sizes = np.unique(data.times, return_counts=True)
        n_later = np.append(np.cumsum(sizes[::-1])[::-1], 0)
        # Two times stay, so that there is a fold. One goes, if any test rows are wanted.
        choices = np.arange(2, len(times) + (share == 0))
        first = choices[np.argmin(np.abs(n_later[choices] - share * data.n_rows))]
        return data.times > times[first - 1]
    unit_of, strata = _units(data)
    sizes, held = np.bincount(unit_of, minlength=len(strata)), np.zeros(len(strata), dtype=bool)
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    for stratum in np.unique(strata):
        units = shuffled[strata[shuffled] == stratum]
        middles = np.cumsum(sizes[units]) - sizes[units] / 2
        n_units = np.searchsorted(middles, round(share * sizes[units].sum()))
        held[units[: min(n_units, len(units) - 1)]] = True
    return held[unit_of]


def held_out_by_file(data: Dataset, files: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Return `held_out_mask` of each file in turn, so that a later file moves no earlier row.

    `files` numbers each row's file. A group stays where its first file put it. With times, the
    latest rows are held out, whatever their file.
    """
    if data.times is not None:
        return held_out_mask(data, share, seed)
    unit_of, targets = _units(data)[0], data.only([])
    first_rows = np.unique(unit_of, return_index=True)[1]
    is_first_met = files == files[first_rows][unit_of]
    held = np.zeros(len(first_rows), dtype=bool)
    for file in np.unique(files[is_first_met]):
        rows = np.flatnonzero(is_first_met & (files == file))
        held[unit_of[rows]] = held_out_mask(targets.take(rows), share, seed)
    return held[unit_of]


def _units(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's unit, which is its group or itself, and each unit's class.

    A group's class is the rarest that it has.
    """
    labels = data.y if data.n_classes else np.zeros(data.n_rows, dtype=np.int32)
    if data.groups is None:
        return np.arange(data.n_rows), labels
    unit_of = np.unique(data.groups, return_inverse=True)[1]
    rarity = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    strata = np.zeros(unit_of.max() + 1, dtype=np.int64)
    np.maximum.at(strata, unit_of, rarity[labels])
    return unit_of, strata


def _running_forward(times: np.ndarray, counted: np.ndarray, wanted: int) -> list[Fold]:
    """Return folds that each train on earlier rows and hold out the next block.

    There is one more block than folds, of about equal size. Rows of one time stay in one block.
    """
    distinct, sizes = np.unique(times[counted], return_counts=True)
    if len(distinct) < 2:
        return []
    even = np.linspace(0, sizes.sum(), wanted + 2)[1:-1]
    ends = np.unique(np.searchsorted(np.cumsum(sizes), even).clip(max=len(distinct) - 2))
    block = np.searchsorted(distinct[ends], times)
    return [
        (np.flatnonzero(counted & (block <= last)), np.flatnonzero(counted & (block == last + 1)))
        for last in range(len(ends))
    ]


def _of_splitter(data: Dataset, cv: Any, counted: np.ndarray) -> list[Fold]:
    from sklearn.model_selection import check_cv  # Too slow to load for the first page.

    splitter = check_cv(cv, data.y, classifier=data.task is Task.CLASSIFICATION)
    positions = np.arange(data.n_rows)
    splits = splitter.split(data.columns.T, data.y, data.groups)
    pairs = ((positions[fit], positions[held]) for fit, held in splits)
    folds = [(np.sort(fit[counted[fit]]), held[counted[held]]) for fit, held in pairs]
    return [(fit, held) for fit, held in folds if len(fit) and len(held)]
