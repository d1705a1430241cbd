"""Load a file: read it, add any later files' rows, and prepare it."""

import dataclasses
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.data.encoding import by_name, describe_columns
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.preparation import Preparation, StepError
from dtree_core.data.profile import ColumnProfile, profile, profile_column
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
    make_experiment,
)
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
from dtree_core.project.reading_options import ROW_OPTIONS, ReadingOptions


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

    def target(self, problem: Problem) -> Target:
        return target_of(self.table.frame, problem)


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
