"""Hold a file and the table that it gives, and set up the problems that a model could learn."""

import dataclasses
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec.structs import asdict, replace

from dtree_core.data.counts import can_be_counts, counts_rows, is_named_as_count
from dtree_core.data.encoding import by_name, describe_columns
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.preparation import Preparation, StepError
from dtree_core.data.profile import ColumnProfile, guess_task, profile, profile_column
from dtree_core.data.target_guess import TargetGuess, guess_target
from dtree_core.errors import DataError
from dtree_core.io.read import Table, limits, read_with_overrides
from dtree_core.io.read.formats.archives import member_names
from dtree_core.io.read.formats.detection import sheet_choices, sheet_in_use
from dtree_core.io.write.added_columns import free_names
from dtree_core.io.write.files import Download, cells_of, with_columns
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.lazy import cached_property
from dtree_core.model_selection.experiment import (
    Experiment,
    Problem,
    Safeguard,
    counted_rows,
    make_experiment,
    role_values,
)
from dtree_core.model_selection.safeguards import in_force, safeguarded, settled, withdrawn
from dtree_core.model_selection.target import Target, target_of
from dtree_core.prepare_steps import KeepRows, PrepareStep
from dtree_core.project.added_files import (
    ADDED,
    MOST_ADDED,
    AddedFile,
    with_added_cells,
    with_added_rows,
    without_added,
)
from dtree_core.recipes.settings import SEED, TEST_PERCENT
from dtree_core.schema import Kind, Task

#: The reading options that leave rows out.
ROW_OPTIONS = ("skip_hidden_rows", "skip_subtotals", "skip_remarks")
#: An exposure weights the rows, so each of these roles takes the other's place.
_RIVAL_ROLES = {"weight": "exposure", "exposure": "weight"}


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
        """Return whether its `sheets` are the tables of a zip file."""
        return bool(member_names(self.raw))

    def options_like(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the sheet and the encoding that were chosen for another file, if they fit this."""
        fitting = {}
        if "sheet" in options and options["sheet"] in self.sheets:
            fitting["sheet"] = options["sheet"]
        # Any other encoding would garble a file that is valid UTF-8.
        if "encoding" in options and (self.raw.isascii() or not _is_utf8(self.raw)):
            fitting["encoding"] = options["encoding"]
        return fitting


def _is_utf8(raw: bytes) -> bool:
    return raw.decode(errors="ignore").encode() == raw


class ReadingOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The names and types of `read_table`'s options, and the steps that prepare the table."""

    sheet: str | None = None
    separator: str | None = None
    encoding: Annotated[str, msgspec.Meta(pattern=r"\A[ -~]*\Z")] | None = None
    decimal: str | None = None
    header_line: Annotated[int, msgspec.Meta(lt=2**53)] | None = None
    day_first: bool | None = None
    kinds: dict[str, str] | None = None
    orders: dict[str, list[str]] | None = None
    merge_spellings: bool | None = None
    first_years: dict[str, int] | None = None
    keep_zones: bool | None = None
    skip_hidden_rows: bool | None = None
    skip_subtotals: bool | None = None
    skip_remarks: bool | None = None
    scale_percentages: bool | None = None
    steps: tuple[PrepareStep, ...] = ()

    @property
    def given(self) -> dict[str, Any]:
        """Return the options that are set."""
        return {name: value for name, value in asdict(self).items() if value not in (None, {}, ())}


class _Prepared(NamedTuple):
    before: "LoadedTable"
    preparation: Preparation
    #: The positions in the file of the rows that the filters keep, if there is a filter.
    kept: np.ndarray | None
    n_kept: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class LoadedTable:
    """A file, read and prepared. Its `table` has the prepared columns of the kept rows."""

    source: Source
    #: `read_table`'s, as the user set them. A kind or an order may be waiting for its column.
    options: Mapping[str, Any]
    #: Those with which `read_table` gives the unprepared table.
    used_options: Mapping[str, Any]
    table: Table
    columns: Mapping[str, ColumnProfile]
    #: How many rows each file gives to the unprepared table, the source first.
    file_sizes: tuple[int, ...]
    _prepared: _Prepared | None = None

    @property
    def added(self) -> tuple[AddedFile, ...]:
        return self.options.get(ADDED, ())

    @property
    def name(self) -> str:
        """Return the source's name, with what was added to it."""
        added = self.added
        more = [f"{len(added)} files"] if len(added) > 1 else [file.name for file in added]
        return " + ".join([self.source.name, *more])

    @property
    def rows_digest(self) -> str:
        """Return a digest that changes if a position in the unprepared table means another row."""
        chosen = [self.options.get(name) for name in ("header_line", *ROW_OPTIONS)]
        files = [(file.digest, file.left_out) for file in self.added]
        parts = (self.source.digest, self.sheet, chosen, files, self.file_sizes)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def cells(self) -> dict[str, pa.ChunkedArray]:
        """Return the unprepared table's columns as its files write them."""
        cells = cells_of(self.source.raw, self.used_options)
        return with_added_cells(cells, self.added) if self.added else cells

    @property
    def steps(self) -> tuple[PrepareStep, ...]:
        return self.options.get("steps", ())

    @property
    def unprepared(self) -> "LoadedTable":
        return self._prepared.before if self._prepared else self

    @cached_property
    def preparation(self) -> Preparation:
        if self._prepared:
            return self._prepared.preparation
        return Preparation(describe_columns(self.table.frame))

    @property
    def file_rows(self) -> np.ndarray:
        """Return each row's position among the file's rows."""
        kept = self._prepared and self._prepared.kept
        return kept if isinstance(kept, np.ndarray) else np.arange(len(self.table.frame))

    @property
    def n_kept(self) -> tuple[int, ...]:
        """Return how many rows remain after each filter."""
        return self._prepared.n_kept if self._prepared else ()

    def related_to(self, target: str) -> set[str]:
        """Return the columns that would give the target away, since they share its source."""
        return self.preparation.related_to(target) if self.steps else set()

    def download(self, columns: pd.DataFrame) -> Download:
        """Return the rows in the index of `columns` as they were given, with those on their right.

        The rows of several files come as one CSV file.
        """
        rows = self.file_rows[columns.index]
        if not self.added:
            return with_columns(self.source.raw, self.used_options, columns.set_axis(rows), rows)
        own = self.unprepared.table.frame
        names = free_names(columns.columns, own.columns)

        def write() -> bytes:
            given = pa.table(self.cells()).take(rows).to_pandas()
            ours = columns.set_axis(names, axis=1).reset_index(drop=True)
            return to_csv(pd.concat([given, ours], axis=1))

        return Download(lambda: [write()], ".csv", names, [], own.size)

    def experiment(self, problem: Problem) -> Experiment:
        preparation, ends = self.preparation if self.steps else None, np.cumsum(self.file_sizes)
        files = np.searchsorted(ends, self.file_rows, side="right") if self.added else None
        return make_experiment(self.table.frame, problem, preparation, files)

    @property
    def sheet(self) -> str | None:
        """Return the name of the sheet that was read, whether it was chosen or guessed."""
        chosen, table = self.options.get("sheet"), self.table
        return sheet_in_use(chosen, table.reading_notes, table.sheets) if table.sheets else None

    @cached_property
    def target_guess(self) -> TargetGuess:
        return guess_target(self.table.frame)

    def first_problem(self, target: str | None = None) -> Problem:
        """Return the problem to start with, which has the safeguards that the table needs."""
        return self.safeguarded(self.plain_problem(target))

    def safeguarded(self, problem: Problem) -> Problem:
        """Return the problem with the safeguards that it lacks. An example needs none."""
        if self.source.example:
            return problem
        safe = safeguarded(self.table.frame, problem, self.preparation if self.steps else None)
        return self.using(safe, set(safe.features))

    def declining(self, problem: Problem, safeguard: Safeguard) -> Problem:
        """Return the problem without this safeguard, now and later."""
        if safeguard not in in_force(problem):
            return problem
        changed = replace(
            withdrawn(problem, safeguard), declined=(*problem.declined, safeguard.kind)
        )
        return self.safeguarded(changed)

    def plain_problem(self, target: str | None = None) -> Problem:
        """Return the problem with this target or a guess, every usable column, and no role."""
        frame = self.table.frame
        target = target or self.target_guess.name
        usable = (name for name, column in self.columns.items() if not column.left_out)
        return self.using(Problem(target, guess_task(frame[target]), ()), set(usable))

    def using(self, problem: Problem, names: set[str]) -> Problem:
        """Return the problem with these columns to learn from, in the table's order."""
        free = names - {problem.target, *problem.roles.values(), *self.related_to(problem.target)}
        return replace(problem, features=tuple(name for name in self.columns if name in free))

    def with_target(self, problem: Problem, target: str) -> Problem:
        """Return the problem with this target. The earlier one is learnt from, if it is usable."""
        problem = settled(problem)
        for safeguard in problem.safeguards:  # Another target may need others.
            problem = withdrawn(problem, safeguard)
        earlier = set() if self.columns[problem.target].left_out else {problem.target}
        task = guess_task(self.table.frame[target])
        problem = self.with_role(problem, "exposure", None)  # It was the earlier target's.
        changed = replace(_without_role(problem, target), target=target, task=task, positive=None)
        return self.safeguarded(self.using(changed, {*problem.features, *earlier}))

    def with_role(self, problem: Problem, role: str, name: str | None) -> Problem:
        """Return the problem with this column in a role. The last one is learnt from if usable."""
        if name and (rival := _RIVAL_ROLES.get(role, "")) in problem.roles:
            problem = self.with_role(problem, rival, None)
        if name and role == "exposure" and self.columns[problem.target].kind is Kind.NUMERIC:
            # Small counts start as classes.
            problem = replace(problem, task=Task.REGRESSION, positive=None)
        earlier = problem.roles.get(role)
        freed = {earlier} if earlier and not self.columns[earlier].left_out else set()
        together = problem.copies_together and role != "group"
        changed = replace(_without_role(problem, name), **{role: name})
        if together != problem.copies_together or role == "time":
            changed = changed.with_copies_together(together)
        if role == "weight":
            counts = name is not None and self._holds_counts(problem, name)
            changed = replace(changed, counts=counts or None, divides_counts=counts)
        return self.using(changed, {*problem.features, *freed})

    def _holds_counts(self, problem: Problem, name: str) -> bool:
        frame = self.table.frame
        if is_named_as_count(name):
            return can_be_counts(frame[name])
        return counts_rows(frame, name, problem.features, problem.target)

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
        if related := self.related_to(name).intersection(problem.features):
            raise DataError(f"{min(related)!r} would give {name!r} away. Untick it.")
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
    freed = replace(problem, **{role: None for role, has in problem.roles.items() if has == name})
    return freed if freed.weight else replace(freed, divides_counts=False)


def check_division(problem: Problem) -> None:
    """Raise `DataError` unless the seed and the share of test rows are in range."""
    SEED.checked(problem.seed)
    TEST_PERCENT.checked(round(100 * problem.test_share, 9))


def load(
    source: Source, options: Mapping[str, Any] | None = None, like: LoadedTable | None = None
) -> LoadedTable:
    """Read a file and prepare it. If `like` is the same reading, the file is not read again."""
    added = tuple((options or {}).get(ADDED, ()))
    try:
        plain = msgspec.to_builtins(without_added(options or {}), enc_hook=np.generic.item)
        options = msgspec.convert(plain, ReadingOptions).given
    except (msgspec.ValidationError, TypeError) as error:
        raise DataError(
            "A reading option is unknown, out of range or of the wrong type."
        ) from error
    steps = options.get("steps", ())
    reading = {name: value for name, value in options.items() if name != "steps"}
    reading |= {ADDED: added} if added else {}
    if like and (like.source, like.unprepared.options) == (source, reading):
        unprepared = like.unprepared
    else:
        _check_total(source, added)
        table, used = read_with_overrides(source.raw, without_added(reading))
        merges = reading.get("merge_spellings", True)
        table, sizes = with_added_rows(table, added, merge_spellings=merges)
        columns = {column.name: column for column in profile(table.frame)}
        unprepared = LoadedTable(source, reading, used, table, columns, sizes)
    return _prepared(unprepared, steps) if steps else unprepared


def _check_total(source: Source, added: tuple[AddedFile, ...]) -> None:
    if len(added) > MOST_ADDED:
        raise DataError(f"A table takes {MOST_ADDED} added files at most. Replace its rows.")
    if added:
        n_bytes = len(source.raw) + sum(len(file.raw) for file in added)
        limits.SIZE.check(n_bytes / limits.MEGABYTE, "With the added rows, the table")


def _prepared(raw: LoadedTable, steps: tuple[PrepareStep, ...]) -> LoadedTable:
    preparation = Preparation(raw.preparation.raw.values(), steps)
    rows = PreparedRows(raw.table.frame, preparation)
    frame, masks = rows.frame(preparation.columns), rows.kept_after_each_filter()
    places = [place for place, step in enumerate(steps) if isinstance(step, KeepRows)]
    for place, mask in zip(places, masks, strict=True):
        if not mask.any():
            raise StepError("No row meets this condition.", place)
    kept = np.flatnonzero(masks[-1]) if masks else None
    frame = frame if kept is None else frame.take(kept).reset_index(drop=True)
    columns = {}
    for name, values in by_name(frame).items():
        made = preparation.columns[name]
        before = raw.columns[made.value] if made.operator == "column" else None
        own = before if before and kept is None else profile_column(values)
        # Row numbers that a filter leaves with gaps are still row numbers.
        left_out = (before and before.left_out) or own.left_out
        columns[name] = dataclasses.replace(own, name=name, left_out=left_out)
    table = dataclasses.replace(raw.table, frame=frame)
    prepared = _Prepared(raw, preparation, kept, tuple(int(mask.sum()) for mask in masks))
    options = {**raw.options, "steps": steps}
    return LoadedTable(
        raw.source, options, raw.used_options, table, columns, raw.file_sizes, prepared
    )
