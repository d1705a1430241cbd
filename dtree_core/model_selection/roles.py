"""Columns that are not learnt from, and say how the rows count: a group, a time and a weight.

The Weight role is offered to a column that is named like a weight and averages about 1, or has a
name such as `wt_final`. Weights start as counts if they are whole and the smallest is 1.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.kinds import kind_of
from dtree_core.errors import DataError
from dtree_core.schema import Kind
from dtree_core.text.phrases import counted

#: Test rows and five folds need about this many groups.
FEWEST_VALUES = 10
#: Three times give test rows and one fold.
FEWEST_TIMES = 3
#: Counts become single rows up to both of these sizes.
MOST_COUNTED_ROWS, MOST_COUNTED_CELLS = 500_000, 2_000_000
LARGEST_WEIGHT = 1e15


def group_codes(values: pd.Series, fewest: int = FEWEST_VALUES) -> np.ndarray:
    """Return each row's group, from 0. A blank is a group of its own."""
    codes, distinct = pd.factorize(values)
    is_blank = codes < 0
    codes = np.where(is_blank, len(distinct) + np.cumsum(is_blank) - 1, codes)
    if len(distinct) < fewest:
        raise DataError(
            f"The group column {values.name!r} has only {counted(len(distinct), 'group')}. Keeping "
            f"groups together needs at least {fewest}: choose another column."
        )
    return codes


def row_weights(values: pd.Series, role: str = "weight") -> np.ndarray:
    def refusal(fault: str, remedy: str) -> DataError:
        return DataError(f"The {role} column {values.name!r} {fault}. {remedy}")

    if kind_of(values) is not Kind.NUMERIC:
        raise refusal("does not hold numbers", "Choose another column.")
    weights = values.to_numpy(np.float64, na_value=np.nan)
    amount = "a weight" if role == "weight" else "an exposure"
    remedy = f"Give every row {amount} of 0 or more, or choose another column."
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


def with_safeguards(data: Dataset, frame: pd.DataFrame, safeguards: Mapping[str, Any]) -> Dataset:
    """Return the rows of `frame` with the groups, times and counts that `safeguards` names.

    Any number of groups or times will do, since these rows may be one fold of a program's own.
    """
    columns = {}
    for kind, name in safeguards.items():
        if kind not in ("counts", "group", "time", "duplicates"):
            raise DataError(f"`safeguards` takes counts, group, time and duplicates, not {kind!r}.")
        if kind != "duplicates":
            columns[kind] = frame.iloc[:, data.schema.names.index(str(name))]
    if "group" in columns:
        data = replace(data, groups=group_codes(columns["group"], fewest=0))
    elif safeguards.get("duplicates"):
        data = replace(data, groups=copy_codes((*data.columns, data.y)))
    if "time" in columns:
        ranks = pd.Series(pd.factorize(columns["time"], sort=True)[0])
        ranks = ranks if data.groups is None else ranks.groupby(data.groups).transform("min")
        data = replace(data, times=ranks.to_numpy())
    if "counts" in columns:
        counts = row_weights(columns["counts"])
        sources, weights = divided_counts(counts[counts > 0], data.n_features)
        data = data.take(np.flatnonzero(counts)[sources])
        data = replace(data, weights=data.weights * weights)
    return data


def time_ranks(values: pd.Series, groups: np.ndarray | None = None) -> np.ndarray:
    """Return each row's rank in time, 0 for the earliest.

    All of a group's rows take the time of its first. A blank counts as the earliest, so that its
    row is learnt from and never scored.
    """
    if kind_of(values) is Kind.NOMINAL:
        raise DataError(
            f"The time column {values.name!r} has no order. Choose dates or numbers, or put its "
            "categories in order."
        )
    ranks, distinct = pd.factorize(values, sort=True)
    if len(distinct) < FEWEST_TIMES:
        raise DataError(
            f"The time column {values.name!r} has only {counted(len(distinct), 'value')}. Testing "
            f"on the latest rows needs at least {FEWEST_TIMES}: choose another column."
        )
    if groups is None:
        return ranks.clip(0)
    known = pd.Series(ranks).where(ranks >= 0)
    distinct, ranks = np.unique(
        known.groupby(groups).transform("min").fillna(0), return_inverse=True
    )
    if len(distinct) < FEWEST_VALUES:
        raise DataError(
            f"In {values.name!r}, the groups begin at only {counted(len(distinct), 'time')}. "
            f"Testing on the latest groups needs {FEWEST_VALUES}: choose only one role."
        )
    return ranks


def first_times(times: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Return the ranks in time, once every duplicate has the time of its first row."""
    firsts = pd.Series(times).groupby(copies).transform("min")
    distinct, ranks = np.unique(firsts, return_inverse=True)
    if len(distinct) < FEWEST_TIMES:
        raise DataError(
            "Nearly every row repeats one of the earliest, so no later rows are left to test on. "
            "Untick “Keep duplicate rows together”, or give the command --no-auto duplicates."
        )
    return ranks


def bundle_size(counts: np.ndarray, n_features: int) -> int:
    """Return how many of the counted rows must go together, for all to fit in memory."""
    most = max(min(MOST_COUNTED_ROWS, MOST_COUNTED_CELLS // max(n_features, 1)), len(counts))
    return int(np.ceil(counts.sum() / most))


def divided_counts(counts: np.ndarray, n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the position and the weight of each row that these counts stand for.

    Each weighs 1, unless there would be too many to hold. They then go in bundles of whole weight.
    """
    if not np.array_equal(counts, counts.round()):
        return np.arange(len(counts)), counts
    n_parts = np.ceil(counts / bundle_size(counts, n_features)).astype(np.int64)
    sources = np.repeat(np.arange(len(counts)), n_parts)
    place = np.arange(len(sources)) - (np.cumsum(n_parts) - n_parts)[sources]
    size, n_larger = np.divmod(counts, n_parts)
    return sources, size[sources] + (place < n_larger[sources])
