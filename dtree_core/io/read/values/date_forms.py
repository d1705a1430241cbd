"""Parse dates as people write them: `2024-02-01`, `01/02/2024 14:30`, `1 févr. 2024`, `Feb 2024`.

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

#: Hours east of UTC. CST and IST each name several zones, and so are not read.
_ZONES = {
    name: hours
    for hours, names in {
        -8: "pst", -7: "pdt mst", -6: "mdt", -5: "cdt est", -4: "edt", 0: "z utc gmt wet",
        1: "bst cet mez west", 2: "cest eet mesz sast", 3: "eest msk", 8: "awst hkt sgt",
        9: "jst kst", 10: "aest", 11: "aedt", 12: "nzst", 13: "nzdt",
    }.items()
    for name in names.split()
}  # fmt: skip
_TIME = (
    r"(?:(?:t|:|,? +)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?P<second>:\d\d(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|[a-z]{3,4})?"
    r"(?: ?(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?(?: \([^()]+\))?)?"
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
        rf"(?P<day>\d\d)(?P<name>[a-z]{{3}}){_YEAR}",
    )
]
_LONG_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH_FORMS = [
    re.compile(form)
    for form in (
        rf"{_LONG_YEAR}(?:[-/]|-?m)(?P<month>0[1-9]|1[0-2])",
        rf"(?P<month>0[1-9]|1[0-2])[-/]{_LONG_YEAR}",
        rf"{_NAME},?[-/ ]?{_LONG_YEAR}",
        rf"{_LONG_YEAR}[-/ ]{_NAME}",
        rf"{_LONG_YEAR}[-/ ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/ ]?{_LONG_YEAR}",
        rf"{_NAME}[- ](?P<year>\d\d)",
    )
]

#: Unless a column says otherwise, two-digit years are the hundred from this one, as in POSIX.
FIRST_YEAR = 1969

#: Spreadsheets count days from here. Five digits reach from 1927 to 2173.
_DAY_ZERO = datetime(1899, 12, 30)
_DAY_COUNT = re.compile(r"[1-9][0-9]{4}([.,][0-9]+)?")


def looks_like_date(text: str) -> bool:
    return bool(_parts(text))


def is_month(text: str) -> bool:
    """Return whether this names a whole month or quarter, which is read as its first day."""
    parts = _parts(text)
    return bool(parts) and "hour" not in parts


def short_month(text: str) -> "tuple[int, int] | None":
    """Return the year and the month of a text such as `Jan-19`, whose year could be a day."""
    found = _MONTH_FORMS[-1].fullmatch(text.lower())
    month = found and _MONTHS.get(found["name"])
    return (int(found["year"]), month) if found and month else None


def short_year(text: str) -> "int | None":
    """Return a date's year, if it is written with two digits."""
    year = _parts(text).get("year", "")
    return int(year) if len(year) == 2 else None


def full_year(year: int, first_year: int) -> int:
    """Return the year that ends in these two digits, among the hundred from `first_year`."""
    return first_year + (year - first_year) % 100


def _parts(text: str) -> dict[str, str]:
    text = " ".join(text.lower().split())
    forms = (*_FORMS, *_MONTH_FORMS)
    parts = next((found.groupdict() for form in forms if (found := form.fullmatch(text))), {})
    return {} if "name" in parts and parts["name"] not in _MONTHS else parts


def _iso(text: str, day_first: bool, first_year: int) -> "str | None":
    parts = _parts(text)
    if not parts:
        return None
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["next"])
        if not day_first:
            day, month = month, day
    elif "quarter" in parts:
        day, month = 1, 3 * int(parts["quarter"]) - 2
    else:
        day, month = int(parts.get("day", 1)), int(parts.get("month") or _MONTHS[parts["name"]])
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = full_year(year, first_year)
    time = _iso_time(parts) if parts.get("hour") else "00:00:00.000000"
    return time and f"{year:04}-{month:02}-{day:02}T{time}"


def _iso_time(parts: dict[str, str]) -> "str | None":
    """Return the time with its offset from UTC, if it has one, or None for an unknown zone."""
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    second = parts["second"] or ":00"
    time = f"{hour:02}:{parts['minute']}{second[:3]}.{second[4:10]:0<6}"
    zone = parts["zone"]
    if parts["sign"]:
        offset = f"{parts['sign']}{int(parts['hours']):02}:{parts['minutes'] or '00'}"
        return time + offset if zone in (None, "utc", "gmt") else None
    if zone:
        return f"{time}{_ZONES[zone]:+03}:00" if zone in _ZONES else None
    return time


def is_day_count(text: str) -> bool:
    """Return whether this could be a spreadsheet's date that has lost its format."""
    return bool(_DAY_COUNT.fullmatch(text))


def _counted(text: str) -> "str | None":
    if not is_day_count(text):
        return None
    seconds = round(float(text.replace(",", ".")) * 86_400)
    return (_DAY_ZERO + timedelta(seconds=seconds)).isoformat()


def iso_text(text: str, *, day_first: bool, first_year: int = FIRST_YEAR) -> "str | None":
    """Return a date in ISO form, or None for other text. The day may not exist."""
    iso = _iso(text, day_first, first_year) or _counted(text)
    return None if iso and "T24" in iso else iso  # Python reads that hour only from 3.14 on.
