"""Give a table that was read without a model the values that `like=model` would have given."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dtree_core.data import notes
from dtree_core.data.kinds import TIME, content_of
from dtree_core.io.read.guesses import GUESSES, Guess, Guesses
from dtree_core.io.read.new_rows import categories_of, read_as_trained
from dtree_core.schema import PERCENT, READINGS, SECONDS, Column, Kind, Reading
from dtree_core.text.notes import Note

_TOLD = ("percentages_for_plain_numbers", "zones_unlike_training")


def as_trained(frame: pd.DataFrame, columns: Iterable[Column]) -> tuple[pd.DataFrame, list[Note]]:
    """Return the frame with these columns read as in training, and what remains in doubt."""
    kept = frame.attrs.get(GUESSES)
    guesses = kept.by_column if isinstance(kept, Guesses) else {}
    readings, changed, warnings = frame.attrs.get(READINGS, {}), {}, []
    for column in columns:
        guess, read_as = guesses.get(column.name), readings.get(column.name, {})
        unit = read_as.get("unit", "")
        values = frame.get(column.name) if guess or column.reading.is_percentage else None
        if guess and isinstance(values, pd.Series) and _reads_otherwise(column, guess, values):
            changed[column.name], found = _read_again(values, guess, column)
            warnings += found
        elif column.is_categorical and _has_lost_categories(read_as, column):
            warnings.append(notes.read_unlike_training(column=column.name))
        elif column.reading.is_percentage and unit != PERCENT and _are_fractions(values):
            warnings.append(notes.fractions_for_percentages(column=column.name))
    if changed:
        frame = frame.copy(deep=False)
        for name, values in changed.items():
            frame[name] = values
    return frame, warnings


def _has_lost_categories(read_as: Mapping[str, Any], column: Column) -> bool:
    """Return whether the reader merged or blanked texts that the model tells apart."""
    spellings, blanks = read_as.get("spellings", {}), read_as.get("blanks", ())
    if not (spellings or blanks):
        return False
    read = categories_of(column).read
    pairs = [*spellings.items(), *((text, None) for text in blanks)]
    return any(read(text) in column.codes and read(text) != read(made) for text, made in pairs)


def _reads_otherwise(column: Column, guess: Guess, values: pd.Series) -> bool:
    """Return whether the model may give the guessed texts other values."""
    if not guess.is_of_kind and _settings(guess.reading) != _settings(column.reading):
        return True
    if column.is_categorical:
        read = categories_of(column).read
        is_typed = values.dtype == guess.values.dtype and content_of(values) != "string"
        return is_typed and any(read(text) in column.codes for text in guess.texts.to_pylist())
    takes_seconds = guess.conventions.times_are_seconds or column.reading.unit == SECONDS
    return column.kind is Kind.NUMERIC and takes_seconds and content_of(values) == TIME


def _settings(reading: Reading) -> tuple[object, ...]:
    return reading.decimal, reading.day_first, reading.first_year, reading.unit


def _read_again(values: pd.Series, guess: Guess, column: Column) -> tuple[pd.Series, list[Note]]:
    typed = read_as_trained(column, guess.texts, guess.conventions)
    found = [note for note in typed.notes if note.code in _TOLD]
    pairs = pd.DataFrame({"guessed": guess.values, "trained": typed.values}).drop_duplicates()
    if pairs["guessed"].equals(pairs["trained"]):
        return values, found
    is_blank = pairs["guessed"].isna()
    pairs, blanks = pairs[~is_blank], pairs["trained"][is_blank]
    has_level = column.is_categorical and blanks.isin(column.levels).any()
    if pairs["guessed"].is_unique and not (has_level and len(blanks) > 1):
        positions = pd.Index(pairs["guessed"]).get_indexer(values)
        if np.array_equal(positions < 0, values.isna()):
            blank = blanks.iloc[0] if has_level else None
            again = pairs["trained"].array.take(positions, allow_fill=True, fill_value=blank)
            return pd.Series(again, values.index), found
    # Two texts gave one value, or the column has been changed since it was read.
    return values, [notes.read_unlike_training(column=column.name)]


def _are_fractions(values: Any) -> bool:
    if not isinstance(values, pd.Series) or not types.is_float_dtype(values):
        return False
    sizes = values.dropna().abs()
    return bool((sizes <= 1).all() and (sizes % 1 > 0).any())
