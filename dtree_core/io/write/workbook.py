"""Workbooks that must be written afresh: some rows of any workbook, or an xls or ods file."""

import io
import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from dtree_core.io.read import limits
from dtree_core.io.read.formats.workbook import ODS_DURATION
from dtree_core.io.read.formats.xls_looks import Looks
from dtree_core.io.write.added_columns import AddedColumns, free_names
from dtree_core.io.write.new_workbook import new_workbook
from dtree_core.io.write.sheet_looks import (
    NumberFormat,
    cell_looks,
    column_widths,
    older_looks,
    percent_formats,
)
from dtree_core.io.write.spreadsheet import typed_label
from dtree_core.work import report

_LONGEST_TEXT, _LONGEST_SHEET_NAME = 32_767, 31
_NOT_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\\x00-\x1f]|^'|'$")
#: Excel has no earlier date, so one is written as text.
_FIRST_YEAR = 1900
_PLAIN, _HIDDEN = Looks([], [], []), {"hidden": True}
_TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def added_rows(placed: AddedColumns) -> dict[int, list[Any]]:
    """Return the values to add to each row of the sheet, from 0. A blank is None."""
    layout, added = placed.grid.layout, placed.added
    assert layout

    @cache
    def from_text(text: str) -> Any:
        return typed_label(text[:_LONGEST_TEXT])

    def stored(value: Any) -> Any:
        if isinstance(value, str):
            return from_text(value)
        return str(value) if isinstance(value, float) and math.isinf(value) else value

    values = added.astype(object).where(added.notna(), None).to_numpy().tolist()
    pairs = zip(placed.rows, values, strict=True)
    rows = {layout.rows[row]: list(map(stored, cells)) for row, cells in pairs}
    if layout.header is not None:
        rows[layout.header] = [name[:_LONGEST_TEXT] for name in added.columns]
    return rows


def count_hidden_columns(file: bytes, placed: AddedColumns) -> int:
    widths = column_widths(file, _sheet_of(placed), len(placed.grid.columns))
    return sum(not width for width in widths.values())


def write_some_rows(file: bytes, placed: AddedColumns) -> bytes:
    """Return a new workbook of one sheet: the header and these rows, without hidden columns."""
    layout, name, n_columns = placed.grid.layout, _sheet_of(placed), len(placed.grid.columns)
    assert layout
    kept = [*placed.heading, *(layout.rows[row] for row in placed.rows)]
    rows = _values(CalamineWorkbook.from_filelike(io.BytesIO(file)), name, is_table=True)
    widths, added = column_widths(file, name, n_columns), added_rows(placed)
    formats, errors = cell_looks(file, name, set(kept), n_columns)
    shown = [column for column in range(n_columns) if widths.get(column) != 0]
    with new_workbook(written := io.BytesIO()) as book:
        sheet = _Sheet(book, _sheet_names([name])[0])
        for place, column in enumerate(shown):
            if column in widths:
                sheet.sheet.set_column(place, place, widths[column])
        for row in placed.writing(kept, len(kept)):
            values = [errors.get((row, column), rows[row][column]) for column in shown]
            looks = [formats.get(row, {}).get(column) for column in shown]
            sheet.append([*values, *added.get(row, ())], looks)
        report("Packing the workbook", 1.0)
    return written.getvalue()


def write_values(file: bytes, placed: AddedColumns) -> bytes:
    """Return a new workbook with the values of every sheet. What was hidden stays hidden."""
    given = CalamineWorkbook.from_filelike(io.BytesIO(file))
    with new_workbook(written := io.BytesIO()) as book:
        for about, name in zip(given.sheets_metadata, _sheet_names(given.sheet_names), strict=True):
            sheet, is_table = _Sheet(book, name), about.name == _sheet_of(placed)
            rows = _values(given, about.name, is_table=is_table)
            added = added_rows(placed) if is_table else {}
            looks = older_looks(file, about.name, len(rows), len(rows[0])) if rows else _PLAIN
            formats = percent_formats(looks)
            for column in looks.hidden_columns:
                sheet.sheet.set_column(column, column, options=_HIDDEN)
            for row in looks.hidden_rows:
                sheet.sheet.set_row(row, options=_HIDDEN)
            for row, values in enumerate(placed.writing(rows, len(rows))):
                own = [formats.get(row, {}).get(column) for column in range(len(values))]
                sheet.append([*values, *added.get(row, ())], own)
            if is_table:
                sheet.sheet.activate()
            elif about.visible != SheetVisibleEnum.Visible:
                sheet.sheet.hide()
        report("Packing the workbook", 1.0)
    return written.getvalue()


def _sheet_of(placed: AddedColumns) -> str:
    assert placed.grid.layout
    assert placed.grid.layout.sheet
    return placed.grid.layout.sheet


def _sheet_names(names: Sequence[str]) -> list[str]:
    """Return names that Excel allows. Other programs allow more."""
    allowed = [_NOT_IN_SHEET_NAME.sub(" ", name[:_LONGEST_SHEET_NAME]) for name in names]
    if free_names(allowed, []) == allowed:
        return allowed
    return free_names([name[: _LONGEST_SHEET_NAME - 6].rstrip("'") for name in allowed], [])


def _values(book: CalamineWorkbook, name: str, *, is_table: bool) -> list[list[Any]]:
    """Return a sheet's rows. In the table, a cell merged downwards fills each of its rows."""
    sheet = book.get_sheet_by_name(name)
    limits.check_sheet((sheet.total_height + 1) * (sheet.total_width + 1), f"Sheet {name!r}")
    rows = sheet.to_python(skip_empty_area=False)
    for cells in rows:
        for column, cell in enumerate(cells):
            if isinstance(cell, str) and (found := ODS_DURATION.fullmatch(cell)):
                hours, minutes, seconds = map(float, found.groups())
                cells[column] = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for cells in rows[top + 1 : bottom + 1] if is_table and left == right else ():
            cells[left : left + 1] = rows[top][left : left + 1]
    return rows


class _Sheet:
    """A new sheet, which takes rows from the top down. Text is never taken for a formula."""

    def __init__(self, book: Any, name: str) -> None:
        self.sheet, self._row = book.add_worksheet(name), 0
        self._look = cache(lambda code: book.add_format({"num_format": code}) if code else None)

    def append(self, values: Sequence[Any], formats: Sequence[NumberFormat | None] = ()) -> None:
        for column, value in enumerate(values):
            code = formats[column] if column < len(formats) else None
            if isinstance(value, date) and value.year < _FIRST_YEAR:
                value, code = str(value), None
            look = self._look(code or _TIME_FORMATS.get(type(value)))
            if value is None or value == "":
                continue
            write = self.sheet.write_string if isinstance(value, str) else self.sheet.write
            write(self._row, column, value, look)
        self._row += 1
