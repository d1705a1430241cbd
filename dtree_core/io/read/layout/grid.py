"""Hold a table's cells as text, and drop the rows and columns that are not data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.errors import DataError
from dtree_core.io.read import limits
from dtree_core.io.read.layout.inserted_rows import find_remarks, find_subtotals, is_bare_total
from dtree_core.io.read.notes import (
    duplicate_column_renamed,
    empty_rows_skipped,
    footer_skipped,
    hidden_rows_read,
    hidden_rows_skipped,
    remark_rows_skipped,
    repeated_headers_skipped,
    subtotals_kept,
    subtotals_skipped,
    total_rows_skipped,
    unnamed_column_named,
)
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note

TOTAL = re.compile(r"(grand )?(totals?|totaux|sum|somme|summe|gesamt)( général)? ?:?", re.I)
_NO_SUM = re.compile(rf"\W+|x|alle?|tous|toutes|{TOTAL.pattern}", re.I)
#: How a remark under a table starts.
REMARK = re.compile(r"# |```$|(sources?|notes?) ?:|\(\d+ (rows?|lignes?)( affected)?\)", re.I)
_LONGEST_FOOTER = 20


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None
    #: Whether a line may stand whole in quotes, and whether tabs in a row are one separator.
    is_wrapped: bool = False
    merges_tabs: bool = False


@dataclass(frozen=True)
class Layout:
    """Where a grid stood among the rows of a sheet or the records of a text, counted from 0."""

    header: int | None
    rows: range | np.ndarray
    dialect: Dialect | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Grid:
    #: The header's cells, or nothing.
    names: list[str]
    columns: list[pa.ChunkedArray]
    notes: list[Note]
    #: Whether `1.234` can be taken at its word, as it can in a comma-separated file.
    point_is_usual: bool
    separator: str = ","
    sheets: tuple[str, ...] = ()
    #: What the `sheet` option can name, in a zip file of several tables.
    members: tuple[str, ...] = ()
    #: Whether the format has true numbers, and the kinds and orders of levels that it declares.
    typed: bool = False
    kinds: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: As in `Table`.
    label_pairs: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: Whether its dates have the day first, if it declares that.
    day_first: bool | None = None
    #: With it, columns can be added to the file itself.
    layout: Layout | None = None
    #: The positions of the columns that are stored as durations. Their cells are seconds.
    duration_columns: Sequence[int] = ()
    #: Whether the format stores a time alone as a number of seconds, as SPSS and SAS do.
    times_are_seconds: bool = False
    #: The row and the column of each formula that has no saved result.
    uncomputed_cells: Sequence[tuple[int, int]] = ()
    #: The positions of the rows that the sheet hides, by hand or by a filter.
    hidden_rows: Sequence[int] = ()
    #: Which rows `tidy` leaves out, as in `read_table`. Hidden rows are asked about while None.
    skip_hidden_rows: bool | None = None
    skip_subtotals: bool = True
    skip_remarks: bool = True


def to_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Return the columns of these rows, which are cut or padded to one width."""
    columns = list(zip_longest(*rows, fillvalue=""))[:width]
    columns += [("",) * len(rows)] * (width - len(columns))
    return [pa.chunked_array([column], pa.string()) for column in columns]


def tidy(grid: Grid) -> tuple[dict[str, pa.ChunkedArray], list[Note], np.ndarray]:
    """Return the columns under unique names, without the rows and columns that hold no data.

    Also returns the notes, and a mask of the grid's rows that were kept.
    """
    notes: list[Note] = []
    given = [" ".join(name.split()) for name in grid.names]
    kept: list[tuple[str, pa.ChunkedArray]] = [
        (name, cells)
        for name, cells in zip_longest(given, grid.columns, fillvalue="")
        if name or len(_rows_equal([cells], [""])) < len(cells)
    ]
    limits.check_shape(len(grid.columns[0]), len(kept))
    names, columns = [name for name, _ in kept], [cells for _, cells in kept]

    keep = np.ones(len(grid.columns[0]), dtype=bool)
    keep[_rows_equal(columns, [""] * len(columns))] = False
    end = _footer_start(columns, keep, notes)
    keep[end:] = False
    if n_empty := end - int(keep.sum()):
        notes.append(empty_rows_skipped(n_rows=n_empty))
    if given and len(repeats := _rows_equal(columns, names)) and _are_repeats(columns, repeats):
        keep[repeats] = False
        notes.append(repeated_headers_skipped(n_rows=len(repeats)))
    _skip_inserted_rows(grid, columns, keep, notes)
    _skip_hidden_rows(grid, keep, notes)
    if not keep.any():
        raise DataError("The file has column names but no rows. Add the rows under the names.")
    if not keep.all():
        columns = [cells.filter(keep) for cells in columns]
    return dict(zip(_unique(names, bool(given), notes), columns, strict=True)), notes, keep


def _skip_inserted_rows(
    grid: Grid, columns: list[pa.ChunkedArray], keep: np.ndarray, notes: list[Note]
) -> None:
    """Take remarks and subtotals out of `keep`. Only text files and sheets have them."""
    if grid.typed or len(columns) == 1:
        return
    if grid.skip_remarks and (remarks := find_remarks(columns, keep)):
        keep[list(remarks)] = False
        texts = dict.fromkeys(remarks.values())
        notes.append(remark_rows_skipped(n_rows=len(remarks), **sample_of(texts)))
    subtotals, unproven = find_subtotals(columns, keep) if grid.skip_subtotals else ({}, [])
    if unproven:
        notes.append(subtotals_kept(**sample_of(unproven)))
    if subtotals:
        keep[list(subtotals)] = False
        labels = dict.fromkeys(subtotals.values())
        skipped = total_rows_skipped if all(map(is_bare_total, labels)) else subtotals_skipped
        notes.append(skipped(n_rows=len(subtotals), **sample_of(labels)))


def _skip_hidden_rows(grid: Grid, keep: np.ndarray, notes: list[Note]) -> None:
    """Take the hidden rows out of `keep` if that was chosen, and ask if nothing was."""
    hidden = [row for row in grid.hidden_rows if keep[row]]
    if hidden and grid.skip_hidden_rows is None:
        notes.append(hidden_rows_read(n_rows=len(hidden)))
    elif hidden and grid.skip_hidden_rows:
        keep[hidden] = False
        if not keep.any():
            raise DataError("Every row of the sheet is hidden. Read the hidden rows too.")
        notes.append(hidden_rows_skipped(n_rows=len(hidden)))


def _rows_equal(columns: list[pa.ChunkedArray], texts: list[str]) -> np.ndarray:
    """Return the positions of the rows that hold exactly these texts, spaces aside."""
    rows = None
    for cells, text in zip(columns, texts, strict=True):
        trimmed = pc.utf8_trim_whitespace(cells if rows is None else cells.take(rows))
        same = np.flatnonzero(pc.equal(trimmed, text).to_numpy())
        rows = same if rows is None else rows[same]
        if not len(rows):
            break
    return np.empty(0, dtype=np.intp) if rows is None else rows


def _are_repeats(columns: list[pa.ChunkedArray], rows: np.ndarray) -> bool:
    """Return whether these rows, which equal the header, are copies of it and not data."""
    # Surveys name a column after one of its answers, so a row can equal the header by chance.
    return any(
        pc.sum(pc.equal(cells, cells[int(rows[0])])).as_py() == len(rows) for cells in columns
    )


def _footer_start(columns: list[pa.ChunkedArray], filled: np.ndarray, notes: list[Note]) -> int:
    """Return where the data ends, before any row of totals and any remarks under it."""
    last = np.flatnonzero(filled)[-_LONGEST_FOOTER:].tolist()
    rows = [[t for cells in columns if (t := cells[i].as_py().strip())] for i in last]
    end = len(last)
    for k in range(len(last) - 1, 0, -1):
        if len(rows[k]) > 1 or len(columns) == 1:
            break
        set_apart = last[k] > last[k - 1] + 1 and len(columns) > 2
        if REMARK.match(rows[k][0]) or (set_apart and " " in rows[k][0]):
            end = k
    if end > 1 and TOTAL.fullmatch(label := rows[end - 1][0]) and _are_sums(rows[end - 1][1:]):
        n_same = sum(pc.sum(pc.equal(cells, label)).as_py() for cells in columns)
        end -= n_same <= 1
    if footer := rows[end:]:
        notes.append(footer_skipped(n_rows=len(footer), text=footer[0][0]))
    return last[end - 1] + 1 if end else 0


def _are_sums(texts: list[str]) -> bool:
    """Return whether the cells could be sums. A client named Total has dates or words too."""
    return all(parse_number(t) or is_blank(t) or _NO_SUM.fullmatch(t) for t in texts)


def _unique(names: list[str], has_header: bool, notes: list[Note]) -> list[str]:
    unique: list[str] = []
    taken = set(names)
    for position, name in enumerate(names, 1):
        new = name
        if not name or name in unique:
            new = stem = name or f"column {position}"
            copy = 1
            while new in taken:
                copy += 1
                new = f"{stem} ({copy})"
            taken.add(new)
            if has_header:
                renamed = duplicate_column_renamed if name else unnamed_column_named
                notes.append(renamed(position=position, name=new))
        unique.append(new)
    return unique
