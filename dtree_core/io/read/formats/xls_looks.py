"""Find in an xls file what Calamine does not report: percentages, and hidden rows and columns."""

import io
from typing import NamedTuple

from dtree_core.errors import DataError
from dtree_core.io.read.formats.percent_cells import Cell, is_percent_format


class Looks(NamedTuple):
    percent_cells: list[Cell]
    #: Positions from 0.
    hidden_rows: list[int]
    hidden_columns: list[int]


def xls_looks(raw: bytes, name: str) -> Looks:
    """Return how a sheet looks. Raises `DataError` if its formats cannot be read."""
    import xlrd  # Only this format waits for it.

    try:
        book = xlrd.open_workbook(
            file_contents=raw,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
        sheet = book.sheet_by_name(name)
    except Exception as error:  # On a damaged file, xlrd raises errors of every kind.
        raise DataError(
            "The formats of this xls file cannot be read, so a percentage or a hidden row would go "
            "unnoticed. Open it, and save the table again as .xlsx or CSV."
        ) from error
    keys = {k for k, each in book.format_map.items() if is_percent_format(each.format_str or "")}
    styles = {style.xf_index for style in book.xf_list if style.format_key in keys}
    percents = [
        (row, column)
        for row in range(sheet.nrows if styles else 0)
        for column, kind in enumerate(sheet.row_types(row))
        if kind == xlrd.XL_CELL_NUMBER and sheet.cell_xf_index(row, column) in styles
    ]
    rows = sorted(row for row, about in sheet.rowinfo_map.items() if about.hidden)
    columns = sorted(i for i, about in sheet.colinfo_map.items() if about.hidden or not about.width)
    return Looks(percents, rows, columns)
