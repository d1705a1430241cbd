"""Where a table starts among the first rows of a file, and whether that row holds names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from dtree_core.data.reading.blanks import is_blank
from dtree_core.data.reading.dates import looks_like_date
from dtree_core.data.reading.notes import header_not_found, titles_skipped, units_skipped
from dtree_core.data.reading.numbers import parse_number
from dtree_core.data.reading.wording import sample_of, sample_of_lines
from dtree_core.errors import DataError
from dtree_core.notes import Note

#: How many rows are looked at.
HEAD_ROWS = 120


class Row(NamedTuple):
    #: Where the row starts in the file, from 1.
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [i for i, text in enumerate(self.cells) if text.strip()]

    def cell(self, i: int) -> str:
        return self.cells[i].strip() if i < len(self.cells) else ""


@dataclass(frozen=True)
class Start:
    header: Row | None
    #: Position of the first row after the header and titles.
    body: int
    notes: list[Note]


def find_start(head: Sequence[Row], header_line: int | None) -> Start:
    """`header_line` is the user's choice: a line number, or 0 for a table without names."""
    rows = [row for row in head if row.filled]
    if not rows:
        raise DataError("The file is empty. Choose one with a row of names and rows of values.")
    if header_line:
        first = next((row for row in rows if row.line == header_line), None)
        if first is None:
            raise DataError(f"Line {header_line} holds no column names. Choose another line.")
        named = True
    else:
        position = _first_of_table(rows)
        first = rows[position]
        named = header_line is None and _holds_names(first, rows[position + 1 :])
    notes = []
    if titles := [row for row in rows if row.line < first.line]:
        text = titles[0].cell(titles[0].filled[0])
        notes.append(titles_skipped(text=text, **sample_of_lines([row.line for row in titles])))
    if not named and header_line is None:
        notes.append(header_not_found(line=first.line))
    body = rows[rows.index(first) + 1 :]
    if named and len(body) > 2 and _holds_units(body[0], body[1:]):
        texts = [body[0].cell(i) for i in body[0].filled]
        notes.append(units_skipped(line=body[0].line, **sample_of(texts)))
        return Start(first, head.index(body[0]) + 1, notes)
    return Start(first if named else None, head.index(first) + named, notes)


def _holds_units(row: Row, body: Sequence[Row]) -> bool:
    """Words above the numbers, no number, and nothing that could be one of the table's values."""
    values = _value_columns(body)
    words = [i for i in row.filled if i not in values]
    if any(_is_value(row.cell(i)) for i in row.filled):
        return False
    if values and not words and all(row.cell(i) in "-–—" for i in row.filled):
        return len(row.cells) > 1
    if any(other.cell(i) == row.cell(i) for i in row.filled for other in body):
        return False
    n_labels = _n_labels(row, values)
    # One word in the only column of numbers may be an odd value, as `3+` is.
    return n_labels >= 2 or (n_labels == 1 and not words and len(row.cells) > len(values))


def _is_value(text: str) -> bool:
    return parse_number(text) is not None or looks_like_date(text)


def _value_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that hold mostly numbers or dates."""
    sample = rows[-30:]
    found = []
    for i in range(max((len(row.cells) for row in sample), default=0)):
        texts = [text for row in sample if not is_blank(text := row.cell(i))]
        if 2 * sum(map(_is_value, texts)) > len(texts):
            found.append(i)
    return found


def _n_labels(row: Row, columns: list[int]) -> int:
    """How many words this row has where the table has numbers or dates."""
    return sum(not is_blank(row.cell(i)) and not _is_value(row.cell(i)) for i in columns)


def _first_of_table(rows: Sequence[Row]) -> int:
    later = rows[len(rows) // 2 :]
    widths = sorted(len(row.filled) for row in later)
    usual = widths[len(widths) // 2]
    values = _value_columns(later)
    for position, (row, following) in enumerate(pairwise(rows)):
        n_filled, n_next = len(row.filled), len(following.filled)
        lacks_index_name = row.filled == following.filled[1:]
        if 2 * n_filled <= usual and not lacks_index_name:
            continue
        set_apart = following.line > row.line + 1 and not row.cells[-1].count("\n")
        remark = row.cell(0).startswith("#") and not following.cell(0).startswith("#")
        names_follow = bool(values) and _n_labels(following, values) == len(values)
        if names_follow and (n_next > n_filled or set_apart or remark):
            continue
        if set_apart and n_next > n_filled and not lacks_index_name:
            continue
        if row.cell(0).startswith("# ") and following.cell(0).startswith("# "):
            continue
        return position
    return len(rows) - 1


def _holds_names(first: Row, body: Sequence[Row]) -> bool:
    body = [row for row in body if row.cells != first.cells]
    if not body:
        return not all(_is_value(first.cell(i)) for i in first.filled)
    values = _value_columns(body)
    if _n_labels(first, values):
        return True
    words = [i for i in first.filled if i not in values]
    below = {i: {row.cell(i).lower() for row in body} for i in words}
    recurring = [i for i in words if first.cell(i).lower() in below[i]]
    numbers = [first.cell(i) for i in values if not is_blank(first.cell(i))]
    if not numbers:
        return len(recurring) <= 0.8 * len(words)

    # Numbers above numbers are data, unless they are years or positions, or the words disagree.
    if len(first.cells) > 2 and numbers == [str(i) for i in values] and not recurring:
        return True
    if all(map(_is_year, numbers)) and not any(_is_year(body[0].cell(i)) for i in values):
        return True
    repetitive = [i for i in words if 4 * len(below[i]) <= len(body)]
    return bool(repetitive) and not recurring


def _is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal() and 1900 <= int(text) <= 2100
