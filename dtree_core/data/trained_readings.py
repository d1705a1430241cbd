"""Give a table that was read without a model the values that `like=model` would have given."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dtree_core.data import notes
from dtree_core.io.read.guesses import GUESSES, Guess, Guesses
from dtree_core.io.read.new_rows import categories_of, read_as_trained
from dtree_core.schema import PERCENT, READINGS, Column, Reading
from dtree_core.text.notes import Note


def as_trained(frame: pd.DataFrame, columns: Iterable[Column]) -> tuple[pd.DataFrame, list[Note]]:
    """Return the frame with these columns read as in training, and what remains in doubt."""
    kept = frame.attrs.get(GUESSES)
    guesses = kept.by_column if isinstance(kept, Guesses) else {}
    readings, changed, warnings = frame.attrs.get(READINGS, {}), {}, []
    for column in columns:
        guess, read_as = guesses.get(column.name), readings.get(column.name, {})
        unit = read_as.get("unit", "")
        if column.is_categorical and _has_lost_categories(read_as, column):
            warnings.append(notes.read_unlike_training(column=column.name))
        if not (guess or column.reading.is_percentage):
            continue
        if not isinstance(values := frame.get(column.name), pd.Series):
            continue
        if guess and _settings(guess.reading) != _settings(column.reading):
            again, found = _read_again(values, guess, column)
            changed[column.name] = again
            warnings += found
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


def _settings(reading: Reading) -> tuple[object, ...]:
    return reading.decimal, reading.day_first, reading.first_year, reading.unit


def _read_again(values: pd.Series, guess: Guess, column: Column) -> tuple[pd.Series, list[Note]]:
    typed = read_as_trained(column, guess.texts, guess.conventions)
    found = [note for note in typed.notes if note.code == "percentages_for_plain_numbers"]
    pairs = pd.DataFrame({"guessed": guess.values, "trained": typed.values}).drop_duplicates()
    if pairs["guessed"].equals(pairs["trained"]):
        return values, found
    pairs = pairs[pairs["guessed"].notna()]
    if pairs["guessed"].is_unique:
        positions = pd.Index(pairs["guessed"]).get_indexer(values)
        if np.array_equal(positions < 0, values.isna()):
            again = pairs["trained"].array.take(positions, allow_fill=True)
            return pd.Series(again, values.index), found
    # Two texts gave one value, or the column has been changed since it was read.
    return values, [notes.read_unlike_training(column=column.name)]


def _are_fractions(values: pd.Series) -> bool:
    if not types.is_float_dtype(values):
        return False
    sizes = values.dropna().abs()
    return bool((sizes <= 1).all() and (sizes % 1 > 0).any())
