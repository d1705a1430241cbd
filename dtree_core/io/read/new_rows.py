"""A file of rows to predict, read with the column kinds that a model was trained with."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read.columns import Typed, type_column
from dtree_core.io.read.conventions import FileConventions, find_conventions
from dtree_core.io.read.formats.detection import read_grid, sheet_guesses
from dtree_core.io.read.layout.grid import Grid, tidy
from dtree_core.io.read.notes import column_matched, levels_matched, shared_between_columns
from dtree_core.io.read.table import bytes_of
from dtree_core.io.read.values.blanks import blank_levels
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.io.read.values.spellings import spelling_key
from dtree_core.schema import Column, Kind, Schema, level_text
from dtree_core.text.lists import listed
from dtree_core.text.notes import Note


@dataclass(frozen=True, eq=False)
class NewRows:
    #: Every cell's text, as it stood in the file.
    original: pd.DataFrame
    #: Those of the model's columns that the file has, and the target and weight if it has them.
    typed: pd.DataFrame
    notes: list[Note]


def read_new_rows(
    source: BinaryIO,
    schema: Schema,
    needed: Collection[str] | None = None,
    *,
    day_first: bool | None = None,
    **options: Any,
) -> NewRows:
    """The options are `read_table`'s. Columns are matched by name, in any order.

    Only the `needed` columns (by default, all) must be there, and only they are remarked on.
    """
    needed = schema.names if needed is None else needed
    kind = Kind.NOMINAL if schema.classes else Kind.NUMERIC
    wanted = [*schema.features, Column(schema.target, kind, tuple(schema.class_names))]
    wanted += [Column(schema.weight, Kind.NUMERIC)] if schema.weight else []
    grid = read_grid(bytes_of(source), kinds={c.name: c.kind.value for c in wanted}, **options)
    cells, notes, _ = tidy(grid)
    notes = grid.notes + notes
    conventions = find_conventions(cells.values(), grid, options.get("decimal"), day_first)
    spare = {spelling_key(name): name for name in cells if name not in {c.name for c in wanted}}
    found = {c.name: c.name if c.name in cells else spare.get(spelling_key(c.name)) for c in wanted}
    if missing := [name for name in needed if found[name] is None]:
        fault = (
            f"The file lacks {listed(missing, 10)}, which the model uses. Add each "
            f"missing column, even if it stays blank. The file has {listed(cells, 8)}."
        )
        raise DataError(" ".join([fault, *map(str, sheet_guesses(notes))]))
    typed = {}
    column_notes: list[Note] = []
    for column in wanted:
        if (name := found[column.name]) is None:
            continue
        matters = column.name in needed or column.name in (schema.target, schema.weight)
        if matters and name != column.name:
            notes.append(column_matched(name=name, trained_name=column.name))
        if column.is_categorical:
            read = _as_levels(name, cells[name], column)
        else:
            as_trained = _with_training(conventions, column, schema, grid)
            try:
                read = type_column(name, cells[name], column.kind.value, as_trained, merge=False)
            except DataError:
                if matters and column.name != schema.weight:
                    raise
                continue
        typed[column.name] = read.values
        column_notes.extend(read.notes if matters else ())
    notes += shared_between_columns(column_notes)
    original = pd.DataFrame({name: pd.array(texts, dtype=TEXT) for name, texts in cells.items()})
    return NewRows(original, pd.DataFrame(typed, index=original.index), notes)


def _with_training(
    conventions: FileConventions, column: Column, schema: Schema, grid: Grid
) -> FileConventions:
    """What the file itself leaves ambiguous is read as it was in training."""
    if column.kind is Kind.DATE:
        order = column.reading.day_first if conventions.day_first is None else conventions.day_first
        return replace(conventions, day_first=order)
    if grid.sheets and grid.point_is_usual:  # A workbook's true numbers.
        return conventions
    # A model keeps no reading of its target or weight, so the other numbers speak for them.
    alike = [column] if column.name in schema.names else schema.features
    marks = {other.reading.decimal for other in alike if other.kind is Kind.NUMERIC}
    if "," in marks:
        return replace(conventions, trained_decimal=",", point_is_usual=False)
    return replace(conventions, trained_decimal="." if marks else None)


def _as_levels(name: str, cells: pa.ChunkedArray, column: Column) -> Typed:
    """A new spelling of a known level becomes that level. Other new texts stay as they are."""
    texts = pd.Series(pd.array(cells, dtype=TEXT))
    known = {text: column.levels[code] for text, code in column.codes.items()}
    by_key: dict[str, set[str]] = {}
    for text, level in known.items():
        by_key.setdefault(spelling_key(text), set()).add(level)
    distinct = texts.unique().tolist()
    blanks = blank_levels({*column.levels, *(text.strip() for text in distinct)})
    level_of, matched = {}, []
    for text in distinct:
        number = parse_number(text) if "." in text else None  # 2.0 for the level 2.
        alike = by_key.get(spelling_key(text)) or by_key.get(
            level_text(number.with_point) if number else ""
        )
        if text in known:
            level_of[text] = known[text]
        elif alike and len(alike) == 1:
            (level_of[text],) = alike
            matched.append((text, level_of[text]))
        elif text.strip() not in blanks and text not in column.reading.blanks:
            level_of[text] = text
    notes = [levels_matched(columns=(name,), examples=tuple(matched[:3]))] if matched else []
    return Typed(texts.map(level_of).astype(TEXT), notes=notes)
