"""Choose how a file is written back, and say what that changes."""

import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.io.read.formats.archives import unpacked
from dtree_core.io.read.formats.decoding import encoding_of
from dtree_core.io.read.formats.detection import read_grid
from dtree_core.io.read.formats.parquet import is_parquet
from dtree_core.io.read.formats.statistical import statistical_format
from dtree_core.io.read.layout.grid import Grid, tidy
from dtree_core.io.write import delimited, notes, parquet, statistical
from dtree_core.io.write.added_columns import AddedColumns, place
from dtree_core.io.write.outline import Outline, outline_of, with_plain_style
from dtree_core.io.write.spreadsheet import count_formulas, to_csv
from dtree_core.text.notes import Note
from dtree_core.work import report

_GRID_OPTIONS = ("sheet", "separator", "encoding", "decimal", "header_line", "scale_percentages")
_ROW_OPTIONS = ("skip_hidden_rows", "skip_subtotals", "skip_remarks")

_Writer = Callable[[bytes, AddedColumns], bytes | Iterable[bytes]]


@dataclass(frozen=True, eq=False)
class Download:
    #: Makes the bytes, in blocks. No cell is held until then.
    blocks: Callable[[], Iterable[bytes]]
    suffix: str
    #: Those of the added columns, changed where the file already has them.
    names: list[str]
    notes: list[Note]
    #: Those of the whole file, all of which `write` reads.
    n_cells: int

    def write(self) -> bytes:
        """Return all the bytes."""
        written = io.BytesIO()
        written.writelines(self.blocks())
        return written.getvalue()


def grid_of(raw: bytes, options: Mapping[str, Any]) -> Grid:
    """Return the cells from which `read_table` makes its table, given these options."""
    return read_grid(raw, **{name: options.get(name) for name in _GRID_OPTIONS + _ROW_OPTIONS})


def cells_of(raw: bytes, options: Mapping[str, Any]) -> dict[str, pa.ChunkedArray]:
    """Return a file's columns as text, before any spelling was merged or marker blanked."""
    return tidy(grid_of(raw, options))[0]


def with_columns(
    raw: bytes,
    options: Mapping[str, Any],
    added: pd.DataFrame,
    rows: np.ndarray | None = None,
    *,
    outline: Outline | None = None,
) -> Download:
    """Return the file, with its cells as they were and `added` on their right.

    `options` are `read_table`'s. `rows` and the index of `added` are positions in the table that
    it gives. With `rows`, only those are kept, in the file's order, under its header. Without the
    file's `outline`, the file is read to find it.
    """
    read_cells = partial(grid_of, raw, options)
    read_once = cache(read_cells)
    known = outline or outline_of(read_once(), options.get("decimal"))

    def content() -> bytes:
        return unpacked(raw, options.get("sheet")).raw

    def blocks() -> Iterable[bytes]:
        report("Reading the cells", 0.0)
        written = writer(content(), place(known, read_cells, added, rows))
        return [written] if isinstance(written, bytes) else written

    file = content()
    if not options.get("separator") and options.get("decimal") != ",":
        known = with_plain_style(known, file)
    placed = place(known, read_once, added, rows)
    writer, suffix, found = _writer_for(file, placed, options)
    names = list(placed.added.columns)
    if not known.header:
        found.append(notes.added_without_names(names=tuple(names)))
    elif moved := {old: new for old, new in zip(added.columns, names, strict=True) if old != new}:
        found.append(notes.added_under_other_names(taken=tuple(moved), names=tuple(moved.values())))
    if file is not raw:
        found.append(notes.written_unpacked())
    return Download(blocks, suffix, names, found, known.width * len(known.kept))


def _writer_for(
    file: bytes, placed: AddedColumns, options: Mapping[str, Any]
) -> tuple[_Writer, str, list[Note]]:
    layout = placed.outline.layout
    if is_parquet(file):
        return parquet.write, ".parquet", []
    if layout is None:
        guarded = _guarded(count_formulas(_as_frame(placed)))
        change = notes.labels_written_as_csv if statistical_format(file) else notes.written_as_csv
        writer = partial(_write_plain_csv, encoding=options.get("encoding"))
        return writer, ".csv", [change(), *guarded]
    if layout.dialect:
        own = encoding_of(file, chosen := options.get("encoding"))
        encoding, lacking = delimited.encoding_for(file, placed, own, is_chosen=bool(chosen))
        found = [notes.written_in_utf8(encoding=lacking)] if lacking else []
        found += _guarded(delimited.count_guarded(file, placed, own))
        suffix = {"\t": ".tsv", " ": ".txt"}.get(layout.dialect.separator, ".csv")
        return partial(delimited.write, own=own, encoding=encoding), suffix, found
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
        tables = xlsx.tables_left_behind(file, placed)
        found = [notes.added_outside_tables(tables=tables)] if tables else []
        return xlsx.write, xlsx.suffix_of(file), found
    return workbook.write_values, ".xlsx", [notes.written_as_xlsx()]


def _guarded(n_cells: int) -> list[Note]:
    return [notes.formulas_guarded(n_cells=n_cells)] if n_cells else []


def _as_frame(placed: AddedColumns) -> pd.DataFrame:
    columns = [cells.take(placed.rows) for cells in placed.grid.columns]
    given = pa.table(columns, names=placed.grid.names).to_pandas()
    return pd.concat([given, placed.added.reset_index(drop=True)], axis=1)


def _write_plain_csv(file: bytes, placed: AddedColumns, encoding: str | None) -> bytes:
    frame = _as_frame(placed)
    if form := statistical_format(file):
        for name, cells in statistical.cells_as_shown(file, form, encoding, placed.grid).items():
            frame[name] = cells.to_numpy()[placed.rows]
    return to_csv(frame)
