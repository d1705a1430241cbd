"""Read the files that were added to a project's table, and put their rows under its own."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.data.encoding import by_name, describe_columns
from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import Table, limits
from dtree_core.io.read import notes as reading_notes
from dtree_core.io.read.new_rows import TrainedColumns
from dtree_core.io.read.table import read_for_scoring
from dtree_core.io.read.values.spellings import merged_spellings
from dtree_core.io.write.files import cells_of
from dtree_core.lazy import cached_property
from dtree_core.schema import Column, Kind, Schema
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note

#: The key of a table's options under which its added files stand, in order.
ADDED = "added"
MOST_ADDED = 100


@dataclass(frozen=True)
class AddedFile:
    name: str
    raw: bytes = field(repr=False)
    #: `read_table`'s, for this file alone. The table settles the columns' kinds and categories.
    options: Mapping[str, Any]
    #: A bit for each row, set for those that the user left out as repeats.
    left_out: bytes = field(default=b"", repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()

    def kept_rows(self, n_rows: int) -> np.ndarray:
        return np.flatnonzero(~mask_of(self.left_out, n_rows))


def bits_of(mask: np.ndarray) -> bytes:
    return np.packbits(mask).tobytes().rstrip(b"\0")


def mask_of(bits: bytes, n_rows: int) -> np.ndarray:
    padded = np.frombuffer(bits.ljust(n_rows // 8 + 1, b"\0"), np.uint8)
    return np.unpackbits(padded)[:n_rows].astype(bool)


def without_added(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name != ADDED}


class _Like(NamedTuple):
    """A table's columns, in the form in which the reader takes a model's."""

    schema: Schema
    needed_inputs: list[str]

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "_Like":
        return cls(Schema(tuple(columns), columns[0].name), [])


def read_like(columns: Sequence[Column], file: AddedFile) -> tuple[Table, tuple[str, ...]]:
    """Return those of these columns that a file has, read alike, and the names of its others.

    Raises `DataError` if it has none of them.
    """
    table, first_rows = read_for_scoring(file.raw, _Like.of(columns), file.options)
    if table.frame.columns.empty:
        raise DataError(f"{file.name} has none of the table's columns.")
    taken = {*table.frame, *respelt_headers(table).values()}
    return table, tuple(name for name in first_rows if name not in taken)


def respelt_headers(table: Table) -> dict[str, str]:
    """Return a later file's own header for each column that it spells in another way."""
    matches = (note.values for note in table.reading_notes if note.code == "column_matched")
    return {each["trained_name"]: each["name"] for each in matches}


def with_added_rows(
    first: Table, files: Sequence[AddedFile], *, merge_spellings: bool
) -> tuple[Table, tuple[int, ...]]:
    """Return the table with each file's rows under its own, and how many rows each one gives.

    A column that a file lacks is blank on its rows, and one that only it has is not read.
    """
    table, sizes = first, [len(first.frame)]
    for file in files:
        columns = describe_columns(table.frame)
        new = read_like(columns, file)[0].frame
        new = new.take(file.kept_rows(len(new)))
        sizes.append(len(new))
        limits.ROWS.check(sum(sizes), "With the added rows, the table")
        limits.CELLS.check(sum(sizes) * len(columns), "With the added rows, the table")
        above, below, joined, said = by_name(table.frame), by_name(new), {}, list[Note]()
        for column in columns:
            own = above[column.name]
            values = below.get(column.name, own.iloc[:0].reindex(range(len(new))))
            if column.is_categorical:
                own, values = own.astype(TEXT), values.astype(TEXT)
                values = _respelt(values, column) if merge_spellings else values
            joined[column.name] = pd.concat([own, values], ignore_index=True)
            if column.kind is Kind.ORDINAL:
                joined[column.name] = _ordered(joined[column.name], column, said)
        frame = pd.DataFrame(joined, copy=False)
        frame.attrs = first.frame.attrs
        table = replace(table, frame=frame, reading_notes=(*table.reading_notes, *said))
    return table, tuple(sizes)


def _respelt(values: pd.Series, column: Column) -> pd.Series:
    """Return the values with one spelling for each category that the table did not have."""
    new = values[~values.isin(column.levels)].value_counts(sort=False)
    merged = merged_spellings(dict(zip(new.index, new.tolist(), strict=True)))
    return values.replace(merged) if merged else values


def _ordered(values: pd.Series, column: Column, said: list[Note]) -> pd.Series:
    """Return the values in the column's order, or in none if a new category has no place in it."""
    if lacking := sorted(set(values.dropna().unique()).difference(column.levels)):
        said.append(reading_notes.order_set_aside(columns=(column.name,), **sample_of(lacking)))
        return values
    return values.astype(pd.CategoricalDtype(list(column.levels), ordered=True))


def with_added_cells(
    cells: Mapping[str, pa.ChunkedArray], files: Sequence[AddedFile]
) -> dict[str, pa.ChunkedArray]:
    """Return a table's cells as written, with those of each file's kept rows under them."""
    trained = TrainedColumns(_Like.of([Column(name, Kind.NOMINAL) for name in cells]))
    chunks = {name: list(column.chunks) for name, column in cells.items()}
    for file in files:
        given = cells_of(file.raw, file.options)
        rows = file.kept_rows(len(next(iter(given.values()))))
        matched = trained.matched(list(given), ())
        given = {matched.get(name, name): column for name, column in given.items()}
        blank = pa.chunked_array([pa.repeat("", len(rows))])
        for name, own in chunks.items():
            own += (given[name].take(rows) if name in given else blank).cast(own[0].type).chunks
    return {name: pa.chunked_array(own) for name, own in chunks.items()}
