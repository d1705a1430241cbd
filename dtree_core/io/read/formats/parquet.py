"""Read Parquet files into the same grid of text as a CSV file.

Numbers, dates and ordered categories keep their kind, and texts are typed like any others. Lists,
records and bytes are left out, with a note.
"""

import base64
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import PANDAS_INDEX
from dtree_core.io.read import limits
from dtree_core.io.read.formats.cell_text import as_text
from dtree_core.io.read.layout.grid import Grid
from dtree_core.io.read.notes import nested_columns_left_out


def is_parquet(raw: bytes) -> bool:
    return raw.startswith(b"PAR1\x15") or (raw.startswith(b"PAR1") and raw.endswith(b"PAR1"))


def read_parquet(raw: bytes) -> Grid:
    try:
        return _grid(raw)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError("The Parquet file is damaged or cut short. Export it again.") from error


def open_parquet(raw: bytes, **options: Any) -> tuple[pq.ParquetFile, list[str]]:
    """Return the file, and its columns of polars' 128-bit integers, which it gives as bytes."""
    # In nanoseconds, the old INT96 timestamps would wrap round past the year 2262.
    options["coerce_int96_timestamp_unit"] = "us"
    try:
        return pq.ParquetFile(pa.BufferReader(raw), **options), []
    except pa.ArrowNotImplementedError as error:
        if "more than 64 bits" not in str(error):
            raise
    # Arrow refuses the schema that polars noted in the footer, so its key is changed.
    before, _, after = raw.rpartition(b"ARROW:schema")
    file = pq.ParquetFile(pa.BufferReader(before + b"OTHER:schema" + after), **options)
    return file, [field.name for field in file.schema_arrow if field.type == pa.binary(16)]


def with_wide_integers(table: pa.Table, names: list[str]) -> pa.Table:
    """Return the table with these columns of 16 bytes as whole numbers."""
    for name in names:
        numbers = [
            cell and int.from_bytes(cell, "little", signed=True) for cell in table[name].to_pylist()
        ]
        is_short = all(abs(number or 0) < 10**38 for number in numbers)
        column = pa.array(numbers, pa.decimal128(38) if is_short else pa.decimal256(39))
        table = table.set_column(table.column_names.index(name), name, column)
    return table


def _grid(raw: bytes) -> Grid:
    file, wide = open_parquet(raw)
    about, fields = file.metadata, list(file.schema_arrow)
    limits.check_shape(about.num_rows, about.num_columns)
    as_numbers = about.num_rows * about.num_columns * limits.NUMBER_BYTES
    unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.UNPACKED.check(max(unpacked, as_numbers) / limits.MEGABYTE)

    unusable = [f.name for f in fields if not _is_plain(f.type) and f.name not in wide]
    names = [
        f.name for f in fields if f.name not in unusable and not f.name.startswith(PANDAS_INDEX)
    ]
    if not names:
        raise DataError("The file has no column of numbers, dates or text. Export a flat table.")
    # Repeated texts are stored once, so their full size shows only in the dictionaries.
    table = open_parquet(raw, read_dictionary=[n for n in names if n not in wide])[0].read(names)
    table = with_wide_integers(table, wide)
    limits.UNPACKED.check(sum(map(_spelt_out_size, table.columns)) / limits.MEGABYTE)
    orders = {name: _levels(table[name]) for name in _ordered(about) if name in names}
    notes = [nested_columns_left_out(columns=tuple(unusable))] if unusable else []
    columns = [as_text(cells).fill_null("") for cells in table.columns]
    durations = [i for i, f in enumerate(table.schema) if pa.types.is_duration(f.type)]
    return Grid(
        table.column_names,
        columns,
        notes,
        point_is_usual=True,
        typed=True,
        orders=orders,
        duration_columns=durations,
    )


def _ordered(about: pq.FileMetaData) -> list[str]:
    """Return the names of the ordered categories, from the schema that the writer noted."""
    written = (about.metadata or {}).get(b"ARROW:schema")
    fields = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written))) if written else ()
    return [f.name for f in fields if pa.types.is_dictionary(f.type) and f.type.ordered]


def _levels(cells: pa.ChunkedArray) -> tuple[str, ...]:
    """Return the levels in order. Parquet keeps the order of texts only, so others are sorted."""
    if pa.types.is_dictionary(cells.type):
        levels = pa.chunked_array([c.dictionary for c in cells.chunks], cells.type.value_type)
    else:
        levels = cells.unique().drop_null().sort()
    return tuple(dict.fromkeys(as_text(levels).to_pylist()))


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
