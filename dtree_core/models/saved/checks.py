"""What the checks of a saved model share."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from dtree_core.errors import DataError

#: Beyond this many microseconds, a date cannot be written.
_LAST_DATE = 9e18


def require(holds: object, fault: str) -> None:
    if not holds:
        raise DataError(f"The saved model is damaged. {fault} Save it again.")


def require_dates(microseconds: np.ndarray | Sequence[float]) -> None:
    require((np.abs(microseconds) < _LAST_DATE).all(), "A date is out of range.")


def matrix(rows: Sequence[Sequence[float]], shape: tuple[int, int], fault: str) -> np.ndarray:
    require(len(rows) == shape[0] and set(map(len, rows)) == {shape[1]}, fault)
    return flattened(rows, np.float64).reshape(shape)


def flattened(parts: Sequence[Sequence[float]], dtype: type) -> np.ndarray:
    return np.fromiter(chain.from_iterable(parts), dtype)
