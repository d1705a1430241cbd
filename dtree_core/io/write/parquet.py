"""Adding columns to a Parquet file, whose own columns keep their types."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dtree_core.io.read.formats.parquet import open_parquet, with_wide_integers
from dtree_core.io.write.added_columns import AddedColumns, free_names
from dtree_core.io.write.spreadsheet import typed_label


def write(file: bytes, placed: AddedColumns) -> bytes:
    opened, wide = open_parquet(file)
    table = with_wide_integers(opened.read(), wide)
    if not placed.is_whole:
        table = pa.concat_tables([table[:0], *(table[a:b] for a, b in _runs(placed.rows))])
        # A new table, since the file's metadata may describe the other rows.
        table = pa.table(list(map(_without_other_values, table.columns)), table.column_names)
    names = free_names(placed.added.columns, table.column_names)  # The grid lacks nested columns.
    for name, (_, values) in zip(names, placed.added.items(), strict=True):
        table = table.append_column(name, _typed(values))
    pq.write_table(table, written := pa.BufferOutputStream())
    return written.getvalue().to_pybytes()


def _typed(values: pd.Series) -> pa.Array:
    """Return the column, as numbers if it holds classes that are all numbers."""
    if values.dtype.kind == "O":
        labels = {text: typed_label(str(text)) for text in values.dropna().unique()}
        if {type(label) for label in labels.values()} in ({int}, {float}, {int, float}, {bool}):
            return pa.array([labels.get(text) for text in values])
    return pa.array(values, from_pandas=True)


def _runs(rows: np.ndarray) -> list[tuple[int, int]]:
    """Return the runs of adjacent rows. Slices work on every type of column; `take` does not."""
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    return [(run[0], run[-1] + 1) for run in runs if len(run)]


def _without_other_values(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """Return the column without the categories that only other rows have."""
    if not pa.types.is_dictionary(column.type):
        return column.cast(_plain(column.type))
    whole = column.combine_chunks()
    used = whole.indices.drop_null().unique().sort()
    indices = pc.index_in(whole.indices, used).cast(column.type.index_type)
    levels = whole.dictionary.take(used)
    return pa.DictionaryArray.from_arrays(indices, levels, ordered=column.type.ordered)


def _plain(kind: Any) -> Any:
    """Return the type with plain values wherever it nests categories."""

    def plain(field: pa.Field) -> pa.Field:
        return field.with_type(_plain(field.type))

    if pa.types.is_dictionary(kind):
        return kind.value_type
    if "dictionary<" not in str(kind):
        return kind
    if pa.types.is_struct(kind):
        return pa.struct(list(map(plain, kind)))
    if pa.types.is_map(kind):
        return pa.map_(plain(kind.key_field), plain(kind.item_field))
    return pa.large_list(plain(kind.value_field))
