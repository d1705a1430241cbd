"""Read Excel and OpenDocument workbooks into the same grid of text as a CSV file."""

import io
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any, NamedTuple
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from dtree_core.errors import DataError
from dtree_core.io.read import limits
from dtree_core.io.read.formats import percent_cells, sheet_sizes
from dtree_core.io.read.formats.archives import ZIP, ZIP_DAMAGE, part_of
from dtree_core.io.read.formats.sheet_contents import (
    ods_contents,
    xlsx_hidden_rows,
    xlsx_notes,
    xlsx_uncomputed_cells,
)
from dtree_core.io.read.formats.xls_looks import xls_looks
from dtree_core.io.read.layout.grid import Grid, Layout, to_columns
from dtree_core.io.read.layout.header import HEAD_ROWS, find_start
from dtree_core.io.read.layout.row import Row
from dtree_core.io.read.notes import merged_cells_repeated, sheet_guessed
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.text.lists import listed
from dtree_core.text.notes import Note
from dtree_core.work import interruptible

OLE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (CalamineError, ElementTree.ParseError, KeyError, OSError, *ZIP_DAMAGE)
#: Calamine gives an ods duration of a day or more as this text.
ODS_DURATION = re.compile(r"PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")


class _Sheet(NamedTuple):
    name: str
    values: list[list[Any]]
    hidden_rows: list[int]
    uncomputed_cells: list[percent_cells.Cell]
    percent_cells: set[percent_cells.Cell]
    notes: list[Note]


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((ZIP, OLE))


def sheet_names(raw: bytes) -> tuple[str, ...]:
    """Return the names of the sheets, or none if the file is not a workbook that opens."""
    if is_workbook(raw):
        with suppress(DataError, *_DAMAGE):
            _checked_archive(raw)
            return tuple(CalamineWorkbook.from_filelike(io.BytesIO(raw)).sheet_names)
    return ()


def read_workbook(
    raw: bytes,
    *,
    sheet: str | None,
    decimal: str | None,
    header_line: int | None,
    scale_percentages: bool,
) -> Grid:
    try:
        sheets, (sheet, values, hidden, uncomputed, percents, notes) = _load(raw, sheet)
    except PasswordError:
        raise DataError("The workbook has a password. Save a copy without one.") from None
    except DataError:
        raise
    except _DAMAGE as error:
        raise DataError(
            "The file is damaged, or is a document other than a workbook. "
            "Open it, and save the table again as .xlsx or CSV."
        ) from error
    durations = _convert_durations(values)
    # Where `1.234` might be read as 1234, true numbers are written in a way that cannot be.
    typed = {cell for row in values for cell in row if isinstance(cell, str)}
    numbers = filter(None, map(parse_number, interruptible(typed)))
    guarded = decimal == "," or any(n.is_ambiguous or n.mark == "," for n in numbers)
    rows = [[_text(cell, guarded) for cell in row] for row in interruptible(values)]
    head = [Row(i, cells) for i, cells in enumerate(rows[: HEAD_ROWS + (header_line or 0)], 1)]
    start = find_start(head, header_line)
    names = start.header.cells if start.header else []
    for row, column in interruptible(percents if scale_percentages else ()):
        if row >= start.body and type(stored := values[row][column]) in (int, float):
            rows[row][column] = percent_cells.percent_text(stored)
    columns = to_columns(rows[start.body :], len(rows[0]))
    header = start.header.line - 1 if start.header else None
    layout = Layout(header, range(start.body, len(rows)), sheet=sheet)
    notes += start.notes
    return Grid(
        names,
        columns,
        notes,
        point_is_usual=not guarded,
        sheets=sheets,
        layout=layout,
        duration_columns=durations,
        uncomputed_cells=[(row - start.body, i) for row, i in uncomputed if row in layout.rows],
        hidden_rows=[row - start.body for row in hidden if row in layout.rows],
    )


def _convert_durations(rows: list[list[Any]]) -> list[int]:
    """Turn durations into seconds, in place, and return the columns that have any."""
    columns = {
        i
        for row in interruptible(rows)
        for i, cell in enumerate(row)
        if type(cell) is timedelta or (type(cell) is str and ODS_DURATION.fullmatch(cell))
    }
    for i in columns:
        for row in rows:
            row[i] = _seconds(row[i])
    return sorted(columns)


def _seconds(cell: Any) -> Any:
    """Return a duration in seconds, and any other cell as it is. A short one may come as a time."""
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, time):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
    if isinstance(cell, str) and (found := ODS_DURATION.fullmatch(cell)):
        return 3600 * int(found[1]) + 60 * int(found[2]) + float(found[3])
    return cell


def _load(raw: bytes, chosen: str | None) -> tuple[tuple[str, ...], _Sheet]:
    """Return the names of all the sheets, and the one that was chosen or guessed."""
    archive = _checked_archive(raw)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = tuple(book.sheet_names)
    if chosen is not None and chosen not in sheets:
        raise DataError(f"There is no sheet {chosen!r}. Choose among {listed(sheets, 10)}.")
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]

    # The first sheet that holds a table, passing over empty sheets and one-column covers.
    found = None
    for name in visible if chosen is None else [chosen]:
        hidden, uncomputed, notes = _inspect(archive, name) if archive else ([], [], [])
        sheet = book.get_sheet_by_name(name)
        is_table = sheet.height > 1 and sheet.width > 1
        if is_table or (found is None and sheet.height):
            found = sheet, hidden, uncomputed, notes
        if is_table:
            break
    if found is None:
        raise DataError("The sheet is empty. Choose another sheet or file.")
    sheet, hidden, uncomputed, notes = found
    limits.check_sheet((sheet.total_height + 1) * (sheet.total_width + 1), f"Sheet {sheet.name!r}")
    if chosen is None and len(sheets) > 1:
        others = tuple(name for name in sheets if name != sheet.name)
        notes.insert(0, sheet_guessed(sheet=sheet.name, others=others))

    rows = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges or []
    height, width = len(rows), len(rows[0])
    formatted: Iterable[percent_cells.Cell]
    if archive:
        formatted = percent_cells.in_xlsx(archive, sheet_part(archive, sheet.name))
    elif raw.startswith(ZIP):
        content = zipfile.ZipFile(io.BytesIO(raw)).read("content.xml")
        merged, hidden, ods_notes = ods_contents(content, sheet.name, len(rows))
        notes += ods_notes
        formatted = percent_cells.in_ods(content, sheet.name, height, width)
    else:
        formatted, hidden, _ = xls_looks(raw, sheet.name)
    percents = {cell for cell in interruptible(formatted) if cell[0] < height and cell[1] < width}
    tall = [(a, b) for a, b in merged if a[0] < b[0] and a[1] == b[1]]
    for (top, left), (bottom, _) in tall:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
        if (top, left) in percents:
            percents.update((row, left) for row in range(top, min(bottom + 1, height)))
    if tall:
        notes.append(merged_cells_repeated(n_cells=len(tall)))
    return sheets, _Sheet(sheet.name, rows, hidden, uncomputed, percents, notes)


def _checked_archive(raw: bytes) -> zipfile.ZipFile | None:
    """Check a workbook's size, and return its archive if it is xlsx, whose sheets load singly."""
    if raw.startswith(OLE):
        sheet_sizes.check_xls(raw)
        return None
    archive = zipfile.ZipFile(io.BytesIO(raw))
    if "xl/workbook.bin" in archive.namelist():  # Its range cannot be checked before it loads.
        raise DataError("Excel's binary form (.xlsb) is not read. Save the table as .xlsx or CSV.")
    limits.UNPACKED.check(sum(part.file_size for part in archive.infolist()) / limits.MEGABYTE)
    for part in archive.infolist():  # Calamine would unpack more than a part states.
        part_of(archive, part)
    if "xl/workbook.xml" in archive.namelist():
        return archive
    sheet_sizes.check_ods(archive.read("content.xml"))
    return None


def sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    """Return the path of a sheet's XML in an xlsx file."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = [v for s in sheets if s.get("name") == name for k, v in s.items() if k.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.get("Target", "") for link in links}["".join(keys)]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _inspect(
    archive: zipfile.ZipFile, name: str
) -> tuple[list[int], list[percent_cells.Cell], list[Note]]:
    """Check an xlsx sheet before it is loaded. Return its hidden rows, empty formulas and notes."""
    xml = archive.read(sheet_part(archive, name))
    sheet_sizes.check_xlsx_sheet(xml, name)
    return xlsx_hidden_rows(xml), xlsx_uncomputed_cells(xml), xlsx_notes(xml)


def _text(cell: Any, guarded: bool) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if guarded and text[-4:-3] == "." and "e" not in text else text
    return cell.isoformat() if isinstance(cell, date) else str(cell)
