"""Find the columns that a sheet shows as percentages. Calamine gives 6% as a plain 0.06."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

_BUILT_IN_FORMATS = ("9", "10")
#: The parts of a number format in which a percent sign is only a character, and scales nothing.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c( [^>]*)(?<!/)>")
_STYLE, _COLUMN = re.compile(rb' s="(\d{1,9})"'), re.compile(rb' r="([A-Z]{1,3})\d')
_NOT_A_NUMBER = re.compile(rb' t="(?!n")')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def percent_columns(counts: Counter[int], rows: Sequence[Sequence[Any]]) -> list[int]:
    """Return the columns in which over half of the numbers are counted as percentages."""
    return [
        column
        for column, n_cells in counts.items()
        if column < len(rows[0])
        and 0 < sum(type(row[column]) in (int, float) for row in rows) < 2 * n_cells
    ]


def count_in_xlsx(archive: zipfile.ZipFile, sheet_part: str) -> Counter[int]:
    """Return how many numbers with a percent format each column has."""
    counts: Counter[int] = Counter()
    if styles := _percent_styles(archive):
        for cell in _FILLED_CELL.finditer(archive.read(sheet_part)):
            style = _STYLE.search(cell[1])
            is_percent = style and int(style[1]) in styles and not _NOT_A_NUMBER.search(cell[1])
            if is_percent and (letters := _COLUMN.search(cell[1])):
                places = enumerate(reversed(letters[1]))
                counts[sum((letter - ord("A") + 1) * 26**i for i, letter in places) - 1] += 1
    return counts


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    is_percent: dict[str | None, bool] = dict.fromkeys(_BUILT_IN_FORMATS, True)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        is_percent[custom.get("numFmtId")] = "%" in _LITERALS.sub("", custom.get("formatCode", ""))
    formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {position for position, each in enumerate(formats) if is_percent.get(each)}


def count_in_ods(xml: bytes, sheet: str, width: int) -> Counter[int]:
    """Return how many percentages each of the sheet's first `width` columns has."""
    counts: Counter[int] = Counter()
    if b'value-type="percentage"' not in xml:
        return counts
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == sheet:
                break
            counts.clear()
        elif element.tag == f"{_TABLE}table-row":
            left, n_rows = 0, int(element.get(f"{_TABLE}number-rows-repeated", 1))
            for cell in element:
                right = left + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if cell.get(_VALUE_TYPE) == "percentage":
                    counts.update(dict.fromkeys(range(left, min(right, width)), n_rows))
                left = right
            element.clear()
    return counts
