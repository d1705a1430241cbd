"""Define the expression that gives a prepared column from the table's own columns.

Training, `predict`, the exported Python and the SQL all work from these, so they cannot disagree.
A blank argument gives a blank, except as the table says.

| `operator` | `value` | Result |
|---|---|---|
| `column` | Its name | A column of the file, as it was read |
| `constant` | A float, a text or None | A date or a time is in microseconds |
| `+` `-` `*` `/` `negative` `abs` `ln` | | Blank where the result is not finite |
| `round` | The decimals, d | sign(x) × floor(abs(x) × 10^d × `NUDGE` + 0.5) / 10^d |
| `year` `month` `weekday` `hour` | | A weekday is 1 for Monday to 7 for Sunday |
| `days_between` | | Calendar days from the first date to the second |
| `=` `<>` `<` `<=` `>` `>=` `not` | | Only `=` and `<>` compare texts |
| `and` `or` | | As in SQL: false and blank is false, true or blank is true |
| `in` | The constants | Whether the argument is one of them |
| `is_null` | | Never blank |
| `if` | | As in SQL: the third argument where the first is false or blank |
| `blank` | The constants | The argument, or a blank if it is one of them |
| `recode` | Pairs of texts | The argument, with each first text replaced by the second |
| `number` | The decimal mark | A text as a number, or a blank if it is none |
| `yes_no` | | A truth as the category `yes` or `no` |
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from dtree_core.io.read.values.spellings import Categories
from dtree_core.lazy import cached_property
from dtree_core.schema import Column, Kind

YES, NO = "yes", "no"
#: The float after 1. It lifts 1.005 × 100, which falls one float short, to the half that it is.
NUDGE = 1 + 2**-52


class Type(StrEnum):
    """The type of an expression. Each value is how a message names it."""

    NUMBER = "a number"
    DATE = "a date"
    TIME = "a time of day"
    TEXT = "a category"
    TRUTH = "a condition"
    NULL = "a blank"


@dataclass(frozen=True, eq=False)
class Expression:
    """An operator and its arguments. A column that several formulas use is one object in all."""

    operator: str
    type: Type
    arguments: tuple["Expression", ...] = ()
    value: Any = None
    #: The categories that it is known to give. New rows may bring others.
    levels: tuple[str, ...] = ()
    is_ordered: bool = False

    @classmethod
    def of_column(cls, column: Column) -> "Expression":
        if column.is_categorical:
            is_ordered = column.kind is Kind.ORDINAL
            return cls("column", Type.TEXT, (), column.name, column.levels, is_ordered)
        moment = Type.TIME if column.reading.time_of_day else Type.DATE
        return cls("column", moment if column.kind is Kind.DATE else Type.NUMBER, (), column.name)

    @cached_property
    def size(self) -> int:
        """Return how many operations it has when it is written out in full."""
        return 1 + sum(argument.size for argument in self.arguments)

    @cached_property
    def depth(self) -> int:
        return 1 + max((argument.depth for argument in self.arguments), default=0)

    @cached_property
    def inputs(self) -> frozenset[str]:
        """Return the names of the file's columns that it depends on."""
        own = [self.value] if self.operator == "column" else []
        return frozenset(own).union(*(argument.inputs for argument in self.arguments))

    def walk(self) -> Iterator["Expression"]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def level_like(self, text: str) -> str:
        """Return the one category that is spelt like this text, or else the text itself."""
        return text if text in self._categories.levels else self._categories.spelt_like(text)

    @cached_property
    def _categories(self) -> Categories:
        return Categories({level: level for level in self.levels})


def as_value(expression: Expression) -> Expression:
    """Return a condition as the categories yes and no, and anything else as it is."""
    if expression.type is not Type.TRUTH:
        return expression
    return Expression("yes_no", Type.TEXT, (expression,), levels=(NO, YES))
