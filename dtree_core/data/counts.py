"""Tell a column that counts identical rows from a count that was measured on each row."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtree_core.data.profile import is_whole, name_words

_COUNT = {"n", "count", "counts", "cnt", "freq", "frequency", "effectif", "effectifs", "fréquence"}
_NUMBER = {"number", "num", "nb", "nombre", "total"}
_OF_ROWS = {"of", "row", "rows", "cases", "obs", "observations", "records", "people", "persons"}
#: Rows that all differ are no accident if chance would give this many equal pairs.
_EXPECTED_PAIRS = 3
_FULL_GRID = 0.75


def is_named_as_count(name: str) -> bool:
    words = set(name_words(name))
    return bool(words & (_COUNT | _NUMBER)) and words <= _COUNT | _NUMBER | _OF_ROWS


def can_be_counts(values: pd.Series) -> bool:
    """Return whether all are whole numbers of 0 or more, and some are above 1."""
    return bool(values.notna().all() and is_whole(values) and values.min() >= 0 < values.max() - 1)


def is_frequency_table(frame: pd.DataFrame, names: Sequence[str]) -> bool:
    """Return whether each combination of these columns has one row, and not by chance."""
    n_rows = len(frame)
    if len(names) < 2 or n_rows < 4:
        return False
    sizes = [np.bincount(pd.factorize(frame[name], use_na_sentinel=False)[0]) for name in names]
    n_pairs = n_rows * (n_rows - 1) / 2
    expected = n_pairs * math.prod(float(each @ (each - 1)) / 2 / n_pairs for each in sizes)
    is_coarse = expected >= _EXPECTED_PAIRS or math.prod(map(len, sizes)) <= n_rows / _FULL_GRID
    return is_coarse and not frame.duplicated(list(names)).any()


def counts_rows(frame: pd.DataFrame, name: str, features: Sequence[str], target: str) -> bool:
    """Return whether the column says how many rows have each row's features and target.

    Rows then differ in their target alone. In a designed experiment, no two do.
    """
    others = [each for each in features if each != name]
    return (
        can_be_counts(frame[name])
        and is_frequency_table(frame, [*others, target])
        and bool(frame.duplicated(others).any())
    )
