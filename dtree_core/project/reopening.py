"""Check the models of a reopened project against its table, as this release reads it."""

from collections.abc import Mapping
from typing import Any

from dtree_core.io.read.values.date_forms import FIRST_YEAR
from dtree_core.model_selection.experiment import Experiment, Problem
from dtree_core.models.tree import Tree
from dtree_core.project import notes
from dtree_core.project.history import (
    Snapshot,
)
from dtree_core.project.parts import require
from dtree_core.project.pins import Pin
from dtree_core.project.renaming import Renaming
from dtree_core.project.stored_fit import StoredFit, meaning_of_codes
from dtree_core.project.tables import LoadedTable, Source, load
from dtree_core.schema import PERCENT, Column, Kind, Schema, Task
from dtree_core.text.notes import Note, warnings_among

_SKIPPING_OPTIONS = {
    "subtotals_skipped": "skip_subtotals",
    "total_rows_skipped": "skip_subtotals",
    "remark_rows_skipped": "skip_remarks",
}
#: What a column of each kind may now be read as. SPSS's and SAS's times of day were numbers.
_NEWLY_READ_AS = {Kind.NOMINAL: (Kind.NUMERIC, Kind.DATE), Kind.NUMERIC: (Kind.DATE,)}


def earlier_options(loaded: LoadedTable, schema: Schema) -> dict[str, Any]:
    """Return the table's options, with each guess undone that releases before 0.3 did not make.

    `schema` is that of a model which the project stored.
    """
    options = dict(loaded.options)
    for note in loaded.table.reading_notes:
        if note.code in _SKIPPING_OPTIONS:
            options[_SKIPPING_OPTIONS[note.code]] = False
        elif note.code == "spellings_kept_apart":
            options["merge_spellings"] = True
        elif note.code in ("two_digit_years", "ambiguous_century"):
            years = dict.fromkeys(note.values["columns"], FIRST_YEAR)
            options["first_years"] = years | options.get("first_years", {})
    if loaded.table.sheets and any(map(_shows_percentages, loaded.preparation.raw.values())):
        options["scale_percentages"] = False
    if len(loaded.table.frame.select_dtypes("datetimetz").columns):
        options["keep_zones"] = False
    for column in schema.features:
        now = loaded.columns.get(column.name)
        if now and now.kind in _NEWLY_READ_AS.get(column.kind, ()):
            options["kinds"] = {**options.get("kinds", {}), column.name: column.kind.value}
    return options


def with_earlier_target(
    source: Source, options: Mapping[str, Any], problem: Problem
) -> dict[str, Any] | None:
    """Return options that keep a target such as `2019Q1` as it was, if it is now read as dates."""
    target = problem.target
    now, kinds = load(source, options).columns.get(target), options.get("kinds", {})
    if not now or now.kind is not Kind.DATE or target in kinds:
        return None
    kind = Kind.NUMERIC if problem.task is Task.REGRESSION else Kind.NOMINAL
    return {**options, "kinds": {**kinds, target: kind.value}}


def _shows_percentages(column: Column) -> bool:
    return column.reading.is_percentage or any(level.endswith(PERCENT) for level in column.levels)


def checked_models(
    snapshot: Snapshot, experiment: Experiment, digest: str, file_name: str
) -> tuple[StoredFit | None, tuple[Pin, ...], list[Note]]:
    """Return a step's model and pins, trained again if their rows have changed, and the notes.

    `digest` is the experiment's. Raises `DataError` if a model cannot be of this table.
    """
    result, pins, said = snapshot.result, snapshot.analysis.pins, list[Note]()
    if any(pin.result.experiment_digest != digest for pin in pins):
        _, pins, said = _retrained(None, pins, experiment, file_name)
    if result and result.experiment_digest != digest:
        result, _, more = _retrained(result, (), experiment, file_name)
        said += [each for each in more if each not in said]
    for each in filter(None, (*(pin.result for pin in pins), result)):
        require(_matches(each, experiment), "A model does not match its table.")
    return result, pins, said


def _matches(result: StoredFit, experiment: Experiment) -> bool:
    rows, rule = experiment.train, result.recipe.decision
    n_folds = {len(scores) for scores in result.cv.fold_scores.values()} if result.cv else set()
    return (
        meaning_of_codes(result.model.schema) == meaning_of_codes(rows.schema)
        and (isinstance(result.model, Tree) or not result.recipe.makes_tree)
        and (not (rule and rule.costs) or len(rule.costs) == rows.n_classes)
        and n_folds <= {len(experiment.folds)}
    )


def _retrained(
    result: StoredFit | None, pins: tuple[Pin, ...], experiment: Experiment, file_name: str
) -> tuple[StoredFit | None, tuple[Pin, ...], list[Note]]:
    from dtree_core.project.retraining import retrain_all  # Opening a project needs no engine.

    result, pins, said = retrain_all(result, pins, experiment, experiment, Renaming())
    names = dict.fromkeys(each.values["name"] for each in warnings_among(said))
    cause = notes.table_read_differently(name=file_name)
    return result, pins, [cause, *(notes.not_rebuilt_whole(name=name) for name in names)]
