"""Saying so when a program passes numbers in a form that makes categories or classes of them."""

from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data import notes
from dtree_core.data.kinds import content_of
from dtree_core.schema import Kind, Schema
from dtree_core.text.notes import Note

#: What NumPy makes of a blank when it turns a table into text.
_BLANKS = {"nan", "None", "<NA>", ""}
#: With fewer classes than this, a small table may well have only a row or two of each.
_MANY_CLASSES = 100


def wrong_types(X: Any, frame: pd.DataFrame, schema: Schema) -> list[Note]:
    """`frame` is X as a DataFrame, and `schema` was learnt from it."""
    is_text_array = isinstance(X, np.ndarray) and X.dtype.kind == "U"
    found = []
    for position, column in enumerate(schema.features):
        if column.kind is not Kind.NOMINAL:
            continue
        if is_text_array:
            levels = pd.Series([level for level in column.levels if level not in _BLANKS])
            if len(levels) and pd.to_numeric(levels, errors="coerce").notna().all():
                found.append(notes.numbers_in_text_array(column=column.name))
        elif (text := _text_among_numbers(frame.iloc[:, position])) is not None:
            found.append(notes.text_among_numbers(column=column.name, example=text))
    if len(schema.classes) > max(_MANY_CLASSES, len(frame) / 2):
        found.append(
            notes.mostly_distinct_classes(n_classes=len(schema.classes), n_rows=len(frame))
        )
    return found


def _text_among_numbers(values: pd.Series) -> str | None:
    if values.dtype != object or content_of(values) not in ("mixed", "mixed-integer"):
        return None
    distinct = pd.Series(values.dropna().unique())
    is_text = distinct.map(lambda value: isinstance(value, str))
    has_numbers = (distinct.map(pd.api.types.is_number) & ~distinct.map(pd.api.types.is_bool)).any()
    return distinct[is_text].iloc[0] if is_text.any() and has_numbers else None
