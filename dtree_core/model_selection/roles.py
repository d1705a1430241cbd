"""Columns that are not learnt from, and say how the rows count: a group, a time and a weight.

The Weight role is offered to a column that is named like a weight and averages about 1, or has a
name such as `wt_final`. Weights start as counts if they are whole and the smallest is 1.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.kinds import kind_of
from dtree_core.errors import DataError
from dtree_core.schema import Kind
from dtree_core.text.phrases import counted

#: Test rows and five folds need about this many groups, or different times.
FEWEST_VALUES = 10
LARGEST_WEIGHT = 1e15


def group_codes(values: pd.Series, fewest: int = FEWEST_VALUES) -> np.ndarray:
    codes, distinct = pd.factorize(values)
    if n_blank := int(np.sum(codes < 0)):
        raise DataError(
            f"The group column {values.name!r} is blank in {counted(n_blank, 'row')}. Give every "
            "row a group, or choose another column."
        )
    if len(distinct) < fewest:
        raise DataError(
            f"The group column {values.name!r} has only {counted(len(distinct), 'group')}. Keeping "
            f"groups together needs at least {fewest}: choose another column."
        )
    return codes


def row_weights(values: pd.Series) -> np.ndarray:
    def refusal(fault: str, remedy: str) -> DataError:
        return DataError(f"The weight column {values.name!r} {fault}. {remedy}")

    if kind_of(values) is not Kind.NUMERIC:
        raise refusal("does not hold numbers", "Choose another column.")
    weights = values.to_numpy(np.float64, na_value=np.nan)
    remedy = "Give every row a weight of 0 or more, or choose another column."
    for fault, rows in (("blank", np.isnan(weights)), ("negative", weights < 0)):
        if rows.any():
            raise refusal(f"is {fault} in {counted(int(rows.sum()), 'row')}", remedy)
    if not weights.any():
        raise refusal("is 0 in every row", "Choose another column.")
    if weights.max() > LARGEST_WEIGHT:
        raise refusal(f"goes above {LARGEST_WEIGHT:g}", "Rescale it, or choose another column.")
    return weights


def copy_codes(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Return one code for each set of rows that are the same in all these encoded columns."""
    table = pd.DataFrame(dict(enumerate(columns)), copy=False) + 0.0  # -0.0 would hash apart.
    return pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]


def with_groups(data: Dataset, groups: Any) -> Dataset:
    """Return the rows with the `groups` argument of a public function as their groups."""
    if groups is None:
        return data
    labels = pd.Series(np.asarray(groups, dtype=object).ravel(), name="groups")
    if len(labels) != data.n_rows:
        raise DataError(
            f"groups has {len(labels):,} labels for {data.n_rows:,} rows. Give one each."
        )
    return replace(data, groups=group_codes(labels, fewest=2))


def time_ranks(values: pd.Series, groups: np.ndarray | None = None) -> np.ndarray:
    """Return each row's rank in time, 0 for the earliest.

    All of a group's rows take the time of its first.
    """
    if kind_of(values) is Kind.NOMINAL:
        raise DataError(
            f"The time column {values.name!r} has no order. Choose dates or numbers, or put its "
            "categories in order."
        )
    ranks = pd.factorize(values, sort=True)[0]
    if n_blank := int(np.sum(ranks < 0)):
        raise DataError(
            f"The time column {values.name!r} is blank in {counted(n_blank, 'row')}. Give every "
            "row a time, or choose another column."
        )
    if groups is not None:
        ranks = pd.Series(ranks).groupby(groups).transform("min").to_numpy()
    distinct, ranks = np.unique(ranks, return_inverse=True)
    if len(distinct) >= FEWEST_VALUES:
        return ranks
    if groups is not None:
        raise DataError(
            f"In {values.name!r}, the groups begin at only {counted(len(distinct), 'time')}. "
            f"Testing on the latest groups needs {FEWEST_VALUES}: choose only one role."
        )
    raise DataError(
        f"The time column {values.name!r} has only {counted(len(distinct), 'value')}. Testing on "
        f"the latest rows needs at least {FEWEST_VALUES}: choose another column."
    )
