"""Find the numbers that are likely to stand for a missing value, such as -999.

A code is one of the customary numbers, at one end of its column, and either further from the other
values than they are from each other, or a repeated negative where nothing else is below zero.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from dtree_core.data.kinds import kind_of
from dtree_core.schema import Kind

_NINES = [10.0**digits - 1 for digits in range(2, 10)]
_HIGH = {nines - less for nines in _NINES for less in (0, 1, 2)} | {99.9, 999.9, 9999.9, 888, 8888}
_LOW = {-code for code in _HIGH} | {-9.0, -99.99, -999.99, -200.0}


def likely_codes(frame: pd.DataFrame, names: Iterable[str]) -> dict[str, tuple[float, ...]]:
    """Return the likely codes of each of these columns that has any."""
    numeric = (name for name in names if kind_of(frame[name]) is Kind.NUMERIC)
    found = {name: _codes_in(frame[name].to_numpy(np.float64, na_value=np.nan)) for name in numeric}
    return {name: codes for name, codes in found.items() if codes}


def _codes_in(numbers: np.ndarray) -> tuple[float, ...]:
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (numbers.min() not in _LOW and numbers.max() not in _HIGH):
        return ()
    values, counts = np.unique(numbers, return_counts=True)
    start, stop = 0, len(values)
    while start < stop and values[start] in _LOW:
        start += 1
    while start < stop and values[stop - 1] in _HIGH:
        stop -= 1
    rest = values[start:stop]
    # Among prices such as 9, 19 and 49, 99 is one more price.
    if len(rest) < 2 or (rest % 10 == 9).all():
        return ()
    span = rest[-1] - rest[0]
    low = (
        value
        for value, count in zip(values[:start], counts[:start], strict=True)
        if rest[0] - value > span or (rest[0] >= 0 and count > 1)
    )
    return tuple(map(float, (*low, *(v for v in values[stop:] if v - rest[-1] > span))))
