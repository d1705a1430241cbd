"""Find the subtotals and remarks that people insert among a table's rows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.date_forms import looks_like_date
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.work import interruptible

_TOTAL = r"((sub|sous|grand)[- ]?)?totals?|(zwischen)?summe|gesamt|ergebnis"
#: `Subtotal North`, or `North Total` as Excel writes it.
_LABEL = rf"(?i)^\s*({_TOTAL})\b|\b({_TOTAL})\W*$"
_SUBTOTAL = re.compile(r"(sub|sous)[- ]?total|zwischensumme", re.I)
#: A subtotal's label is looked for in this many columns from the left.
_LABEL_COLUMNS = 3
_SAMPLE_ROWS = 200
#: A table has subtotals only if some of them are among this many rows from the top.
TRIAL_ROWS = 20_000


def find_remarks(columns: Sequence[pa.ChunkedArray], is_data: np.ndarray) -> dict[int, str]:
    """Return the text of each row that holds only words, in a column of numbers or dates."""
    rows, only_column = _rows_with_one_cell(columns, is_data)
    if not len(rows) or 2 * len(rows) > is_data.sum():
        return {}
    is_other = is_data.copy()
    is_other[rows] = False
    others = np.flatnonzero(is_other)[:_SAMPLE_ROWS]
    remarks = {}
    for position in np.unique(only_column):
        cells, own = columns[position], rows[only_column == position]
        if holds_values(cells.take(others).to_pylist()):
            for row, text in zip(own.tolist(), cells.take(own).to_pylist(), strict=True):
                # Beside a single blank, one word is as likely to be an odd value.
                if is_wording(text) and (len(columns) > 2 or " " in text.strip()):
                    remarks[row] = text.strip()
    return dict(sorted(remarks.items()))


def holds_values(texts: Sequence[str]) -> bool:
    """Return whether at least nine in ten of the filled cells are numbers or dates."""
    filled = [text for text in texts if not is_blank(text)]
    return len(filled) > 1 and 10 * sum(map(_is_value, filled)) >= 9 * len(filled)


def is_wording(text: str) -> bool:
    """Return whether a cell has a word, and is no number, date or blank marker."""
    return bool(re.search(r"[^\W\d_]{3}", text)) and not is_blank(text) and not _is_value(text)


def _is_value(text: str) -> bool:
    return parse_number(text) is not None or looks_like_date(text)


def _rows_with_one_cell(
    columns: Sequence[pa.ChunkedArray], is_data: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows that have exactly one filled cell, and that cell's column."""
    rows = np.flatnonzero(is_data)
    only_column = np.full(len(rows), -1, np.int32)
    for position, cells in enumerate(columns):
        if not len(rows):
            break
        part = cells if len(rows) == len(cells) else cells.take(rows)
        is_filled = pc.not_equal(pc.utf8_trim_whitespace(part), "").to_numpy()
        stays = ~is_filled | (only_column < 0)
        rows, only_column = rows[stays], np.where(is_filled, position, only_column)[stays]
    return rows[only_column >= 0], only_column[only_column >= 0]


def find_subtotals(
    columns: Sequence[pa.ChunkedArray], is_data: np.ndarray
) -> tuple[dict[int, str], list[str]]:
    """Return the label of each row that is named as a total, and adds up the rows above or below.

    The sums tell a subtotal from a client named Total, or a film named Total Recall. Also returns
    the labels that can only mean a subtotal, of the rows that add up nothing.
    """
    if not (first := total_labels(columns, is_data[:TRIAL_ROWS])):
        return {}, []
    labels = total_labels(columns, is_data)
    found = {row: labels.pop(row) for row in _adding_up(columns, is_data, first, labels)}
    return found, list(filter(_SUBTOTAL.search, dict.fromkeys(labels.values())))


def _adding_up(
    columns: Sequence[pa.ChunkedArray],
    is_data: np.ndarray,
    first_labels: dict[int, str],
    labels: dict[int, str],
) -> list[int]:
    """Return the labelled rows that hold sums, in the first column where the first of them do."""
    first, rows = (np.array(sorted(each), dtype=np.intp) for each in (first_labels, labels))
    is_term = is_data.copy()
    is_term[rows] = False
    for are_sums, cells in interruptible(list(product((_are_sums, _are_sums_below), columns))):
        stated = map(parse_number, cells.take(first[:_SAMPLE_ROWS]).to_pylist())
        if any(stated) and are_sums(cells, first, is_term[:TRIAL_ROWS]).any():
            return rows[are_sums(cells, rows, is_term)].tolist()
    return []


def total_labels(columns: Sequence[pa.ChunkedArray], is_data: np.ndarray) -> dict[int, str]:
    """Return the label of each row that is named as a total, as far down as `is_data` goes."""
    labels: dict[int, str] = {}
    for column in columns[:_LABEL_COLUMNS]:
        cells = column[: len(is_data)]
        rows = np.flatnonzero(pc.match_substring_regex(cells, _LABEL).to_numpy() & is_data)
        if len(rows):
            labels |= zip(rows.tolist(), map(str.strip, cells.take(rows).to_pylist()), strict=True)
    return {row: label for row, label in labels.items() if not _has_own_date(columns, row)}


def _has_own_date(columns: Sequence[pa.ChunkedArray], row: int) -> bool:
    """Return whether a row has a date that the row above lacks. A total can only repeat one."""
    pairs = ((cells[row].as_py(), cells[max(row - 1, 0)].as_py()) for cells in columns)
    return any(
        own != above and not parse_number(own) and looks_like_date(own) for own, above in pairs
    )


def is_bare_total(label: str) -> bool:
    """Return whether a label is the word alone, which could also be a category."""
    return label.lower() in ("total", "totals", "gesamt")


def _are_sums(cells: pa.ChunkedArray, totals: np.ndarray, is_term: np.ndarray) -> np.ndarray:
    """Return which of these rows hold the sum of the rows above, or none unless most do."""
    end = totals[-1] + 1
    n_terms = np.diff(np.cumsum(is_term[:end])[totals], prepend=0)
    for values in _values_by_mark(cells[:end]):
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.diff(np.cumsum(values * is_term[:end])[totals], prepend=0)
            # Terms with decimals may have been rounded after they were added.
            step = _rounding_step(values)
            slack = np.minimum(step * (n_terms + 1) / 2, np.abs(sums) / 50) + 1e-8
            is_sum = np.isclose(values[totals], sums, rtol=1e-3 if step else 1e-12, atol=slack)
        is_telling = is_sum & (sums != 0)
        if (is_telling & (n_terms > 1)).any() and 2 * is_telling.sum() > np.count_nonzero(n_terms):
            # A total right under another adds up several groups.
            is_of_groups = (n_terms == 0) & (values[totals] >= np.roll(values[totals], 1))
            return is_sum | is_of_groups
    return np.zeros(len(totals), dtype=bool)


def _are_sums_below(cells: pa.ChunkedArray, totals: np.ndarray, is_term: np.ndarray) -> np.ndarray:
    """Return which of these rows hold the sum of the rows below, or none unless most do."""
    last = len(is_term) - 1
    return _are_sums(cells.take(np.arange(last, -1, -1)), last - totals[::-1], is_term[::-1])[::-1]


def _rounding_step(values: np.ndarray) -> float:
    """Return the worth of the numbers' last decimal place, or 0 if they are all whole."""
    places = next((n for n in range(6) if (values.round(n) == values).all()), 6)
    return 10.0**-places if places else 0.0


def _values_by_mark(cells: pa.ChunkedArray) -> list[np.ndarray]:
    """Return the column's numbers under each decimal mark that could apply, with 0 for the rest."""
    with suppress(pa.ArrowInvalid):
        plain = pc.if_else(pc.equal(cells, ""), "0", cells).cast(pa.float64())
        return [np.nan_to_num(plain.to_numpy())]
    encoded = cells.combine_chunks().dictionary_encode()
    numbers = [parse_number(text) for text in interruptible(encoded.dictionary.to_pylist())]
    by_mark = ([number.value(mark) if number else 0.0 for number in numbers] for mark in ".,")
    return [np.nan_to_num(values)[encoded.indices.to_numpy()] for values in by_mark]
