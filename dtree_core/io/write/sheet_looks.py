"""How a given sheet looks: its hidden rows and columns, its widths and its number formats."""

import io
import re
import zipfile
from collections.abc import Collection
from xml.etree import ElementTree

from dtree_core.io.read.formats import percent_cells
from dtree_core.io.read.formats.sheet_contents import ods_contents
from dtree_core.io.read.formats.workbook import OLE, sheet_part
from dtree_core.io.read.formats.xls_looks import Looks, xls_looks
from dtree_core.io.write.sheet_xml import attribute, cells_in, is_xlsx, parts_of, rows_in
from dtree_core.work import interruptible

_COLUMNS = re.compile(r"<(?:\w+:)?col\s[^>]*>")
_ERROR = re.compile(r"<(?:\w+:)?v>(#[^<]+)")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

#: A format's code, or the number of one that Excel has built in.
NumberFormat = str | int


def older_looks(file: bytes, sheet: str, height: int, width: int) -> Looks:
    """Return how this much of an xls or ods sheet looks."""
    if file.startswith(OLE):
        percents, rows, columns = xls_looks(file, sheet)
        return Looks(percents, [r for r in rows if r < height], [c for c in columns if c < width])
    xml = zipfile.ZipFile(io.BytesIO(file)).read("content.xml")
    percents = list(percent_cells.in_ods(xml, sheet, height, width))
    return Looks(percents, ods_contents(xml, sheet, height)[1], _hidden_in_ods(xml, sheet, width))


def percent_formats(looks: Looks) -> dict[int, dict[int, NumberFormat]]:
    """Return the format of each percentage, by row and column. Without it, 6% would be 0.06."""
    formats: dict[int, dict[int, NumberFormat]] = {}
    for row, column in looks.percent_cells:
        formats.setdefault(row, {})[column] = "0.00%"
    return formats


def column_widths(file: bytes, sheet: str, n_columns: int) -> dict[int, float]:
    """Return the widths that the sheet states, by column from 0. A hidden column's is 0."""
    if not is_xlsx(file):
        return dict.fromkeys(older_looks(file, sheet, 0, n_columns).hidden_columns, 0)
    widths: dict[int, float] = {}
    for tag in _COLUMNS.findall(_xml_of(file, sheet)):
        width = "0" if attribute(tag, "hidden") in ("1", "true") else attribute(tag, "width")
        first, last = int(attribute(tag, "min")), min(int(attribute(tag, "max")), n_columns)
        widths |= dict.fromkeys(range(first - 1, last), float(width)) if width else {}
    return widths


def cell_looks(
    file: bytes, sheet: str, rows: Collection[int], width: int
) -> tuple[dict[int, dict[int, NumberFormat]], dict[tuple[int, int], str]]:
    """Return these rows' number formats, and their error values, which Calamine reads as blank."""
    if not is_xlsx(file):
        return percent_formats(older_looks(file, sheet, max(rows, default=0) + 1, width)), {}
    formats: dict[int, dict[int, NumberFormat]] = {}
    errors = {}
    by_style = _number_formats(file)
    for position, row in interruptible(rows_in(_xml_of(file, sheet))):
        for column, cell in cells_in(row) if position in rows else ():
            if number_format := by_style.get(attribute(cell[2], "s")):
                formats.setdefault(position, {})[column] = number_format
            if "#" in cell[0] and attribute(cell[2], "t") == "e":
                errors[position, column] = "".join(_ERROR.findall(cell[0]))
    return formats, errors


def _xml_of(file: bytes, sheet: str) -> str:
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        return archive.read(sheet_part(archive, sheet)).decode()


def _number_formats(file: bytes) -> dict[str, NumberFormat]:
    if "xl/styles.xml" not in parts_of(file):
        return {}
    styles = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(file)).read("xl/styles.xml"))
    own = {f.get("numFmtId"): f.get("formatCode") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    keys = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): own.get(key) or int(key) for style, key in enumerate(keys)}


def _hidden_in_ods(xml: bytes, sheet: str, n_columns: int) -> list[int]:
    hidden: list[int] = []
    is_inside, left = False, 0
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        if event == "end":
            element.clear()
        elif element.tag == f"{_ODS}table":
            is_inside = element.get(f"{_ODS}name") == sheet
        elif is_inside and element.tag == f"{_ODS}table-row":
            break
        elif is_inside and element.tag == f"{_ODS}table-column":
            right = left + int(element.get(f"{_ODS}number-columns-repeated", 1))
            if element.get(f"{_ODS}visibility", "visible") != "visible":
                hidden += range(left, min(right, n_columns))
            left = right
    return hidden
