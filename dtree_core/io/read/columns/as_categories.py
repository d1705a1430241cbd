"""Read a column of texts as categories, or keep it as text."""

from typing import Any

import pandas as pd

from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import notes
from dtree_core.io.read.columns.distinct import DistinctTexts, Typed, blank_notes
from dtree_core.io.read.values.blanks import blank_levels
from dtree_core.io.read.values.spellings import doubtful_spellings, merged_spellings
from dtree_core.schema import Reading
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note


def read_categories(column: DistinctTexts, merge: bool | None, reason: Note | None) -> Typed:
    """Return categories. `reason` says why a column that resembles numbers or dates is neither."""
    blanks = blank_levels(column.n_rows)
    n_rows = {text: n for text, n in column.n_rows.items() if text not in blanks}
    merged = {} if merge is False else merged_spellings(n_rows, in_doubt=bool(merge))
    level_of = {text: merged.get(text, text) for text in n_rows}
    spellings = {
        raw: level_of[text]
        for raw, text in zip(column.raw, column.texts, strict=True)
        if level_of.get(text, raw) != raw
    }
    markers = column.markers(level_of)
    names, found = (column.name,), blank_notes(column.name, markers)
    if reason:
        found.append(reason)
    if merged:
        found.append(notes.spellings_merged(columns=names, **sample_of(merged.items())))
    if merge is None and (apart := doubtful_spellings(dict.fromkeys(level_of.values()))):
        found.append(notes.spellings_kept_apart(columns=names, **sample_of(apart)))
    if any(column.raw[i] != text for i, text in enumerate(column.texts) if text in level_of):
        found.append(notes.spaces_trimmed(columns=names))
    if any("\n" in text for text in level_of):
        found.append(notes.multiline_cells(columns=names))
    return Typed(text_array(column, level_of), Reading(spellings=spellings, blanks=markers), found)


def text_array(column: DistinctTexts, level_of: dict[str, str]) -> Any:
    levels = pd.array([level_of.get(text) for text in column.texts], dtype=TEXT)
    return levels.take(column.positions)
