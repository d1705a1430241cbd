"""Keep what `read_table` guessed beside its frame, so that a model can read those cells its way."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.io.read.columns.distinct import Typed
from dtree_core.io.read.conventions import FileConventions
from dtree_core.io.read.values.date_forms import is_month
from dtree_core.schema import Reading

#: The key of the `Guesses` in `DataFrame.attrs`.
GUESSES = "dtree_guesses"
_GUESS_NOTES = ("ambiguous_number", "ambiguous_date", "ambiguous_century", "two_digit_years")
_TRIAL = 50


@dataclass(frozen=True, eq=False)
class Guess:
    """A column's distinct texts, and the value that each was given."""

    texts: pa.ChunkedArray
    values: pd.Series
    reading: Reading
    conventions: FileConventions
    #: Whether only the kind was guessed, so that every model of that kind reads the texts alike.
    is_of_kind: bool


class Guesses(dict[str, Any]):
    """The guess for each column that needed one.

    To pandas it is an empty dict, so that no cell is copied with the frame's `attrs`, or written
    with them into a Parquet file.
    """

    def __init__(self) -> None:
        self.by_column: dict[str, Guess] = {}

    def __deepcopy__(self, memo: object) -> Self:
        return self


def guess_in(cells: pa.ChunkedArray, typed: Typed, conventions: FileConventions) -> Guess | None:
    """Return the guess that gave these values, or None if every model would read them alike."""
    is_guess = any(note.code in _GUESS_NOTES for note in typed.notes)
    is_of_kind = not (is_guess or typed.reading.unit)
    if is_of_kind and not _may_be_categories(cells, typed):
        return None
    encoded = cells.combine_chunks().dictionary_encode()
    _, first_rows = np.unique(encoded.indices.to_numpy(), return_index=True)
    values = pd.Series(typed.values.take(first_rows))
    texts = pa.chunked_array([encoded.dictionary])
    return Guess(texts, values, typed.reading, conventions, is_of_kind)


def _may_be_categories(cells: pa.ChunkedArray, typed: Typed) -> bool:
    """Return whether a model may know these numbers or dates as categories, as before 0.3."""
    reading, kind = typed.reading, typed.values.dtype.kind
    if kind == "M":
        texts = cells[:_TRIAL].to_pylist()
        return any(re.search("[A-Za-z]{3}", text) or is_month(text) for text in texts)
    return reading.time_of_day or reading.has_flags or (kind == "f" and ":" in reading.blanks)
