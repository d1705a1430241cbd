"""Pick out the rows of a file that a check may use: those that are new, and meet the filter."""

import io
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import by_name, encode_rows
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.errors import DataError
from dtree_core.io.read.table import read_table
from dtree_core.model_selection.roles import divided_counts, row_weights
from dtree_core.models.model import Model
from dtree_core.models.used_columns import used_names
from dtree_core.scoring.batch import ScoredFile
from dtree_core.scoring.check import notes
from dtree_core.scoring.check.differences import ScoredRows
from dtree_core.scoring.check.known_rows import (
    are_same_records,
    known_rows,
    subject_codes,
    subject_column,
)
from dtree_core.text.notes import Note
from dtree_core.training.fit import Fit


class ModelOrigin(NamedTuple):
    """The fit and the table that a model came from."""

    fit: Fit
    #: The prepared table of its experiment, with every column.
    frame: pd.DataFrame
    #: What prepared that table, if it has steps.
    preparation: Preparation | None = None


class LaterRows(NamedTuple):
    frame: pd.DataFrame
    #: The rows to check, without outcomes. Their `groups` are their subjects.
    data: Dataset
    #: For each categorical column in use: which of those rows hold a new category.
    is_new: dict[str, np.ndarray]
    #: Those that have an outcome, and their positions in `frame`.
    scored: ScoredRows | None
    scored_rows: np.ndarray
    #: The subject of each row of the model's table, or None if it counts many that stand alone.
    earlier_subjects: np.ndarray | None
    #: How many rows a subject may have, where the file does not name them. Otherwise 1.
    inflation: float
    n_learnt: int
    n_tested: int
    #: The share of the checked rows' outcomes that are of a kind which training never had.
    unfamiliar_share: float
    notes: list[Note]


def later_rows(model: Model, file: ScoredFile, origin: ModelOrigin | None) -> LaterRows:
    """Return the rows to check. Without an `origin`, none can be known to be old."""
    schema, batch = model.schema, file.batch
    own = Preparation.of(schema) if schema.steps else None
    frame = _every_column(model, file, (origin and origin.preparation) or own)
    # A file of nothing but open rows can still show which columns have shifted.
    kept = batch.kept if batch.kept.any() else batch.is_waiting
    weights = _weights(frame, schema.weight, kept)
    is_checked = kept & (True if weights is None else weights > 0)
    earlier, subjects, inflation = np.empty(0, np.intp), np.arange(len(frame)), 1.0
    n_learnt, n_tested, said = 0, 0, list[Note]()
    if origin:
        name = subject_column(origin.frame, frame, schema, origin.fit.experiment.problem)
        earlier, subjects, inflation = _subjects(origin, frame, name)
        is_learnt, is_tested, said = _seen(origin, frame, kept, (earlier, subjects))
        is_checked &= ~(is_learnt | is_tested)
        n_learnt, n_tested = int(is_learnt.sum()), int(is_tested.sum())
        if name is not None and name not in frame:
            said.append(notes.checked_without_subjects(column=name))
        elif name is not None and (n_rows := int(np.isin(subjects[is_checked], earlier).sum())):
            said.append(notes.subjects_seen_before(n_rows=n_rows, column=name))

    rows, used = np.flatnonzero(is_checked), used_names(model)
    columns = encode_rows(frame[used], schema.features, used)[0]
    is_new = {
        column.name: (np.isnan(values) & frame[column.name].notna().to_numpy())[rows]
        for column, values in zip(schema.features, columns, strict=True)
        if column.is_categorical and column.name in used
    }
    if weights is None:
        schema, weights = replace(schema, weight=None), np.ones(len(frame))
    data = Dataset(schema, columns, np.zeros(len(frame)), weights, subjects)
    scored, scored_rows = None, np.flatnonzero(is_checked & batch.is_scored)
    if batch.scored and len(scored_rows):
        among = is_checked[batch.is_scored]
        outcomes, predictions = batch.scored[0].take(among), batch.scored[1].take(among)
        inputs = columns.take(scored_rows, axis=1)
        outcomes = replace(outcomes, columns=inputs, groups=subjects[scored_rows])
        scored = ScoredRows(outcomes, predictions)
    n_unfamiliar = int(np.sum(is_checked & batch.is_unfamiliar))
    counts = n_learnt, n_tested, n_unfamiliar / max(n_unfamiliar + len(scored_rows), 1)
    later = LaterRows(
        frame, data.take(rows), is_new, scored, scored_rows, earlier, inflation, *counts, said
    )
    problem = origin.fit.experiment.problem if origin else None
    return _divided(later) if problem and problem.divides_counts and not problem.group else later


def _divided(rows: LaterRows) -> LaterRows:
    """Return each count as the rows that it stands for, as training took them."""

    def divided(data: Dataset) -> tuple[Dataset, np.ndarray]:
        sources, weights = divided_counts(data.weights, data.n_features)
        return replace(data.take(sources), weights=weights, groups=np.arange(len(sources))), sources

    if not rows.data.n_rows:
        return rows
    data, sources = divided(rows.data)
    is_new = {name: mask[sources] for name, mask in rows.is_new.items()}
    rows = rows._replace(data=data, is_new=is_new, earlier_subjects=None)
    if rows.scored is None:
        return rows
    data, sources = divided(rows.scored.data)
    scored = ScoredRows(data, rows.scored.predictions.take(sources))
    return rows._replace(scored=scored, scored_rows=rows.scored_rows[sources])


def _every_column(model: Model, file: ScoredFile, preparation: Preparation | None) -> pd.DataFrame:
    frame = file.table.frame
    if file.first_rows.shape[1] > frame.shape[1]:
        options = {name: value for name, value in file.options.items() if value is not None}
        frame = read_table(io.BytesIO(file.raw), like=model, **options).frame
    columns = by_name(frame)
    if preparation:
        rows = PreparedRows(frame, preparation)
        columns |= {name: rows.column(name) for name in preparation.columns if rows.has(name)}
    return pd.DataFrame(columns, copy=False)


def _weights(frame: pd.DataFrame, name: str | None, kept: np.ndarray) -> np.ndarray | None:
    """Return each row's weight, or None if the file gives no weight to every kept row."""
    if name is None or name not in frame:
        return None
    weights = np.zeros(len(frame))
    try:
        weights[kept] = row_weights(frame[name][kept])
    except DataError:
        return None
    return weights


def _seen(
    origin: ModelOrigin, frame: pd.DataFrame, kept: np.ndarray, subjects: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray, list[Note]]:
    """Return which of the file's rows were training rows, which were test rows, and notes."""
    experiment, positions = origin.fit.experiment, np.full(len(frame), -1)
    schema, said = origin.fit.model.schema, list[Note]()
    if kept.any():
        rows = frame if kept.all() else frame[kept]
        found = known_rows(origin.frame, rows, schema, experiment.problem)
        positions[kept] = found.positions
        earlier, later = subjects
        if (ids := pd.Index(earlier)).is_unique:
            by_id = ids.get_indexer(pd.Index(later))
            paired = np.flatnonzero(kept & (positions < 0) & (by_id >= 0))
            if are_same_records(origin.frame.iloc[by_id[paired]], frame.iloc[paired], schema):
                positions[paired] = by_id[paired]
        said += [] if found.is_certain else [notes.rows_look_alike()]
    learnt, tested = (np.isin(positions, r) for r in (experiment.train_rows, experiment.test_rows))
    tested &= ~learnt  # A row whose count was divided is in both.
    for mask in (learnt, tested):
        if n_rows := int(mask.sum()):
            said.append(notes.known_rows_left_out(n_rows=n_rows, were_tested=mask is tested))
    return learnt, tested, said


def _subjects(
    origin: ModelOrigin, frame: pd.DataFrame, name: str | None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the subjects of the table's rows and of the file's, and the inflation."""
    table, experiment = origin.frame, origin.fit.experiment
    if name is not None and name in frame:
        return *subject_codes(table[name], frame[name]), 1.0
    earlier, later = np.arange(len(table)), len(table) + np.arange(len(frame))
    parts = (experiment.train, experiment.train_rows), (experiment.test, experiment.test_rows)
    for data, rows in parts:
        if data and data.groups is not None:
            earlier[rows] = data.groups
    if name is None:
        return earlier, later, 1.0
    sizes = np.bincount(earlier[experiment.train_rows])
    return earlier, later, float(sizes @ sizes / sizes.sum())
