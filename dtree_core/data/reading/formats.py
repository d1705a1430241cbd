"""Telling a file's format by its content, and reading it into a grid of text."""

from dataclasses import replace

from dtree_core.data.reading.arff import is_arff, read_arff
from dtree_core.data.reading.decoding import as_utf8
from dtree_core.data.reading.delimited import read_delimited
from dtree_core.data.reading.grid import Grid
from dtree_core.data.reading.parquet import is_parquet, read_parquet
from dtree_core.data.reading.workbook import is_workbook, read_workbook
from dtree_core.errors import DataError


def read_grid(
    raw: bytes,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
) -> Grid:
    if is_workbook(raw):
        return read_workbook(raw, sheet=sheet, decimal=decimal, header_line=header_line)
    if is_parquet(raw):
        grid = read_parquet(raw)
    else:
        data, notes = as_utf8(raw, encoding)
        grid = read_arff(data) if is_arff(data) else read_delimited(data, separator, header_line)
        grid = replace(grid, notes=notes + grid.notes)
    if grid.typed and decimal == ",":
        raise DataError("Parquet and ARFF files store true numbers. Leave the decimal mark unset.")
    return grid
