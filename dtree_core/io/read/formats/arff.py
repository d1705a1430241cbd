"""Weka's ARFF files: a list of typed attributes, then rows of values.

Values are separated by commas, spaces or tabs, and a quoted `'?'` is a category. Row weights
(`{2}`) are ignored, with a warning.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import limits
from dtree_core.io.read.layout.grid import Grid, to_columns
from dtree_core.io.read.notes import row_weights_ignored
from dtree_core.io.read.values.dates import parse_dates
from dtree_core.text.phrases import counted
from dtree_core.work import interruptible

_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*@relation\b", re.I)
_QUOTED = r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+\""""
_ATTRIBUTE = re.compile(
    rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)[ \t]*({_QUOTED}|[^\s%]*)", re.I | re.M
)
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*)")
_BETWEEN_SPACES = re.compile(rf"{_QUOTED}|[^\s,]+")
_COMMENT = re.compile(r"""\s%[^'",%]*$""")
_WEIGHT = re.compile(r"[,\s]\{\s*(\d+\.?\d*|\.\d+)\s*\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {
    "{": "text",
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "date": "date",
}
#: The fields of Java's date patterns. A letter alone stands for any other number of repeats.
_DATE_FIELDS = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"},
    **{"a": "%p", "Z": "%z", "X": "%z"},
}


def is_arff(data: bytes) -> bool:
    return bool(_START.match(data))


def read_arff(data: bytes) -> Grid:
    text = data.decode().replace("\r\n", "\n").replace("\r", "\n")
    start = re.search(r"^[ \t]*@data\b.*", text, re.I | re.M)
    attributes = _ATTRIBUTE.findall(text[: start.start()]) if start else []
    if not (start and attributes):
        raise DataError("The ARFF file lacks its @attribute lines or its @data line. Add them.")
    limits.check_shape(text.count("\n", start.end()) - 1, len(attributes))

    rows, n_weighted = [], 0
    for cells, weight in _rows(text, start.end(), len(attributes)):
        rows.append(cells)
        n_weighted += weight != 1
    columns = to_columns(rows, len(attributes))
    names = [_unquoted(name) for name, _, _ in attributes]
    types = [kind.lower() for _, kind, _ in attributes]
    patterns = {
        i: _unquoted(rest)
        for i, (_, _, rest) in enumerate(attributes)
        if types[i] == "date" and rest
    }
    leading = [pattern[0] for pattern in patterns.values() if pattern.startswith(("d", "M"))]
    day_first = leading[0] == "d" if leading else None
    for i, pattern in patterns.items():
        columns[i] = _readable_dates(columns[i], pattern, day_first=bool(day_first))
    kinds = {name: _KINDS[kind] for name, kind in zip(names, types, strict=True) if kind in _KINDS}
    for name, column in zip(names, columns, strict=True):
        if name not in kinds and "?" in column.unique().to_pylist():  # It was in quotes.
            kinds[name] = "text"
    notes = [row_weights_ignored(n_rows=n_weighted)] if n_weighted else []
    return Grid(
        names, columns, notes, point_is_usual=True, typed=True, kinds=kinds, day_first=day_first
    )


def _rows(text: str, start: int, width: int) -> Iterator[tuple[list[str], float]]:
    """Each row's cells and its weight."""
    lines = interruptible(text[start:].split("\n"))
    for number, written in enumerate(lines, text.count("\n", 0, start) + 1):
        line = _COMMENT.sub("", written).strip()
        if not line.strip(", \t") or line.startswith("%"):
            continue
        if line.startswith("{"):
            raise DataError(f"Line {number:,} is in ARFF's sparse form. Save it in the dense form.")
        if weight := _WEIGHT.search(line):
            line = line[: weight.start()].rstrip().removesuffix(",")
        values = [value.strip() for value in _BETWEEN_COMMAS.findall(" " + line)]
        if len(values) < width:
            values = max(values, _BETWEEN_SPACES.findall(line), key=len)
        if any(value.startswith(("'", '"')) and value[0] not in value[1:] for value in values):
            raise DataError(
                f"Line {number:,} opens a quote that is never closed. Close it or remove it."
            )
        if len(values) != width:
            raise DataError(
                f"Line {number:,} has {counted(len(values), 'value')}, but the file declares "
                f"{counted(width, 'attribute')}. Correct the line."
            )
        cells = ["" if value == "?" else _unquoted(value) for value in values]
        yield cells, float(weight[1]) if weight else 1


def _unquoted(value: str) -> str:
    if not (value.startswith(("'", '"')) and value.endswith(value[0])):
        return value
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])


def _readable_dates(cells: pa.ChunkedArray, pattern: str, *, day_first: bool) -> pa.ChunkedArray:
    """The cells as written if they read as the pattern says, and otherwise in ISO form."""

    def field(found: re.Match[str]) -> str:
        if not found[2]:
            return found[1]
        return _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[2], found[0])

    form = re.sub(r"'([^']*)'|([A-Za-z])\2*", field, pattern.replace("%", "%%"))
    texts = pd.Series(cells.to_pylist(), dtype=TEXT)
    try:
        moments = pd.to_datetime(texts, format=form, utc=True, errors="coerce").dt.tz_localize(None)
    except (ValueError, re.error):
        raise DataError(f"The date pattern {pattern!r} cannot be read. Correct it.") from None
    declared = moments.to_numpy("datetime64[us]", copy=True)
    # pandas 2 reads no year beyond 1678 to 2261.
    for row, text in texts[moments.isna()].dropna().items():
        with suppress(ValueError, OverflowError):
            far = datetime.strptime(text, form)
            declared[row] = far.replace(tzinfo=None) - (far.utcoffset() or timedelta())
    fits = ~np.isnat(declared)
    if (parse_dates(texts, day_first=day_first) == declared)[fits].all():
        return cells
    written = np.where(fits, np.datetime_as_string(declared), texts.to_numpy(object))
    return pa.chunked_array([written.tolist()], pa.string())
