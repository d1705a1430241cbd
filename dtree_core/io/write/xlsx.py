"""Adding cells to one sheet of an xlsx file, in its XML.

Every other part keeps its bytes, but for the ranges that take in the new columns. Loading and
saving the workbook would lose its charts, and the results of its formulas.
"""

import io
import re
import zipfile
from typing import Any

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from dtree_core.io.read.formats.workbook import sheet_part
from dtree_core.io.write import ranges
from dtree_core.io.write.added_columns import AddedColumns
from dtree_core.io.write.sheet_xml import cells_in, escaped, rows_in
from dtree_core.io.write.workbook import added_rows
from dtree_core.work import interruptible

_WORKBOOK = "xl/workbook.xml"
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_DIMENSION = re.compile(r"""(<(?:\w+:)?dimension ref=["']\w+:)([A-Z]+)""")


def suffix_of(file: bytes) -> str:
    """Excel refuses a workbook with macros under another suffix."""
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        return ".xlsm" if b"macroEnabled.main" in archive.read("[Content_Types].xml") else ".xlsx"


def tables_left_behind(file: bytes, placed: AddedColumns) -> tuple[str, ...]:
    """Return the names of the Tables that hold the rows, and cannot take in the added columns."""
    layout = placed.outline.layout
    assert layout
    assert layout.sheet
    with zipfile.ZipFile(io.BytesIO(file)) as given:
        sheet = sheet_part(given, layout.sheet)
        rows = int(layout.rows[0]), int(layout.rows[-1])
        tables = list(ranges.tables_over(given, sheet, rows))
        width = _width(given.read(sheet).decode(), placed) if tables else None
    return tuple(each.name for each in tables if each.width != width)


def write(file: bytes, placed: AddedColumns) -> bytes:
    written = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(file)) as given,
        zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        changed = _changed_parts(given, placed)
        for name in given.namelist():
            archive.writestr(name, changed.get(name) or given.read(name))
    return written.getvalue()


def _changed_parts(given: zipfile.ZipFile, placed: AddedColumns) -> dict[str, str]:
    layout = placed.grid.layout
    assert layout
    assert layout.sheet
    sheet = sheet_part(given, layout.sheet)
    xml, added, names = given.read(sheet).decode(), added_rows(placed), list(placed.added.columns)
    rows, width = (int(layout.rows[0]), int(layout.rows[-1])), _width(xml, placed)
    end, parts = width + len(names), {}
    for path, _, header, own_width in ranges.tables_over(given, sheet, rows):
        # Excel wants a Table's names in the cells of its header, too.
        if own_width == width and (header is None or added.setdefault(header, names) == names):
            table = ranges.widened(given.read(path).decode(), rows, width, end)
            parts[path] = ranges.with_table_columns(table, names)
    filled = {row for row, values in added.items() if any(each is not None for each in values)}
    xml = ranges.without_merges_over(xml, filled, width, end)
    xml = ranges.with_columns_shown(xml, width, end)
    parts[sheet] = ranges.widened(_extended(xml, placed, added, width), rows, width, end)
    workbook = given.read(_WORKBOOK).decode()
    return parts | {_WORKBOOK: ranges.with_filter_name(workbook, layout.sheet, parts[sheet])}


def _width(xml: str, placed: AddedColumns) -> int:
    """A formula with no result is no part of the grid, and must not be written over."""
    width = placed.outline.width
    for _, row in interruptible(rows_in(xml)) if "f>" in xml else ():
        filled = (column + 1 for column, cell in cells_in(row) if "f>" in cell[0])
        width = max(width, max(filled, default=0))
    return width


def _extended(xml: str, placed: AddedColumns, added: dict[int, list[Any]], width: int) -> str:
    header = placed.grid.layout.header if placed.grid.layout else None
    end = width + placed.added.shape[1]

    def extend(position: int, row: re.Match[str]) -> str:
        prefix, cells = row[1], list(cells_in(row))
        left = [cell for column, cell in cells if column < width]
        right = [cell[0] for column, cell in cells if column >= end]
        style = _STYLE.search(left[-1][2]) if left and position == header else None
        rest = f'{position + 1}"{style[0] if style else ""}'
        ours = (
            _cell(prefix, f'r="{xl_col_to_name(column)}{rest}', value)
            for column, value in enumerate(added[position], width)
            if value is not None
        )
        content = "".join((*(cell[0] for cell in left), *ours, *right))
        return f"<{prefix}row{_SPANS.sub('', row[2])}>{content}</{prefix}row>"

    def widen(found: re.Match[str]) -> str:
        return found[1] + xl_col_to_name(max(end - 1, xl_cell_to_rowcol(f"{found[2]}1")[1]))

    parts, start = [], 0
    for position, row in placed.writing(rows_in(xml)):
        if position in added:
            parts += [xml[start : row.start()], extend(position, row)]
            start = row.end()
    return _DIMENSION.sub(widen, "".join([*parts, xml[start:]]), count=1)


def _cell(prefix: str, attributes: str, value: Any) -> str:
    def element(name: str, content: str, attributes: str = "") -> str:
        return f"<{prefix}{name}{attributes}>{content}</{prefix}{name}>"

    if isinstance(value, str):
        text = element("is", element("t", escaped(value), ' xml:space="preserve"'))
        return element("c", text, f' {attributes} t="inlineStr"')
    if isinstance(value, bool):
        return element("c", element("v", str(int(value))), f' {attributes} t="b"')
    return element("c", element("v", repr(value)), f" {attributes}")
