"""Add a later file's rows to a project, or start the next project on them.

Both train the recipes again, and keep the old model as a frozen pin.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.encoding import by_name
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import Table
from dtree_core.io.read.new_rows import TrainedColumns
from dtree_core.io.read.trained_units import UNIT_DOUBTS
from dtree_core.model_selection.safeguards import safeguard_note
from dtree_core.models.saved.stripping import without_unused_values
from dtree_core.prepare_steps import PrepareStep, RenameColumn
from dtree_core.project import notes
from dtree_core.project.added_files import (
    ADDED,
    AddedFile,
    bits_of,
    mask_of,
    read_like,
    respelt_headers,
)
from dtree_core.project.carrying import draft_of_other_file
from dtree_core.project.changing import change_problem
from dtree_core.project.pinning import with_frozen_pin
from dtree_core.project.pins import LONGEST_NAME, FrozenPin, free_name
from dtree_core.project.problems import with_safeguards
from dtree_core.project.project import Project
from dtree_core.project.reading_options import LAYOUT_OPTIONS, ROW_OPTIONS, ReadingOptions
from dtree_core.project.stored_fit import Part
from dtree_core.project.tables import Source, load
from dtree_core.schema import Kind
from dtree_core.scoring.open_rows import OpenRows
from dtree_core.text.lists import listed
from dtree_core.text.notes import Note, warnings_among
from dtree_core.trust.model_changes import ModelChanges, Shortlist, compare_models

#: In a table where this share of the rows has a copy, a new case often equals an old one.
_COMMON_COPIES = 0.1
_UNREAD = ("non_numbers_blanked", "non_dates_blanked", "non_times_blanked")


class _Hashes(NamedTuple):
    """A hash of each row of the table, and of the file."""

    old: pd.Series
    new: pd.Series

    @property
    def are_copies_common(self) -> bool:
        return bool(self.old.duplicated(keep=False).mean() >= _COMMON_COPIES)


@dataclass(frozen=True, eq=False)
class LaterFile:
    """A file that has the columns which a project uses, read as the project's table was."""

    file: AddedFile
    table: Table
    #: Which rows the table has already. Each of the table's rows accounts for one at most.
    is_repeat: np.ndarray
    #: Whether the table has so few distinct rows that new cases would match them too.
    may_repeat_by_chance: bool
    #: Its columns that the table lacks.
    other_columns: tuple[str, ...]

    @property
    def n_rows(self) -> int:
        return len(self.is_repeat)

    @property
    def n_repeats(self) -> int:
        return int(self.is_repeat.sum())


def read_later_file(project: Project, source: Source, options: Mapping[str, Any]) -> LaterFile:
    """Return the file beside the project's table. Raises `DataError` if it is no more of it."""
    chosen = {name: project.options[name] for name in ROW_OPTIONS if name in project.options}
    file = AddedFile(source.name, source.raw, ReadingOptions(**{**chosen, **options}).given)
    loaded = project.loaded
    table, others = read_like(tuple(loaded.preparation.raw.values()), file)
    if lacking := [name for name in _inputs_in_use(project) if name not in table.frame]:
        raise DataError(
            f"The file lacks {listed(lacking, 10)}, which training needs. Add each missing "
            "column, or untick it on Upload."
        )
    _check_values(project, table)
    hashes = _hashes(project, table, list(table.frame))
    n_there = hashes.new.map(hashes.old.value_counts()).fillna(0)
    is_repeat = (hashes.new.groupby(hashes.new).cumcount() < n_there).to_numpy()
    # A file that holds every one of the table's rows is a later export of it.
    by_chance = hashes.are_copies_common and is_repeat.sum() < len(hashes.old)
    return LaterFile(file, table, is_repeat, bool(by_chance), others)


def add_rows(project: Project, later: LaterFile, *, with_repeats: bool | None = None) -> Project:
    """Return the project with the file's rows under its own, as one step. Raises `DataError`.

    If some are there already, `with_repeats` must say whether to add those too.
    """
    if later.n_repeats and with_repeats is None:
        raise DataError(str(notes.rows_already_there(n_rows=later.n_repeats, of=later.n_rows)))
    is_added = np.ones(later.n_rows, bool) if with_repeats else ~later.is_repeat
    if not is_added.any():
        raise DataError("Every row of the file is in the table already, so there is none to add.")
    project = project.with_model()
    file = replace(later.file, left_out=bits_of(~is_added))
    loaded = load(project.source, {**project.options, ADDED: (*project.added, file)})
    new = change_problem(project, loaded, with_safeguards(loaded, project.problem))
    hashes, is_new = _identities(project, later)
    is_held = ~_training_mask(project)
    if not hashes.are_copies_common:  # The new model may learn from the other copy of a row.
        is_held &= ~hashes.old.isin(hashes.new[is_added]).to_numpy()
        is_new &= ~hashes.new.isin(hashes.old).to_numpy()
    said = [notes.rows_added(name=file.name, n_rows=int(is_added.sum()))]
    taken = (each for each in new.problem.safeguards if each not in project.problem.safeguards)
    said += (safeguard_note(loaded.table.frame, new.problem, each) for each in taken)
    said += [*_notes_on_columns(project, later), *warnings_among(new.notes)]
    said += loaded.table.reading_notes[len(project.loaded.table.reading_notes) :]
    unseen = np.concatenate([is_held, is_new[is_added]])
    return _with_old_model(new, project, file.name, unseen).with_notes(said)


def replace_rows(project: Project, later: LaterFile) -> Project:
    """Return the next project: this one's work on the file's rows alone. Raises `DataError`."""
    source, project = Source(later.file.name, later.file.raw), project.with_model()
    if source.digest == project.source.digest:
        raise DataError("That is the project's own file. Choose a later one.")
    for note in later.table.reading_notes:
        if note.code == "percentages_for_plain_numbers" and note.values["as_fractions"]:
            _refuse_percentages(project, note.values["columns"])
    options = {**later.file.options, **_under_own_headers(project, respelt_headers(later.table))}
    draft = draft_of_other_file(project, source, options)
    guessed, settled = _guesses(draft.loaded.table), _guesses(later.table)
    if other := {name: way for name, way in settled.items() if guessed.get(name, way) != way}:
        draft = draft_of_other_file(project, source, {**options, **other})
    if not {project.problem.target, *project.problem.features} <= draft.loaded.columns.keys():
        causes = " ".join(map(str, draft.notes))
        raise DataError(f"The file cannot be prepared as the project's table was. {causes}")
    new = draft.applied_to(project)
    unseen = _identities(project, later)[1]
    is_lined_up = len(unseen) == len(draft.loaded.unprepared.table.frame)
    said = [note for note in new.notes if note.code != "retrained"]  # The page shows how.
    return _with_old_model(new, project, source.name, unseen & is_lined_up).with_notes(said)


def changes_since(
    project: Project, pin: FrozenPin, share: float | None = None, rows: OpenRows | None = None
) -> ModelChanges:
    """Return how the current model differs from a frozen one. Raises `DataError`.

    With a `share`, that includes who is in the best share of the table's open `rows`, or else of
    the rows with a target.
    """
    loaded, fit = project.loaded, project.fit
    assert fit
    frame = loaded.unprepared.table.frame
    unseen = mask_of(pin.unseen if pin.rows_digest == loaded.rows_digest else b"", len(frame))
    if respelt := TrainedColumns(pin.model).matched(list(frame), ()):
        # Each model finds its columns under its own spelling.
        frame = pd.concat([frame, frame[list(respelt)].rename(columns=respelt)], axis=1)
    kept = loaded.file_rows
    given = frame.take(kept) if loaded.n_kept else frame
    open_rows = (frame.take(rows.positions), rows.sizes) if rows else None
    shortlist = Shortlist(share, open_rows) if share else None
    return compare_models(pin.model, fit, given, unseen[kept], project.score, shortlist)


def _refuse_percentages(project: Project, names: Collection[str]) -> None:
    """Raise `DataError` if the steps and cuts made for 0.06 would be followed on 6."""
    if used := [name for name in _inputs_in_use(project) if name in names]:
        raise DataError(
            f"The file has percentages in {listed(used)}, where the table has fractions such as "
            "0.06. Add its rows instead, or write those columns as fractions."
        )


def _under_own_headers(project: Project, headers: Mapping[str, str]) -> dict[str, Any]:
    """Return the project's options for a file with these headers, which first steps rename."""
    if not headers:
        return {}
    apart = (ADDED, "steps", *LAYOUT_OPTIONS)
    options = {key: value for key, value in project.options.items() if key not in apart}
    for key in options.keys() & {"kinds", "orders", "first_years"}:
        options[key] = {headers.get(name, name): value for name, value in options[key].items()}
    steps: list[PrepareStep] = list(project.loaded.steps)
    names = {name: name for name in headers}
    # A column cannot take back a name that it had, so an earlier refresh's step gives way.
    for step in list(takewhile(lambda each: isinstance(each, RenameColumn), steps)):
        if isinstance(step, RenameColumn) and step.column in names:
            names[step.column] = step.to
            steps.remove(step)
    first = (RenameColumn(headers[own], to) for own, to in names.items() if headers[own] != to)
    return options | {"steps": (*first, *steps)}


def _guesses(table: Table) -> dict[str, Any]:
    """Return the reading options that stand for how its ambiguous dates and numbers were read."""
    options = {"ambiguous_date": "day_first", "ambiguous_number": "decimal"}
    guesses = (note for note in table.reading_notes if note.code in options)
    return {options[note.code]: note.values[options[note.code]] for note in guesses}


def _inputs_in_use(project: Project) -> list[str]:
    problem, preparation = project.problem, project.loaded.preparation
    names = (problem.target, *problem.features, *problem.roles.values())
    return list(dict.fromkeys([*preparation.inputs_of(names), *preparation.filter_inputs]))


def _check_values(project: Project, table: Table) -> None:
    """Raise `DataError` if a file has the table's column names, but other things under them."""
    used, target = _inputs_in_use(project), project.problem.target
    for note in table.reading_notes:
        if note.code in UNIT_DOUBTS and set(note.values["columns"]).intersection(used):
            raise DataError(str(note))
    for note in (note for note in table.reading_notes if note.code in _UNREAD):
        for name in (name for name in note.values["columns"] if name in used):
            if note.values["n_cells"] > table.frame[name].count():
                raise DataError(f"The file's {name!r} is not of the table's kind. {note}")
    values = PreparedRows(table.frame, project.loaded.preparation).column(target).dropna()
    if values.empty:
        raise DataError(f"{target!r} is blank on every row of the file, so it teaches nothing.")
    known = project.loaded.table.frame[target]
    is_numeric = project.loaded.columns[target].kind is Kind.NUMERIC
    if not (is_numeric or values.isin(known.unique()).any()):
        raise DataError(
            f"The file's {target!r} holds {listed(values.unique())}, and none of the table's "
            f"classes, {listed(known.dropna().unique())}."
        )


def _hashes(project: Project, table: Table, names: Collection[str]) -> _Hashes:
    def of(frame: pd.DataFrame) -> pd.Series:
        columns = {name: _comparable(each) for name, each in by_name(frame).items()}
        chosen = pd.DataFrame({name: columns[name] for name in names}, copy=False)
        return pd.util.hash_pandas_object(chosen, index=False)

    return _Hashes(of(project.loaded.unprepared.table.frame), of(table.frame))


def _comparable(values: pd.Series) -> pd.Series:
    """Return values that hash alike where they are equal, as 2 and 2.0 are."""
    if values.dtype.kind in "if":
        return (values.astype(np.float64) + 0.0).fillna(np.inf)
    return values if values.dtype.kind == "M" else values.astype(TEXT).fillna("")


def _training_mask(project: Project) -> np.ndarray:
    loaded = project.loaded
    mask = np.zeros(len(loaded.unprepared.table.frame), bool)
    mask[loaded.file_rows[project.experiment.train_rows]] = True
    return mask


def _identities(project: Project, later: LaterFile) -> tuple[_Hashes, np.ndarray]:
    """Return what tells the rows apart, and which of the file's the model cannot have learnt from.

    An unused column, such as the date of an export, counts only if those in use are too few.
    """
    hashes = _hashes(project, later.table, _inputs_in_use(project))
    if hashes.are_copies_common:
        hashes = _hashes(project, later.table, list(later.table.frame))
    learnt = _training_mask(project)
    is_seen = hashes.new.isin(hashes.old[learnt]).to_numpy()
    if hashes.are_copies_common and is_seen.mean() >= _COMMON_COPIES:
        return hashes, np.zeros(later.n_rows, bool)  # Only the rare kinds of row would be left.
    if group := project.problem.group:
        groups = _hashes(project, later.table, project.loaded.preparation.inputs_of([group]))
        is_seen = is_seen | groups.new.isin(groups.old[learnt]).to_numpy()
    return hashes, ~is_seen


def _notes_on_columns(project: Project, later: LaterFile) -> list[Note]:
    said = warnings_among(later.table.reading_notes)
    own = project.loaded.unprepared.columns
    if lacking := tuple(name for name in own if name not in later.table.frame):
        said.append(notes.blank_in_added_rows(names=lacking))
    if later.other_columns:
        said.append(notes.added_columns_not_read(names=later.other_columns))
    return said


def _with_old_model(new: Project, old: Project, file: str, unseen: np.ndarray) -> Project:
    assert old.result
    assert old.fit
    title = f"{old.result.title[: LONGEST_NAME // 2]}, before {file}"
    name = free_name(title.encode(errors="replace").decode(), new.analysis.pin_names)
    part = Part.of(without_unused_values(old.fit.model))
    return with_frozen_pin(new, FrozenPin(name, part, bits_of(unseen), new.loaded.rows_digest))
