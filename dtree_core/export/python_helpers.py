"""A model from Decision Tree Lab. Call predict(row) with a dict keyed by column name.

A blank is None or NaN, and so is an unseen category. Give dates in ISO form.
"""

import math
import re
from datetime import datetime, timedelta, timezone

_UNITS = r"(?:US|CA|AU|[ACR])?\$|[€£¥₹₩₽%]|EUR|USD|GBP|CHF|CAD"
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone(timedelta(0)))


def _number(value: object, decimal: str) -> float:
    """NaN stands for a blank, and fails every comparison."""
    if not isinstance(value, str):
        try:
            return float(value)  # type: ignore[arg-type]
        except TypeError:
            return math.nan
    text = re.sub(rf"[\s'’]|{_UNITS}", "", re.sub("[−–]", "-", value))
    text = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", text)
    grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}([.,])(\d\d\1)*\d{3}(\1\d{3})*([.,]\d*)?", text)
    if grouped and (grouped[1] != decimal or any(grouped.groups()[1:])):
        text = text.replace(grouped[1], "")
    plain = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text.replace(",", "."))
    return float(plain[0]) if plain else math.nan


def _date(value: object) -> float:
    """Microseconds since 1970, in UTC."""
    try:
        moment = datetime.fromisoformat(str(value).strip())
    except ValueError:
        return math.nan
    return (moment.replace(tzinfo=moment.tzinfo or _EPOCH.tzinfo) - _EPOCH) / timedelta(
        microseconds=1
    )


def _level(value: object, levels: dict[str, str]) -> "str | None":
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return levels.get(str(int(value) if isinstance(value, float) and value.is_integer() else value))
