"""A model from Decision Tree Lab. Call predict(row) with a dict keyed by column name.

Give the columns as the training file had them: any that were made from them are made here too.
A blank is None or NaN, and an unseen category counts as one. Numbers and dates may be given as
text, which is read as in the training file: 6% is the number 6, unless that had fractions such as
0.06. Text that cannot be read counts as blank, with a warning. Text such as 1.234 or 1,234 warns
too, if its mark is taken to separate thousands and the training file had no such mark.
"""

import math
import warnings
from datetime import datetime, timedelta, timezone
from typing import Any

from dtree_core.io.read.values.date_forms import FIRST_YEAR, iso_text
from dtree_core.io.read.values.numbers import parse_duration, parse_number, without_flags
from dtree_core.io.read.values.spellings import Categories, truth_as_digit

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone(timedelta(0)))


def _cell(row: dict[str, Any], *headers: str) -> Any:
    """Return the cell under the first of a column's headers that the row has."""
    return row[next((header for header in headers if header in row), headers[0])]


def _unread(value: object, blanks: tuple[str, ...]) -> float:
    """Return NaN, which stands for a blank and fails every comparison."""
    if str(value).strip() not in ("", "None", "nan", "NaT", "<NA>", *blanks):
        warnings.warn(f"{value!r} cannot be read, so it counts as blank.", stacklevel=4)
    return math.nan


def _number(
    value: Any,
    decimal: str,
    blanks: tuple[str, ...] = (),
    takes_fractions: bool = False,
    had_thousands: bool = False,
) -> float:
    if isinstance(value, str):
        number = parse_number(value)
        if number and number.is_ambiguous and decimal not in value and not had_thousands:
            taken = f"{value!r} was read as {number.value(decimal):g}"
            warnings.warn(f"{taken}, since the decimal mark is {decimal!r}.", stacklevel=3)
        return number.value(decimal, takes_fractions) if number else _unread(value, blanks)
    try:
        # A float32 is the decimal that it prints as: 0.3, not 0.30000001.
        return float(str(value) if type(value).__name__ == "float32" else value)
    except TypeError:
        return _unread(value, blanks)


def _seconds(value: object) -> object:
    """Return a duration in seconds, and anything else as it is."""
    duration = parse_duration(str(value))
    return duration.value(".") if duration else value


def _unflagged(value: object) -> object:
    return without_flags(value) if isinstance(value, str) else value


def _truth(value: object) -> object:
    return truth_as_digit(value) if isinstance(value, str) else value


def _percentage(value: object) -> object:
    """Return the cell as it is, with a warning if it may be a fraction."""
    number = parse_number(str(value))
    if number and not number.unit and 0 < abs(number.value(".")) < 1:
        warnings.warn("A value below 1 was taken for a percentage. Write 6% as 6.", stacklevel=3)
    return value


def _date(
    value: object,
    day_first: bool,
    blanks: tuple[str, ...] = (),
    first_year: int = FIRST_YEAR,
    utc_offset: "int | None" = None,
) -> float:
    """Return microseconds since 1970, on the clock that is `utc_offset` minutes ahead of UTC.

    A time without a zone is taken as it stands, and a pandas period stands for its start.
    """
    value = getattr(value, "start_time", value)
    text = str(value).strip()
    if not isinstance(value, datetime):
        text = iso_text(text, day_first=day_first, first_year=first_year) or ""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return _unread(value, blanks)
    since = moment.replace(tzinfo=moment.tzinfo or _EPOCH.tzinfo) - _EPOCH
    if moment.tzinfo:
        since += timedelta(minutes=utc_offset or 0)
    if moment.utcoffset() and utc_offset is None:
        warnings.warn("The model has no time zone, so a time was converted to UTC.", stacklevel=3)
    return since / timedelta(microseconds=1)


def _time(value: object, blanks: tuple[str, ...] = ()) -> float:
    """Return microseconds since midnight."""
    text = f"1970-01-01T{str(value).strip()}"
    return _date(text, False) if iso_text(text, day_first=False) else _unread(value, blanks)


def _level(value: object, categories: Categories) -> "str | None":
    """Return a category that the model knows, or else None."""
    level = categories.read(value)
    if level is None or level in categories.levels:
        return level
    if not isinstance(value, str):  # Such as 620, for the code "000620".
        _unread(value, ())
    return None
