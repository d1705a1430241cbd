"""Work out expressions for whole columns at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.prepare.expressions import NO, NUDGE, YES, Expression, Type
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.schema import DAY, SECOND

#: A Categorical for texts. Anything else is floats, with NaN for a blank and 1 or 0 for a truth.
Values = Any

_ON_FLOATS: dict[str, Callable[..., np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "negative": np.negative,
    "abs": np.abs,
    "ln": np.log,
    "year": lambda x: _months(x) // 12 + 1970,
    "month": lambda x: _months(x) % 12 + 1,
    "weekday": lambda x: (x // DAY + 3) % 7 + 1,  # 1 January 1970 was a Thursday.
    "hour": lambda x: x % DAY // (3600 * SECOND),
    "days_between": lambda start, end: end // DAY - start // DAY,
    "not": lambda x: 1 - x,
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0, a * b),
    "or": lambda a, b: np.where((a == 1) | (b == 1), 1, a * b),
}
_COMPARISONS = {"=": np.equal, "<>": np.not_equal, "<": np.less, "<=": np.less_equal}
_COMPARISONS |= {">": np.greater, ">=": np.greater_equal}


class Evaluator:
    """A function from an expression to its values. `read` gives each file column, once."""

    def __init__(self, read: Callable[[str], Values], n_rows: int) -> None:
        self._n_rows = n_rows
        self._read, self._columns = read, dict[str, Values]()

    def __call__(self, expression: Expression) -> Values:
        operator, value = expression.operator, expression.value
        if operator == "column":
            if value not in self._columns:
                self._columns[value] = self._read(value)
            return self._columns[value]
        if operator == "constant" and expression.type is Type.TEXT:
            return pd.Categorical([value]).repeat(self._n_rows)
        if operator == "constant":
            return np.full(self._n_rows, np.nan if value is None else value)
        with np.errstate(all="ignore"):
            values = _operation(operator, value, *map(self, expression.arguments))
        if expression.type is Type.TEXT:
            return values
        return np.where(np.isfinite(values), values, np.nan) + 0.0  # No zero is negative.


def _operation(operator: str, value: Any, first: Values, *others: Values) -> Values:
    if operator in _ON_FLOATS:
        return _ON_FLOATS[operator](first, *others)
    if operator in _COMPARISONS:
        left, right = first, others[0]
        if isinstance(left, pd.Categorical):
            left, right = (np.where(c < 0, np.nan, c) for c in _shared_codes(left, right)[1])
        return np.where(
            np.isnan(left) | np.isnan(right), np.nan, _COMPARISONS[operator](left, right)
        )
    match operator:
        case "round":
            scale = 10.0 ** abs(value)
            if value < 0:
                return np.sign(first) * np.floor(np.abs(first) / scale * NUDGE + 0.5) * scale
            return np.sign(first) * np.floor(np.abs(first) * scale * NUDGE + 0.5) / scale
        case "is_null":
            return pd.isna(first).astype(np.float64)
        case "in":
            return np.where(pd.isna(first), np.nan, _is_among(first, value))
        case "if" if isinstance(others[0], pd.Categorical):
            levels, codes = _shared_codes(*others)
            return pd.Categorical.from_codes(np.where(first == 1, *codes), levels)
        case "if":
            return np.where(first == 1, *others)
        case "blank" if isinstance(first, pd.Categorical):
            return recoded(first, dict.fromkeys(value))
        case "blank":
            return np.where(_is_among(first, value), np.nan, first)
        case "recode":
            return recoded(first, dict(value))
        case "number":
            numbers = (parse_number(text) for text in first.categories)
            by_code = [number.value(value) if number else np.nan for number in numbers]
            return np.array([*by_code, np.nan])[first.codes]
        case "yes_no":
            return pd.Categorical.from_codes(np.nan_to_num(first, nan=-1).astype(int), [NO, YES])
    raise ValueError(f"There is no operator {operator!r}.")


def recoded(values: pd.Categorical, new: dict[str, str | None]) -> pd.Categorical:
    """Return the values with some categories replaced by others, or by a blank."""
    texts = np.array([new.get(text, text) for text in values.categories], dtype=object)
    codes, levels = pd.factorize(texts)
    return pd.Categorical.from_codes(np.append(codes, -1)[values.codes], levels)


def _is_among(values: Values, constants: tuple[Any, ...]) -> np.ndarray:
    return pd.Series(values).isin(constants).to_numpy()


def _shared_codes(*columns: pd.Categorical) -> tuple[list[str], list[np.ndarray]]:
    levels = list(dict.fromkeys(text for column in columns for text in column.categories))
    return levels, [column.set_categories(levels).codes for column in columns]


def _months(microseconds: np.ndarray) -> np.ndarray:
    """Return the whole months since January 1970."""
    days = np.nan_to_num(microseconds // DAY).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(microseconds), np.nan, days.astype("datetime64[M]").astype(np.int64))
