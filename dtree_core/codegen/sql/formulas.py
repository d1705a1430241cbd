"""Write the expressions of a preparation as SQL, with the meanings that their table gives."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dtree_core.codegen.sql.categories import lookup
from dtree_core.codegen.sql.dialects import SQLITE, STANDARD, Dialect
from dtree_core.codegen.sql.statement import Steps
from dtree_core.data.prepare.expressions import NO, NUDGE, YES, Expression, Type
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.schema import DAY

#: These write their argument more than once, so it gets a working column.
_REPEATING = ("ln", "round", "blank", "recode", "number")
#: These get a working column when they are an argument, as SQL Server nests only ten CASEs.
_CASES = ("if", "yes_no")
_FIRST, _LAST = (int(np.datetime64(day, "us").astype(np.int64)) for day in ("0001", "9999-12-31"))
#: The comparison converts its right side only if all of that is a number.
SQLITE_IS_NUMBER = "CAST({0} AS NUMERIC) = {0}"


class Written(NamedTuple):
    sql: str
    #: The first stage at which all the working columns that it uses are there.
    stage: int
    is_name: bool = False


def literal(value: Any, of_type: Type, dialect: Dialect) -> str:
    """Return a constant. A date or a time is given in microseconds."""
    if value is None:
        if of_type is Type.TRUTH:
            return f"({dialect.cast('NULL', Type.NUMBER)} = 0)"
        return dialect.cast("NULL", Type.NUMBER if of_type is Type.NULL else of_type)
    if of_type is Type.TEXT:
        return dialect.text(value)
    if of_type is Type.NUMBER:
        return dialect.number(value)
    first, last = (_FIRST, _LAST) if of_type is Type.DATE else (0, DAY - 1)
    ticks = math.floor(min(max(value, first), last))
    ticks -= ticks % 1000 if dialect is SQLITE else 0
    day, time = str(np.datetime64(ticks, "us")).removesuffix(".000000").split("T")
    text = time if of_type is Type.TIME else f"{day} {time}".removesuffix(" 00:00:00")
    return dialect.literals[of_type].format(text)


class Formulas:
    """`read` gives a column of the table, and `labels` has the prepared columns' names."""

    def __init__(
        self, steps: Steps, read: Callable[[str], Written], labels: dict[Expression, str]
    ) -> None:
        self._steps, self._dialect, self._read, self._labels = steps, steps.dialect, read, labels
        self._named: dict[Expression, Written] = {}

    def named(self, expression: Expression) -> Written:
        """Return a working column that holds the expression."""
        if expression not in self._named:
            written = self._write(expression)
            if not written.is_name:
                sql = written.sql + (self._dialect.collation * (expression.type is Type.TEXT))
                label = self._labels.get(expression, expression.operator.strip("+-*/") or "part")
                name = self._steps.add_input(written.stage, sql, label)
                written = Written(name, written.stage + 1, is_name=True)
            self._named[expression] = written
        return self._named[expression]

    def _argument(self, expression: Expression, *, is_repeated: bool = False) -> Written:
        if is_repeated or expression.operator in _CASES or expression in self._labels:
            return self.named(expression)
        return self._write(expression)

    def _write(self, expression: Expression) -> Written:
        operator = expression.operator
        if operator == "column":
            return self._read(expression.value)
        if operator == "constant":
            return Written(literal(expression.value, expression.type, self._dialect), 0)
        if operator == "if":
            return self._choice(expression)
        is_repeated = operator in _REPEATING
        parts = [self._argument(each, is_repeated=is_repeated) for each in expression.arguments]
        if operator == "number":
            return self._number(expression, parts[0])
        texts = [part.sql for part in parts]
        if expression.type is Type.NUMBER and not expression.inputs:
            # PostgreSQL would work out constants as decimals, and not as floats.
            texts[0] = self._as_float(texts[0], expression.arguments[0].type)
        return Written(self._operation(expression, *texts), max(part.stage for part in parts))

    def _as_float(self, sql: str, of_type: Type = Type.NUMBER) -> str:
        return self._dialect.cast(sql, of_type) if of_type is Type.NUMBER else sql

    def _operation(self, expression: Expression, x: str, y: str = "") -> str:
        dialect, operator, value = self._dialect, expression.operator, expression.value
        match operator:
            case "/":  # Only the standard query leaves a column of integers as it is.
                return f"({self._as_float(x) if dialect is STANDARD else x} / NULLIF({y}, 0))"
            case "negative":
                return f"(0 - {x})"
            case "abs":
                return f"ABS({x})"
            case "ln":
                return f"CASE WHEN {x} > 0 THEN {dialect.functions['ln'].format(x)} END"
            case "round":  # The databases' own ROUND functions disagree about halves.
                scale, (there, back) = (
                    dialect.number(10.0 ** abs(value)),
                    "/*" if value < 0 else "*/",
                )
                scaled = f"ABS({x}) {there} {scale} * {dialect.number(NUDGE)}"
                return f"(SIGN({x}) * FLOOR({scaled} + 0.5) {back} {scale})"
            case "year" | "month" | "weekday" | "hour" | "days_between":
                return self._as_float(dialect.functions[operator].format(x, y))
            case "not":
                return f"(NOT {x})"
            case "is_null":
                return f"({x} IS NULL)"
            case "in" | "blank":
                of_type = expression.arguments[0].type
                listed = ", ".join(literal(each, of_type, dialect) for each in value)
                if operator == "in":
                    return f"({x} IN ({listed}))"
                return f"CASE WHEN {x} NOT IN ({listed}) THEN {x} END"
            case "recode":
                return lookup(x, {dialect.text(a): dialect.text(b) for a, b in value}, x)
            case "yes_no":
                yes, no = dialect.text(YES), dialect.text(NO)
                return f"CASE WHEN {x} THEN {yes}\n    WHEN NOT {x} THEN {no} END"
            case "+" | "-" | "*" | "=" | "<>" | "<" | "<=" | ">" | ">=" | "and" | "or":
                return f"({x} {operator.upper()} {y})"
        raise ValueError(f"There is no operator {operator!r}.")

    def _choice(self, expression: Expression) -> Written:
        """Return a chain of ifs, such as bands are, as one CASE."""
        sql, stage, rest = "CASE", 0, expression
        while rest.operator == "if" and (rest is expression or rest not in self._labels):
            test, result = map(self._argument, rest.arguments[:2])
            sql += f"\n    WHEN {test.sql} THEN {result.sql}"
            stage, rest = max(stage, test.stage, result.stage), rest.arguments[2]
        last = self._argument(rest)
        sql = self._as_float(f"{sql}\n    ELSE {last.sql} END", expression.type)
        return Written(sql, max(stage, last.stage))

    def _number(self, expression: Expression, text: Written) -> Written:
        """Return a known category's number, or a plain numeral's. Other text gives no answer."""
        dialect, mark, label = (
            self._dialect,
            expression.value,
            self._labels.get(expression, "number"),
        )
        numerals = {}
        for level in expression.arguments[0].levels:
            if not level.replace(mark, "", 1).removeprefix("-").isdecimal() or not level.isascii():
                number = parse_number(level)
                value = number.value(mark) if number else math.nan
                numeral = dialect.text(repr(value)) if math.isfinite(value) else "NULL"
                numerals[dialect.text(level)] = numeral
        # Beside a decimal comma, a point groups thousands, so it must not pass as a numeral's.
        plain = text.sql if mark == "." else f"REPLACE(REPLACE({text.sql}, '.', '?'), ',', '.')"
        if (sql := lookup(text.sql, numerals, plain)) != text.sql:
            text = Written(self._steps.add_input(text.stage, sql, f"{label} text"), text.stage + 1)
        check = f"({text.sql} IS NULL OR {SQLITE_IS_NUMBER.format(text.sql)})"
        name = self._steps.add_input(
            text.stage, self._as_float(text.sql), label, check if dialect is SQLITE else ""
        )
        return Written(name, text.stage + 1, is_name=True)
