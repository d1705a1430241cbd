"""Read a column of texts as dates, and put times on the clock of the column's own zone."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta, timezone
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read.values.date_forms import FIRST_YEAR, iso_text, short_month
from dtree_core.schema import CLOCK_DAY, Reading

_EPOCH = datetime.fromisoformat("1970-01-01")
_MICROSECOND, _MINUTE = timedelta(microseconds=1), timedelta(minutes=1)


def parse_dates(texts: Iterable[str], *, day_first: bool) -> np.ndarray:
    """Return datetime64[us], with NaT where unreadable. A time with a zone becomes UTC."""
    return in_zone(*parse_with_offsets(texts, day_first=day_first), None)


def parse_with_offsets(
    texts: Iterable[str], *, day_first: bool, first_year: int = FIRST_YEAR
) -> tuple[np.ndarray, np.ndarray]:
    """Return the times as written, and their offsets from UTC in minutes, or NaN for no zone."""
    written = pd.Series(list(texts), dtype=TEXT)
    # pandas is quick, and gets only the plainest: version 2 reads no year beyond 1678 to 2261,
    # and gives a time without a zone that of the row before.
    plain = written.where(written.str.fullmatch(r"[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?"))
    read = pd.to_datetime(plain, format="ISO8601", errors="coerce")
    times, offsets = read.to_numpy("datetime64[us]", copy=True), np.full(len(read), np.nan)
    others = np.isnat(times)
    parsed = [_parsed(text, day_first, first_year) for text in written[others]]
    times[others] = [moment for moment, _ in parsed]
    offsets[others] = [offset for _, offset in parsed]
    return times, offsets


def _parsed(text: str, day_first: bool, first_year: int) -> tuple[int | None, float]:
    """Return the microseconds since 1970 on the text's own clock, and its offset in minutes."""
    iso = iso_text(text, day_first=day_first, first_year=first_year)
    try:
        moment = datetime.fromisoformat(iso or "")
    except ValueError:
        return None, np.nan
    return (moment.replace(tzinfo=None) - _EPOCH) // _MICROSECOND, _offset_of(moment)


def parse_time(text: str) -> time | None:
    """Return a time of day, such as `08:30:00` or `2:30 pm`, or None for any other text."""
    iso = iso_text(CLOCK_DAY + text, day_first=False)
    try:
        moment = datetime.fromisoformat(iso or "")
    except ValueError:
        return None
    return None if moment.tzinfo else moment.time()


def month_or_day(texts: Iterable[str]) -> str | None:
    """Return a text such as `Jan-19`, unless the column shows that its number is a year.

    It does if one is no day of any month, or if the months run on from one year into the next.
    """
    by_month = {found: text for text in texts if (found := short_month(text))}
    years = {year for year, _ in by_month}
    if not years or not years <= set(range(1, 32)):
        return None
    steps = np.diff(sorted(12 * year + month for year, month in by_month))
    # Every day of several months would run on as well, but over some thirty "years".
    runs_on = 1 < len(years) <= 20 and len(steps) > 1 and steps.max() <= 6
    return None if runs_on else next(iter(by_month.values()))


def _offset_of(value: Any) -> float:
    offset = value.utcoffset() if getattr(value, "tzinfo", None) else None
    return np.nan if offset is None else offset / _MINUTE


def split_offsets(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return typed dates as `parse_with_offsets` returns texts."""
    # In nanoseconds, which pandas 2 would choose, time ends in the year 2262.
    if values.dtype == object:
        offsets = np.array([_offset_of(value) for value in values], dtype=np.float64)
        utc = values.astype("datetime64[us, UTC]").dt.tz_localize(None).to_numpy("datetime64[us]")
        return utc + _as_duration(offsets), offsets
    utc = pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    arrow_type = getattr(values.dtype, "pyarrow_dtype", values.dtype)
    if not getattr(arrow_type, "tz", None):
        return utc, np.full(len(utc), np.nan)
    times = values.dt.tz_localize(None).to_numpy("datetime64[us]", na_value=np.datetime64("NaT"))
    return times, (times - utc) / np.timedelta64(1, "m")


def commonest_offset(offsets: np.ndarray) -> int | None:
    """Return the offset that most times have, which is the column's zone, or None for no zone."""
    distinct, counts = np.unique(offsets[~np.isnan(offsets)], return_counts=True)
    return round(distinct[counts.argmax()]) if len(distinct) else None


def in_zone(times: np.ndarray, offsets: np.ndarray, utc_offset: int | None) -> np.ndarray:
    """Return the times on the clock of this zone, or of UTC. One with no zone stays as it is."""
    return times + _as_duration((utc_offset or 0) - offsets)


def _as_duration(minutes: np.ndarray) -> np.ndarray:
    return np.rint(np.nan_to_num(minutes) * 60).astype("timedelta64[s]")


def with_zone(times: np.ndarray, utc_offset: int | None) -> Any:
    """Return times on a zone's clock as a pandas array that knows that zone, if there is one."""
    if utc_offset is None:
        return times
    return pd.DatetimeIndex(times).tz_localize(timezone(utc_offset * _MINUTE)).array


def as_dates(series: pd.Series, reading: Reading) -> pd.Series:
    """Return texts as datetimes on the clock of the reading's zone, with NaT where unreadable."""
    values = in_zone(*split_texts(series, reading), reading.utc_offset)
    return pd.Series(values, index=series.index, name=series.name)


def split_texts(series: pd.Series, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells' texts as `parse_with_offsets` does. A time of day falls on `CLOCK_DAY`."""
    positions, distinct = pd.factorize(series if reading.time_of_day else series.astype(TEXT))
    start = CLOCK_DAY if reading.time_of_day else ""
    times, offsets = parse_with_offsets(
        (start + str(cell).strip() for cell in distinct),
        day_first=bool(reading.day_first),
        first_year=reading.first_year,
    )
    blank = np.datetime64("NaT", "us")
    return np.append(times, blank)[positions], np.append(offsets, np.nan)[positions]
