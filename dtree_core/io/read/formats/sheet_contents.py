"""What Calamine leaves unsaid of a sheet, found in its XML: error values and ods's merged cells."""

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
_XLSX_ERROR = re.compile(
    rb' t="e"[^<>]*(?<!/)>(?:<(?:\w+:)?f\b[^<]*(?:</[\w:]+>)?)?<(?:\w+:)?v>([^<]+)'
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


def xlsx_notes(xml: bytes) -> list[Note]:
    errors = Counter(text.decode(errors="replace") for text in _XLSX_ERROR.findall(xml))
    return ([formulas_without_results()] if _UNCOMPUTED.search(xml) else []) + _noted(errors)


def ods_contents(xml: bytes, name: str) -> tuple[list[Merged], list[Note]]:
    """One sheet's merged ranges, and what must be said of it."""
    merged: list[Merged] = []
    errors: Counter[str] = Counter()
    if not re.search(rb'rows-spanned="(?!1")', xml) and b'value-type="error"' not in xml:
        return [], []
    top = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == name:
                break
            top, merged, errors = 0, [], Counter()
        elif element.tag == f"{_TABLE}table-row":
            left, n_rows = 0, _count(element, "rows-repeated")
            for cell in element:
                n_columns = _count(cell, "columns-repeated")
                if (height := _count(cell, "rows-spanned")) > 1:
                    right = left + _count(cell, "columns-spanned") - 1
                    merged.append(((top, left), (top + height - 1, right)))
                if cell.get(_VALUE_TYPE) == "error":
                    errors["".join(cell.itertext()).strip()] += n_rows * n_columns
                left += n_columns
            top += n_rows
            element.clear()
    return merged, _noted(errors)


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _noted(errors: Counter[str]) -> list[Note]:
    return [error_values_blanked(n_cells=errors.total(), **sample_of(errors))] if errors else []
