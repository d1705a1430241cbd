"""Telling numbers, dates and categories apart in a pandas column."""

from datetime import date
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api import types

from dtree_core.errors import DataError
from dtree_core.schema import Kind

#: What pandas' `infer_dtype` calls them.
NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
DATES = ("datetime64", "datetime", "date", "period")
TIME = "time"


def content_of(values: pd.Series) -> str:
    """As `infer_dtype`, to which numbers or dates of several types are a mix."""
    content = types.infer_dtype(values)
    if content in ("mixed", "mixed-integer"):
        known = values.dropna()
        if all(isinstance(v, Real | Decimal) and not isinstance(v, bool) for v in known):
            return "floating"
        if all(isinstance(v, date | np.datetime64) for v in known):
            return "datetime"
        return types.infer_dtype(known)  # It does not skip every kind of blank.
    return content


def kind_of(values: pd.Series) -> Kind:
    content = content_of(values)
    if content == "categorical":
        return Kind.ORDINAL if values.cat.ordered else Kind.NOMINAL
    if content in ("complex", "timedelta64", "timedelta"):
        raise DataError(
            f"Column {str(values.name)!r} holds {content} values. Convert it to plain numbers."
        )
    if content in NUMBERS:
        return Kind.NUMERIC
    return Kind.DATE if content in (*DATES, TIME) else Kind.NOMINAL
