"""Telling numbers, dates and categories apart in a pandas column."""

import pandas as pd
from pandas.api import types

from dtree_core.data.schema import Kind
from dtree_core.errors import DataError

#: What pandas' `infer_dtype` calls them.
NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
DATES = ("datetime64", "datetime", "date")


def kind_of(values: pd.Series) -> Kind:
    content = types.infer_dtype(values)
    if content == "categorical":
        return Kind.ORDINAL if values.cat.ordered else Kind.NOMINAL
    if content in ("complex", "timedelta64", "timedelta"):
        raise DataError(
            f"Column {str(values.name)!r} holds {content} values. Convert it to plain numbers."
        )
    if content in NUMBERS:
        return Kind.NUMERIC
    return Kind.DATE if content in DATES else Kind.NOMINAL
