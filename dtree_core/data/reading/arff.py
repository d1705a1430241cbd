"""Weka's ARFF files: a list of typed attributes, then rows with commas."""

import re

from dtree_core.data.phrases import counted
from dtree_core.data.reading import limits
from dtree_core.data.reading.delimited import rows_of
from dtree_core.data.reading.grid import Dialect, Grid, to_columns
from dtree_core.errors import DataError

_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*@relation\b", re.I)
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^\s{]+))\s*(\{|\w+)""",
    re.I | re.M,
)
_KINDS = {
    "{": "text",
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "date": "date",
}


def is_arff(data: bytes) -> bool:
    return bool(_START.match(data))


def read_arff(data: bytes) -> Grid:
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start = re.search(rb"^[ \t]*@data\b.*", data, re.I | re.M)
    attributes = _ATTRIBUTE.findall(data[: start.start()].decode()) if start else []
    if not (start and attributes):
        raise DataError("The ARFF file lacks its @attribute lines or its @data line. Add them.")
    limits.COLUMNS.check(len(attributes))
    limits.ROWS.check(data.count(b"\n", start.end()) - 1)
    names = [re.sub(r"\\(.)", r"\1", "".join(found[:3])) for found in attributes]

    # Empty lines stand in for the header and the comments, so that line numbers stay true.
    body = b"\n" * data.count(b"\n", 0, start.end()) + re.sub(
        rb"(?m)^[ \t]*%.*", b"", data[start.end() :]
    )
    quote = (
        '"'
        if re.search(rb'(?m)(?:^|,) *"', body) and not re.search(rb"(?m)(?:^|,) *'", body)
        else "'"
    )
    rows = []
    for row in rows_of(body, Dialect(",", quote, "\\")):
        if row.filled and row.cell(0).startswith("{"):
            raise DataError(
                f"Line {row.line:,} is in ARFF's sparse form. Save it in the dense form."
            )
        if row.filled and len(row.cells) != len(names):
            raise DataError(
                f"Line {row.line:,} has {counted(len(row.cells), 'value')}, but the file declares "
                f"{counted(len(names), 'attribute')}. Correct the line."
            )
        if row.filled:
            rows.append(["" if cell.strip() == "?" else cell for cell in row.cells])
    declared = (found[3].lower() for found in attributes)
    kinds = {
        name: _KINDS[kind] for name, kind in zip(names, declared, strict=True) if kind in _KINDS
    }
    return Grid(
        names, to_columns(rows, len(names)), [], point_is_usual=True, typed=True, kinds=kinds
    )
