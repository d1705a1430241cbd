"""Read the outcomes of a file's rows, to score a model's answers against."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_values
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.errors import DataError
from dtree_core.model_selection.roles import row_weights
from dtree_core.models.model import Model
from dtree_core.schema import Schema
from dtree_core.scoring import notes
from dtree_core.scoring.new_categories import newly_compared
from dtree_core.text.notes import Note

#: A column of more categories than this is no list of outcomes, and new ones are to be expected.
_MOST_OUTCOMES = 20


def unfamiliar_outcomes(
    frame: pd.DataFrame, rows: PreparedRows, model: Model, kept: np.ndarray
) -> tuple[np.ndarray, list[Note]]:
    """Return which kept rows have an outcome that training never had, and warnings that name it.

    `status IN ('Default', 'Late')` would take a new "Charged off" for a loan that was repaid.
    """
    target = model.schema.outcome_columns[0]
    sources = [
        (frame[column.name], is_new)
        for column, is_new in newly_compared(frame, model, [target.name])
        if len(column.levels) <= _MOST_OUTCOMES
    ]
    given = rows.column(target.name)
    sources.append((given, np.isnan(encode_values(given, target)) & given.notna().to_numpy()))
    found, warnings = np.zeros(len(kept), bool), []
    for cells, is_new in sources:
        if (is_new := is_new & kept & ~found).any():
            warnings.append(notes.unknown_classes_not_scored(**notes.about_cells(cells[is_new])))
            found |= is_new
    return found, warnings


def known_outcomes(
    rows: PreparedRows, schema: Schema, kept: np.ndarray
) -> tuple[Dataset | None, np.ndarray, list[Note]]:
    """Return the targets and weights of the rows that can be scored, their mask, and warnings."""
    y = encode_values(rows.column(schema.target), schema.outcome_columns[0])
    known, warnings = kept & ~np.isnan(y), list[Note]()
    if not known.any():
        return None, known, warnings
    weights = np.ones(len(y))
    if schema.exposure:  # Without one, a count cannot be set against a rate.
        has_column = rows.has(schema.exposure)
        weights = (
            encode_values(rows.column(schema.exposure), schema.outcome_columns[1])
            if has_column
            else 0 * weights
        )
        usable = (weights > 0) & (y >= 0)
        if n_rows := int(np.sum(known & ~usable)):
            warnings.append(notes.rows_lack_exposure(n_rows=n_rows, column=schema.exposure))
        known &= usable
        if not known.any():
            return None, known, warnings
        y = y / np.where(known, weights, 1)
    elif schema.weight:
        try:
            if not rows.has(schema.weight):
                raise DataError(f"The file has no column of numbers named {schema.weight!r}.")
            weights[known] = row_weights(rows.column(schema.weight)[known])
        except DataError as error:
            warnings.append(notes.scored_without_weights(reason=str(error)))
            schema = replace(schema, weight=None)
    known &= weights > 0
    return Dataset(schema, np.empty((0, known.sum())), y[known], weights[known]), known, warnings
