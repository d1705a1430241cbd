"""Write values as a spreadsheet's cells: numbers and dates as such, and text as text.

Codes with leading zeros, formulas, `N/A`, times with a zone and dates before March 1900 stay as
they were given.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from dtree_core.io.read.values.number_columns import CODE
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.io.write.new_workbook import stored_numbers, stored_value
from dtree_core.schema import READINGS

LONGEST_TEXT = 32_767
#: Excel counts days from the first, and counts rightly from the second.
_DAY_ZERO, _FIRST_DAY = pd.Timestamp("1899-12-30"), pd.Timestamp("1900-03-01")


class Cells:
    """A writer of a workbook's cells, which counts the texts that it had to cut."""

    def __init__(self, book: Workbook) -> None:
        self.book, self.n_cut = book, 0
        self._formats: dict[tuple[Any, ...], Any] = {}

    def format(self, **look: Any) -> Any:
        key = tuple(sorted(look.items()))
        if key not in self._formats:
            self._formats[key] = self.book.add_format(look)
        return self._formats[key]

    def write(self, sheet: Any, row: int, values: Sequence[Any], looks: Sequence[Any]) -> None:
        """Write a row of values from the first column. A blank is None, NaN or an empty text."""
        for column, (value, look) in enumerate(zip(values, looks, strict=True)):
            if isinstance(value, str):
                if value:
                    sheet.write_string(row, column, self.fitted(value), look)
            elif isinstance(value, bool):
                sheet.write_boolean(row, column, value, look)
            elif value is not None and value - value == 0:
                sheet.write_number(row, column, value, look)

    def stored_texts(
        self, texts: pa.Array, typed: Callable[[str], str | bool | float] = str
    ) -> pa.Array:
        """Return the texts as a sheet's `write_block` takes them, each with its `typed` value."""
        encoded, stored = texts.dictionary_encode(), []
        counts = np.bincount(encoded.indices.drop_null().to_numpy())
        for text, n_cells in zip(encoded.dictionary.to_pylist(), counts.tolist(), strict=True):
            stored.append(stored_value(typed(self.fitted(text, n_cells))) if text else None)
        return pa.array(stored, pa.string()).take(encoded.indices)

    def fitted(self, text: str, n_cells: int = 1) -> str:
        """Return the text, cut to the longest that a cell can hold.

        Excel counts a character such as an emoji as two.
        """
        if (
            2 * len(text) <= LONGEST_TEXT
            or len(units := text.encode("utf-16-le")) <= 2 * LONGEST_TEXT
        ):
            return text
        self.n_cut += n_cells
        return units[: 2 * (LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"


@dataclass(frozen=True, eq=False)
class GivenColumn:
    """A column of the user's table, as a workbook's cells.

    A cell is its number where it has one, and otherwise its text as it was given.
    """

    texts: pa.Array
    numbers: np.ndarray | None = None
    number_format: str = "General"

    @classmethod
    def of(cls, cells: pa.ChunkedArray, frame: pd.DataFrame, name: str) -> "GivenColumn":
        """Return the column of these cells. `frame` is what the reader made of them."""
        texts, values = cells.combine_chunks(), frame[name]
        if values.dtype.kind in "iuf":
            numbers = values.to_numpy(np.float64, na_value=np.nan)
            numbers = np.where(_matches(texts, CODE), np.nan, numbers)
            return cls(texts, numbers, _number_format(texts.filter(np.isfinite(numbers))))
        is_time = frame.attrs.get(READINGS, {}).get(name, {}).get("time_of_day")
        if values.dtype.kind != "M" or is_time:
            return cls(texts)
        if values.dt.tz:  # A spreadsheet's dates have no zone.
            return cls(texts)
        dates = values.where(values >= _FIRST_DAY)
        # With its own Timedelta, pandas 2 would count in nanoseconds, and overflow.
        days = ((dates - _DAY_ZERO) / np.timedelta64(1, "D")).to_numpy(np.float64)
        return cls(texts, days, "yyyy-mm-dd hh:mm:ss" if (days % 1 > 0).any() else "yyyy-mm-dd")

    def stored(self, rows: np.ndarray, cells: Cells) -> pa.Array:
        """Return these rows' cells as a sheet's `write_block` takes them."""
        if self.numbers is None:
            return cells.stored_texts(self.texts.take(rows))
        numbers = self.numbers[rows]
        stored = stored_numbers(numbers)
        if (is_number := np.isfinite(numbers)).all():
            return stored
        others = self.texts.take(pa.array(rows, mask=is_number))
        return pc.coalesce(stored, cells.stored_texts(others))

    @property
    def width(self) -> int:
        """Return the column's width in characters."""
        longest = pc.max(pc.utf8_length(self.texts[:1000])).as_py() or 0
        return max(longest, 0 if self.numbers is None else len(self.number_format))


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def _number_format(texts: pa.Array) -> str:
    """Return the Excel format for a column of numbers.

    It keeps a unit in sight, and a long whole number from being shown as 1.2E+11.
    """
    first = texts[0].as_py().strip() if len(texts) else ""
    number = parse_number(first)
    if number and number.unit and pc.all(pc.match_substring(texts, number.unit)).as_py():
        unit = "".join(f"\\{character}" for character in number.unit)
        return f"General{unit}" if first.endswith(number.unit) else f"{unit}#,##0.00####"
    is_long = _matches(texts, r"\d{12}").any() and _matches(texts, r"^-?\d+$").all()
    return "0" if is_long else "General"
