"""Convert whatever a program passes as X or y to pandas."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import PANDAS_INDEX


def as_named(X: Any, wanted: Collection[str] = ()) -> Any:
    """Return another library's table or column, or a list of named rows, converted to pandas.

    Anything else is returned as it is.
    Named tuples count as named rows only if they have all the `wanted` columns.
    """
    if isinstance(X, list | tuple) and X and all(_is_named_row(row, wanted) for row in X):
        return pd.DataFrame(list(X))
    if isinstance(X, np.ma.MaskedArray):  # scikit-learn would take what lies under the mask.
        return np.ma.filled(X.astype(object), np.nan) if np.ma.is_masked(X) else X.data
    if isinstance(X, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        return X
    import narwhals  # Only these inputs wait for the two.
    import pyarrow

    if isinstance(X, pyarrow.RecordBatch):
        X = pyarrow.table(X)
    elif isinstance(X, pyarrow.Array):
        X = pyarrow.chunked_array([X])
    if isinstance(X, pyarrow.Table):
        # Without what pandas noted of the columns, which Arrow does not keep up to date.
        X = X.drop_columns([name for name in X.column_names if name.startswith(PANDAS_INDEX)])
        X = X.cast(pyarrow.schema([f.with_type(_signed(f.type)) for f in X.schema]))
    elif isinstance(X, pyarrow.ChunkedArray):
        X = X.cast(_signed(X.type))
    table = narwhals.from_native(X, allow_series=True, pass_through=True)
    if isinstance(table, narwhals.LazyFrame | pyarrow.RecordBatchReader):
        raise DataError(
            f"This {type(X).__name__} has not loaded its rows. Load them first: with collect() in "
            "polars, read_all() in Arrow, or df() in DuckDB."
        )
    if isinstance(table, narwhals.Series):
        return _within_64_bits(table).to_pandas()
    if not isinstance(table, narwhals.DataFrame):
        return X
    wide = [name for name, kind in table.schema.items() if _is_128_bits(kind)]
    if wide:
        table = table.with_columns(*(_within_64_bits(table[name]) for name in wide))
    return table.to_pandas()


def _is_128_bits(kind: Any) -> bool:
    return str(kind) in ("Int128", "UInt128")


def _within_64_bits(column: Any) -> Any:
    """Return a narwhals column, with 128-bit integers, which Arrow lacks, in a type that it has."""
    import narwhals

    if not _is_128_bits(column.dtype):
        return column
    fits = all(abs(end or 0) < 2**63 for end in (column.min(), column.max()))
    return column.cast(narwhals.Int64 if fits else narwhals.Float64)


def _signed(kind: Any) -> Any:
    """Return the type with signed codes. An older Arrow cannot convert polars' unsigned ones."""
    import pyarrow

    if not pyarrow.types.is_dictionary(kind):
        return kind
    return pyarrow.dictionary(pyarrow.int64(), kind.value_type, kind.ordered)


def _is_named_row(row: Any, wanted: Collection[str]) -> bool:
    if wanted and hasattr(row, "_fields"):
        return set(wanted) <= set(row._fields)
    return isinstance(row, pd.Series) and not isinstance(row.index, pd.RangeIndex)


def as_frame(X: Any) -> pd.DataFrame:
    """Return X as a DataFrame. An array's columns are named x0, x1 and so on."""
    if isinstance(X := as_named(X), pd.DataFrame):
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        X = np.array(X, dtype=object)  # NumPy would turn the numbers beside a text into text.
    from sklearn.utils import check_array  # Slow to load, and a DataFrame does without it.

    array = check_array(X, dtype=None, ensure_all_finite=False)
    return pd.DataFrame(array, columns=[f"x{i}" for i in range(array.shape[1])], copy=False)


def as_target(y: Any) -> pd.Series:
    if isinstance(given := as_named(y), pd.Series):
        return given if given is y else given.rename(given.name or None)
    if isinstance(given, list | tuple) and pd.isna(cells := np.array(given, dtype=object)).any():
        given = cells  # NumPy would turn a NaN beside a text into "nan".
    from sklearn.utils.validation import column_or_1d

    name = given.columns[0] if isinstance(given, pd.DataFrame) else "y"
    return pd.Series(column_or_1d(given, warn=True), name=name)


def is_by_position(X: Any, names: list[str]) -> bool:
    """Return whether X, which `as_named` returned, has no column names to match with these."""
    if not isinstance(X, pd.DataFrame):
        return True
    if isinstance(X.columns, pd.RangeIndex):  # Numbers are names if the model was given them too.
        shared = set(names).intersection(map(str, X.columns))
        is_default = X.columns.equals(pd.RangeIndex(X.shape[1]))
        return not shared or (is_default and len(shared) < len(names) == X.shape[1])
    return names == [f"x{i}" for i in range(X.shape[1])] and set(names).isdisjoint(X.columns)
