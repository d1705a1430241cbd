"""A column's distinct texts, and what reading them gives."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from dtree_core.io.read import notes
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.schema import Reading
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note

#: How many values are tried before the whole column is.
TRIAL = 50


@dataclass(frozen=True)
class Typed:
    values: Any
    reading: Reading = field(default_factory=Reading)
    notes: Sequence[Note] = ()


class DistinctTexts:
    """A column's distinct texts, so that each is parsed once."""

    def __init__(self, name: str, cells: pa.ChunkedArray) -> None:
        self.name = name
        encoded = cells.combine_chunks().dictionary_encode()
        self.positions = encoded.indices.to_numpy()
        self.raw: list[str] = encoded.dictionary.to_pylist()
        self.texts = [text.strip() for text in self.raw]
        self.n_rows: Counter[str] = Counter()
        for text, n_rows in zip(self.texts, np.bincount(self.positions).tolist(), strict=True):
            self.n_rows[text] += n_rows
        #: Trimmed, and without what would be a blank among numbers.
        self.filled = [text for text in self.n_rows if not is_blank(text)]

    def spread(self, value_of: dict[str, Any], blank: Any, dtype: Any) -> np.ndarray:
        values = [value_of.get(text, blank) for text in self.texts]
        return np.array(values, dtype=dtype)[self.positions]

    def markers(self, kept: Any) -> tuple[str, ...]:
        """The texts, as written, that became blanks."""
        return tuple(r for r, t in zip(self.raw, self.texts, strict=True) if t and t not in kept)


def blank_notes(name: str, markers: Sequence[str]) -> list[Note]:
    texts = tuple(sorted({marker.strip() for marker in markers}))
    return [notes.markers_read_as_blank(columns=(name,), markers=texts)] if texts else []


def lost_notes(column: DistinctTexts, kept: Any, blanked: Callable[..., Note]) -> list[Note]:
    found = blank_notes(column.name, [text for text in column.markers(kept) if is_blank(text)])
    if lost := [text for text in column.filled if text not in kept]:
        n_cells = sum(column.n_rows[text] for text in lost)
        found.append(blanked(columns=(column.name,), n_cells=n_cells, **sample_of(lost)))
    return found


def are_strays(odd: Sequence[str], column: DistinctTexts) -> bool:
    """One cell, or a tenth at most of the cells or of the values. `2, 4, more` is a scale."""
    n_odd, n_filled = (sum(column.n_rows[text] for text in texts) for texts in (odd, column.filled))
    return n_odd == 1 or 10 * n_odd <= n_filled or 10 * len(odd) <= len(column.filled)
