"""Find the values that a step names and that no row has."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import Any

import numpy as np

from dtree_core.data.prepare.expressions import Expression, Type, as_value
from dtree_core.data.prepare.formulas import parse
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.menus import literal
from dtree_core.data.prepare.preparation import Preparation, values_like
from dtree_core.errors import DataError
from dtree_core.io.read.notes import shared_between_columns
from dtree_core.io.read.values.blanks import is_blank, is_blank_category
from dtree_core.io.read.values.spellings import spelling_key
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, MergeCategories, PrepareStep
from dtree_core.project import notes
from dtree_core.project.tables import LoadedTable
from dtree_core.text.notes import Note

#: Shorter words, such as AA and AAA, may differ by a letter and both be meant.
_SHORTEST_MISSPELT = 4


def unmatched_values(
    loaded: LoadedTable,
    earlier: Sequence[PrepareStep],
    step: PrepareStep,
    accepted: Collection[str],
) -> list[Note]:
    """Return a warning for each value of a new step that no row has, since a later file may.

    It raises `DataError` for one that is plainly a slip: a misspelt category, a code in place of
    its label or the reverse, or a value of a type that the column cannot hold. The `accepted`
    values are never refused.
    """
    before = Preparation(loaded.preparation.raw.values(), earlier)
    rows = PreparedRows(loaded.unprepared.table.frame, before)
    named = list(values_named(step, before))
    held = {name: rows.distinct(name) for name in dict(named)}
    sought = {(name, text): values_like(before.columns[name], [text]) for name, text in named}

    def counterpart(name: str, text: str) -> str | None:
        return loaded.table.label_pairs.get(before.first_names[name], {}).get(spelling_key(text))

    def is_held(name: str, text: str) -> bool:
        found = held[name].intersection(sought[name, text])
        # 1 is taken for Yes, which is wrong where it is the code of No.
        return bool(found) and (text in found or counterpart(name, text) in (None, *found))

    excused = {*accepted, *(text for name, text in sought if is_held(name, text))}
    said = []
    for (name, text), values in sought.items():
        column = before.columns[name]
        if is_held(name, text):
            continue
        if isinstance(step, BlankValues) and _is_blank_already(before, name, text):
            continue
        if meant := counterpart(name, text):
            note, is_slip = notes.code_or_label(columns=(name,), value=text, meant=meant), True
        elif not values:
            note = notes.value_of_other_type(columns=(name,), value=text, holds=column.type.value)
            is_slip = True
        else:
            meant = _nearest(values[0], held[name], column.type)
            note = notes.value_in_no_row(columns=(name,), value=text, nearest=meant)
            is_slip = _is_misspelling(text, meant or "")
        # Whoever names both knows that they differ.
        if is_slip and text not in excused and (name, meant) not in sought:
            raise DataError(str(note))
        said.append(note)
    return shared_between_columns(said)


def values_named(step: PrepareStep, before: Preparation) -> Iterator[tuple[str, str]]:
    """Yield each column with each value that the step looks for in it."""
    match step:
        case BlankValues():
            names = filter(before.columns.__contains__, step.columns)
            yield from ((name, text) for name in names for text in step.values)
        case MergeCategories():
            yield from ((step.column, text) for text in step.categories)
        case KeepRows() | AddColumn():
            columns = {name: _bare(name, column) for name, column in before.columns.items()}
            name_of = {column: name for name, column in columns.items()}
            for part in parse(step.formula, columns).walk():
                for value in _sought(part):
                    if name := name_of.get(part.arguments[0]):
                        yield name, _text(value, part.arguments[0].type)


def _bare(name: str, column: Expression) -> Expression:
    """Return a column without its earlier steps, or the categories that would respell a value."""
    if column.operator == "yes_no":  # It must still serve as a condition.
        return as_value(Expression("column", Type.TRUTH, (), name))
    levels = column.levels if column.is_ordered else ()
    return Expression("column", column.type, (), name, levels, column.is_ordered)


def _sought(part: Expression) -> Sequence[Any]:
    if part.operator in ("=", "<>") and part.arguments[1].operator == "constant":
        return [part.arguments[1].value]
    return part.value if part.operator == "in" else ()


def _is_blank_already(before: Preparation, name: str, text: str) -> bool:
    """Return whether the reader, or an earlier step, leaves no such cell to blank."""
    column = before.columns[name]
    values = set(values_like(column, [text]))
    while column.operator in ("blank", "number", "recode"):
        if column.operator == "blank" and {text, *values} & set(column.value):
            return True
        column = column.arguments[0]
    if column.operator == "column" and text in before.raw[column.value].reading.blanks:
        return True
    return is_blank_category(text) if column.type is Type.TEXT else is_blank(text)


def _nearest(value: Any, held: Collection[Any], of_type: Type) -> str | None:
    if of_type is Type.TEXT:
        by_key = {spelling_key(level): level for level in sorted(held)}
        return next(map(by_key.get, get_close_matches(spelling_key(value), by_key, 1)), None)
    return _text(min(held, key=lambda each: abs(each - value)), of_type) if held else None


def _text(value: Any, of_type: Type) -> str:
    if of_type not in (Type.DATE, Type.TIME):
        return value if of_type is Type.TEXT else literal(value)
    day, time = str(np.datetime64(int(value), "us")).removesuffix(".000000").split("T")
    return time if of_type is Type.TIME else f"{day} {time}".removesuffix(" 00:00:00")


def _is_misspelling(text: str, level: str) -> bool:
    """Return whether one word has a letter too many, too few or out of place."""
    one, other = spelling_key(text), spelling_key(level)
    words = set(one.split()) ^ set(other.split())
    letters = Counter(one)
    letters.subtract(other)
    return (
        len(words) == 2
        and all(word.isalpha() and len(word) >= _SHORTEST_MISSPELT for word in words)
        and sum(map(abs, letters.values())) <= 1
        and SequenceMatcher(None, one, other).ratio() >= 0.75
    )
