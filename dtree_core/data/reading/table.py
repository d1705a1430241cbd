"""`read_table`: a file in, a typed table and its notes out."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from dtree_core.data.reading import limits
from dtree_core.data.reading.columns import type_column
from dtree_core.data.reading.formats import read_grid
from dtree_core.data.reading.grid import tidy
from dtree_core.data.reading.habits import find_habits
from dtree_core.data.reading.wording import GUESSED, listed
from dtree_core.data.schema import READINGS, Kind, Reading, level_text
from dtree_core.errors import DataError
from dtree_core.work import in_threads

#: "text" is a category kept as written, with no blank markers and no merging.
KINDS = (Kind.NUMERIC.value, Kind.DATE.value, Kind.NOMINAL.value, "text")
_THREADED_ROWS = 100_000
_DATE_NAME = re.compile(r"date|day|time|birth|born|since|start|joined|created|jour|naiss", re.I)
_DAY_COUNT_NOTE = f"what may be dates were kept as numbers. {GUESSED}, read them as dates."


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    #: Each guess and change made while reading, as a plain sentence.
    notes: tuple[str, ...] = ()
    #: Every sheet of the workbook that it came from. Empty for delimited text.
    sheets: tuple[str, ...] = ()


def read_table(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, str] | None = None,
    orders: Mapping[str, Sequence[str]] | None = None,
    merge_spellings: bool = True,
) -> Table:
    """Read delimited text, xlsx, xls, ods, Parquet or ARFF, from a path or a binary file.

    An option left at None is guessed, and the guess goes in `Table.notes`.

    `separator` is one character; a space stands for runs of spaces. `decimal` is "." or ",".
    `header_line` counts from 1, and 0 says that there is no header. `kinds` maps a column's name
    to "numeric", "date", "nominal" or "text". `orders` maps a column's name to its levels, lowest
    first, and makes it ordinal. `merge_spellings=False` keeps `AA` and `Aa` apart. Raises
    `DataError` for a file that cannot be read safely.
    """
    kinds = kinds or {}
    _check_options(separator, decimal, header_line, kinds)
    grid = read_grid(
        bytes_of(source),
        sheet=sheet,
        separator=separator,
        encoding=encoding,
        decimal=decimal,
        header_line=header_line,
    )
    columns, layout_notes = tidy(grid)
    notes, sheets = grid.notes + layout_notes, grid.sheets
    habits = find_habits(columns.values(), grid, decimal, day_first)
    declared = {name: levels for name, levels in grid.orders.items() if name in columns}
    kinds = {
        **{name: kind for name, kind in grid.kinds.items() if name in columns},
        **dict.fromkeys(orders or {}, "nominal"),
        **dict.fromkeys(declared, "text"),
        **kinds,
    }
    orders = {**declared, **(orders or {})}
    del grid  # Each column's text is then freed as soon as it is typed.
    if unknown := [name for name in kinds if name not in columns]:
        raise DataError(
            f"There is no column {listed(unknown)}. The table has {listed(columns, 8)}."
        )

    values, readings, sharing = {}, {}, defaultdict(list)
    names = list(columns)
    every = in_threads(
        lambda name: type_column(columns.pop(name), kinds.get(name), habits, merge_spellings),
        names,
        message="Telling numbers, dates and categories apart",
        worthwhile=len(columns[names[0]]) >= _THREADED_ROWS,
    )
    for name, typed in zip(names, every, strict=True):
        is_ordinal = name in orders and kinds[name] in ("nominal", "text")
        values[name] = _in_order(name, typed.values, orders[name]) if is_ordinal else typed.values
        if typed.reading != Reading():
            readings[name] = asdict(typed.reading)
        for note in typed.notes:
            sharing[note].append(name)
        if name not in kinds and _may_be_day_counts(name, pd.Series(typed.values, copy=False)):
            sharing[_DAY_COUNT_NOTE].append(name)
    frame = pd.DataFrame(values, copy=False)
    frame.attrs[READINGS] = readings
    notes += [f"In {listed(names, 5)}, {note}" for note, names in sharing.items()]
    return Table(frame, tuple(notes), sheets)


def _in_order(name: str, values: Any, order: Sequence[str]) -> pd.Categorical:
    levels = list(dict.fromkeys(level_text(level).strip() for level in order))
    if lacking := sorted(set(values.dropna().unique()) - set(levels)):
        raise DataError(
            f"The order given for {name!r} leaves out {listed(lacking)}. List every level."
        )
    return pd.Categorical(values, levels, ordered=True)


def _may_be_day_counts(name: str, values: pd.Series) -> bool:
    """Named like a date, and between 1954 and 2064 as a spreadsheet counts days."""
    return bool(
        _DATE_NAME.search(name)
        and values.dtype.kind in "if"
        and 20_000 <= values.min() <= values.max() <= 60_000
    )


def _check_options(
    separator: str | None, decimal: str | None, header_line: int | None, kinds: Mapping[str, str]
) -> None:
    if separator is not None and (
        len(separator) != 1 or not separator.isascii() or separator in "\"'\\\r\n\0"
    ):
        raise DataError(f"{separator!r} cannot be a separator. Give one character, such as ';'.")
    if decimal not in (None, ".", ","):
        raise DataError(f"{decimal!r} cannot be a decimal mark. Give '.' or ','.")
    if header_line is not None and header_line < 0:
        raise DataError("The header line counts from 1. Give 0 for a table without a header.")
    if unknown := [kind for kind in kinds.values() if kind not in KINDS]:
        raise DataError(f"{listed(unknown)} is not a kind of column. Use {listed(KINDS, 5)}.")


def bytes_of(source: str | os.PathLike[str] | BinaryIO) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return bytes_of(file)
        except OSError as error:
            raise DataError(
                f"Cannot open {os.fspath(source)!r}: {error.strerror}. Check the path."
            ) from error
    raw = source.read(limits.SIZE.value * limits.MEGABYTE + 1)
    if not isinstance(raw, bytes):
        raise TypeError("read_table needs a path, or a file opened in binary mode ('rb').")
    limits.SIZE.check(len(raw) / limits.MEGABYTE)
    if not raw or raw.isspace():
        raise DataError("The file is empty. Choose one with a row of names and rows of values.")
    return raw
