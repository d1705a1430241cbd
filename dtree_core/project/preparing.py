"""Try steps on a table, and follow a project's steps on another file."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeGuard

import pandas as pd
from msgspec.structs import replace

from dtree_core.data.prepare.formulas import texts_in
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.menus import literal
from dtree_core.data.prepare.preparation import Preparation, StepError
from dtree_core.errors import DataError
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.io.read.values.spellings import spelling_key
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, MergeCategories, PrepareStep
from dtree_core.project import notes
from dtree_core.project.tables import LoadedTable, load
from dtree_core.project.unmatched_values import unmatched_values
from dtree_core.text.notes import Note

#: The title of a merge names this many categories at most.
_MOST_NAMED = 5


def prepared(loaded: LoadedTable, steps: Sequence[PrepareStep]) -> LoadedTable:
    """Return the same reading of the file under these steps. Raises `StepError`."""
    return load(loaded.source, {**loaded.options, "steps": tuple(steps)}, like=loaded)


def preparation_before(loaded: LoadedTable, position: int) -> Preparation:
    """Return the columns as the step at this position finds them."""
    return Preparation(loaded.preparation.raw.values(), loaded.steps[:position])


def values_of(loaded: LoadedTable, formula: str) -> pd.Series:
    """Return what a formula gives for the table's rows. Raises `DataError`."""
    own = loaded.preparation
    name = "\0"  # No file gives a column this name.
    trial = Preparation(own.raw.values(), (*loaded.steps, AddColumn(name, formula)))
    return PreparedRows(loaded.unprepared.table.frame, trial).column(name).take(loaded.file_rows)


def check_steps(loaded: LoadedTable, steps: Sequence[PrepareStep]) -> list[Note]:
    """Return warnings on those steps that are new. Raises `DataError` if any cannot be taken."""
    try:
        after = Preparation(loaded.preparation.raw.values(), steps)
    except StepError as error:
        if error.position < len(steps) and steps[error.position] in loaded.steps:
            raise DataError(str(_in_the_way(steps[error.position], str(error)))) from None
        raise
    # A step that names a category which is gone would quietly match no row.
    gone = _categories(loaded.preparation) - _categories(after)
    for step in steps:
        if step in loaded.steps and any(spelling_key(text) in gone for text in _texts(step)):
            raise DataError(str(_in_the_way(step, "It names a category that would be gone.")))
    # An edited step may keep the values that only an earlier file had.
    accepted, said = {text for step in loaded.steps for text in _texts(step)}, list[Note]()
    for position, step in enumerate(steps):
        if step not in loaded.steps:
            try:
                said += unmatched_values(loaded, steps[:position], step, accepted)
            except DataError as error:
                raise StepError(str(error), position) from None
    return said


def check_rows_remain(loaded: LoadedTable, steps: Sequence[PrepareStep]) -> None:
    """Raise `DataError` if the filters among these steps keep no row."""
    after = Preparation(loaded.preparation.raw.values(), steps)
    kept = PreparedRows(loaded.unprepared.table.frame, after).kept_after_each_filter()
    for step, mask in zip((s for s in steps if isinstance(s, KeepRows)), kept, strict=True):
        if not mask.any():
            reason = "No row meets this condition."
            raise DataError(str(_in_the_way(step, reason)) if step in loaded.steps else reason)


def _in_the_way(step: PrepareStep, reason: str) -> Note:
    return notes.step_in_the_way(step=step.title, reason=reason)


def steps_to_blank(codes: Mapping[str, tuple[float, ...]]) -> list[BlankValues]:
    """Return a step for each set of codes, since one column's code may be another's value."""
    return [
        BlankValues(tuple(name for name in codes if codes[name] == own), tuple(map(literal, own)))
        for own in dict.fromkeys(codes.values())
    ]


def full_order(loaded: LoadedTable, name: str, order: Sequence[str]) -> list[str]:
    """Return the file's own categories, in this order of the prepared ones. Blanked ones follow."""
    preparation = loaded.preparation
    sources = preparation.category_sources(name)
    placed = [source for level in order for source in sources[level]]
    return list(dict.fromkeys([*placed, *preparation.raw[preparation.first_names[name]].levels]))


def with_usable_steps(
    raw: LoadedTable, steps: Sequence[PrepareStep], earlier: LoadedTable
) -> tuple[LoadedTable, list[Note]]:
    """Return another table under the steps that it can follow, and notes on the others.

    A step keeps a category that this file lacks, since a later file may have it. But a merge of
    many loses those that only the earlier file had: they are its cells, and no page lists them.
    """
    kept, said = list(steps), list[Note]()
    if steps and raw.source != earlier.source:
        gone = _categories(earlier.unprepared.preparation) - _categories(raw.preparation)
        merged = (text for step in steps if is_long_merge(step) for text in step.categories)
        named = {text for text in merged if spelling_key(text) in gone}
        kept = [fewer for step in steps if (fewer := _without(step, named))]
        said += [notes.categories_not_kept(names=tuple(sorted(named)))] if named else []
    while True:
        try:
            return prepared(raw, kept), said
        except StepError as error:
            title = kept.pop(error.position).title
            said.append(notes.step_not_followed(step=title, reason=str(error)))


def _categories(preparation: Preparation) -> set[str]:
    """Return the spelling keys of the categories that any column has, or had at any step."""
    parts = {part for column in preparation.columns.values() for part in column.walk()}
    return set(map(spelling_key, {level for part in parts for level in part.levels}))


def _texts(step: PrepareStep) -> Collection[str]:
    match step:
        case KeepRows() | AddColumn():
            return texts_in(step.formula)
        case BlankValues():
            return [text for text in step.values if not parse_number(text)]
        case MergeCategories():
            return step.categories
    return ()


def is_long_merge(step: PrepareStep) -> TypeGuard[MergeCategories]:
    return isinstance(step, MergeCategories) and len(step.categories) > _MOST_NAMED


def _without(step: PrepareStep, texts: set[str]) -> PrepareStep | None:
    if not is_long_merge(step):
        return step
    categories = tuple(text for text in step.categories if text not in texts)
    return replace(step, categories=categories) if categories else None
