"""Divide a column into a few named groups: its categories, or round bands of its values."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.encoding import describe_columns, encode_values
from dtree_core.data.kinds import kind_of
from dtree_core.schema import CLOCK_DAY, Kind, level_text

#: Blanks are one group more.
MOST_GROUPS = 10
BLANK = "(blank)"
#: Bands meet at the roundest value within `_LEEWAY` of each of these quantiles.
_QUANTILES, _LEEWAY = (0.25, 0.5, 0.75), 0.08


class Grouping(NamedTuple):
    names: list[str]
    #: Each row's position in `names`. No group is empty.
    codes: np.ndarray


def grouping_of(values: pd.Series) -> Grouping:
    """Return the groups of a column, in the column's own order and with its blanks last."""
    is_known = values.notna().to_numpy()
    known, kind = values[is_known], kind_of(values)
    if kind is Kind.DATE:
        known = _local_times(known)
    if kind in (Kind.NUMERIC, Kind.DATE) and known.nunique() > MOST_GROUPS:
        found = _bands(known.to_numpy("datetime64[us]" if kind is Kind.DATE else np.float64))
    else:
        found = _categories(known)
    names, codes = [*found.names, BLANK], np.full(len(values), len(found.names))
    codes[is_known] = found.codes
    used, codes = np.unique(codes, return_inverse=True)
    return Grouping([names[code] for code in used], codes)


def first_grouped_column(frame: pd.DataFrame, names: list[str]) -> str:
    """Return the first of these columns that has a few categories, or else the very first."""
    head = frame.head(1000)
    categorical = (name for name in names if kind_of(head[name]) in (Kind.NOMINAL, Kind.ORDINAL))
    return next((name for name in categorical if 1 < head[name].nunique() <= MOST_GROUPS), names[0])


def _local_times(values: pd.Series) -> pd.Series:
    if values.dtype.kind == "M":
        return values.dt.tz_localize(None)
    (column,) = describe_columns(values.to_frame())
    return pd.Series(encode_values(values, column).astype("datetime64[us]"))


def _categories(values: pd.Series) -> Grouping:
    """Return a group for each value or, of too many, for the commonest and for the rest."""
    codes, levels = pd.factorize(values, sort=True)
    if len(levels) <= MOST_GROUPS:
        return Grouping([_text(level) for level in levels], codes)
    kept = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: MOST_GROUPS - 1])
    positions = np.full(len(levels), len(kept))
    positions[kept] = np.arange(len(kept))
    rest = f"({len(levels) - len(kept):,} others)"
    return Grouping([*(_text(levels[code]) for code in kept), rest], positions[codes])


def _bands(values: np.ndarray) -> Grouping:
    ordered = np.sort(values[np.isfinite(values)])
    second = ordered[ordered > ordered[0]][0]

    def cut_near(quantile: float) -> Any:
        # A cut at the least value would leave the first band empty.
        low, middle, high = (
            max(ordered[int((quantile + shift) * len(ordered))], second)
            for shift in (-_LEEWAY, 0, _LEEWAY)
        )
        return next((cut for cut in _roundings(middle) if low <= cut <= high), middle)

    cuts = np.unique(np.array([cut_near(each) for each in _QUANTILES], dtype=values.dtype))
    texts = [_text(cut) for cut in cuts]
    below, last = ("before", "or later") if values.dtype.kind == "M" else ("under", "or more")
    between = [f"{low} to {below} {high}" for low, high in pairwise(texts)]
    names = [f"{below} {texts[0]}", *between, f"{texts[-1]} {last}"]
    return Grouping(names, np.searchsorted(cuts, values, side="right"))


def _roundings(value: Any) -> Iterator[Any]:
    """Yield round numbers or dates beside a value, the roundest first."""
    if isinstance(value, np.datetime64):
        for unit in "YMDhms":
            start = value.astype(f"datetime64[{unit}]")
            yield from (start, start + np.timedelta64(1, unit))  # type: ignore[call-overload]
        return
    yield 0.0
    for digits in range(1, 16):
        yield float(f"{value:.{digits}g}")
        yield float(f"{2 * value:.{digits}g}") / 2


def _text(value: Any) -> str:
    if isinstance(value, pd.Timestamp | np.datetime64):
        text = pd.Timestamp(value).isoformat().removesuffix("T00:00:00").removeprefix(CLOCK_DAY)
        return text.replace("T", " ")
    return level_text(value)
