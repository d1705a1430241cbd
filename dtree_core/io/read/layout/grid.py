"""A table's cells as text, and what must go before they are typed: empty rows, footers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.errors import DataError
from dtree_core.io.read import limits
from dtree_core.io.read.notes import (
    duplicate_column_renamed,
    empty_rows_skipped,
    footer_skipped,
    repeated_headers_skipped,
    unnamed_column_named,
)
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.text.notes import Note

_TOTAL = re.compile(r"(grand )?(totals?|totaux|sum|somme|summe|gesamt)( général)? ?:?", re.I)
_NO_SUM = re.compile(rf"\W+|x|alle?|tous|toutes|{_TOTAL.pattern}", re.I)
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
    #: Whether its dates have the day first, if it declares that.
    day_first: bool | None = None
    #: With it, columns can be added to the file itself.
    layout: Layout | None = None


def to_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Rows cut or padded to one width."""
    columns = list(zip_longest(*rows, fillvalue=""))[:width]
    columns += [("",) * len(rows)] * (width - len(columns))
    return [pa.chunked_array([column], pa.string()) for column in columns]


def tidy(grid: Grid) -> tuple[dict[str, pa.ChunkedArray], list[Note], np.ndarray]:
    """The columns under unique names, without the rows and columns that hold no data.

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
    if not keep.any():
        raise DataError("The file has column names but no rows. Add the rows under the names.")
    if not keep.all():
        columns = [cells.filter(keep) for cells in columns]
    return dict(zip(_unique(names, bool(given), notes), columns, strict=True)), notes, keep


def _rows_equal(columns: list[pa.ChunkedArray], texts: list[str]) -> np.ndarray:
    """Positions of the rows that hold exactly these texts, spaces aside."""
    rows = None
    for cells, text in zip(columns, texts, strict=True):
        trimmed = pc.utf8_trim_whitespace(cells if rows is None else cells.take(rows))
        same = np.flatnonzero(pc.equal(trimmed, text).to_numpy())
        rows = same if rows is None else rows[same]
        if not len(rows):
            break
    return np.empty(0, dtype=np.intp) if rows is None else rows


def _are_repeats(columns: list[pa.ChunkedArray], rows: np.ndarray) -> bool:
    """Surveys name a column after one of its answers, so a row can equal the header by chance."""
    return any(
        pc.sum(pc.equal(cells, cells[int(rows[0])])).as_py() == len(rows) for cells in columns
    )


def _footer_start(columns: list[pa.ChunkedArray], filled: np.ndarray, notes: list[Note]) -> int:
    """Where the data ends: before a row of totals, and before remarks in a cell of their own."""
    last = np.flatnonzero(filled)[-_LONGEST_FOOTER:].tolist()
    rows = [[t for cells in columns if (t := cells[i].as_py().strip())] for i in last]
    end = len(last)
    for k in range(len(last) - 1, 0, -1):
        if len(rows[k]) > 1 or len(columns) == 1:
            break
        set_apart = last[k] > last[k - 1] + 1 and len(columns) > 2
        if REMARK.match(rows[k][0]) or (set_apart and " " in rows[k][0]):
            end = k
    if end > 1 and _TOTAL.fullmatch(label := rows[end - 1][0]) and _are_sums(rows[end - 1][1:]):
        n_same = sum(pc.sum(pc.equal(cells, label)).as_py() for cells in columns)
        end -= n_same <= 1
    if footer := rows[end:]:
        notes.append(footer_skipped(n_rows=len(footer), text=footer[0][0]))
    return last[end - 1] + 1 if end else 0


def _are_sums(texts: list[str]) -> bool:
    """A row of totals has no date or words of its own, as a client named Total has."""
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
