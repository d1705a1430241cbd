"""Parquet files, turned into the same grid of text as a CSV file."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dtree_core.data.reading import limits
from dtree_core.data.reading.grid import Grid
from dtree_core.data.reading.notes import nested_columns_left_out
from dtree_core.errors import DataError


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
    limits.ROWS.check(about.num_rows)
    limits.COLUMNS.check(about.num_columns)
    limits.PARQUET_CELLS.check(about.num_rows * about.num_columns)
    unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.UNPACKED.check(unpacked / limits.MEGABYTE)

    unusable = [field.name for field in fields if not _is_plain(field.type)]
    names = [
        f.name for f in fields if f.name not in unusable and not f.name.startswith("__index_level_")
    ]
    if not names:
        raise DataError("The file has no column of numbers, dates or text. Export a flat table.")
    # Repeated texts are stored once, so their full size shows only in the dictionaries.
    table = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=names).read(names)
    limits.UNPACKED.check(sum(map(_spelt_out_size, table.columns)) / limits.MEGABYTE)
    orders = {
        field.name: tuple(
            dict.fromkeys(
                level
                for chunk in table[field.name].chunks
                for level in chunk.dictionary.to_pylist()
            )
        )
        for field in fields
        if pa.types.is_dictionary(field.type)
        and field.type.ordered
        and _is_text(field.type.value_type)
    }
    notes = [nested_columns_left_out(columns=tuple(unusable))] if unusable else []
    columns = [cells.cast(pa.string()).fill_null("") for cells in table.columns]
    return Grid(table.column_names, columns, notes, point_is_usual=True, typed=True, orders=orders)


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _is_plain(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return _is_text(kind) or pa.types.is_primitive(kind) or pa.types.is_decimal(kind)


def _spelt_out_size(cells: pa.ChunkedArray) -> int:
    if not (pa.types.is_dictionary(cells.type) and _is_text(cells.type.value_type)):
        return 0
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)
