"""Encode a user's table as a `Dataset`, and new rows as the columns that a model expects."""

from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.compiled import frozen
from dtree_core.data import notes
from dtree_core.data.ambiguous_readings import guessed_readings
from dtree_core.data.dataset import Dataset
from dtree_core.data.inputs import as_frame, as_named, is_by_position
from dtree_core.data.kinds import DATES, NUMBERS, TIME, content_of, kind_of
from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import as_numbers
from dtree_core.io.read.new_rows import categories_of
from dtree_core.io.read.values.dates import commonest_offset, in_zone, split_offsets, split_texts
from dtree_core.schema import (
    READINGS,
    Column,
    Kind,
    Reading,
    Schema,
    Task,
    level_text,
    typical_size_of,
)
from dtree_core.text.notes import Note
from dtree_core.work import checkpoint

#: Squares of anything larger overflow.
LARGEST_TARGET = 1e140

_UNREADABLE = {Kind.NUMERIC: notes.unreadable_numbers, Kind.DATE: notes.unreadable_dates}


def encode_dataset(X: Any, y: Any, task: Task, sample_weight: Any = None) -> Dataset:
    """Learn a schema from a table, and encode the table with it."""
    frame = as_frame(X)
    target = y if isinstance(y, pd.Series) else pd.Series(y, name="y")
    if frame.shape[1] == 0:
        raise DataError("There is no column to learn from. Choose at least one.")
    if len(frame) == 0:
        raise DataError("The table has no rows to learn from.")
    check_target(target, len(frame))

    features = describe_columns(frame)
    columns, _ = encode_rows(frame, features)
    for column, values in zip(features, columns, strict=True):
        if np.isinf(values).any():
            raise DataError(
                f"Column {column.name!r} holds infinity. Replace it with a number or a blank."
            )
    name = _name_of(target)
    classes, encoded = _encode_target(target, name, task)
    weights = checked_weights(sample_weight, len(frame))
    positive = rarest_class(np.bincount(encoded, weights)) if len(classes) == 2 else None
    unit = target.attrs.get(READINGS, {}).get(name, {}).get("unit", "")
    typical_size = None if classes else typical_size_of(encoded)
    schema = Schema(features, name, classes, positive, target_unit=unit, target_size=typical_size)
    return Dataset(schema, columns, encoded, weights)


def describe_columns(frame: pd.DataFrame) -> tuple[Column, ...]:
    """Return each column's kind and categories, and how `read_table` read it."""
    readings, columns = frame.attrs.get(READINGS, {}), by_name(frame)
    return tuple(_describe(name, each, readings.get(name, {})) for name, each in columns.items())


def rarest_class(*counts: np.ndarray) -> int:
    """Return the class with the least share above 0, in any of these ways of counting.

    A tie goes to the last, as Yes comes after No.
    """
    shares = np.array([totals / totals.sum() for totals in counts])
    least = np.where(shares.all(axis=0), shares.min(axis=0), np.inf)
    return int(np.flatnonzero(least <= least.min() * (1 + 1e-9))[-1])


def class_of_interest(data: Dataset) -> int | None:
    """Return the code of the chosen class or else of the rarest, or None for a numeric target."""
    if data.n_classes and data.schema.positive is None:
        return rarest_class(data.class_weights())
    return data.schema.positive


def encode_rows(
    X: Any, features: tuple[Column, ...], needed: Collection[str] | None = None
) -> tuple[np.ndarray, list[Note]]:
    """Return the (n_features, n_rows) values of prepared rows, and what was lost on the way.

    A DataFrame is matched by column name, in any order; an array by position. A column that is
    not `needed` (by default, all are) may be absent, and is then blank.
    """
    names = [column.name for column in features]
    frame = as_frame(X := as_named(X, names))
    needs_none = needed is not None and not needed and not frame.shape[1]
    if is_by_position(X, names) and not needs_none:
        if frame.shape[1] != len(names):
            raise DataError(f"X has {frame.shape[1]} columns, but the model needs {len(names)}.")
        frame = frame.set_axis(names, axis=1)
    given = by_name(frame)
    if missing := [name for name in (names if needed is None else needed) if name not in given]:
        raise lacking_columns(missing)
    if (
        list(given) == names
        and all(column.kind is Kind.NUMERIC for column in features)
        and all(dtype == np.float64 for dtype in frame.dtypes)
    ):
        return frozen(frame.to_numpy().T, np.float64), []  # Often no copy at all.

    columns = np.empty((len(features), len(frame)))
    warnings = []
    for column, encoded in zip(features, columns, strict=True):
        checkpoint()
        if (values := given.get(column.name)) is None:
            encoded[:] = np.nan
            continue
        encoded[:], is_shifted = _encoded(values, column)
        warnings += [notes.zones_taken_to_utc(column=column.name)] if is_shifted else []
        warnings += _lost(values, encoded, column) + guessed_readings(values, column)
    return frozen(columns, np.float64), warnings


def lacking_columns(missing: list[str]) -> DataError:
    return DataError(
        f"The table lacks {', '.join(map(repr, missing))}, which the model uses. "
        "Add each missing column, even if it stays blank."
    )


def read_levels(values: pd.Series, column: Column) -> pd.Categorical:
    """Return each cell's category. A new one keeps its text, so that a formula can compare it."""
    positions, distinct = pd.factorize(values)
    read = list(map(categories_of(column).read, map(level_text, distinct)))
    codes, levels = pd.factorize(np.array(read, dtype=object))
    return pd.Categorical.from_codes(np.append(codes, -1)[positions], levels)


def _lost(values: pd.Series, encoded: np.ndarray, column: Column) -> list[Note]:
    """Return a warning if cells that are not blank have become so."""
    is_lost = np.isnan(encoded) & values.notna().to_numpy()
    if not is_lost.any():
        return []
    lost = values[is_lost].astype(TEXT)
    if column.is_categorical:
        lost = lost[read_levels(lost, column).notna()]
    else:
        lost = lost[~lost.isin(column.reading.blanks) & (lost.str.strip() != "")]
    if not len(lost):
        return []
    warning = _UNREADABLE.get(column.kind, notes.unseen_categories)
    warning = notes.unreadable_times if column.reading.time_of_day else warning
    return [warning(column=column.name, n_rows=len(lost), examples=tuple(lost.unique()[:3]))]


def encode_values(values: pd.Series, column: Column) -> np.ndarray:
    """Return one column as numbers, microseconds or codes, with NaN for all that is not one."""
    return _encoded(values, column)[0]


def _encoded(values: pd.Series, column: Column) -> tuple[np.ndarray, bool]:
    """Return the encoded column, and whether any time was moved to UTC for want of a zone."""
    if column.is_categorical:
        positions, distinct = pd.factorize(values)
        levels = map(categories_of(column).read, map(level_text, distinct))
        codes = [None if level is None else column.codes.get(level) for level in levels]
        return np.array([*codes, None], dtype=np.float64)[positions], False
    if isinstance(values.dtype, pd.CategoricalDtype):
        encoded, is_shifted = _encoded(pd.Series(values.cat.categories), column)
        return np.append(encoded, np.nan)[values.cat.codes], is_shifted
    content = content_of(values)
    if column.kind is Kind.NUMERIC:
        if content not in (*NUMBERS, "boolean"):
            values = _parsed(values, column.reading, all_text=content == "string")
        return _floats(values), False
    if content == "period" and not column.reading.time_of_day:
        positions, periods = pd.factorize(values)
        starts = pd.DatetimeIndex([*(period.start_time for period in periods), pd.NaT])
        values = pd.Series(starts[positions])
    reading = column.reading
    if content in DATES and not reading.time_of_day:
        times, offsets = split_offsets(values)
    else:
        times, offsets = split_texts(values, reading)
    moments = in_zone(times, offsets, reading.utc_offset)
    is_shifted = reading.utc_offset is None and bool(np.nan_to_num(offsets).any())
    return np.where(np.isnat(moments), np.nan, moments.view(np.int64)), is_shifted


def _floats(values: pd.Series) -> np.ndarray:
    """Return float64 values. A float32 is the decimal that it prints as: 0.3, not 0.30000001."""
    if getattr(values.dtype, "numpy_dtype", values.dtype) == np.float32:
        narrow = values.to_numpy(dtype=np.float32, na_value=np.nan)
        if ((narrow != np.rint(narrow)) | (np.abs(narrow) > 2**24)).any():
            return pa.array(narrow).cast(pa.string()).cast(pa.float64()).to_numpy()
    elif values.dtype == object:
        values = values.map(_widened)
    return values.to_numpy(dtype=np.float64, na_value=np.nan)


def _widened(cell: Any) -> Any:
    return float(str(cell)) if isinstance(cell, np.float32) else cell


def _parsed(values: pd.Series, reading: Reading, *, all_text: bool) -> pd.Series:
    """Return the cells as numbers. Only texts are parsed: a true 1.234 must not become 1234."""
    parsed = as_numbers(values.astype(TEXT), reading)
    if all_text:
        return parsed
    pairs = zip(values, parsed, strict=True)
    return pd.Series(
        [_widened(v) if isinstance(v, Real | Decimal) else p for v, p in pairs], dtype=np.float64
    )


def by_name(frame: pd.DataFrame) -> dict[str, pd.Series]:
    plain = pd.DataFrame(frame, copy=False)  # Without attrs, which each column would deep-copy.
    columns: dict[str, pd.Series] = {}
    for label, values in plain.items():
        if str(label) in columns:
            raise DataError(f"Two columns are named {str(label)!r}. Rename one of them.")
        columns[str(label)] = values
    return columns


def _describe(name: str, values: pd.Series, read_as: dict[str, Any]) -> Column:
    if isinstance(values.dtype, pd.ArrowDtype):  # An ordered dictionary becomes a Categorical.
        values = values.array.__arrow_array__().to_pandas().rename(name)
    kind = kind_of(values)
    levels: list[Any] = []
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = list(values.cat.categories)
    elif kind is Kind.NOMINAL:
        try:
            levels = list(values.dropna().unique())
        except TypeError as error:
            raise TypeError(
                f"In column {name!r}, each argument must be a string, a date or a number: {error}."
            ) from error
    texts = map(level_text, levels if kind is Kind.ORDINAL else _sorted(levels))
    lists: dict[str, Any] = {
        key: tuple(read_as.get(key, ())) for key in ("blanks", "trimmings", "headers")
    }
    reading = Reading(**read_as | lists)
    if kind is Kind.NUMERIC:
        numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
        reading = replace(reading, typical_size=typical_size_of(numbers))
    elif kind is Kind.DATE and content_of(values) == TIME:
        reading = Reading(blanks=reading.blanks, headers=reading.headers, time_of_day=True)
    elif kind is Kind.DATE and content_of(values) != "period":
        times, offsets = split_offsets(values)
        has_times = bool((times > times.astype("datetime64[D]")).any())
        zone = commonest_offset(offsets)
        zone = reading.utc_offset if zone is None else zone
        reading = replace(reading, utc_offset=zone, has_times=has_times)
    return Column(name, kind, tuple(dict.fromkeys(texts)), bool(values.hasnans), reading)


def _sorted(values: list[Any]) -> list[Any]:
    """Return numbers in order of value, and texts, or a mixture, in order of code point."""
    return sorted(values, key=level_text if any(isinstance(v, str) for v in values) else None)


def check_target(target: pd.Series, n_rows: int) -> None:
    if len(target) != n_rows:
        raise DataError(f"X has {n_rows:,} rows but y has {len(target):,}. They must match.")
    if n_blank := int(target.isna().sum()):
        raise DataError(
            f"Target {_name_of(target)!r} is blank (NaN) in {n_blank:,} of {n_rows:,} rows. "
            "Drop those rows."
        )


def _name_of(target: pd.Series) -> str:
    return "y" if target.name is None else str(target.name)


def _encode_target(target: pd.Series, name: str, task: Task) -> tuple[tuple[Any, ...], np.ndarray]:
    if task is Task.CLASSIFICATION:
        positions, distinct = pd.factorize(target)
        labels = distinct.tolist()
        classes = _sorted(labels)
        code_of = {label: code for code, label in enumerate(classes)}
        return tuple(classes), np.array([code_of[label] for label in labels])[positions]
    if content_of(target) not in (*NUMBERS, "boolean"):
        raise DataError(
            f"Target {name!r} does not hold numbers. Choose classification, or another target."
        )
    values = target.to_numpy(dtype=np.float64)
    if np.abs(values).max() > LARGEST_TARGET:
        raise DataError(
            f"Target {name!r} holds infinity or a value beyond {LARGEST_TARGET:g}. "
            "Drop those rows, or rescale it."
        )
    return (), values


def checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=np.float64)
    weights = np.full(n_rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_rows,):
        raise DataError(f"sample_weight has shape {weights.shape}. Give one weight per row.")
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise DataError("sample_weight holds a negative, blank or infinite value. Correct it.")
    if not weights.any():
        raise DataError("Every sample weight is zero. Give at least one row a positive weight.")
    return weights
