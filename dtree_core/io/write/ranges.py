"""Widening a sheet's filter and Tables over added columns, so that sorting keeps each row whole."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from dtree_core.io.write.sheet_xml import attribute, escaped

_RANGE = re.compile(
    r"""(<(?:\w+:)?(?:table|autoFilter|sortState)\b[^>]*?\sref=["'])([A-Z]+\d+):([A-Z]+)(\d+)"""
)
_FILTER_NAME = re.compile(r"""(<[^<>]*["']_xlnm\._FilterDatabase["'][^<>]*>)([^<]*:\$)([A-Z]+)""")
_TABLE_COLUMNS = re.compile(r"<(\w+:|)tableColumns\b[^>]*>(.*)</\1tableColumns>", re.S)


def widened(xml: str, rows: Sequence[int], width: int, end: int) -> str:
    """Return the XML with its ranges over these rows and `width` columns reaching to `end`."""

    def widen(found: re.Match[str]) -> str:
        top, left = xl_cell_to_rowcol(found[2])
        bottom, right = xl_cell_to_rowcol(found[3] + found[4])
        if left >= width or top > rows[-1] or bottom < rows[0]:
            return found[0]
        return f"{found[1]}{found[2]}:{xl_col_to_name(max(right, end - 1))}{found[4]}"

    return _RANGE.sub(widen, xml)


def with_filter_name(workbook: str, sheet: str, sheet_xml: str) -> str:
    """Return the workbook's XML, in which a hidden name repeats the range of the sheet's filter."""
    names = [each.get("name") for each in ElementTree.fromstring(workbook).iterfind(".//{*}sheet")]
    last = [found[3] for found in _RANGE.finditer(sheet_xml) if "autoFilter" in found[1]]

    def rename(found: re.Match[str]) -> str:
        is_ours = last and attribute(found[1], "localSheetId") == str(names.index(sheet))
        return found[1] + found[2] + last[0] if is_ours else found[0]

    return _FILTER_NAME.sub(rename, workbook)


def tables_ending_at(
    archive: zipfile.ZipFile, sheet_part: str, rows: Sequence[int], width: int
) -> Iterator[tuple[str, int | None]]:
    """Yield the path and the header's row of each Table that the added columns adjoin."""
    folder, name = posixpath.split(sheet_part)
    if (links := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return
    for link in ElementTree.fromstring(archive.read(links)):
        path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:]
        if not link.get("Type", "").endswith("/table") or path not in archive.namelist():
            continue
        table = ElementTree.fromstring(archive.read(path))
        corners = table.get("ref", "A1").split(":")
        (top, _), (bottom, right) = map(xl_cell_to_rowcol, (corners[0], corners[-1]))
        # The columns of a Table that a query fills are listed by the query too.
        is_plain = table.get("tableType", "worksheet") == "worksheet"
        if is_plain and right == width - 1 and top <= rows[-1] and bottom >= rows[0]:
            yield path, None if table.get("headerRowCount") == "0" else top


def with_table_columns(xml: str, names: Sequence[str]) -> str:
    """Return a Table's XML with these columns listed after its own."""
    ids = [
        int(each.get("id", 0)) for each in ElementTree.fromstring(xml).iterfind("*/{*}tableColumn")
    ]

    def extend(found: re.Match[str]) -> str:
        prefix = found[1]
        stored = (escaped(name).replace("\n", "_x000a_").replace("\t", "_x0009_") for name in names)
        ours = "".join(
            f'<{prefix}tableColumn id="{number}" name="{name}"/>'
            for number, name in enumerate(stored, max(ids) + 1)
        )
        count = len(ids) + len(names)
        return f'<{prefix}tableColumns count="{count}">{found[2]}{ours}</{prefix}tableColumns>'

    return _TABLE_COLUMNS.sub(extend, xml)
