"""Find the cells that a sheet shows as percentages. Calamine gives 6% as a plain 0.06."""

import io
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from xml.etree import ElementTree

#: A cell's row and column, from 0.
Cell = tuple[int, int]

_BUILT_IN_FORMATS = ("9", "10")
#: The parts of a number format in which a percent sign is only a character, and scales nothing.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(row|c)\b([^>]*)>")
_STYLE, _PLACE = re.compile(rb' s="(\d{1,9})"'), re.compile(rb' r="([A-Z]{0,3})(\d{1,9})"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def percent_text(stored: float) -> str:
    """Return a stored number as it is shown, with 0.06 as `6%`, but with every digit."""
    digits = f"{Decimal(repr(stored)).scaleb(2).normalize():f}"  # 0.07 * 100 is not exactly 7.
    # With three decimals, the point might be taken to group thousands.
    return f"{digits}0%" if digits[-4:-3] == "." else f"{digits}%"


def is_percent_format(code: str) -> bool:
    return "%" in _LITERALS.sub("", code)


def in_xlsx(archive: zipfile.ZipFile, sheet_part: str) -> Iterator[Cell]:
    """Yield the cells with a percent format. A row or a cell may leave its place unsaid."""
    styles, row, column = _percent_styles(archive), -1, -1
    for tag in _ROW_OR_CELL.finditer(archive.read(sheet_part)) if styles else ():
        place = _PLACE.search(tag[2])
        if tag[1] == b"row":
            row, column = int(place[2]) - 1 if place else row + 1, -1
            continue
        letters = enumerate(reversed(place[1] if place else b""))
        column = (sum((code - ord("A") + 1) * 26**i for i, code in letters) or column + 2) - 1
        if (style := _STYLE.search(tag[2])) and int(style[1]) in styles:
            yield row, column


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    is_percent: dict[str | None, bool] = dict.fromkeys(_BUILT_IN_FORMATS, True)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        is_percent[custom.get("numFmtId")] = is_percent_format(custom.get("formatCode", ""))
    formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {position for position, each in enumerate(formats) if is_percent.get(each)}


def in_ods(xml: bytes, sheet: str, height: int, width: int) -> Iterator[Cell]:
    """Yield the percentages within this range of a sheet."""
    if b'value-type="percentage"' not in xml:
        return
    is_inside, top = False, 0
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        if element.tag == f"{_TABLE}table":
            is_inside = event == "start" and element.get(f"{_TABLE}name") == sheet
        elif element.tag == f"{_TABLE}table-row" and event == "end":
            if is_inside:
                left, bottom = 0, top + int(element.get(f"{_TABLE}number-rows-repeated", 1))
                for cell in element:
                    right = left + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                    if cell.get(_VALUE_TYPE) == "percentage":
                        rows = range(top, min(bottom, height))
                        yield from product(rows, range(left, min(right, width)))
                    left = right
                top = bottom
            element.clear()
