"""Adding cells to the lines of a text file. A line that needs no other change keeps its bytes."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.io.read.conventions import find_conventions
from dtree_core.io.read.formats.decoding import as_utf8, encoding_of
from dtree_core.io.read.formats.delimited import rows_of
from dtree_core.io.read.formats.dialects import unwrapped, wrapped
from dtree_core.io.read.layout.grid import Dialect, Grid, Layout
from dtree_core.io.read.layout.row import Row
from dtree_core.io.write.added_columns import AddedColumns
from dtree_core.io.write.spreadsheet import are_formulas, count_formulas, guarded, is_formula

#: The first line, where it tells Excel the separator.
_SEPARATOR_LINE = re.compile(r'"?sep=."?', re.I)


def encoding_for(file: bytes, placed: AddedColumns, chosen: str | None) -> tuple[str, str | None]:
    """The encoding to write in, and the file's own if it had to be given up."""
    own = codecs.lookup(encoding_of(file, chosen)).name
    distinct = (values.dropna().unique() for _, values in placed.added.items() if _is_text(values))
    text = "".join(map(str, chain(placed.added.columns, *distinct)))
    # Excel knows UTF-8 only by its byte-order mark.
    if file.startswith(codecs.BOM_UTF8) or (not chosen and file.isascii() and not text.isascii()):
        return "utf-8-sig", None
    try:
        text.encode(own)
    except UnicodeEncodeError:
        return "utf-8-sig", own
    return own, None


def count_guarded(file: bytes, placed: AddedColumns, encoding: str | None) -> int:
    layout, dialect = _layout_of(placed.grid)
    # After the first row, only uneven files have lines that the grid lacks.
    end = None if placed.is_whole and not isinstance(layout.rows, range) else layout.rows[0]
    inside = set(layout.rows) if end is None else set()
    records = enumerate(islice(rows_of(as_utf8(file, encoding)[0], dialect), end))
    top = 0 if placed.is_whole else placed.heading.start
    outside = [cell for i, row in records if i >= top and i not in inside for cell in row.cells]
    names = placed.added.columns if placed.grid.names else []
    return (
        sum(map(is_formula, chain(outside, names)))
        + int(_formulas_by_row(placed.grid)[placed.rows].sum())
        + count_formulas(placed.added.set_axis(range(placed.added.shape[1]), axis=1))
    )


def write(file: bytes, placed: AddedColumns, options: Mapping[str, Any], encoding: str) -> bytes:
    grid, (layout, dialect) = placed.grid, _layout_of(placed.grid)
    width, heading, separator = len(grid.columns), placed.heading, dialect.separator
    conventions = find_conventions(grid.columns, grid, options.get("decimal"), None)
    mark = "," if conventions.is_european and conventions.decimal != "." else "."
    ours = zip(*(_texts(values, mark, dialect) for _, values in placed.added.items()), strict=True)
    blanks = [_quoted("", dialect)] * placed.added.shape[1]
    row_at = dict(zip(np.asarray(layout.rows)[placed.rows].tolist(), placed.rows, strict=True))
    has_formula = _formulas_by_row(grid) > 0

    def line_of(cells: Iterable[str]) -> str:
        return separator.join(_quoted(guarded(cell), dialect) for cell in cells)

    written = io.TextIOWrapper(io.BytesIO(), encoding, newline="")
    records = placed.writing(_records(file, options.get("encoding"), dialect))
    for i, (cells, text, ending) in enumerate(records):
        added: Iterable[str] = ()
        if (row := row_at.get(i)) is not None:
            added = next(ours)
            if not cells:
                added = ()
            elif has_formula[row] or len(cells) != width:
                text = line_of(column[row].as_py() for column in grid.columns)
        elif not (placed.is_whole or i in heading or (i == 0 and _SEPARATOR_LINE.fullmatch(text))):
            continue
        elif i == layout.header:
            added = [line_of(placed.added.columns)]
            # R leaves the column of row names out of the header.
            is_even = len(cells) == width or grid.names == ["", *cells]
            if not is_even or any(map(is_formula, cells)):
                text = line_of(cells if is_even else grid.names)
        else:
            is_under_header = layout.header is not None and i > layout.header
            added = blanks if is_under_header and len(cells) == width else ()
            if any(map(is_formula, cells)):
                text = line_of(cells)
        line = separator.join((text, *added))
        written.write((wrapped(line) if dialect.is_wrapped and line else line) + ending)
    return written.detach().getvalue()


def _layout_of(grid: Grid) -> tuple[Layout, Dialect]:
    assert grid.layout
    assert grid.layout.dialect
    return grid.layout, grid.layout.dialect


def _records(
    file: bytes, encoding: str | None, dialect: Dialect
) -> Iterator[tuple[list[str], str, str]]:
    """Each record's cells, its text and its line ending."""
    data = as_utf8(file, encoding)[0]
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    beyond = Row(len(data) + 2, [])
    for row, following in pairwise(chain(rows_of(data, dialect), [beyond])):
        whole = "".join(islice(lines, following.line - row.line))
        text = whole.rstrip("\r\n")
        yield row.cells, unwrapped(text) if dialect.is_wrapped else text, whole[len(text) :]


def _formulas_by_row(grid: Grid) -> np.ndarray:
    counts = np.zeros(len(grid.columns[0]), dtype=np.intp)
    for cells in grid.columns:
        counts += are_formulas(cells)
    return counts


def _is_text(values: pd.Series) -> bool:
    return values.dtype.kind not in "iuf"


def _texts(values: pd.Series, mark: str, dialect: Dialect) -> np.ndarray:
    codes, distinct = pd.factorize(values)
    is_text = _is_text(values)
    texts = [guarded(str(v)) if is_text else str(v).replace(".", mark) for v in distinct.tolist()]
    return np.array([_quoted(text, dialect) for text in (*texts, "")], dtype=object)[codes]


def _quoted(text: str, dialect: Dialect) -> str:
    quote, escape = dialect.quote, dialect.escape
    if escape:
        text = text.replace(escape, escape * 2)
    is_plain = not any(mark in text for mark in (dialect.separator, quote, "\r", "\n"))
    if is_plain and (text or dialect.separator != " "):
        return text
    return quote + text.replace(quote, (escape or quote) + quote) + quote
