"""Work out the operators of formulas for one row, as `data.prepare.expressions` defines them.

The Python export embeds this source, so it imports only the standard library and suits Python 3.9.
"""

import math
from datetime import date, timedelta
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from dtree_core.io.read.values.numbers import parse_number

_MICROSECONDS_A_DAY = 86_400_000_000
_COMPARISONS = {"=": eq, "<>": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def _is_null(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _finite(x: float) -> float:
    return x if math.isfinite(x) else math.nan


def _divide(x: float, y: float) -> float:
    return _finite(x / y) if y else math.nan


def _abs(x: float) -> float:
    return _finite(abs(x))


def _ln(x: float) -> float:
    return _finite(math.log(x)) if x > 0 else math.nan


def _round(x: float, decimals: int) -> float:
    """Return x rounded, with halves going away from zero."""
    scale = 10.0 ** abs(decimals)
    nudge = 1.0000000000000002  # As floats, 1.005 * 100 falls just short of 100.5.
    if decimals < 0:
        return _finite(math.copysign((abs(x) / scale * nudge + 0.5) // 1 * scale, x))
    return _finite(math.copysign((abs(x) * scale * nudge + 0.5) // 1 / scale, x))


def _day(moment: float) -> date:
    return date(1970, 1, 1) + timedelta(days=moment // _MICROSECONDS_A_DAY)


def _year(moment: float) -> float:
    return moment if math.isnan(moment) else float(_day(moment).year)


def _month(moment: float) -> float:
    return moment if math.isnan(moment) else float(_day(moment).month)


def _weekday(moment: float) -> float:
    return moment if math.isnan(moment) else float(_day(moment).isoweekday())


def _hour(moment: float) -> float:
    return moment % _MICROSECONDS_A_DAY // (_MICROSECONDS_A_DAY // 24)


def _days_between(start: float, end: float) -> float:
    return end // _MICROSECONDS_A_DAY - start // _MICROSECONDS_A_DAY


def _compare(left: Any, sign: str, right: Any) -> "bool | None":
    """Return the comparison, or None if either side is blank, as in SQL."""
    return None if _is_null(left) or _is_null(right) else _COMPARISONS[sign](left, right)


def _is_in(value: object, constants: tuple[object, ...]) -> "bool | None":
    return None if _is_null(value) else value in constants


def _not(truth: "bool | None") -> "bool | None":
    return None if truth is None else not truth


def _and(left: "bool | None", right: "bool | None") -> "bool | None":
    return False if False in (left, right) else left and right


def _or(left: "bool | None", right: "bool | None") -> "bool | None":
    return _not(_and(_not(left), _not(right)))


def _if(truth: "bool | None", then: Any, otherwise: Any) -> Any:
    return then if truth else otherwise


def _replaced(value: Any, new: dict[Any, Any]) -> Any:
    return new.get(value, value)


def _numeral(text: "str | None", decimal: str) -> float:
    number = parse_number(text or "")
    return number.value(decimal) if number else math.nan


def _yes_no(truth: "bool | None") -> "str | None":
    return None if truth is None else "yes" if truth else "no"
