"""Keep what `read_table` guessed beside its frame, so that a model can read those cells its way."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.io.read.columns import Typed
from dtree_core.io.read.conventions import FileConventions
from dtree_core.schema import Reading

#: The key of the `Guesses` in `DataFrame.attrs`.
GUESSES = "dtree_guesses"
_GUESS_NOTES = ("ambiguous_number", "ambiguous_date", "ambiguous_century", "two_digit_years")


@dataclass(frozen=True, eq=False)
class Guess:
    """A column's distinct texts, and the value that each was given."""

    texts: pa.ChunkedArray
    values: pd.Series
    reading: Reading
    conventions: FileConventions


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
    if not (is_guess or typed.reading.unit):
        return None
    encoded = cells.combine_chunks().dictionary_encode()
    _, first_rows = np.unique(encoded.indices.to_numpy(), return_index=True)
    values = pd.Series(typed.values.take(first_rows))
    return Guess(pa.chunked_array([encoded.dictionary]), values, typed.reading, conventions)
