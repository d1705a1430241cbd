"""Adding cells to the lines of a text file. A line that needs no other change keeps its bytes."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.io.mapped_text import stream_of
from dtree_core.io.read.formats.decoding import as_utf8
from dtree_core.io.read.formats.delimited import rows_of
from dtree_core.io.read.formats.dialects import unwrapped, wrapped
from dtree_core.io.read.layout.grid import Dialect, Layout
from dtree_core.io.read.layout.row import Row
from dtree_core.io.write.added_columns import AddedColumns
from dtree_core.io.write.spreadsheet import count_formulas, guarded, is_formula
from dtree_core.work import report

#: The first line, where it tells Excel the separator.
_SEPARATOR_LINE = re.compile(r'"?sep=."?', re.I)
_ROWS_AT_ONCE, _BYTES_AT_ONCE = 5_000, 2**20
_TEXT = pa.large_string()


def encoding_for(
    file: bytes, placed: AddedColumns, own: str, *, is_chosen: bool
) -> tuple[str, str | None]:
    """The encoding to write in, and the file's own if it had to be given up."""
    own = codecs.lookup(own).name
    distinct = (values.dropna().unique() for _, values in placed.added.items() if _is_text(values))
    text = "".join(map(str, chain(placed.added.columns, *distinct)))
    # Excel knows UTF-8 only by its byte-order mark.
    if file.startswith(codecs.BOM_UTF8) or (
        not is_chosen and file.isascii() and not text.isascii()
    ):
        return "utf-8-sig", None
    try:
        text.encode(own)
    except UnicodeEncodeError:
        return "utf-8-sig", own
    return own, None


def count_guarded(file: bytes, placed: AddedColumns, encoding: str) -> int:
    layout, dialect = _layout_of(placed)
    # After the first row, only uneven files have lines that the grid lacks.
    end = None if placed.is_whole and not isinstance(layout.rows, range) else layout.rows[0]
    inside = set(layout.rows) if end is None else set()
    records = enumerate(islice(rows_of(as_utf8(file, encoding)[0], dialect), end))
    top = 0 if placed.is_whole else placed.heading.start
    outside = [cell for i, row in records if i >= top and i not in inside for cell in row.cells]
    names = placed.added.columns if placed.outline.header else []
    return (
        sum(map(is_formula, chain(outside, names)))
        + int(placed.outline.n_formulas[placed.rows].sum())
        + count_formulas(placed.added.set_axis(range(placed.added.shape[1]), axis=1))
    )


def write(file: bytes, placed: AddedColumns, own: str, encoding: str) -> Iterator[bytes]:
    """Yield the file in blocks, converted from its `own` encoding."""
    data, (layout, dialect) = as_utf8(file, own)[0], _layout_of(placed)
    if (bounds := _regular_records(data, layout, dialect)) is None:
        texts = _line_by_line(data, placed)
    else:
        texts = chain(_line_by_line(data, placed, layout.rows[0]), _in_blocks(data, bounds, placed))
    return codecs.iterencode(texts, encoding)


def _in_blocks(data: bytes, bounds: np.ndarray, placed: AddedColumns) -> Iterator[str]:
    """Yield the rows of a regular file, where each record is empty or has all its cells."""
    dialect = _layout_of(placed)[1]
    endings = pa.array(["", "\n", "\r", "\r\n"], _TEXT)
    for rows, added in _added_blocks(placed):
        report("Writing the rows", rows[0] / len(bounds))
        own = bounds[rows[0] : rows[-1] + 2]
        buffers = [None, pa.py_buffer(own - own[0]), pa.py_buffer(data[own[0] : own[-1]])]
        whole = pa.Array.from_buffers(_TEXT, len(own) - 1, buffers).take(rows - rows[0])
        texts = pc.ascii_rtrim(whole, "\r\n")
        if (has_formula := placed.outline.n_formulas[rows] > 0).any():
            cells = (column.take(rows[has_formula]).to_pylist() for column in placed.grid.columns)
            safe = [_line_of(row, dialect) for row in zip(*cells, strict=True)]
            texts = pc.replace_with_mask(texts, pa.array(has_formula), pa.array(safe, _TEXT))
        lines = pc.if_else(pc.equal(texts, ""), texts, _joined([texts, added], dialect.separator))
        lf, cr, both = (np.asarray(pc.ends_with(whole, end)) for end in ("\n", "\r", "\r\n"))
        yield "".join(_joined([lines, endings.take(lf + 2 * (cr | both))], "").to_pylist())


def _line_by_line(data: bytes, placed: AddedColumns, n_records: int | None = None) -> Iterator[str]:
    """Yield the first `n_records`, which lie above the rows, or else all of an uneven file."""
    outline, (layout, dialect) = placed.outline, _layout_of(placed)
    width, heading, separator = outline.width, placed.heading, dialect.separator
    ours = chain.from_iterable(added.to_pylist() for _, added in _added_blocks(placed))
    blanks = [_quoted("", dialect)] * placed.added.shape[1]
    rows = placed.rows if n_records is None else placed.rows[:0]
    row_at = dict(zip(np.asarray(layout.rows[:n_records])[rows].tolist(), rows, strict=True))
    line_of = partial(_line_of, dialect=dialect)
    records = placed.writing(islice(_records(data, dialect), n_records))
    for i, (cells, text, ending) in enumerate(records):
        added: Iterable[str] = ()
        if (row := row_at.get(i)) is not None:
            added = [next(ours)]
            if not cells:
                added = ()
            elif outline.n_formulas[row] or len(cells) != width:
                text = line_of(column[row].as_py() for column in placed.grid.columns)
        elif not (placed.is_whole or i in heading or (i == 0 and _SEPARATOR_LINE.fullmatch(text))):
            continue
        elif i == layout.header:
            added = [line_of(placed.added.columns)]
            # R leaves the column of row names out of the header.
            is_even = len(cells) == width or outline.header == ["", *cells]
            if not is_even or any(map(is_formula, cells)):
                text = line_of(cells if is_even else outline.header)
        else:
            is_under_header = layout.header is not None and i > layout.header
            added = blanks if is_under_header and len(cells) == width else ()
            if any(map(is_formula, cells)):
                text = line_of(cells)
        line = separator.join((text, *added))
        yield (wrapped(line) if dialect.is_wrapped and line else line) + ending


def _layout_of(placed: AddedColumns) -> tuple[Layout, Dialect]:
    layout = placed.outline.layout
    assert layout
    assert layout.dialect
    return layout, layout.dialect


def _regular_records(data: bytes, layout: Layout, dialect: Dialect) -> np.ndarray | None:
    """Return where each of the grid's rows starts and the last ends, or None if they are uneven."""
    if not isinstance(layout.rows, range):
        return None
    starts = _line_starts(data)
    if len(starts) != layout.rows.stop:  # Some cell holds a line break.
        starts = starts[[row.line - 1 for row in rows_of(data, dialect)]]
    if len(starts) != layout.rows.stop:
        return None
    return np.append(starts[layout.rows.start :], len(data))


def _line_starts(data: bytes) -> np.ndarray:
    """Return where each line starts. A line ends in CR, LF or both."""
    starts = [np.zeros(1, np.int64)]
    for first in range(0, len(data), _BYTES_AT_ONCE):
        block = np.frombuffer(data[first : first + _BYTES_AT_ONCE + 1], np.uint8)
        this, following = block[:-1], block[1:]
        is_end = (this == ord("\n")) | ((this == ord("\r")) & (following != ord("\n")))
        starts.append(first + 1 + np.flatnonzero(is_end))
    return np.concatenate(starts)


def _records(data: bytes, dialect: Dialect) -> Iterator[tuple[list[str], str, str]]:
    """Each record's cells, its text and its line ending."""
    lines = io.TextIOWrapper(stream_of(data), "utf-8", newline="")
    beyond = Row(len(data) + 2, [])
    for row, following in pairwise(chain(rows_of(data, dialect), [beyond])):
        whole = "".join(islice(lines, following.line - row.line))
        text = whole.rstrip("\r\n")
        yield row.cells, unwrapped(text) if dialect.is_wrapped else text, whole[len(text) :]


def _added_blocks(placed: AddedColumns) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """Yield some of the grid's rows at a time, and the added cells of each as one text."""
    dialect, mark = _layout_of(placed)[1], placed.outline.decimal
    for start in range(0, len(placed.added), _ROWS_AT_ONCE):
        block = placed.added.iloc[start : start + _ROWS_AT_ONCE]
        columns = [_texts(values, mark, dialect) for _, values in block.items()]
        yield block.index.to_numpy(), _joined(columns, dialect.separator)


def _joined(columns: list[pa.Array], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*columns, pa.scalar(separator, _TEXT))


def _line_of(cells: Iterable[str], dialect: Dialect) -> str:
    return dialect.separator.join(_quoted(guarded(cell), dialect) for cell in cells)


def _is_text(values: pd.Series) -> bool:
    return values.dtype.kind not in "iuf"


def _texts(values: pd.Series, mark: str, dialect: Dialect) -> pa.Array:
    codes, distinct = pd.factorize(values)
    is_text = _is_text(values)
    texts = [guarded(str(v)) if is_text else str(v).replace(".", mark) for v in distinct.tolist()]
    cells = pa.array([_quoted(text, dialect) for text in ("", *texts)], _TEXT)
    return cells.take(codes + 1)


def _quoted(text: str, dialect: Dialect) -> str:
    quote, escape = dialect.quote, dialect.escape
    if escape:
        text = text.replace(escape, escape * 2)
    is_plain = not any(mark in text for mark in (dialect.separator, quote, "\r", "\n"))
    if is_plain and (text or dialect.separator != " "):
        return text
    return quote + text.replace(quote, (escape or quote) + quote) + quote
