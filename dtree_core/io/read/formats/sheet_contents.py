"""Find in a sheet's XML what Calamine does not report: errors, hidden rows and merged cells."""

import io
import re
from collections import Counter
from xml.etree import ElementTree

from dtree_core.io.read.notes import error_values_blanked, formulas_without_results
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note

#: The first and the last cell of a merged range, each as (row, column) from 0.
Merged = tuple[tuple[int, int], tuple[int, int]]

_UNCOMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
#: With its place. An empty value is a result only in a cell of text.
_UNCOMPUTED_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,9})"([^<>]*)><f\b[^<]*(?:</f>)?(<v ?/>|<v></v>)?</c>'
)
_XLSX_ERROR = re.compile(
    rb' t="e"[^<>]*(?<!/)>(?:<(?:\w+:)?f\b[^<]*(?:</[\w:]+>)?)?<(?:\w+:)?v>([^<]+)'
)
_XLSX_ROW = re.compile(rb"<(?:\w+:)?row\b([^>]*)>")
_ROW_NUMBER = re.compile(rb"""\sr=["'](\d{1,9})["']""")
_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)["']""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


def xlsx_notes(xml: bytes) -> list[Note]:
    errors = Counter(text.decode(errors="replace") for text in _XLSX_ERROR.findall(xml))
    return ([formulas_without_results()] if _UNCOMPUTED.search(xml) else []) + _noted(errors)


def xlsx_uncomputed_cells(xml: bytes) -> list[tuple[int, int]]:
    """Return the row and the column, from 0, of each formula that has no saved result."""
    found = _UNCOMPUTED_CELL.findall(xml) if _UNCOMPUTED.search(xml) else ()
    return [
        (int(row) - 1, sum((code - 64) * 26**i for i, code in enumerate(letters[::-1])) - 1)
        for letters, row, attributes, value in found
        if not (value and b't="str"' in attributes)
    ]


def xlsx_hidden_rows(xml: bytes) -> list[int]:
    """Return the rows, from 0, that are hidden by hand, by a filter or in a closed group."""
    hidden, number = [], 0
    for row in _XLSX_ROW.finditer(xml) if _HIDDEN.search(xml) else ():
        stated = _ROW_NUMBER.search(row[1])
        number = int(stated[1]) if stated else number + 1
        if _HIDDEN.search(row[1]):
            hidden.append(number - 1)
    return hidden


def ods_contents(xml: bytes, name: str, height: int) -> tuple[list[Merged], list[int], list[Note]]:
    """Return one sheet's merged ranges, its hidden rows among the first `height`, and its notes."""
    merged: list[Merged] = []
    hidden: list[int] = []
    errors: Counter[str] = Counter()
    marks = (b'value-type="error"', b'visibility="collapse"', b'visibility="filter"')
    if not re.search(rb'rows-spanned="(?!1")', xml) and not any(mark in xml for mark in marks):
        return [], [], []
    top = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == name:
                break
            top, merged, hidden, errors = 0, [], [], Counter()
        elif element.tag == f"{_TABLE}table-row":
            left, n_rows = 0, _count(element, "rows-repeated")
            for cell in element:
                n_columns = _count(cell, "columns-repeated")
                if (span := _count(cell, "rows-spanned")) > 1:
                    right = left + _count(cell, "columns-spanned") - 1
                    merged.append(((top, left), (top + span - 1, right)))
                if cell.get(_VALUE_TYPE) == "error":
                    errors["".join(cell.itertext()).strip()] += n_rows * n_columns
                left += n_columns
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                hidden += range(top, min(top + n_rows, height))
            top += n_rows
            element.clear()
    return merged, hidden, _noted(errors)


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _noted(errors: Counter[str]) -> list[Note]:
    return [error_values_blanked(n_cells=errors.total(), **sample_of(errors))] if errors else []
