"""Hand a model its rows a block at a time, so that the columns it does not use take no memory."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dtree_core.data.encoding import encode_rows, lacking_columns
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.models.model import Model, Predictions
from dtree_core.schema import Schema
from dtree_core.scoring import notes
from dtree_core.text.notes import Note
from dtree_core.work import checkpoint

_CELLS_AT_ONCE = 2**18
#: In fewer rows, a column may be blank throughout by chance.
_MANY_ROWS = 20


class EncodedRows:
    """The `used` columns of some rows, encoded. In each block, the others are blank."""

    def __init__(
        self, rows: PreparedRows, schema: Schema, used: Collection[str], n_rows: int
    ) -> None:
        self._n_features, self._n_rows = len(schema.features), n_rows
        self._values: dict[int, np.ndarray] = {}
        #: On the cells that could not be read, and the columns that have none to read.
        self.unreadable: list[Note] = []
        for position, column in enumerate(schema.features):
            if column.name in used:
                if not rows.has(column.name):
                    raise lacking_columns([column.name])
                frame = rows.frame([column.name])
                (self._values[position],), found = encode_rows(frame, (column,))
                if not found and n_rows >= _MANY_ROWS and np.isnan(self._values[position]).all():
                    found = [notes.used_column_is_blank(column=column.name)]
                self.unreadable += found

    def blocks(self) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each block's first row, and its (n_features, n_rows) values."""
        size = max(_CELLS_AT_ONCE // self._n_features, 1)
        for start in range(0, max(self._n_rows, 1), size):
            checkpoint()
            block = np.full((self._n_features, min(size, self._n_rows - start)), np.nan)
            for position, values in self._values.items():
                block[position] = values[start : start + size]
            yield start, block

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return what a function gives for the rows of every block."""
        return self._joined(lambda block: (function(block),))[0]

    def predictions(self, model: Model) -> Predictions:
        return Predictions(*self._joined(model.predictions))

    def _joined(self, function: Callable[[np.ndarray], Sequence[np.ndarray]]) -> list[np.ndarray]:
        whole: list[np.ndarray] = []
        for start, block in self.blocks():
            parts = function(block)
            whole = whole or [np.empty((self._n_rows, *p.shape[1:]), p.dtype) for p in parts]
            for array, part in zip(whole, parts, strict=True):
                array[start : start + len(part)] = part
        return whole

    def warnings(self, model: Model) -> list[Note]:
        """Return the model's warnings, each of which counts the rows of one column."""
        first, n_rows = dict[tuple[str, str], Note](), Counter[tuple[str, str]]()
        for note in (each for _, block in self.blocks() for each in model.warnings(block)):
            first.setdefault(key := (note.code, note.values["column"]), note)
            n_rows[key] += note.values["n_rows"]
        return [
            replace(note, values={**note.values, "n_rows": n_rows[key]})
            for key, note in first.items()
        ]
