"""A column of texts as dates."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from dtree_core.data.reading.date_forms import iso_text
from dtree_core.data.schema import Reading


def parse_dates(texts: Iterable[str], *, day_first: bool) -> np.ndarray:
    """datetime64[us], NaT where unreadable. A time with a zone becomes UTC."""
    written = pd.Series(list(texts), dtype="str")
    other = ~written.str.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?")
    written[other] = [iso_text(text, day_first=day_first) for text in written[other]]
    moments = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    return moments.dt.tz_localize(None).to_numpy("datetime64[us]")


def as_dates(series: pd.Series, reading: Reading) -> pd.Series:
    """Texts as datetimes, NaT where unreadable. Year-first dates read under any reading."""
    positions, distinct = pd.factorize(series)
    moments = parse_dates(map(str, distinct), day_first=bool(reading.day_first))
    values = np.append(moments, np.datetime64("NaT", "us"))[positions]
    return pd.Series(values, index=series.index, name=series.name)
