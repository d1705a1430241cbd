"""Choose how a file is written back, and say what that changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.io.read.formats.archives import unpacked
from dtree_core.io.read.formats.detection import read_grid
from dtree_core.io.read.formats.parquet import is_parquet
from dtree_core.io.read.formats.statistical import statistical_format
from dtree_core.io.read.layout.grid import Grid, tidy
from dtree_core.io.write import delimited, notes, parquet
from dtree_core.io.write.added_columns import AddedColumns, place
from dtree_core.io.write.spreadsheet import count_formulas, to_csv
from dtree_core.text.notes import Note
from dtree_core.work import report

_GRID_OPTIONS = ("sheet", "separator", "encoding", "decimal", "header_line")
_ROW_OPTIONS = ("skip_hidden_rows", "skip_subtotals", "skip_remarks")


@dataclass(frozen=True, eq=False)
class Download:
    #: Makes the bytes. It reads the file again, so that no cell is held until then.
    write: Callable[[], bytes]
    suffix: str
    #: Those of the added columns, changed where the file already has them.
    names: list[str]
    notes: list[Note]
    #: Those of the whole file, all of which `write` reads.
    n_cells: int


def grid_of(raw: bytes, options: Mapping[str, Any]) -> Grid:
    """Return the cells from which `read_table` makes its table, given these options."""
    return read_grid(raw, **{name: options.get(name) for name in _GRID_OPTIONS + _ROW_OPTIONS})


def cells_of(raw: bytes, options: Mapping[str, Any]) -> dict[str, pa.ChunkedArray]:
    """Return a file's columns as text, before any spelling was merged or marker blanked."""
    return tidy(grid_of(raw, options))[0]


def with_columns(
    raw: bytes, options: Mapping[str, Any], added: pd.DataFrame, rows: np.ndarray | None = None
) -> Download:
    """Return the file, with its cells as they were and `added` on their right.

    `options` are `read_table`'s. `rows` and the index of `added` are positions in the table that
    it gives. With `rows`, only those are kept, in the file's order, under its header.
    """

    def read() -> AddedColumns:
        return place(grid_of(raw, options), added, rows)

    def content() -> bytes:
        return unpacked(raw, options.get("sheet")).raw

    def write() -> bytes:
        report("Reading the cells", 0.0)
        return writer(content(), read())

    placed, file = read(), content()
    writer, suffix, found = _writer_for(file, placed, options)
    names = list(placed.added.columns)
    if not placed.grid.names:
        found.append(notes.added_without_names(names=tuple(names)))
    if file is not raw:
        found.append(notes.written_unpacked())
    return Download(write, suffix, names, found, sum(map(len, placed.grid.columns)))


def _writer_for(
    file: bytes, placed: AddedColumns, options: Mapping[str, Any]
) -> tuple[Callable[[bytes, AddedColumns], bytes], str, list[Note]]:
    layout = placed.grid.layout
    if is_parquet(file):
        return parquet.write, ".parquet", []
    if layout is None:
        guarded = _guarded(count_formulas(_as_frame(placed)))
        change = notes.labels_written_as_csv if statistical_format(file) else notes.written_as_csv
        return _write_plain_csv, ".csv", [change(), *guarded]
    if layout.dialect:
        encoding, lacking = delimited.encoding_for(file, placed, options.get("encoding"))
        found = [notes.written_in_utf8(encoding=lacking)] if lacking else []
        found += _guarded(delimited.count_guarded(file, placed, options.get("encoding")))
        suffix = {"\t": ".tsv", " ": ".txt"}.get(layout.dialect.separator, ".csv")
        return partial(delimited.write, options=options, encoding=encoding), suffix, found
    from dtree_core.io.write import (
        sheet_xml,
        workbook,
        xlsx,  # XlsxWriter is slow to load.
    )

    if not placed.is_whole:
        n_hidden = workbook.count_hidden_columns(file, placed)
        found = [notes.hidden_columns_left_out(n_columns=n_hidden)] if n_hidden else []
        return workbook.write_some_rows, ".xlsx", [notes.formulas_become_values(), *found]
    if sheet_xml.is_xlsx(file):
        return xlsx.write, xlsx.suffix_of(file), []
    return workbook.write_values, ".xlsx", [notes.written_as_xlsx()]


def _guarded(n_cells: int) -> list[Note]:
    return [notes.formulas_guarded(n_cells=n_cells)] if n_cells else []


def _as_frame(placed: AddedColumns) -> pd.DataFrame:
    columns = [cells.take(placed.rows) for cells in placed.grid.columns]
    given = pa.table(columns, names=placed.grid.names).to_pandas()
    return pd.concat([given, placed.added.reset_index(drop=True)], axis=1)


def _write_plain_csv(_: bytes, placed: AddedColumns) -> bytes:
    return to_csv(_as_frame(placed))
