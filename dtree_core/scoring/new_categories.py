"""Find categories that a formula meets for the first time. It answers for them without a word."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from dtree_core.data.prepare.expressions import Expression, Type
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.models.model import Model
from dtree_core.models.saved.stripping import without_unused_values
from dtree_core.schema import Column, Kind


def new_categories(values: pd.Series, column: Column, made: Sequence[Expression]) -> list[str]:
    """Return a raw column's categories that training lacked, and that none of these names."""
    if not column.is_categorical:
        return []
    known = set(column.codes)
    for part in (part for whole in made for part in whole.walk()):
        if part.operator in ("constant", "in", "recode", "blank"):
            known.update(map(str, np.ravel(np.array(part.value, dtype=object))))
    return [each for each in values.dropna().unique() if each not in known]


def newly_compared(
    frame: pd.DataFrame, model: Model, names: Iterable[str]
) -> Iterator[tuple[Column, np.ndarray]]:
    """Yield each raw column that these prepared ones compare, with where its category is new.

    A saved model keeps only the categories that its steps name, and so cannot tell.
    """
    if not model.schema.steps:
        return
    preparation = Preparation.of(model.schema)
    made = [preparation.columns[name] for name in names]
    compared = {
        name
        for whole in made
        for part in whole.walk()
        if part.operator in ("=", "<>", "in") and part.arguments[0].type is Type.TEXT
        for name in part.inputs
    }
    for saved in without_unused_values(model).schema.raw_columns if compared else ():
        column = preparation.raw[saved.name]
        is_whole = column.kind is Kind.ORDINAL or column.levels != saved.levels
        if is_whole and column.name in compared:
            cells = frame[column.name]
            if new := new_categories(cells, column, made):
                yield column, cells.isin(new).to_numpy()
