"""Refusing a workbook before it is loaded: one far cell makes a sheet's whole range take memory.

A sheet counts from A1 to its farthest value. An xls sheet states its own range, which includes
formatted empty cells. The sheets of an xls or ods file load together, and so count together.
Excel's binary `.xlsb` is refused, since its range is not checked.
"""

import re
import struct

from dtree_core.io.read import limits

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_TAIL_BYTES = 100_000
#: The record in which an xls sheet states its first and last row and column.
_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0", re.S)
_ROW_REPEATS = re.compile(rb'number-rows-repeated="(\d+)"')
_COLUMN_REPEATS = re.compile(rb'number-columns-repeated="(\d+)"')
_EVERY_SHEET = "The workbook, counting each sheet from A1 to its farthest cell,"


def check_xlsx_sheet(xml: bytes, name: str) -> None:
    """The last rows give the height, and are enough to refuse most sheets that are too large."""
    height, widest = 0, (0, b"")
    for start in (max(len(xml) - _TAIL_BYTES, 0), 0):
        for cell in _FILLED_CELL.finditer(xml, start):
            height, widest = max(height, int(cell[2])), max(widest, (len(cell[1]), cell[1]))
        width = sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(widest[1][::-1]))
        corner = f"{widest[1].decode()}{height}"
        limits.check_sheet(height * width, f"Sheet {name!r}, from A1 to {corner},")


def check_xls(raw: bytes) -> None:
    """Its sheets are all loaded together, and so count together."""
    sizes = (struct.unpack("<IH", found[1] + found[2]) for found in _DIMENSIONS.finditer(raw))
    limits.check_sheet(sum(height * width for height, width in sizes), _EVERY_SHEET)


def check_ods(xml: bytes) -> None:
    """As `check_xls`."""
    limits.check_sheet(sum(map(_ods_cells, xml.split(b"</table:table>"))), _EVERY_SHEET)


def _ods_cells(sheet: bytes) -> int:
    """A run of like rows or cells is written once, with a count."""
    height = width = n_rows = 0
    for row in sheet.split(b"<table:table-row")[1:]:
        if row.startswith((b"s", b"-")):  # A group of rows opens.
            continue
        repeats = _ROW_REPEATS.search(row, 0, row.find(b">"))
        n_rows += int(repeats[1]) if repeats else 1
        if (last_value := row.rfind(b"office:value-type=")) >= 0:
            end = row.find(b">", last_value)
            n_cells = row.count(b"<table:table-cell", 0, end) + row.count(b"<table:cover", 0, end)
            n_cells += sum(int(n) - 1 for n in _COLUMN_REPEATS.findall(row, 0, end))
            height, width = n_rows, max(width, n_cells)
    return height * width
