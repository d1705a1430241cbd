"""Build each operation of a formula, checking the types of its arguments."""

from datetime import UTC, datetime, time, timedelta
from difflib import get_close_matches
from typing import Any

from dtree_core.data.prepare.expressions import Expression, Type, as_value
from dtree_core.errors import DataError
from dtree_core.schema import CLOCK_DAY, level_text
from dtree_core.text.phrases import counted, joined

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}
COMPARISONS = tuple(_MIRRORED)
#: Those that give a number, each with the type of its arguments, and their count.
_NUMERIC = {
    "abs": (Type.NUMBER, 1),
    "round": (Type.NUMBER, 1),
    "ln": (Type.NUMBER, 1),
    "year": (Type.DATE, 1),
    "month": (Type.DATE, 1),
    "weekday": (Type.DATE, 1),
    "hour": (Type.DATE, 1),
    "days_between": (Type.DATE, 2),
}
FUNCTIONS = ("if", *_NUMERIC)


def constant(value: float | str | None) -> Expression:
    if isinstance(value, str):
        return Expression("constant", Type.TEXT, value=value, levels=(value,))
    return Expression("constant", Type.NULL if value is None else Type.NUMBER, value=value)


def arithmetic(operator: str, *arguments: Expression) -> Expression:
    if operator == "-" and arguments[0].type is Type.DATE:
        raise DataError("Dates cannot be subtracted. Write days_between(earlier, later).")
    sign = "-" if operator == "negative" else operator
    numbers = tuple(_as(Type.NUMBER, each, sign) for each in arguments)
    if (
        operator == "negative"
        and numbers[0].operator == "constant"
        and numbers[0].value is not None
    ):
        return constant(-numbers[0].value)
    return Expression(operator, Type.NUMBER, numbers)


def logic(operator: str, *arguments: Expression) -> Expression:
    conditions = tuple(_as(Type.TRUTH, each, operator.upper()) for each in arguments)
    return Expression(operator, Type.TRUTH, conditions)


def is_null(argument: Expression) -> Expression:
    return Expression("is_null", Type.TRUTH, (as_value(argument),))


def comparison(operator: str, left: Expression, right: Expression) -> Expression:
    if Type.NULL in (left.type, right.type):
        raise DataError("Nothing equals a blank. Write IS NULL, or IS NOT NULL.")
    if left.operator == "constant" and right.operator != "constant":
        operator, left, right = _MIRRORED[operator], right, left
    left, right = as_value(left), as_value(right)
    if right.operator == "constant":
        right = Expression("constant", left.type, value=constant_like(left, right.value))
    if left.type is not right.type:
        raise DataError(f"{left.type.capitalize()} cannot be compared with {right.type}.")
    if left.type is Type.TEXT and operator not in ("=", "<>"):
        return _by_order(operator, left, right)
    return Expression(operator, Type.TRUTH, (left, right))


def membership(argument: Expression, listed: list[Expression]) -> Expression:
    if any(each.operator != "constant" or each.type is Type.NULL for each in listed):
        raise DataError("IN takes a list of numbers or of texts in single quotes.")
    argument = as_value(argument)
    values = tuple(dict.fromkeys(constant_like(argument, each.value) for each in listed))
    return Expression("in", Type.TRUTH, (argument,), values)


def function(name: str, arguments: list[Expression]) -> Expression:
    if name not in FUNCTIONS:
        near = get_close_matches(name, FUNCTIONS, 1)
        remedy = f"Did you mean {near[0]}?" if near else f"Use {joined(FUNCTIONS)}."
        raise DataError(f"There is no function {name[:40]}. {remedy}")
    digits = None
    if name == "round":
        digits = _digits(arguments.pop()) if len(arguments) == 2 else 0
    wanted, n_wanted = _NUMERIC.get(name, (Type.TRUTH, 3))
    if len(arguments) != n_wanted:
        raise DataError(f"{name} takes {counted(n_wanted, 'value')}, not {len(arguments)}.")
    if name == "if":
        return _choice(_as(Type.TRUTH, arguments[0], name), *map(as_value, arguments[1:]))
    if name == "hour" and arguments[0].type is Type.TIME:
        wanted = Type.TIME
    return Expression(name, Type.NUMBER, tuple(_as(wanted, a, name) for a in arguments), digits)


def constant_like(other: Expression, value: float | str) -> Any:
    """Return a constant as a value of the type of `other`. Raises `DataError`."""
    if other.type is Type.TEXT:
        return other.level_like(level_text(value))
    if other.type is Type.NUMBER and not isinstance(value, str):
        return value
    if other.type is Type.NUMBER:
        raise DataError(f"A number cannot be compared with the text {str(value)[:40]!r}.")
    return _microseconds(str(value), other.type)


def _microseconds(text: str, of_type: Type) -> float:
    try:
        iso = CLOCK_DAY + time.fromisoformat(text).isoformat() if of_type is Type.TIME else text
        moment = datetime.fromisoformat(iso)
        if moment.tzinfo is None and "-" in iso:
            return (moment.replace(tzinfo=UTC) - _EPOCH) / timedelta(microseconds=1)
    except ValueError:
        pass
    example = "'14:30'" if of_type is Type.TIME else "'2024-12-31'"
    raise DataError(f"Write {of_type} in single quotes, as {example}.")


def _as(wanted: Type, argument: Expression, user: str) -> Expression:
    if argument.type is Type.NULL:
        return Expression("constant", wanted)
    if wanted is Type.DATE and argument.operator == "constant":
        return Expression("constant", wanted, value=_microseconds(str(argument.value), wanted))
    if wanted is Type.TRUTH and argument.operator == "yes_no":
        return argument.arguments[0]
    if argument.type is not wanted:
        subject = repr(argument.value[:40]) if argument.operator == "column" else "this"
        raise DataError(f"{user} needs {wanted}, and {subject} is {argument.type}.")
    return argument


def _digits(argument: Expression) -> int:
    if argument.operator != "constant" or argument.value not in range(-10, 11):
        raise DataError("The decimals of round must be a whole number from -10 to 10.")
    return int(argument.value)


def _choice(condition: Expression, *branches: Expression) -> Expression:
    types = [branch.type for branch in branches if branch.type is not Type.NULL]
    if not types:
        raise DataError("if needs a value that is not NULL.")
    if types[0] is not types[-1]:
        raise DataError(f"if cannot give {types[0]} for some rows and {types[-1]} for others.")
    levels = tuple(dict.fromkeys(level for branch in branches for level in branch.levels))
    arguments = (condition, *(_as_blank(types[0], branch) for branch in branches))
    return Expression("if", types[0], arguments, levels=levels)


def _as_blank(wanted: Type, branch: Expression) -> Expression:
    return Expression("constant", wanted) if branch.type is Type.NULL else branch


def _by_order(operator: str, left: Expression, right: Expression) -> Expression:
    """Return a comparison of ordered categories as the list of those that pass."""
    if not (left.is_ordered and right.operator == "constant"):
        raise DataError(f"These categories have no order, so {operator} cannot compare them.")
    if right.value not in left.levels:
        shown = joined([repr(level) for level in left.levels], most=8)
        raise DataError(f"{right.value[:40]!r} is not one of the ordered categories: {shown}.")
    at = left.levels.index(right.value)
    start, stop = {"<": (0, at), "<=": (0, at + 1), ">": (at + 1, None), ">=": (at, None)}[operator]
    if not left.levels[start:stop]:
        raise DataError(f"No category is {operator} {right.value[:40]!r}.")
    return Expression("in", Type.TRUTH, (left,), left.levels[start:stop])
