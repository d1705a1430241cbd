"""How each algorithm chooses a node's column, from every column's best split."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.multiway.scans import TOLERANCE
from dtree_core.compiled import inner
from dtree_core.data.dataset import Dataset
from dtree_core.schema import Kind

#: Each column's best split. Gains are in bits per row of the node, and -1 where no split is. A
#: threshold has `cut` rows on its left, and was chosen among `n_cuts`. The column's range at the
#: node is `room` times the gap at that cut.
SPLIT = np.dtype(
    [
        ("gain", np.float64),
        ("split_information", np.float64),
        ("n_branches", np.int64),
        ("cut", np.int64),
        ("n_cuts", np.int64),
        ("room", np.float64),
    ]
)
NO_COLUMN = -1
ID3_LEAST_GAIN, C50_LEAST_GAIN = 1e-6, 1e-4


class Method(IntEnum):
    ID3 = 0
    C45 = 1
    C50 = 2


class Choice(NamedTuple):
    #: A `Method`, as a plain number: numba is slow to take an enum from Python.
    method: int
    #: Masks of the columns that may be chosen, that set the average gain, and whose levels are
    #: grouped.
    allowed: np.ndarray
    averaged: np.ndarray
    grouped: np.ndarray
    #: C5.0's bar for a gain: so much of the average, and so much of the cost of naming a column.
    of_average: float = 0.0
    of_naming: float = 0.0
    #: In boosting: how many leaves a subtree may have for each unit of weight.
    leaves_per_row: float = np.inf


def plain_choice(method: Method, data: Dataset) -> Choice:
    """Among all columns, ungrouped. One with very many levels would raise the average unfairly."""
    n_cases = data.n_cases
    many = np.array(
        [c.kind is Kind.NOMINAL and len(c.levels) >= 0.3 * n_cases for c in data.schema.features]
    )
    return Choice(method.value, np.ones_like(many), ~many | many.all(), np.zeros_like(many))


@inner
def most_leaves(choice: Choice, weight: float) -> float:
    return np.floor(choice.leaves_per_row * weight + 0.5)


@inner
def choose(splits: np.ndarray, choice: Choice, n_levels: np.ndarray, weight: float) -> int:
    """A column, or `NO_COLUMN`. It may change the gains."""
    if choice.method == Method.ID3:
        return _highest_gain(splits)
    if choice.method == Method.C45:
        return _highest_ratio(splits, choice.averaged, weight)
    return _simplest_high_ratio(splits, choice, n_levels, weight)


@inner
def _highest_gain(splits: np.ndarray) -> int:
    highest = -1.0
    for split in splits:
        highest = max(highest, split["gain"])
    for feature in range(len(splits)):
        if splits[feature]["gain"] >= highest - 1e-12:
            return feature if splits[feature]["gain"] >= ID3_LEAST_GAIN else NO_COLUMN
    return NO_COLUMN


@inner
def _average_gain(splits: np.ndarray, averaged: np.ndarray) -> tuple[float, int]:
    """Over the columns that have a split, and how many they are. With none, it is infinite."""
    total, n_columns = 0.0, 0
    for feature in range(len(splits)):
        if averaged[feature] and splits[feature]["gain"] > -1:
            total += splits[feature]["gain"]
            n_columns += 1
    return (total / n_columns if n_columns else np.inf), n_columns


@inner
def _highest_ratio(splits: np.ndarray, averaged: np.ndarray, weight: float) -> int:
    """The best gain ratio, among the columns whose gain is at least average."""
    for split in splits:
        if split["n_cuts"]:  # A threshold pays for having been chosen among many.
            gain = split["gain"] - np.log2(split["n_cuts"]) / weight
            split["gain"] = gain if gain >= TOLERANCE else -1.0
    bar = _average_gain(splits, averaged)[0] - 0.001
    best, best_ratio = NO_COLUMN, 0.0
    for feature in range(len(splits)):
        if splits[feature]["gain"] >= bar:
            ratio = splits[feature]["gain"] / splits[feature]["split_information"]
            if ratio > best_ratio + TOLERANCE:
                best, best_ratio = feature, ratio
    return best


@inner
def _simplest_high_ratio(
    splits: np.ndarray, choice: Choice, n_levels: np.ndarray, weight: float
) -> int:
    """As `_highest_ratio`, but a near tie goes to fewer branches, then to more gain."""
    for feature in range(len(splits)):
        split = splits[feature]
        gain = split["gain"]
        if split["n_cuts"]:  # It pays for the cuts that there were, or that its gap has room for.
            gain -= np.log2(max(min(split["n_cuts"], split["room"]), 1.0)) / weight
        if not choice.grouped[feature]:  # Blanks count as a branch.
            split["n_branches"] = max(n_levels[feature], 2) + 1
        too_wide = n_levels[feature] > 2 and split["n_branches"] > most_leaves(choice, weight) + 1
        split["gain"] = gain if gain >= C50_LEAST_GAIN and not too_wide else -1.0
    average, n_columns = _average_gain(splits, choice.averaged)
    if not n_columns:
        return NO_COLUMN
    bar = 0.999 * (choice.of_average * average + choice.of_naming * np.log2(n_columns) / weight)
    best, best_ratio = NO_COLUMN, -C50_LEAST_GAIN
    for feature in range(len(splits)):
        split, rival = splits[feature], splits[best]
        if split["gain"] >= bar:
            ratio = split["gain"] / split["split_information"]
            simpler = split["n_branches"] < rival["n_branches"] or (
                split["n_branches"] == rival["n_branches"] and split["gain"] > rival["gain"] + 1e-9
            )
            if ratio > best_ratio + 1e-9 or (ratio > 0.999 * best_ratio and simpler):
                best, best_ratio = feature, ratio
    return best
