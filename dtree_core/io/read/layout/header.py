"""Find where a table starts among a file's first rows, and whether that row holds names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from dtree_core.errors import DataError
from dtree_core.io.read.layout.extra_headers import is_survey_header, n_extra_headers
from dtree_core.io.read.layout.row import Row
from dtree_core.io.read.notes import (
    extra_headers_skipped,
    header_not_found,
    titles_skipped,
    units_skipped,
)
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.date_forms import is_month, looks_like_date
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.text.lists import sample_of, sample_of_lines
from dtree_core.text.notes import Note

#: How many rows are looked at.
HEAD_ROWS = 120
_MOST_UNIT_ROWS = 2


@dataclass(frozen=True)
class Start:
    header: Row | None
    #: The table's first line in the file, whether it holds names or values.
    line: int
    #: Position of the first row after the header and titles.
    body: int
    notes: list[Note]


def find_start(head: Sequence[Row], header_line: int | None) -> Start:
    """Return where the table starts. `header_line` is the user's choice, with 0 for no names."""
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
        first, below = rows[position], rows[position + 1 :]
        named = header_line is None and (n_extra_headers(below) > 0 or _holds_names(first, below))
    notes = []
    if titles := [row for row in rows if row.line < first.line]:
        text = titles[0].cell(titles[0].filled[0])
        notes.append(titles_skipped(text=text, **sample_of_lines([row.line for row in titles])))
    if not named and header_line is None:
        notes.append(header_not_found(line=first.line))
    if not named:
        return Start(None, first.line, head.index(first), notes)
    below = rows[rows.index(first) + 1 :]
    skipped = _under_names(below, notes)
    body = head.index(skipped[-1] if skipped else first) + 1
    if skipped and is_survey_header(below[0], below[1:]):
        # A question with several answers is named once, and each answer under it.
        width = max(len(first.cells), len(below[0].cells))
        first = first._replace(cells=[first.cell(i) or below[0].cell(i) for i in range(width)])
    return Start(first, first.line, body, notes)


def _under_names(below: Sequence[Row], notes: list[Note]) -> Sequence[Row]:
    """Return the rows that still belong to the header."""
    if extra := below[: n_extra_headers(below)]:
        text = extra[0].cell(extra[0].filled[0])
        notes.append(extra_headers_skipped(text=text, **sample_of_lines([r.line for r in extra])))
        return extra
    for position, row in enumerate(below[:_MOST_UNIT_ROWS]):
        body = below[position + 1 :]
        if len(body) < 2 or not _holds_units(row, body):
            return below[:position]
        notes.append(units_skipped(line=row.line, **sample_of([row.cell(i) for i in row.filled])))
    return below[:_MOST_UNIT_ROWS]


def looks_like_prose(rows: Sequence[Row], *, is_spaced: bool) -> bool:
    """Return whether the lines are wordy, with no column of values and no repeated cell."""
    cells = [(i, row.cell(i)) for row in rows for i in row.filled]
    is_wordy = is_spaced or sum(text.count(" ") for _, text in cells) >= 2 * len(rows)
    return bool(rows) and is_wordy and len(set(cells)) == len(cells) and not _value_columns(rows)


def _holds_units(row: Row, body: Sequence[Row]) -> bool:
    """Return whether a row has words above the numbers, and none of the table's values."""
    values = _value_columns(body)
    words = [i for i in row.filled if i not in values]
    if any(_is_value(row.cell(i)) for i in row.filled):
        return False
    if values and not words and all(row.cell(i) in "-–—" for i in row.filled):
        return len(row.cells) > 1
    if any(other.cell(i) == row.cell(i) for i in row.filled for other in body):
        return False
    n_labels = _n_labels(row, values)
    if n_labels != 1:
        return n_labels > 1
    # One word in the only column of numbers may be an odd value, as `3+` is.
    lacks_number = 0 in values and not row.cell(0) and all(other.cell(0) for other in body)
    one_label = len({row.cell(i) for i in row.filled}) == 1
    return (lacks_number and one_label) or (not words and len(row.cells) > len(values))


def _is_value(text: str) -> bool:
    """Return whether this is a number or a date. A month is as often a column's name."""
    return parse_number(text) is not None or (looks_like_date(text) and not is_month(text))


def _value_columns(rows: Sequence[Row]) -> list[int]:
    """Return the columns that hold mostly numbers or dates."""
    sample = rows[-30:]
    found = []
    for i in range(max((len(row.cells) for row in sample), default=0)):
        texts = [text for row in sample if not is_blank(text := row.cell(i))]
        if 2 * sum(map(_is_value, texts)) > len(texts):
            found.append(i)
    return found


def _n_labels(row: Row, columns: list[int]) -> int:
    """Count the words that this row has where the table has numbers or dates."""
    return sum(not is_blank(row.cell(i)) and not _is_value(row.cell(i)) for i in columns)


def _first_of_table(rows: Sequence[Row]) -> int:
    later = rows[len(rows) // 2 :]
    widths = sorted(len(row.filled) for row in later)
    usual = widths[len(widths) // 2]
    values = _value_columns(later)
    for position, (row, following) in enumerate(pairwise(rows)):
        below = rows[position + 1 :]
        if len(row.filled) > 1 and n_extra_headers(below) and not n_extra_headers(below[1:]):
            return position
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
