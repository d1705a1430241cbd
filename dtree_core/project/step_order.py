"""Place a step that corrects a column before the formulas that read that column.

A correction blanks values, or merges categories into one that the column has already. It stays
behind a formula that names one of those values, since that formula is about them.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dtree_core.data.prepare.formulas import names_in, texts_in
from dtree_core.data.prepare.preparation import Preparation, StepError, values_like
from dtree_core.prepare_steps import (
    AddColumn,
    BlankValues,
    KeepRows,
    MergeCategories,
    PrepareStep,
    RenameColumn,
)
from dtree_core.project import notes
from dtree_core.project.preparing import is_long_merge, preparation_before
from dtree_core.project.tables import LoadedTable
from dtree_core.project.unmatched_values import values_named
from dtree_core.text.notes import Note

Correction = BlankValues | MergeCategories
#: A column's name and the values to correct in it, as they are called at some place in the steps.
_Change = tuple[str, tuple[str, ...]]


def placed(
    loaded: LoadedTable, step: PrepareStep, instead_of: int | None = None
) -> tuple[tuple[PrepareStep, ...], list[Note]]:
    """Return the table's steps with a new or an edited one, and notes on where that went."""
    end = len(loaded.steps) if instead_of is None else instead_of
    steps, later = list(loaded.steps[:end]), loaded.steps[end + 1 :]
    if not (isinstance(step, Correction) and _corrects(step, preparation_before(loaded, end))):
        return (*steps, step, *later), []
    stages = [preparation_before(loaded, at) for at in range(end + 1)]
    ways, wanted, passed, left = {}, {}, set[int](), set[int]()
    reads = [_read_by(each, stage) for each, stage in zip(steps, stages, strict=False)]
    for name in step.columns if isinstance(step, BlankValues) else [step.column]:
        ways[name] = dict(_way_back(steps, stages, step, name))
        readers = {at for at, read in enumerate(reads) if stages[end].first_names[name] in read}
        wanted[name] = min(readers & ways[name].keys(), default=end)
        passed |= readers & ways[name].keys()
        left |= readers - ways[name].keys()
    parts = []
    while wanted:  # Columns stay together in one step wherever they can.
        first = min(wanted, key=wanted.__getitem__)
        at = wanted[first]
        values = ways[first][at][1]
        names = {n: ways[n][at][0] for n in wanted if at in ways[n] and ways[n][at][1] == values}
        wanted = {name: place for name, place in wanted.items() if name not in names}
        parts.append((at, _part(step, names, values, stages[at], steps[at:])))
    said = [
        write(steps=tuple(steps[at].title for at in sorted(places)))
        for write, places in ((notes.step_put_before, passed), (notes.step_left_after, left))
        if places
    ]
    for at, part in reversed(parts):
        steps.insert(at, part)
    return (*steps, *later), said


def _corrects(step: Correction, before: Preparation) -> bool:
    if isinstance(step, BlankValues):
        return bool(step.columns) and set(step.columns) <= before.columns.keys()
    return step.column in before.columns and step.into in before.columns[step.column].levels


def _read_by(step: PrepareStep, before: Preparation) -> set[str]:
    """Return the first names of the columns in a step's formula."""
    if not isinstance(step, KeepRows | AddColumn):
        return set()
    return {before.first_names[name] for name in names_in(step.formula, before.columns)}


def _way_back(
    steps: Sequence[PrepareStep], stages: Sequence[Preparation], step: Correction, name: str
) -> Iterator[tuple[int, _Change]]:
    """Yield each place where one column can be corrected, from the end of the steps backwards."""
    values = step.values if isinstance(step, BlankValues) else step.categories
    into = step.into if isinstance(step, MergeCategories) else None
    yield len(steps), (name, values)
    for at, earlier in reversed(list(enumerate(steps))):
        if isinstance(earlier, RenameColumn) and earlier.to == name:
            name = earlier.column
        column = stages[at].columns.get(name)
        if column is None or (into and into not in column.levels):
            return
        named = [text for own, text in values_named(earlier, stages[at]) if own == name]
        if column.is_ordered and isinstance(earlier, KeepRows | AddColumn):
            named += texts_in(earlier.formula)
        changed = values_like(column, [text for text in values if text != into])
        if set(changed) & set(values_like(column, named)):
            return
        if (
            isinstance(earlier, MergeCategories)
            and earlier.column == name
            and earlier.into in changed
        ):
            if into or is_long_merge(earlier):
                return
            own = (text for text in values if text != earlier.into or text in column.levels)
            values = tuple(dict.fromkeys([*own, *earlier.categories]))
        yield at, (name, values)


def _part(
    step: Correction,
    names: dict[str, str],
    values: tuple[str, ...],
    before: Preparation,
    later: Sequence[PrepareStep],
) -> Correction:
    """Return the step for some of its columns, under the names that they had earlier."""
    if isinstance(step, MergeCategories):
        return replace(step, column=names[step.column])

    def can_be_numbers(name: str) -> bool:
        """Return False if a later step needs the column's categories."""
        blank = BlankValues((name,), values, (name,))
        try:
            Preparation(before.raw.values(), (*before.steps, blank, *later))
        except StepError:
            return False
        return True

    numbers = filter(can_be_numbers, (names[name] for name in step.as_numbers if name in names))
    return BlankValues(tuple(names.values()), values, tuple(numbers))
