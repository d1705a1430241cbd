"""A column of texts as dates."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read.values.date_forms import iso_text
from dtree_core.schema import Reading

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def parse_dates(texts: Iterable[str], *, day_first: bool) -> np.ndarray:
    """datetime64[us], NaT where unreadable. A time with a zone becomes UTC."""
    written = pd.Series(list(texts), dtype=TEXT)
    # pandas is quick, and gets only the plainest: version 2 reads no year beyond 1678 to 2261,
    # and gives a time without a zone that of the row before.
    plain = written.where(written.str.fullmatch(r"[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?"))
    read = pd.to_datetime(plain, format="ISO8601", errors="coerce")
    moments = read.to_numpy("datetime64[us]", copy=True)
    others = np.isnat(moments)
    moments[others] = [_microseconds(text, day_first) for text in written[others]]
    return moments


def _microseconds(text: str, day_first: bool) -> int | None:
    try:
        moment = datetime.fromisoformat(iso_text(text, day_first=day_first) or "")
    except ValueError:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MICROSECOND


def as_dates(series: pd.Series, reading: Reading) -> pd.Series:
    """Texts as datetimes, NaT where unreadable. Year-first dates read under any reading."""
    positions, distinct = pd.factorize(series)
    moments = parse_dates(map(str, distinct), day_first=bool(reading.day_first))
    values = np.append(moments, np.datetime64("NaT", "us"))[positions]
    return pd.Series(values, index=series.index, name=series.name)
