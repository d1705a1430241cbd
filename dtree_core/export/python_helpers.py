"""A model from Decision Tree Lab. Call predict(row) with a dict keyed by column name.

A blank is None or NaN, and so is an unseen category. Give dates in ISO form.
"""

import math
from datetime import datetime, timedelta, timezone

from dtree_core.data.reading.numbers import parse_number

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone(timedelta(0)))


def _number(value: object, decimal: str) -> float:
    """NaN stands for a blank, and fails every comparison."""
    if not isinstance(value, str):
        try:
            return float(value)  # type: ignore[arg-type]
        except TypeError:
            return math.nan
    number = parse_number(value)
    return number.value(decimal) if number else math.nan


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
