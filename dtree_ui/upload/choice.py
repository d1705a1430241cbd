"""What the Upload page decides: a table, what to predict, and from which columns."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from dtree_core.data.profile import ColumnProfile, guess_target, guess_task, profile
from dtree_core.data.reading import Table, limits, read_table
from dtree_core.data.reading.workbook import sheet_names
from dtree_core.data.schema import Kind, Task
from dtree_core.errors import DataError
from dtree_ui.examples import EXAMPLES


@dataclass(frozen=True, eq=False)
class Source:
    """A file's bytes, kept so that it can be read again with other options."""

    name: str
    raw: bytes
    options: Mapping[str, Any] = field(default_factory=dict)
    example: str | None = None

    @classmethod
    def of_example(cls, key: str) -> "Source":
        return cls(EXAMPLES[key].title, EXAMPLES[key].path.read_bytes(), example=key)

    @cached_property
    def sheets(self) -> tuple[str, ...]:
        return sheet_names(self.raw)


@dataclass(frozen=True, eq=False)
class Choice:
    source: Source
    #: Changes with any byte of the file and any reading option.
    digest: str
    table: Table
    columns: Mapping[str, ColumnProfile]
    target: str
    task: Task
    #: The ticked columns. The target may be among them, ready for when another is chosen.
    ticked: frozenset[str]

    @property
    def features(self) -> list[str]:
        return [name for name in self.columns if name in self.ticked and name != self.target]

    def with_target(self, target: str) -> "Choice":
        return replace(self, target=target, task=guess_task(self.table.frame[target]))

    def check(self) -> None:
        """Raise `DataError` unless a model can learn from this."""
        target = self.columns[self.target]
        if target.n_distinct < 2:
            fault = "has one value only" if target.n_distinct else "is blank on every row"
            raise DataError(f"{self.target!r} {fault}. Choose another column to predict.")
        if target.kind is Kind.DATE:
            raise DataError(f"{self.target!r} holds dates. Choose a number or a category.")
        if self.task is Task.REGRESSION and target.kind is not Kind.NUMERIC:
            raise DataError(
                f"{self.target!r} does not hold numbers. Choose classification, or read the "
                "column as numbers under the reading options."
            )
        if self.task is Task.CLASSIFICATION and target.n_distinct > limits.CLASSES.value:
            remedy = "regression" if target.kind is Kind.NUMERIC else "another column"
            raise DataError(
                f"{self.target!r} has {target.n_distinct:,} classes, over the limit of "
                f"{limits.CLASSES.value}. Choose {remedy}."
            )
        if not self.features:
            raise DataError(
                "There is no column to learn from. Tick one under Use, or check the separator "
                "under the reading options."
            )


def choose(source: Source, previous: Choice | None = None) -> Choice:
    """Read a file and guess the rest. Reading the same file again keeps the user's choices."""
    table = read_table(io.BytesIO(source.raw), **source.options)
    columns = {column.name: column for column in profile(table.frame)}
    digest = hashlib.sha256(source.raw)
    digest.update(repr(sorted(source.options.items())).encode())
    ticked = frozenset(name for name, column in columns.items() if not column.left_out)
    if previous and previous.source.raw is source.raw and list(previous.columns) == list(columns):
        target = previous.target
        retyped = {name for name in columns if columns[name].kind != previous.columns[name].kind}
        task = guess_task(table.frame[target]) if target in retyped else previous.task
        ticked = (previous.ticked - retyped) | (ticked & retyped)
    else:
        target = EXAMPLES[source.example].target if source.example else guess_target(table.frame)
        task = guess_task(table.frame[target])
    return Choice(source, digest.hexdigest(), table, columns, target, task, ticked)
