"""Finding rows and cells in the XML of an xlsx sheet, and writing text into it."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_cell_to_rowcol

_ROW = re.compile(r"<(\w+:|)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.S)
_CELL = re.compile(r"<(\w+:|)c\b([^>]*?)(?:/>|>.*?</\1c>)", re.S)
_NUMBER = re.compile(r"""\sr=["'](\d+)""")
_PLACE = re.compile(r"""\sr=["']([A-Z]+\d+)""")
#: What XML cannot hold or would change, and the start of a text that reads as Excel's escape.
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def is_xlsx(file: bytes) -> bool:
    return "xl/workbook.xml" in parts_of(file)


def parts_of(file: bytes) -> list[str]:
    return zipfile.ZipFile(io.BytesIO(file)).namelist() if file.startswith(b"PK") else []


def rows_in(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each row's position, from 0, and its prefix, attributes and content as groups."""
    position = -1
    for row in _ROW.finditer(xml):
        position = int(found[1]) - 1 if (found := _NUMBER.search(row[2])) else position + 1
        yield position, row


def cells_in(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each cell's column, from 0, and its prefix and attributes as groups."""
    column = -1
    for cell in _CELL.finditer(row[3] or ""):
        column = xl_cell_to_rowcol(found[1])[1] if (found := _PLACE.search(cell[2])) else column + 1
        yield column, cell


def attribute(tag: str, name: str) -> str:
    """Return the first value of this attribute, or an empty text."""
    return found[2] if (found := re.search(rf"""\s{name}=(["'])(.*?)\1""", tag)) else ""


def escaped(text: str) -> str:
    """Return the text as Excel stores it, in an element or in an attribute."""
    text = _UNSTORABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return escape(text, {'"': "&quot;"})
