"""Find the numbers that may stand for no answer, in the columns that bear on a model."""

from collections.abc import Iterator

from dtree_core.data.missing_codes import likely_codes
from dtree_core.data.prepare.expressions import Type
from dtree_core.io.read import notes
from dtree_core.model_selection.experiment import Problem
from dtree_core.project.tables import LoadedTable
from dtree_core.text.notes import Note, warnings_among


def codes_in_use(loaded: LoadedTable, problem: Problem) -> dict[str, tuple[float, ...]]:
    """Return the likely codes for a missing value, by column."""
    return likely_codes(loaded.table.frame, _columns_in_use(loaded, problem))


def open_warnings(loaded: LoadedTable, problem: Problem) -> list[Note]:
    """Return the reader's warnings, without the labelled values that have been dealt with."""
    said = warnings_among(loaded.table.reading_notes)
    labelled = [note for note in said if note.code == "value_labels_unused"]
    left = (each for note in labelled for each in _labels_left(loaded, problem, note))
    return [*(note for note in said if note not in labelled), *notes.shared_between_columns(left)]


def _columns_in_use(loaded: LoadedTable, problem: Problem) -> list[str]:
    """Return the target, the features, and the columns that those and the filters are made from."""
    names = [*problem.features, problem.target]
    if not loaded.steps:
        return names
    own = loaded.preparation
    inputs = {*own.inputs_of(names), *own.filter_inputs}
    sources = (name for name, first in own.first_names.items() if first in inputs)
    return list(dict.fromkeys([*names, *sources]))


def _labels_left(loaded: LoadedTable, problem: Problem, note: Note) -> Iterator[Note]:
    """Yield the note for each of its columns that still has a labelled value in doubt.

    Once some are gone, one that adjoins the unlabelled values is taken for an end of the scale.
    """
    own, labels = loaded.preparation, note.values["labels"]
    for name in dict.fromkeys([*_columns_in_use(loaded, problem), *problem.roles.values()]):
        is_numbers = own.columns[name].type is Type.NUMBER
        if not (is_numbers and own.first_names[name] in note.values["columns"]):
            continue
        held = set(loaded.table.frame[name].dropna().unique())
        left = [pair for pair in labels if float(pair[0]) in held]
        if len(left) < len(labels) and (plain := held - {float(code) for code, _ in labels}):
            low, high = min(plain) - 1, max(plain) + 1
            left = [pair for pair in left if not low <= float(pair[0]) <= high]
        if left:
            yield notes.value_labels_unused(columns=(name,), labels=tuple(left))
