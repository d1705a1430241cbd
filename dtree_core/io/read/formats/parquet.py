"""Parquet files, turned into the same grid of text as a CSV file.

Numbers, dates and ordered categories keep their kind, and texts are typed like any others. Lists,
records and bytes are left out, with a note.
"""

import base64

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import PANDAS_INDEX
from dtree_core.io.read import limits
from dtree_core.io.read.layout.grid import Grid
from dtree_core.io.read.notes import nested_columns_left_out


def is_parquet(raw: bytes) -> bool:
    return raw.startswith(b"PAR1\x15") or (raw.startswith(b"PAR1") and raw.endswith(b"PAR1"))


def read_parquet(raw: bytes) -> Grid:
    try:
        return _grid(raw)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError("The Parquet file is damaged or cut short. Export it again.") from error


def _grid(raw: bytes) -> Grid:
    file = pq.ParquetFile(pa.BufferReader(raw))
    about, fields = file.metadata, list(file.schema_arrow)
    limits.check_shape(about.num_rows, about.num_columns)
    as_numbers = about.num_rows * about.num_columns * limits.NUMBER_BYTES
    unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.UNPACKED.check(max(unpacked, as_numbers) / limits.MEGABYTE)

    unusable = [field.name for field in fields if not _is_plain(field.type)]
    names = [
        f.name for f in fields if f.name not in unusable and not f.name.startswith(PANDAS_INDEX)
    ]
    if not names:
        raise DataError("The file has no column of numbers, dates or text. Export a flat table.")
    # Repeated texts are stored once, so their full size shows only in the dictionaries.
    # In nanoseconds, the old INT96 timestamps would wrap round past the year 2262.
    table = pq.ParquetFile(
        pa.BufferReader(raw), read_dictionary=names, coerce_int96_timestamp_unit="us"
    ).read(names)
    limits.UNPACKED.check(sum(map(_spelt_out_size, table.columns)) / limits.MEGABYTE)
    orders = {name: _levels(table[name]) for name in _ordered(about) if name in names}
    notes = [nested_columns_left_out(columns=tuple(unusable))] if unusable else []
    columns = [cells.cast(pa.string()).fill_null("") for cells in table.columns]
    return Grid(table.column_names, columns, notes, point_is_usual=True, typed=True, orders=orders)


def _ordered(about: pq.FileMetaData) -> list[str]:
    """The ordered categories. Only the writer's own schema says so of those that are not text."""
    written = (about.metadata or {}).get(b"ARROW:schema")
    fields = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written))) if written else ()
    return [f.name for f in fields if pa.types.is_dictionary(f.type) and f.type.ordered]


def _levels(cells: pa.ChunkedArray) -> tuple[str, ...]:
    """Parquet keeps the order of texts only, so other levels go from the least to the greatest."""
    if pa.types.is_dictionary(cells.type):
        levels = pa.chunked_array([c.dictionary for c in cells.chunks], cells.type.value_type)
    else:
        levels = cells.unique().drop_null().sort()
    return tuple(dict.fromkeys(levels.cast(pa.string()).to_pylist()))


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _is_plain(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return _is_text(kind) or pa.types.is_primitive(kind) or pa.types.is_decimal(kind)


def _spelt_out_size(cells: pa.ChunkedArray) -> int:
    if not (pa.types.is_dictionary(cells.type) and _is_text(cells.type.value_type)):
        return 0
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)
