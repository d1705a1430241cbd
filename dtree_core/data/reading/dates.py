"""Dates as people write them: `2024-02-01`, `01/02/2024 14:30`, `1 févr. 2024`, `Feb 1, 2024`."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from dtree_core.data.schema import Reading

_MONTH_NAMES = (
    "january jan janvier janv januar",
    "february feb février fevrier févr fevr fév februar",
    "march mar mars märz",
    "april apr avril avr",
    "may mai",
    "june jun juin juni",
    "july jul juillet juil juli",
    "august aug août aout",
    "september sep sept septembre",
    "october oct octobre oktober okt",
    "november nov novembre",
    "december dec décembre decembre déc dezember dez",
)
_MONTHS = {name: i for i, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?P<second>:\d\d(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:[^\W\d]+\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_NAME = r"(?P<name>[^\W\d]+)\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME)
    for form in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)([-/])(?P<next>\d\d?)\2{_YEAR}",
        r"(?P<first>\d\d?)\.(?P<next>\d\d?)\.(?P<year>\d{4})",
        r"(?P<first>\d\d)\.(?P<next>\d\d)\.(?P<year>\d\d)",  # 1.2.10 is a version.
        rf"{_WEEKDAY}{_DAY}[-/ ]{_NAME},?[-/ ]{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
    )
]

#: Two-digit years from here up are in the 1900s, as in POSIX.
_PIVOT = 69


#: Spreadsheets count days from here. Five digits reach from 1927 to 2173.
_DAY_ZERO = datetime(1899, 12, 30)
_DAY_COUNT = re.compile(r"[1-9][0-9]{4}([.,][0-9]+)?")


def looks_like_date(text: str) -> bool:
    return _iso(text, day_first=True) is not None


def has_short_year(text: str) -> bool:
    return len(_parts(text).get("year") or "") == 2


def _parts(text: str) -> dict[str, str]:
    text = " ".join(text.lower().split())
    return next((found.groupdict() for form in _FORMS if (found := form.fullmatch(text))), {})


def _iso(text: str, *, day_first: bool) -> str | None:
    parts = _parts(text)
    if not parts or ("name" in parts and parts["name"] not in _MONTHS):
        return None
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["next"])
        if not day_first:
            day, month = month, day
    else:
        day, month = int(parts["day"]), int(parts.get("month") or _MONTHS[parts["name"]])
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= _PIVOT else 2000
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    second = (parts["second"] or ":00").replace(",", ".")[:10]
    zone = parts["zone"] if parts["zone"] and parts["zone"][0] in "+-" else ""
    return f"{year:04}-{month:02}-{day:02}T{hour:02}:{parts['minute'] or '00'}{second}{zone}"


def is_day_count(text: str) -> bool:
    """Whether this could be a spreadsheet's date that has lost its format."""
    return bool(_DAY_COUNT.fullmatch(text))


def _counted(text: str) -> str | None:
    if not is_day_count(text):
        return None
    seconds = round(float(text.replace(",", ".")) * 86_400)
    return (_DAY_ZERO + timedelta(seconds=seconds)).isoformat()


def parse_dates(texts: Iterable[str], *, day_first: bool) -> np.ndarray:
    """datetime64[us], NaT where unreadable. A time with a zone becomes UTC."""
    written = pd.Series(list(texts), dtype="str")
    other = ~written.str.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?")
    written[other] = [_iso(text, day_first=day_first) or _counted(text) for text in written[other]]
    moments = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    return moments.dt.tz_localize(None).to_numpy("datetime64[us]")


def as_dates(series: pd.Series, reading: Reading) -> pd.Series:
    """Texts as datetimes, NaT where unreadable. Year-first dates read under any reading."""
    positions, distinct = pd.factorize(series)
    moments = parse_dates(map(str, distinct), day_first=bool(reading.day_first))
    values = np.append(moments, np.datetime64("NaT", "us"))[positions]
    return pd.Series(values, index=series.index, name=series.name)
