"""Taking out of a model what it knows of the columns that it does not use."""

from dataclasses import replace

import numpy as np

from dtree_core.data.prepare.preparation import Preparation
from dtree_core.data.unfinished import says_unfinished
from dtree_core.io.read.values.spellings import ANSWERS, spelling_key
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.used_columns import used_names
from dtree_core.schema import Column, Kind, Schema


def without_unused_values(model: Model) -> Model:
    """Return a model that gives the same answers, and holds no value of an unused column.

    Such a column keeps its name, kind and place, so that an array is still matched by position.
    """
    used, features = set(used_names(model)), model.schema.features
    columns = tuple(column if column.name in used else _emptied(column) for column in features)
    schema = replace(model.schema, features=columns)
    model = replace(model, schema=_with_needed_steps(schema, used) if schema.steps else schema)
    if isinstance(model, Mars):
        is_used = np.array([column.name in used for column in features])
        fills, ranges = np.where(is_used, model.fills, 0), np.where(is_used, model.ranges.T, 0).T
        return replace(model, fills=fills, ranges=ranges)
    return model


def _with_needed_steps(schema: Schema, used: set[str]) -> Schema:
    """Keep only the categories that a step names, or that reach the model or its classes."""
    schema = Preparation.of(schema).stored_in(schema, used)
    preparation = Preparation.of(schema)
    named = {*schema.class_names, *(level for each in schema.features for level in each.levels)}
    for expression in (*preparation.columns.values(), *preparation.filters):
        for part in expression.walk():
            if part.operator in ("constant", "in", "blank", "recode"):
                named.update(map(str, np.ravel(np.array(part.value, dtype=object))))
    keys, outcome = set(map(spelling_key, named)), preparation.inputs_of([schema.target])

    def narrowed(column: Column) -> Column:
        if column.kind is not Kind.NOMINAL:  # A comparison of ordered categories needs them all.
            return column
        is_outcome = column.name in outcome  # A state that was learnt from must not seem new.
        levels = tuple(
            level
            for level in column.levels
            if spelling_key(level) in keys or (is_outcome and says_unfinished(level))
        )
        if levels and all(spelling_key(level) in ANSWERS for level in levels):
            return column  # Whether `oui` is read as `yes` depends on every category.
        spellings = {k: v for k, v in column.reading.spellings.items() if spelling_key(v) in keys}
        return replace(column, levels=levels, reading=replace(column.reading, spellings=spellings))

    return replace(schema, raw_columns=tuple(map(narrowed, schema.raw_columns)))


def _emptied(column: Column) -> Column:
    # The decimal mark stays: it also says how the file's target and weights are written.
    reading = replace(column.reading, spellings={}, blanks=(), trimmings=(), typical_size=None)
    return Column(column.name, column.kind, reading=reading)
