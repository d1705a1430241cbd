"""Refusing an SPSS, Stata or SAS file before its cells are loaded.

A por file does not state its rows. They are estimated from its slashes, so text that holds slashes
counts for more.
"""

import re
import struct
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from dtree_core.errors import DataError
from dtree_core.io.read import limits

#: pyreadstat's reader for the file, which takes its options and gives a frame and the metadata.
Read = Callable[..., Any]

#: The record that ends a zsav file's dictionary. Its own end and the list of blocks' place follow.
_DICTIONARY_ENDS = {"<": b"\xe7\x03\0\0\0\0\0\0", ">": b"\0\0\x03\xe7\0\0\0\0"}
_XPORT_LINE = 80
#: Stata's codes for its types. A smaller code is the width of a text.
_LONG_TEXT = 32768
_STATA_WIDTHS = {_LONG_TEXT: 8, 65526: 8, 65527: 4, 65528: 4, 65529: 2, 65530: 1}


def check_size(raw: bytes, form: str, about: Any, read: Read) -> None:
    n_columns = len(about.column_names)
    limits.COLUMNS.check(n_columns)
    stored = max(sum(about.variable_storage_width.values()), 1)
    width = max(stored, limits.NUMBER_BYTES * n_columns)
    if raw.startswith(b"$FL3"):
        limits.UNPACKED.check(_zsav_size(raw) / limits.MEGABYTE)
    if about.number_rows is not None:
        n_rows = about.number_rows
    elif form == "xport":
        n_rows = _xport_rows(raw, stored)
    elif form == "por":
        # Every value holds a slash, but for a blank, which is a star and a point.
        n_rows = (raw.count(b"/") + raw.count(b"*.")) // n_columns
    else:
        most = min(
            limits.ROWS.value,
            limits.CELLS.value // n_columns,
            limits.UNPACKED.value * limits.MEGABYTE // width,
        )
        beyond = read(row_offset=most, row_limit=1, usecols=about.column_names[:1])[0]
        n_rows = most + len(beyond)
    limits.check_shape(n_rows, n_columns)
    limits.UNPACKED.check(n_rows * width / limits.MEGABYTE)
    if form == "dta":
        limits.UNPACKED.check(_long_texts_size(raw, n_rows, n_columns) / limits.MEGABYTE)


def _zsav_size(raw: bytes) -> int:
    """Each block is unpacked whole, however few rows the file states."""
    size = 0
    for order, end in _DICTIONARY_ENDS.items():
        for found in re.finditer(re.escape(end) + rb"(?=(.{16}))", raw, re.S):
            here, listed_at = struct.unpack(f"{order}2Q", found[1])
            if here == found.end():
                blocks = raw[listed_at + 24 :]
                words = np.frombuffer(blocks, f"{order}u4", len(blocks) // 4)
                size = max(size, int(words[4::6].sum()))
    return size


def _xport_rows(raw: bytes, width: int) -> int:
    """At least this many: the last line may be padding."""
    if raw.count(b"HEADER RECORD*******MEMB") > 1:
        raise DataError("The SAS transport file holds several tables. Export one to a file.")
    return (len(raw) - raw.find(b"HEADER RECORD*******OBS") - 2 * _XPORT_LINE) // width


def _long_texts_size(raw: bytes, n_rows: int, n_columns: int) -> int:
    """Stata stores a long text once, however many cells point to it."""
    start = re.match(rb"<stata_dta><header><release>(11[789])</release><byteorder>(LSF|MSF)", raw)
    if not start:
        return 0
    order: Literal["little", "big"] = "little" if start[2] == b"LSF" else "big"

    def number(at: int, size: int) -> int:
        return int.from_bytes(raw[at : at + size], order)

    places = raw.find(b"</header><map>") + len(b"</header><map>")
    types_at, data_at, at = (number(places + 8 * section, 8) for section in (2, 9, 10))
    types = [number(types_at + len(b"<variable_types>") + 2 * i, 2) for i in range(n_columns)]
    ends = np.cumsum([_STATA_WIDTHS.get(kind, kind) for kind in types]).tolist()
    data_at += len(b"<data>")
    if _LONG_TEXT not in types or data_at + n_rows * ends[-1] > len(raw):
        return 0

    # A cell's eight bytes name the column and the row that first had its text.
    for_column, for_row = {b"117": (4, 4), b"118": (2, 8), b"119": (3, 8)}[start[1]]
    lengths, at = {}, at + len(b"<strls>")
    while raw.startswith(b"GSO", at):
        column, row = number(at + 3, 4), number(at + 7, for_row)
        lengths[column, row] = number(at + 8 + for_row, 4)
        at += 12 + for_row + lengths[column, row]
    rows = np.frombuffer(raw, np.uint8, n_rows * ends[-1], data_at).reshape(n_rows, ends[-1])
    size = 0
    for end in (end for end, kind in zip(ends, types, strict=True) if kind == _LONG_TEXT):
        cells = np.ascontiguousarray(rows[:, end - 8 : end]).view(np.uint64)
        for cell, n_cells in zip(*np.unique(cells, return_counts=True), strict=True):
            halves = cell.tobytes()[:for_column], cell.tobytes()[for_column:]
            column, row = (int.from_bytes(half, order) for half in halves)
            size += int(n_cells) * lengths.get((column, row), 0)
    return size
