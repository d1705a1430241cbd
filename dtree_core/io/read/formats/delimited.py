"""Delimited text: CSV and its relatives.

Arrow splits regular files into cells, because it rejects short rows and pandas does not. Files with
uneven rows go through the `csv` module, which gives line numbers.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from dtree_core.errors import DataError
from dtree_core.io.mapped_text import blocks_of, stream_of
from dtree_core.io.read import limits
from dtree_core.io.read.formats.dialects import SAMPLE_BYTES, sniff, spaced, unwrapped
from dtree_core.io.read.layout.grid import REMARK, Dialect, Grid, Layout, to_columns
from dtree_core.io.read.layout.header import HEAD_ROWS, find_start, looks_like_prose
from dtree_core.io.read.layout.inserted_rows import holds_values, is_wording
from dtree_core.io.read.layout.row import Row
from dtree_core.io.read.layout.stand_ins import with_stand_ins
from dtree_core.io.read.notes import (
    lines_unwrapped,
    may_not_be_table,
    remarks_skipped,
    repeated_tabs_merged,
    row_names_guessed,
    separator_guessed,
    short_rows_padded,
)
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.text.lists import sample_of_lines, separator_name
from dtree_core.text.notes import Note
from dtree_core.text.phrases import counted
from dtree_core.work import interruptible

_BLOCK = limits.MEGABYTE
#: Read after the last line. A quote that is never closed swallows it.
_END = "\0"
#: In characters. The `csv` module has one limit for the process, and 131,072 is too few.
_LONGEST_CELL = 2**24
csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


def read_delimited(
    data: bytes,
    separator: str | None,
    header_line: int | None,
    is_wanted: Callable[[str], bool] | None = None,
) -> Grid:
    """Return the grid of a text in UTF-8. A column that is not wanted may hold stand-ins."""
    notes = []
    declared = re.match(rb'"?sep=([ -~\t])"?[,;\t]*(?=[\r\n])', data, re.I)
    if declared:
        data = data[declared.end() :]  # Its line ending stays, and so do the line numbers.
    dialect = sniff(data, separator or (declared[1].decode() if declared else None))
    if not separator and dialect.separator != "," and dialect.separator.encode() in data:
        notes.append(separator_guessed(separator=dialect.separator))
    if dialect.is_wrapped:
        notes.append(lines_unwrapped())
    return _read_as(data, dialect, header_line, notes, is_wanted)


def _read_as(
    data: bytes,
    dialect: Dialect,
    header_line: int | None,
    said: list[Note],
    is_wanted: Callable[[str], bool] | None = None,
) -> Grid:
    notes = list(said)
    head = list(islice(rows_of(data, dialect), HEAD_ROWS + (header_line or 0)))
    limits.COLUMNS.check(max((len(row.filled) for row in head), default=0))
    start = find_start(head, header_line)
    names = start.header.cells if start.header else []
    body = [row for row in head[start.body :] if row.filled]
    if _has_row_names(names, body, data, dialect, notes):
        names = ["", *names]
    width = len(names) or Counter(len(row.cells) for row in body).most_common(1)[0][0]
    notes += start.notes
    n_titles = sum(bool(row.filled) for row in head[: start.body] if row.line < start.line)
    is_spaced = dialect.separator == " "
    if (
        width > 1
        and not header_line
        and (n_titles > len(body) or looks_like_prose(body, is_spaced=is_spaced))
    ):
        notes.append(may_not_be_table())

    most_rows = min(limits.ROWS.value, limits.CELLS.value // width)
    if body and len(data) > most_rows:
        _check_rows(_n_line_ends(data, dialect.quote, most_rows) - body[0].line, width)
    gather = (
        partial(with_stand_ins, header=names, is_wanted=is_wanted) if is_wanted and names else None
    )
    columns = _regular_columns(data, dialect, body[0].line, width, gather) if body else None
    if columns is None:
        rows = list(islice(rows_of(data, dialect), start.body, start.body + most_rows + 1))
        _check_rows(len(rows), width)
        if dialect.separator == "\t" and _tabs_are_doubled(rows, start.header, width):
            merging = replace(dialect, merges_tabs=True)
            return _read_as(data, merging, header_line, [*said, repeated_tabs_merged()])
        needed = start.header.filled[-1] + 1 if start.header else width
        kept = _checked(rows, needed, width, dialect, notes)
        columns = to_columns([row.cells for row in kept], width)
        lines = [row.line for row in rows]
        places: range | np.ndarray = start.body + np.searchsorted(lines, [r.line for r in kept])
    else:
        places = range(first := head.index(body[0]), first + len(columns[0]))
    header = [row.line for row in head].index(start.line) if start.header else None
    return Grid(
        names,
        columns,
        notes,
        point_is_usual=dialect.separator == ",",
        separator=dialect.separator,
        layout=Layout(header, places, dialect),
    )


def _check_rows(n_rows: int, width: int) -> None:
    limits.ROWS.check(n_rows)
    limits.CELLS.check(n_rows * width)


def rows_of(data: bytes, dialect: Dialect) -> Iterator[Row]:
    text: Iterator[str] = io.TextIOWrapper(stream_of(data), encoding="utf-8", newline=None)
    if dialect.is_wrapped:
        text = map(unwrapped, text)
    if dialect.separator == " ":
        text = (spaced(line) + "\n" for line in text)
    reader = csv.reader(
        chain(interruptible(text), [_END]),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=dialect.separator == " " or _pads_quotes(data, dialect),
    )
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            yield Row(line, list(filter(None, cells)) if dialect.merges_tabs else cells)
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(
            f"Line {line:,} starts a cell of over {_LONGEST_CELL:,} characters. Shorten it, or "
            "close the quote that it opens."
        ) from None
    raise DataError(f"Line {line:,} opens a quote that is never closed. Close it or remove it.")


def _pads_quotes(data: bytes, dialect: Dialect) -> bool:
    quote = dialect.quote.encode()
    return quote in data and dialect.separator.encode() + b" " + quote in data


def _has_row_names(
    names: list[str], body: list[Row], data: bytes, dialect: Dialect, notes: list[Note]
) -> bool:
    """Return whether the header lacks a first column of row names, as R's `write.table` does."""
    if not (names and body):
        return False
    if not all(len(row.cells) == len(names) + 1 and row.cell(len(names)) for row in body):
        return False
    labels = [row.cell(0) for row in body]
    if labels == [str(number) for number in range(1, len(body) + 1)]:
        return True
    if len(set(labels)) < len(labels):
        return False
    if f'\n"{labels[0]}"{dialect.separator}'.encode() in data[:SAMPLE_BYTES]:
        return True
    # Unquoted, the extra cell is as likely to come from a comma in a name or a number.
    if dialect.separator not in " \t" or any(map(parse_number, labels)):
        return False
    notes.append(row_names_guessed(text=labels[0]))
    return True


def _tabs_are_doubled(rows: list[Row], header: Row | None, width: int) -> bool:
    """Return whether uneven rows become even once each run of tabs counts as one."""
    filled = [row for row in rows if row.filled]
    if all(row.filled[-1] + 1 == width for row in filled):
        return False
    every = [header, *filled] if header else filled
    has_gap = any("" in row.cells[: row.filled[-1]] for row in every)
    return has_gap and len({len(row.cells) - row.cells.count("") for row in every}) == 1


def _regular_columns(
    data: bytes,
    dialect: Dialect,
    first_line: int,
    width: int,
    gather: Callable[..., list[pa.ChunkedArray]] | None,
) -> list[pa.ChunkedArray] | None:
    """Return the columns by Arrow's fast reader, or None if the rows differ in length.

    With `gather`, they are what that makes of the batches of rows, which are read one at a time.
    """
    is_rewritten = dialect.separator == " " or dialect.is_wrapped or dialect.merges_tabs
    if is_rewritten or _pads_quotes(data, dialect):
        return None
    quote = dialect.quote.encode()
    n_quotes = _occurrences(quote, data)
    if n_quotes % 2:
        return None
    names = [str(i) for i in range(width)]
    try:
        table = (arrow_csv.open_csv if gather else arrow_csv.read_csv)(
            pa.BufferReader(data) if isinstance(data, bytes) else stream_of(data),
            arrow_csv.ReadOptions(column_names=names, skip_rows=first_line - 1, block_size=_BLOCK),
            arrow_csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote,
                escape_char=dialect.escape or False,
                newlines_in_values=bool(n_quotes),
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        columns = gather(table) if gather else table.columns
    except pa.ArrowInvalid:
        return None
    pa.default_memory_pool().release_unused()  # The parser took a third as much again.
    return columns


def _blocks(data: bytes) -> Iterator[np.ndarray]:
    return (np.frombuffer(block, np.uint8) for block in blocks_of(data, _BLOCK))


def _occurrences(byte: bytes, data: bytes) -> int:
    """Count a byte, faster than `bytes.count` does, while other threads can run."""
    blocks = _blocks(data) if byte in data else ()
    return int(sum(np.count_nonzero(block == ord(byte)) for block in blocks))


def _n_line_ends(data: bytes, quote: str, most_rows: int) -> int:
    """Count the line ends, without those in quotes if there are more than `most_rows`."""
    end = b"\n" if b"\n" in data else b"\r"
    if (n_ends := _occurrences(end, data)) <= most_rows:
        return n_ends
    n_ends, inside = 0, False
    for block in _blocks(data):
        quoted = np.logical_xor.accumulate(block == ord(quote)) ^ inside
        n_ends += int(np.count_nonzero((block == ord(end)) & ~quoted))
        inside = quoted[-1]
    return n_ends


def _checked(
    rows: list[Row], needed: int, width: int, dialect: Dialect, notes: list[Note]
) -> list[Row]:
    """Return the rows without the remarks. Raises `DataError` if a row seems damaged."""

    def fault(row: Row, remedy: str) -> DataError:
        return DataError(
            f"Line {row.line:,} has {counted(len(row.cells), 'cell')} separated by "
            f"{separator_name(dialect.separator)}, but the table has "
            f"{counted(needed, 'column')}. {remedy}"
        )

    # Lone cells after an empty line at the end are remarks, and so are lone `#` lines anywhere.
    end = len(rows)
    for i in range(len(rows) - 1, 0, -1):
        if rows[i].filled and len(rows[i].cells) >= needed:
            break
        if rows[i].filled and not rows[i - 1].filled and len(rows[i].cells) == 1:
            end = i
    starts_with_values = holds_values([r.cell(0) for r in rows[:HEAD_ROWS] if len(r.cells) > 1])
    kept, short, remarks = [], [], []
    for i, row in enumerate(rows):
        if any(text.strip() for text in row.cells[width:]):
            raise fault(row, "Put quotes round any text that holds the separator.")
        if len(row.cells) < needed and row.filled:
            if i >= end or REMARK.match(row.cell(0)):
                remarks.append(row)
                continue
            is_sentence = len(row.cells) == 1 and " " in row.cell(0) and is_wording(row.cell(0))
            if not (is_sentence and starts_with_values):  # `tidy` skips that, as a remark.
                short.append(row)
        kept.append(row)
    if short:
        # Some programs never write the empty cells that end a row. One short row is damage.
        last = next(row for row in reversed(kept) if row.filled)
        shortest = min((len(row.cells) for row in short if row is not last), default=needed)
        if len(short) == 1 or len(last.cells) < shortest:
            culprit = short[0] if len(short) == 1 else last
            raise fault(culprit, "The line seems cut short: complete it or remove it.")
        notes.append(short_rows_padded(**sample_of_lines([row.line for row in short])))
    if remarks:
        skipped = sample_of_lines([row.line for row in remarks])
        notes.append(remarks_skipped(text=remarks[0].cell(0), **skipped))
    return kept
