"""Find the rows of a file whose outcome is open, which are the only ones to act on."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.data.encoding import encode_rows
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.trained_readings import as_trained
from dtree_core.io.read.table import read_table
from dtree_core.io.write.files import cells_of
from dtree_core.model_selection.experiment import look_like_counts
from dtree_core.models.model import Model
from dtree_core.models.used_columns import used_names
from dtree_core.schema import Schema
from dtree_core.scoring import notes
from dtree_core.scoring.batch import ScoredFile, preparation_of
from dtree_core.scoring.outcome_states import outcome_states
from dtree_core.text.notes import Note

#: A filter that sets aside more values than this is a limit on a number, and names no states.
_MOST_STATES = 10


@dataclass(frozen=True, eq=False)
class RowSource:
    """A file, and how it was read."""

    name: str
    #: Gives its columns as they are written.
    cells: Callable[[], dict[str, pa.ChunkedArray]]
    #: Its rows before any preparation, with at least the model's columns.
    frame: pd.DataFrame
    #: Gives the same rows, with every column.
    whole_frame: Callable[[], pd.DataFrame]
    #: Gives which of the marked rows a later row takes the place of.
    superseded: Callable[[np.ndarray], np.ndarray] = np.zeros_like

    @classmethod
    def of_file(cls, name: str, scored: ScoredFile, model: Model) -> "RowSource":
        def whole_frame() -> pd.DataFrame:
            return read_table(io.BytesIO(scored.raw), like=model, **scored.options).frame

        preparation = preparation_of(model.schema)
        needed = (preparation.raw[each] for each in preparation.inputs_of(used_names(model)))
        frame, _ = as_trained(scored.table.frame, needed)
        return cls(name, partial(cells_of, scored.raw, scored.options), frame, whole_frame)


@dataclass(frozen=True, eq=False)
class OpenRows:
    source: RowSource
    #: Among the file's rows. The other arrays have an entry for each of these.
    positions: np.ndarray
    #: Encoded for the model: (n_features, n_rows).
    columns: np.ndarray
    #: How many identical rows each stands for, and its exposure. None if each counts once.
    counts: np.ndarray | None
    exposures: np.ndarray | None
    #: Whether each meets the filters on columns other than the outcome. None if none can be told.
    meets_filter: np.ndarray | None
    #: Which rows these are, and how they are counted.
    notes: list[Note]
    #: On cells that the model cannot read, or has not seen the like of.
    cell_warnings: list[Note]

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def sizes(self) -> np.ndarray:
        """Return how much of a budget each row takes."""
        return np.ones(len(self)) if self.counts is None else self.counts

    @property
    def weights(self) -> np.ndarray:
        """Return what each row's estimate is multiplied by, to give what it adds to a total."""
        return self.sizes if self.exposures is None else self.exposures


def open_rows(model: Model, source: RowSource, *, has_counts: bool | None = None) -> OpenRows:
    """Return the rows with no target, and those whose outcome is shown to be unfinished.

    A saved model does not say whether it `has_counts` for weights, so these rows' weights decide.
    """
    schema, used = model.schema, used_names(model)
    preparation, n_rows = preparation_of(schema), len(source.frame)
    every = PreparedRows(source.frame, preparation)
    is_blank = np.ones(n_rows, bool)
    if every.has(schema.target):
        is_blank = every.column(schema.target).isna().to_numpy()
    set_aside, pending, is_outside = outcome_states(source.frame, preparation, schema.target)
    is_open = np.logical_or.reduce([is_blank, *pending.values()])
    is_superseded = source.superseded(is_open)
    is_open &= ~is_superseded
    positions, n_superseded = np.flatnonzero(is_open), int(is_superseded.sum())

    rows = PreparedRows(source.frame.take(positions), preparation)
    columns, unreadable = encode_rows(
        rows.frame([name for name in schema.names if rows.has(name)]), schema.features, used
    )
    warnings = [note for note in unreadable if note.values["column"] in used]
    said, weights = [], _weights(rows, schema)
    if has_counts is None:
        has_counts = not schema.exposure and (
            weights is None or look_like_counts(weights[weights > 0])
        )
    if len(positions):
        warnings += model.warnings(columns)
        n_known = n_rows - len(positions) - n_superseded
        said.append(notes.rows_to_act_on(name=source.name, n_open=len(positions), n_known=n_known))
        if n_superseded:
            said.append(notes.open_rows_superseded(n_rows=n_superseded))
        for name, is_pending in pending.items():
            if len(cells := source.frame[name][is_pending & is_open & ~is_blank].dropna()):
                said.append(notes.filtered_rows_are_open(**notes.about_cells(cells)))
        for name, is_aside in set_aside.items():
            cells = source.frame[name][is_aside & ~is_open & ~is_superseded].dropna()
            if schema.classes and 0 < cells.nunique() <= _MOST_STATES:
                said.append(notes.filtered_rows_are_known(**notes.about_cells(cells)))
        if schema.weight and weights is None and (has_counts or schema.exposure):
            said.append(notes.open_rows_count_once(weight=schema.weight))
    counts, exposures = weights if has_counts else None, weights if schema.exposure else None
    filtered = set(preparation.filter_inputs) - set(set_aside)
    is_told = is_outside.any() or (filtered and filtered <= set(source.frame))
    meets = ~is_outside[positions] if is_told else None
    return OpenRows(source, positions, columns, counts, exposures, meets, said, warnings)


def _weights(rows: PreparedRows, schema: Schema) -> np.ndarray | None:
    """Return the rows' weights, or None unless each has a usable one."""
    if not (schema.weight and rows.has(schema.weight)):
        return None
    given = pd.to_numeric(rows.column(schema.weight), errors="coerce")
    weights = given.to_numpy(np.float64, na_value=np.nan)
    return weights if (np.isfinite(weights) & (weights >= 0)).all() and weights.any() else None
