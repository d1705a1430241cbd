"""Dates as people write them: `2024-02-01`, `01/02/2024 14:30`, `1 févr. 2024`, `Feb 1, 2024`.

The Python export embeds this source, so it imports only the standard library and suits Python 3.9.
"""

import re
from datetime import datetime, timedelta

MONTH_NAMES = (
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
_MONTHS = {name: i for i, names in enumerate(MONTH_NAMES, 1) for name in names.split()}

_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?P<second>:\d\d(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?[0-5]\d)?)?)?"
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
PIVOT = 69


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


def _iso(text: str, *, day_first: bool) -> "str | None":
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
        year += 1900 if year >= PIVOT else 2000
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    second = parts["second"] or ":00"
    time = f"{hour:02}:{parts['minute'] or '00'}{second[:3]}.{second[4:10]:0<6}"
    zone = (parts["zone"] or "").replace(":", "")
    offset = f"{zone[:3]}:{zone[3:] or '00'}" if zone.startswith(("+", "-")) else ""
    return f"{year:04}-{month:02}-{day:02}T{time}{offset}"


def is_day_count(text: str) -> bool:
    """Whether this could be a spreadsheet's date that has lost its format."""
    return bool(_DAY_COUNT.fullmatch(text))


def _counted(text: str) -> "str | None":
    if not is_day_count(text):
        return None
    seconds = round(float(text.replace(",", ".")) * 86_400)
    return (_DAY_ZERO + timedelta(seconds=seconds)).isoformat()


def iso_text(text: str, *, day_first: bool) -> "str | None":
    """In ISO form, if it is written as a date. Whether that day exists is not checked."""
    iso = _iso(text, day_first=day_first) or _counted(text)
    return None if iso and "T24" in iso else iso  # Python reads that hour only from 3.14 on.
