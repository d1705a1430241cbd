"""Write the Python that reads a raw row, and prepares the columns that a model uses."""

from collections.abc import Iterator, Sequence

from dtree_core.data.ambiguous_readings import unseen_thousands_mark
from dtree_core.data.prepare.expressions import Expression, Type
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.io.read.new_rows import categories_of
from dtree_core.io.read.values.date_forms import FIRST_YEAR
from dtree_core.schema import SECONDS, Column, Kind, Schema

_ARITHMETIC = ("+", "-", "*", "negative")


class InputWriter:
    """The code for these features of a schema."""

    def __init__(self, schema: Schema, features: Sequence[Column]) -> None:
        self._preparation = preparation = Preparation.of(schema)
        self._features = features
        made = (c.name for c in features if preparation.columns[c.name].operator != "column")
        #: The file's columns from which features are made.
        self._raw = [preparation.raw[name] for name in preparation.inputs_of(made)]

    def constants(self) -> Iterator[str]:
        """Yield the module's lines that list each column's categories."""
        for name, columns in (("RAW_CATEGORIES", self._raw), ("CATEGORIES", self._features)):
            if entries := [f"{c.name!r}: {_categories(c)}" for c in columns if c.is_categorical]:
                yield from _dict_lines(name, entries)

    def statements(self) -> Iterator[str]:
        """Yield the lines that leave each feature's value in the dict `x`."""
        if self._raw:
            yield from _dict_lines("raw", [f"{c.name!r}: {_raw_value(c)}" for c in self._raw])
        yield from _dict_lines("x", [f"{c.name!r}: {self._value(c)}" for c in self._features])

    def _value(self, feature: Column) -> str:
        expression = self._preparation.columns[feature.name]
        is_made = expression.operator != "column"
        code = _code(expression) if is_made else _cell(self._preparation.raw[expression.value])
        if feature.is_categorical:
            return f"_level({code}, CATEGORIES[{feature.name!r}])"
        return code if is_made else _parsed(code, feature)


def _dict_lines(name: str, entries: Sequence[str]) -> list[str]:
    return [f"{name} = {{", *(f"    {entry}," for entry in entries), "}"]


def _categories(column: Column) -> str:
    known = categories_of(column)
    blanks = f", {tuple(sorted(known.blanks))!r}" if known.blanks else ""
    return f"Categories({known.levels!r}{blanks})"


def _cell(column: Column) -> str:
    headers = ", ".join(map(repr, column.reading.headers))
    return f"_cell(row, {headers})" if headers else f"row[{column.name!r}]"


def _raw_value(column: Column) -> str:
    if column.is_categorical:
        return f"RAW_CATEGORIES[{column.name!r}].read({_cell(column)})"
    return _parsed(_cell(column), column)


def _parsed(cell: str, column: Column) -> str:
    """Return the code that reads a cell as a number, a date or a time of day."""
    reading = column.reading
    markers = tuple(dict.fromkeys(marker.strip() for marker in reading.blanks))
    options = f", {markers!r}" if markers else ""
    if reading.time_of_day:
        return f"_time({cell}{options})"
    if column.kind is Kind.DATE:
        options += f", first_year={reading.first_year}" * (reading.first_year != FIRST_YEAR)
        options += f", utc_offset={reading.utc_offset}" if reading.utc_offset is not None else ""
        return f"_date({cell}, {bool(reading.day_first)}{options})"
    cell = f"_unflagged({cell})" if reading.has_flags else cell
    cell = f"_seconds({cell})" if reading.unit == SECONDS else cell
    cell = f"_truth({cell})" if reading.takes_truths else cell
    if reading.is_percentage and (reading.typical_size is None or reading.typical_size > 1):
        cell = f"_percentage({cell})"
    options += ", takes_fractions=True" * reading.takes_fractions
    options += "" if unseen_thousands_mark(reading) else ", had_thousands=True"
    return f"_number({cell}, {reading.decimal!r}{options})"


def _code(expression: Expression) -> str:
    """Return an expression in Python. A blank is NaN among numbers and dates, and else None."""
    operator, value = expression.operator, expression.value
    blank = "None" if expression.type in (Type.TEXT, Type.TRUTH) else "math.nan"
    if operator in _ARITHMETIC:
        return f"_finite({_arithmetic(expression)})"
    arguments = ", ".join(map(_code, expression.arguments))
    match operator:
        case "column":
            return f"raw[{value!r}]"
        case "constant":
            return blank if value is None else repr(value)
        case "/":
            return f"_divide({arguments})"
        case "=" | "<>" | "<" | "<=" | ">" | ">=":
            left, right = map(_code, expression.arguments)
            return f"_compare({left}, {operator!r}, {right})"
        case "in":
            return f"_is_in({arguments}, {value!r})"
        case "blank":
            return f"_replaced({arguments}, dict.fromkeys({value!r}, {blank}))"
        case "recode":
            return f"_replaced({arguments}, {dict(value)!r})"
        case "number":
            return f"_numeral({arguments}, {value!r})"
        case "round":
            return f"_round({arguments}, {value!r})"
    return f"_{operator}({arguments})"


def _arithmetic(expression: Expression) -> str:
    """Return sums and products with Python's own signs. An overflow stays one to the end."""
    terms = [
        f"({_arithmetic(each)})" if each.operator in _ARITHMETIC else _code(each)
        for each in expression.arguments
    ]
    if expression.operator == "negative":
        return f"-{terms[0]}"
    return f" {expression.operator} ".join(terms)
