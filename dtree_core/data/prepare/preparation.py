"""Follow the steps that prepare a table, to an expression for each column and for the filter."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec import structs

from dtree_core.data.prepare import operations
from dtree_core.data.prepare.expressions import Expression, Type, as_value
from dtree_core.data.prepare.formulas import names_in, parse
from dtree_core.errors import DataError
from dtree_core.io.read.values.number_columns import proven_marks
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.prepare_steps import (
    MOST_STEPS,
    AddColumn,
    BlankValues,
    KeepRows,
    MergeCategories,
    PrepareStep,
    RenameColumn,
)
from dtree_core.schema import Column, Schema

LONGEST_NAME = 200


class StepError(DataError):
    """A step that cannot be followed, with its place in the list, from 0."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


class Preparation:
    """A table's columns and filters after some steps. A step that fails raises `StepError`."""

    def __init__(self, raw_columns: Iterable[Column], steps: Sequence[PrepareStep] = ()) -> None:
        #: The file's columns.
        self.raw = {column.name: column for column in raw_columns}
        self.steps = tuple(steps)
        #: The prepared columns, in order.
        self.columns = {name: Expression.of_column(column) for name, column in self.raw.items()}
        #: For each of those, the name that it had in the file or when it was added.
        self.first_names = {name: name for name in self.raw}
        #: The rows to learn from and to check on are those that meet all of these.
        self.filters: list[Expression] = []
        self._named: list[set[str]] = []
        if len(self.steps) > MOST_STEPS:
            raise StepError(f"A table can have {MOST_STEPS} steps, and no more.", MOST_STEPS)
        for position, step in enumerate(self.steps):
            try:
                self._follow(step)
            except DataError as error:
                raise StepError(str(error), position) from None

    @classmethod
    def of(cls, schema: Schema) -> "Preparation":
        """Return a model's preparation, without the columns that a saved model leaves out."""
        return cls(schema.inputs, schema.steps)

    def inputs_of(self, names: Iterable[str]) -> list[str]:
        """Return the file's columns on which these prepared ones depend, in the file's order."""
        needed = {
            raw for name in names if name in self.columns for raw in self.columns[name].inputs
        }
        return [name for name in self.raw if name in needed]

    @property
    def filter_inputs(self) -> list[str]:
        return [name for name in self.raw if any(name in each.inputs for each in self.filters)]

    def related_to(self, target: str) -> set[str]:
        """Return the other columns that the target is made from, and any made from those."""
        inputs = self.columns[target].inputs
        return {name for name, each in self.columns.items() if each.inputs & inputs} - {target}

    def category_sources(self, name: str) -> dict[str, tuple[str, ...]]:
        """Return, for each category of a column, those that were merged or renamed into it."""
        column, changes = self.columns[name], list[Expression]()
        while column.type is Type.TEXT and column.operator in ("recode", "blank"):
            changes.insert(0, column)
            column = column.arguments[0]
        now = {level: level for level in sorted(column.levels)}
        for change in changes:
            new = dict(change.value) if change.operator == "recode" else dict.fromkeys(change.value)
            now = {first: to for first, level in now.items() if (to := new.get(level, level))}
        sources: dict[str, list[str]] = {}
        for first, level in now.items():
            sources.setdefault(level, []).append(first)
        return {level: tuple(firsts) for level, firsts in sources.items()}

    def only_for(self, names: Collection[str]) -> "Preparation":
        """Return the filter and these prepared columns, with no step or column that they lack."""
        needed, kept = set(names), list[PrepareStep]()
        for step, named in zip(self.steps[::-1], self._named[::-1], strict=True):
            match step:
                case BlankValues() if columns := tuple(c for c in step.columns if c in needed):
                    numbers = tuple(name for name in step.as_numbers if name in needed)
                    step = structs.replace(step, columns=columns, as_numbers=numbers)
                case AddColumn(name=made) | RenameColumn(to=made) if made in needed:
                    needed = needed - {made} | named
                case MergeCategories() if step.column in needed:
                    pass
                case KeepRows():
                    needed |= named
                case _:
                    continue
            kept.append(step)
        return Preparation((c for c in self.raw.values() if c.name in needed), kept[::-1])

    def stored_in(self, schema: Schema, features: Collection[str]) -> Schema:
        """Return the schema with the steps that make these features, the target and the weight."""
        own = self.only_for([*features, schema.target, *filter(None, [schema.weight])])
        raw_columns = tuple(own.raw.values()) if own.steps else ()
        return replace(schema, steps=own.steps, raw_columns=raw_columns)

    def blank_step(self, names: Sequence[str], values: Sequence[str]) -> BlankValues:
        """Return the step that blanks these values, and makes numbers of a column of numerals."""
        numerals = []
        for name in names:
            left = _blanked(self._column(name), values).levels
            if left and all(map(parse_number, left)):
                numerals.append(name)
        return BlankValues(tuple(names), tuple(values), tuple(numerals))

    def _follow(self, step: PrepareStep) -> None:
        named = set()
        match step:
            case KeepRows():
                self.filters.append(_condition(parse(step.formula, self.columns)))
                named = names_in(step.formula, self.columns)
            case AddColumn():
                made = as_value(parse(step.formula, self.columns))
                if not made.inputs:
                    raise DataError("The formula names no column, so every row would be the same.")
                named = names_in(step.formula, self.columns)
                is_ordered = made.is_ordered or (step.is_ordered and made.type is Type.TEXT)
                self.columns[self._new_name(step.name)] = replace(made, is_ordered=is_ordered)
                self.first_names[step.name] = step.name
            case BlankValues() if not (step.columns and step.values):
                raise DataError("Choose at least one value and one column.")
            case BlankValues():
                # Next month's file may lack one of many columns, and the others still need this.
                for name in [name for name in step.columns if name in self.columns] or step.columns:
                    column = _blanked(self._column(name), step.values)
                    self.columns[name] = _numbers(column) if name in step.as_numbers else column
            case MergeCategories():
                self.columns[step.column] = _merged(self._column(step.column), step)
            case RenameColumn():
                self._column(step.column)
                named, new = {step.column}, {step.column: self._new_name(step.to, step.column)}
                self.columns = {new.get(k, k): v for k, v in self.columns.items()}
                self.first_names = {new.get(k, k): v for k, v in self.first_names.items()}
        self._named.append(named)

    def _column(self, name: str) -> Expression:
        if name not in self.columns:
            raise DataError(f"There is no column {name[:80]!r}.")
        return self.columns[name]

    def _new_name(self, name: str, of: str = "") -> str:
        if not 0 < len(name.strip()) == len(name) <= LONGEST_NAME:
            raise DataError(f"A column needs a name of 1 to {LONGEST_NAME} characters.")
        was_taken = name in self.first_names.values() and self.first_names.get(of) != name
        if name in self.columns or was_taken:
            raise DataError(f"A column has, or had, the name {name!r}. Choose another name.")
        return name


def _condition(expression: Expression) -> Expression:
    if expression.operator == "yes_no":
        return expression.arguments[0]
    if expression.type is not Type.TRUTH:
        raise DataError(f"This gives {expression.type}. Write a condition, such as age >= 18.")
    return expression


def values_like(column: Expression, texts: Sequence[str]) -> list[Any]:
    """Return these texts as values of a column, without those that it could never hold."""
    values = []
    for text in texts:
        number = parse_number(text) if column.type is Type.NUMBER else None
        with suppress(DataError):
            values.append(operations.constant_like(column, number.value(".") if number else text))
    return values


def _blanked(column: Expression, texts: Sequence[str]) -> Expression:
    if not (values := values_like(column, texts)):
        return column
    gone = set(values)
    levels = tuple(level for level in column.levels if level not in gone)
    return Expression("blank", column.type, (column,), tuple(values), levels, column.is_ordered)


def _numbers(column: Expression) -> Expression:
    if column.type is not Type.TEXT:
        return column
    marks = proven_marks(number for text in column.levels if (number := parse_number(text)))
    return Expression("number", Type.NUMBER, (column,), "," if marks == {","} else ".")


def _merged(column: Expression, step: MergeCategories) -> Expression:
    if column.type is not Type.TEXT:
        raise DataError(f"{step.column!r} holds no categories to merge. Add a column of bands.")
    if not (step.into.strip() and step.categories):
        raise DataError("Choose the categories, and give them a name.")
    new = {column.level_like(text): step.into for text in step.categories}
    levels = tuple(dict.fromkeys(new.get(level, level) for level in column.levels))
    return Expression("recode", Type.TEXT, (column,), tuple(new.items()), levels, column.is_ordered)
