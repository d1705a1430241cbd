"""Fitting a sheet's ranges to added columns, so that they show and sorting keeps each row whole."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from dtree_core.io.write.sheet_xml import attribute, escaped

_RANGE = re.compile(
    r"""(<(?:\w+:)?(?:table|autoFilter|sortState)\b[^>]*?\sref=["'])([A-Z]+\d+):([A-Z]+)(\d+)"""
)
_FILTER_NAME = re.compile(r"""(<[^<>]*["']_xlnm\._FilterDatabase["'][^<>]*>)([^<]*:\$)([A-Z]+)""")
_TABLE_COLUMNS = re.compile(r"<(\w+:|)tableColumns\b[^>]*>(.*)</\1tableColumns>", re.S)
_COLUMN = re.compile(r"<((?:\w+:)?col)\s([^>]*?)(?:/>|>\s*</\1>)")
_MERGES = re.compile(r"<(\w+:|)mergeCells\b[^>]*>(.*?)</\1mergeCells>", re.S)
_MERGED = re.compile(r"""\sref=["']([A-Z]+\d+):([A-Z]+\d+)""")


def widened(xml: str, rows: Sequence[int], width: int, end: int) -> str:
    """Return the XML with its ranges over these rows and `width` columns reaching to `end`."""

    def widen(found: re.Match[str]) -> str:
        top, left = xl_cell_to_rowcol(found[2])
        bottom, right = xl_cell_to_rowcol(found[3] + found[4])
        if left >= width or top > rows[-1] or bottom < rows[0]:
            return found[0]
        return f"{found[1]}{found[2]}:{xl_col_to_name(max(right, end - 1))}{found[4]}"

    return _RANGE.sub(widen, xml)


def with_columns_shown(xml: str, width: int, end: int) -> str:
    """Return a sheet's XML in which no column from `width` to `end` is hidden."""

    def show(found: re.Match[str]) -> str:
        tag = found[0]
        first, last = int(attribute(tag, "min") or 0), int(attribute(tag, "max") or 0)
        is_hidden = attribute(tag, "hidden") in ("1", "true")
        if first > end or last <= width or (not is_hidden and float(attribute(tag, "width") or 1)):
            return tag
        rest = re.sub(r"""\b(min|max)=["']\d+["']\s*""", "", found[2])
        spans = ((first, width), (end + 1, last))
        return "".join(f'<{found[1]} min="{a}" max="{b}" {rest}/>' for a, b in spans if a <= b)

    # Excel refuses a list of columns that is empty.
    return re.sub(r"<(\w+:|)cols>\s*</\1cols>", "", _COLUMN.sub(show, xml), count=1)


def without_merges_over(xml: str, rows: Set[int], width: int, end: int) -> str:
    """Return a sheet's XML in which no merged range covers these columns of these rows."""

    def clipped(start: str, stop: str) -> str:
        (top, left), (bottom, right) = map(xl_cell_to_rowcol, (start, stop))
        if left >= end or right < width or rows.isdisjoint(range(top, bottom + 1)):
            return f"{start}:{stop}"
        stop = f"{xl_col_to_name(width - 1)}{bottom + 1}"
        return f"{start}:{stop}" if left < width and stop != start else ""

    def clip(found: re.Match[str]) -> str:
        prefix, kept = found[1], [clipped(*each) for each in _MERGED.findall(found[2])]
        merges = [f'<{prefix}mergeCell ref="{each}"/>' for each in kept if each]
        whole = f'<{prefix}mergeCells count="{len(merges)}">{"".join(merges)}</{prefix}mergeCells>'
        return whole if merges else ""

    return _MERGES.sub(clip, xml) if "mergeCells" in xml else xml


def with_filter_name(workbook: str, sheet: str, sheet_xml: str) -> str:
    """Return the workbook's XML, in which a hidden name repeats the range of the sheet's filter."""
    names = [each.get("name") for each in ElementTree.fromstring(workbook).iterfind(".//{*}sheet")]
    last = [found[3] for found in _RANGE.finditer(sheet_xml) if "autoFilter" in found[1]]

    def rename(found: re.Match[str]) -> str:
        is_ours = last and attribute(found[1], "localSheetId") == str(names.index(sheet))
        return found[1] + found[2] + last[0] if is_ours else found[0]

    return _FILTER_NAME.sub(rename, workbook)


class SheetTable(NamedTuple):
    path: str
    name: str
    header: int | None
    #: The width of a sheet whose added columns it can take in, if there is one.
    width: int | None


def tables_over(
    archive: zipfile.ZipFile, sheet_part: str, rows: Sequence[int]
) -> Iterator[SheetTable]:
    """Yield each Table that holds some of these rows."""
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
        if top <= rows[-1] and bottom >= rows[0]:
            header = None if table.get("headerRowCount") == "0" else top
            width = right + 1 if is_plain else None
            yield SheetTable(path, table.get("displayName", ""), header, width)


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
