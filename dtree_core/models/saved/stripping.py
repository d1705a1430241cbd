"""Taking out of a model what it knows of the columns that it does not use."""

from dataclasses import replace

import numpy as np

from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.used_columns import used_names
from dtree_core.schema import Column


def without_unused_values(model: Model) -> Model:
    """Return a model that gives the same answers, and holds no value of an unused column.

    Such a column keeps its name, kind and place, so that an array is still matched by position.
    """
    used, features = set(used_names(model)), model.schema.features
    columns = tuple(column if column.name in used else _emptied(column) for column in features)
    model = replace(model, schema=replace(model.schema, features=columns))
    if isinstance(model, Mars):
        is_used = np.array([column.name in used for column in features])
        fills, ranges = np.where(is_used, model.fills, 0), np.where(is_used, model.ranges.T, 0).T
        return replace(model, fills=fills, ranges=ranges)
    return model


def _emptied(column: Column) -> Column:
    # The decimal mark stays: it also says how the file's target and weights are written.
    reading = replace(column.reading, spellings={}, blanks=(), trimmings=())
    return Column(column.name, column.kind, reading=reading)
