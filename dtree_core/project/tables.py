"""A file, the table that it gives, and the problems that a model could learn from it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict, replace

from dtree_core.data.profile import ColumnProfile, guess_target, guess_task, profile
from dtree_core.errors import DataError
from dtree_core.io.read import Table, limits, read_with_overrides
from dtree_core.io.read.formats.archives import member_names
from dtree_core.io.read.formats.detection import sheet_choices, sheet_in_use
from dtree_core.lazy import cached_property
from dtree_core.model_selection.experiment import Problem, counted_rows, role_values
from dtree_core.model_selection.target import Target, target_of
from dtree_core.recipes.settings import SEED, TEST_PERCENT
from dtree_core.schema import Kind, Task


@dataclass(frozen=True)
class Source:
    """A file's bytes, kept so that it can be read again with other options."""

    name: str
    raw: bytes = field(repr=False)
    #: The key of the bundled example that it is.
    example: str | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()

    @cached_property
    def sheets(self) -> tuple[str, ...]:
        return sheet_choices(self.raw)

    @cached_property
    def has_members(self) -> bool:
        """Whether its `sheets` are the tables of a zip file."""
        return bool(member_names(self.raw))


class ReadingOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The names and types of `read_table`'s options. The reader checks their values."""

    sheet: str | None = None
    separator: str | None = None
    encoding: Annotated[str, msgspec.Meta(pattern=r"\A[ -~]*\Z")] | None = None
    decimal: str | None = None
    header_line: Annotated[int, msgspec.Meta(lt=2**53)] | None = None
    day_first: bool | None = None
    kinds: dict[str, str] | None = None
    orders: dict[str, list[str]] | None = None
    merge_spellings: bool | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, {})}


@dataclass(frozen=True, eq=False)
class LoadedTable:
    source: Source
    #: `read_table`'s, as the user set them. A kind or an order may be waiting for its column.
    options: Mapping[str, Any]
    #: Those with which `read_table` gives this table.
    used_options: Mapping[str, Any]
    table: Table
    columns: Mapping[str, ColumnProfile]

    @property
    def sheet(self) -> str | None:
        """Return the name of the sheet that was read, whether it was chosen or guessed."""
        chosen, table = self.options.get("sheet"), self.table
        return sheet_in_use(chosen, table.reading_notes, table.sheets) if table.sheets else None

    def first_problem(self, target: str | None = None) -> Problem:
        frame = self.table.frame
        target = target or guess_target(frame)
        usable = (name for name, column in self.columns.items() if not column.left_out)
        return self.using(Problem(target, guess_task(frame[target]), ()), set(usable))

    def using(self, problem: Problem, names: set[str]) -> Problem:
        """With these columns to learn from, in the table's order."""
        free = names - {problem.target, *problem.roles.values()}
        return replace(problem, features=tuple(name for name in self.columns if name in free))

    def with_target(self, problem: Problem, target: str) -> Problem:
        """The earlier target becomes a column to learn from, unless it is of no use."""
        earlier = set() if self.columns[problem.target].left_out else {problem.target}
        task = guess_task(self.table.frame[target])
        changed = replace(_without_role(problem, target), target=target, task=task, positive=None)
        return self.using(changed, {*problem.features, *earlier})

    def with_role(self, problem: Problem, role: str, name: str | None) -> Problem:
        """The column that had the role is learnt from again, unless it is of no use."""
        earlier = problem.roles.get(role)
        freed = {earlier} if earlier and not self.columns[earlier].left_out else set()
        together = problem.copies_together and role != "group"
        counts = None if role == "weight" else problem.counts
        changed = replace(_without_role(problem, name), copies_together=together, counts=counts)
        changed = replace(changed, **{role: name})
        return self.using(changed, {*problem.features, *freed})

    def target(self, problem: Problem) -> Target:
        return target_of(self.table.frame, problem)

    def check(self, problem: Problem) -> None:
        """Raise `DataError` unless a model can learn from this."""
        name = problem.target
        check_division(problem)
        named = (name, *problem.features, *problem.roles.values())
        if len(set(named)) < len(named):
            raise DataError("A column cannot be used twice, or to predict itself.")
        if absent := set(named) - self.columns.keys():
            raise DataError(f"The table has no column {min(absent)[:80]!r}.")
        target = self.columns[name]
        if len(self.columns) == 1:
            raise DataError(
                "This table has only one column, so there is no column to learn from. Choose "
                "another sheet or table."
                if len(self.table.sheets) > 1
                else "The file has only one column, so there is no column to learn from. If it "
                "should have more, choose the separator under the reading options."
            )
        if not target.n_distinct:
            raise DataError(f"{name!r} is blank on every row. Choose another column to predict.")
        if target.n_distinct == 1:
            raise DataError(f"{name!r} has one value only. Choose another column to predict.")
        if target.kind is Kind.DATE:
            raise DataError(f"{name!r} holds dates. Choose a number or a category.")
        is_numeric = target.kind is Kind.NUMERIC
        if problem.task is Task.REGRESSION and not is_numeric:
            raise DataError(
                f"{name!r} does not hold numbers. Choose classification, or read the "
                "column as numbers under the reading options."
            )
        if problem.task is Task.CLASSIFICATION and target.n_distinct > limits.CLASSES.value:
            fault = (
                f"{name!r} has {target.n_distinct:,} classes, over the limit of "
                f"{limits.CLASSES.value}."
            )
            remedy = "Choose regression." if is_numeric else "Choose another column."
            raise DataError(f"{fault} {remedy}")
        if not problem.features:
            raise DataError("There is no column to learn from. Tick one under Columns.")
        self.check_roles(problem)

    def check_roles(self, problem: Problem) -> None:
        """Raise `DataError` unless each column with a role is there, and can fill it."""
        if absent := set(problem.roles.values()) - self.columns.keys():
            raise DataError(f"The table has no column {min(absent)[:80]!r}.")
        if problem.roles:
            frame = self.table.frame
            role_values(frame, counted_rows(frame, problem)[0], problem)


def _without_role(problem: Problem, name: str | None) -> Problem:
    return replace(problem, **{role: None for role, has in problem.roles.items() if has == name})


def check_division(problem: Problem) -> None:
    SEED.checked(problem.seed)
    TEST_PERCENT.checked(round(100 * problem.test_share, 9))


def load(source: Source, options: Mapping[str, Any] | None = None) -> LoadedTable:
    try:
        options = msgspec.convert(dict(options or {}), ReadingOptions).given
    except msgspec.ValidationError as error:
        raise DataError(
            "A reading option is unknown, out of range or of the wrong type."
        ) from error
    table, used = read_with_overrides(source.raw, options)
    columns = {column.name: column for column in profile(table.frame)}
    return LoadedTable(source, options, used, table, columns)
