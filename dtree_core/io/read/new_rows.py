"""Read the columns of a new file as those of a model's own table were read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import pandas as pd
import pyarrow as pa

from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import notes
from dtree_core.io.read.columns.distinct import Typed
from dtree_core.io.read.columns.kinds import type_column
from dtree_core.io.read.conventions import FileConventions
from dtree_core.io.read.formats.detection import sheet_guesses
from dtree_core.io.read.trained_units import levels_by_amount, unit_notes
from dtree_core.io.read.values.spellings import Categories, spelling_key
from dtree_core.schema import SECONDS, Column, Kind, Schema
from dtree_core.text.lists import listed
from dtree_core.text.notes import Note


@runtime_checkable
class Trained(Protocol):
    """What the reader needs to know of a model."""

    @property
    def schema(self) -> Schema: ...

    @property
    def needed_inputs(self) -> list[str]: ...


class TrainedColumns:
    """The columns that a model reads from a file: its inputs, its target and its weight."""

    def __init__(self, like: Any) -> None:
        model = getattr(like, "model_", like)
        if not isinstance(model, Trained):
            raise TypeError(
                f"like needs a model or a fitted estimator, not this {type(like).__name__}. "
                "If it is an estimator, fit it first."
            )
        #: Those on which its answers depend.
        self.needed = model.needed_inputs
        self.columns = {column.name: column for column in _file_columns(model.schema)}

    @property
    def kinds(self) -> dict[str, str]:
        return {name: column.kind.value for name, column in self.columns.items()}

    def matched(self, names: Sequence[str], file_notes: Sequence[Note]) -> dict[str, str]:
        """Return the model's name for each column that the file spells in another way.

        Raises `DataError` if the file lacks a column on which the model's answers depend.
        """
        spare = {spelling_key(name): name for name in names if name not in self.columns}
        absent = sorted(self.columns.keys() - names, key=lambda n: (n not in self.needed, n))
        found = {spare.pop(key): name for name in absent if (key := spelling_key(name)) in spare}
        if missing := [name for name in self.needed if name not in (*names, *found.values())]:
            remedy = (
                "Add each missing column, even if it stays blank."
                if found or self.columns.keys() & names
                else "It has none of the model's columns, so it may be another table."
            )
            fault = (
                f"The file lacks {listed(missing, 10)}, which the model uses. {remedy} "
                f"The file has {listed(names, 8)}."
            )
            causes = [note for note in file_notes if note.code == "encoding_guessed"]
            raise DataError(" ".join([fault, *map(str, sheet_guesses(file_notes) + causes)]))
        return found


def spelt_like_one_of(names: Iterable[str]) -> Callable[[str], bool]:
    """Return the test of whether a header may be matched with one of these names."""
    keys = set(map(spelling_key, names))
    return lambda header: spelling_key(header) in keys


def read_as_trained(
    column: Column, cells: pa.ChunkedArray, conventions: FileConventions, *, is_needed: bool = True
) -> Typed:
    """Return a new file's cells, read as this column of a model was.

    Raises `DataError` if the column `is_needed`, and its unit may not be the model's.
    """
    if column.is_categorical:
        return _as_categories(cells, column)
    conventions = _as_trained(conventions, column)
    typed = type_column(column.name, cells, column.kind.value, conventions, merge=False)
    if column.kind is Kind.DATE:
        return typed
    if conventions.times_are_seconds and typed.reading.unit == SECONDS:
        return Typed(typed.values, column.reading, typed.notes)  # They are the file's own numbers.
    found, doubt = unit_notes(column, cells, typed)
    if doubt and is_needed:
        raise DataError(str(doubt))
    reading = typed.reading
    if found:  # The numbers are now on the model's scale.
        reading = replace(reading, unit=column.reading.unit, trimmings=column.reading.trimmings)
    said = [note for note in typed.notes if not (found and note.code == "percentages_read")]
    return Typed(typed.values, reading, [*said, *([doubt] if doubt else found)])


def categories_of(column: Column) -> Categories:
    """Return what gives each cell of this column its category."""
    levels = {text: column.levels[code] for text, code in column.codes.items()}
    return Categories(levels, column.reading.blanks)


def _file_columns(schema: Schema) -> list[Column]:
    if schema.steps:
        return list(schema.inputs)
    # Without steps, a model keeps no reading of its target or weight: its numbers speak for them.
    has_comma = any(c.kind is Kind.NUMERIC and c.reading.decimal == "," for c in schema.features)
    others = [
        replace(column, reading=replace(column.reading, decimal="," if has_comma else "."))
        for column in schema.outcome_columns
    ]
    if schema.target_unit:  # Its classes, if it has any, are numbers.
        others[0] = replace(others[0], kind=Kind.NUMERIC, levels=())
    return [*others, *schema.features]


def _as_trained(conventions: FileConventions, column: Column) -> FileConventions:
    """Return conventions under which what the file leaves ambiguous is read as in training."""
    conventions = replace(conventions, trained=column.reading)
    if column.kind is Kind.DATE:
        order = column.reading.day_first if conventions.day_first is None else conventions.day_first
        return replace(conventions, day_first=order)
    if conventions.has_true_numbers:
        return conventions
    if column.reading.decimal == ",":
        return replace(conventions, trained_decimal=",", point_is_usual=False)
    return replace(conventions, trained_decimal=".")


def _as_categories(cells: pa.ChunkedArray, column: Column) -> Typed:
    encoded = cells.combine_chunks().dictionary_encode()
    texts, categories = encoded.dictionary.to_pylist(), categories_of(column)
    levels = [categories.read(text) if text else None for text in texts]
    if alike := levels_by_amount({each for each in levels if each} - column.codes.keys(), column):
        levels = [level and alike.get(level, level) for level in levels]
    values = pd.array(levels, dtype=TEXT).take(encoded.indices.to_numpy())
    if column.kind is Kind.ORDINAL:
        order = dict.fromkeys([*column.levels, *filter(None, levels)])
        values = pd.Categorical(values, list(order), ordered=True)
    matched = [
        (text, level)
        for text, level in zip(texts, levels, strict=True)
        if level in column.codes and text not in column.codes
    ]
    found = notes.levels_matched(columns=(column.name,), examples=tuple(matched[:3]))
    return Typed(values, column.reading, [found] if matched else [])
