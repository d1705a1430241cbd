"""Find the columns that are so correlated that a model can use one in place of another."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.schema import Kind
from dtree_core.trust.sampling import subsample
from dtree_core.work import checkpoint

#: One column explains this share of the other's variation: a rank correlation of 0.8.
ALIKE = 0.64
_FEWEST_ROWS, _MOST_ROWS = 20, 2000


class _Values(NamedTuple):
    #: Ranks, or the codes of categories that have no order. A blank is NaN.
    values: np.ndarray
    is_nominal: bool


def correlated_columns(data: Dataset, names: list[str]) -> dict[str, list[str]]:
    """Return the columns that are correlated with each named one, the closest first.

    A column that has none is left out, and a pair is given once.
    """
    data = subsample(data, _MOST_ROWS)
    columns = {
        column.name: _Values(values, True)
        if column.kind is Kind.NOMINAL
        else _Values(_ranks(values, data.weights), False)
        for column, values in zip(data.schema.features, data.columns, strict=True)
    }
    found = {}
    for name in names:
        checkpoint()
        own = columns.pop(name)
        shares = {other: _explained(own, each, data.weights) for other, each in columns.items()}
        if alike := [other for other in shares if shares[other] >= ALIKE]:
            found[name] = sorted(alike, key=lambda other: -shares[other])
    return found


def _ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    codes = np.unique(values, return_inverse=True)[1]
    amounts = np.bincount(codes, weights)
    return np.where(np.isnan(values), np.nan, (np.cumsum(amounts) - amounts / 2)[codes])


def _explained(one: _Values, other: _Values, weights: np.ndarray) -> float:
    """Return R² among the rows that have both values, which must be most of them."""
    known = ~np.isnan(one.values + other.values)
    if known.sum() < max(_FEWEST_ROWS, len(known) / 2):
        return 0.0
    one, other = (_Values(each.values[known], each.is_nominal) for each in (one, other))
    weights = weights[known] / weights[known].sum()
    if not (np.ptp(one.values) and np.ptp(other.values)):
        return 0.0
    if not (one.is_nominal or other.is_nominal):
        (first, both), (_, second) = np.cov(one.values, other.values, aweights=weights)
        return float(both**2 / first / second)
    ways = ((one, other), (other, one))
    return max(_by_levels(by.values, of, weights) for by, of in ways if by.is_nominal)


def _by_levels(levels: np.ndarray, target: _Values, weights: np.ndarray) -> float:
    """Return the share of the target's variance that the levels explain.

    It is adjusted for their number, since an id would otherwise explain every column.
    """
    codes = pd.factorize(levels)[0]
    totals = np.bincount(codes, weights)
    n_free = 1 / np.sum(weights**2) - len(totals)
    if n_free < max(_FEWEST_ROWS, len(codes)) / 2:
        return 0.0
    if target.is_nominal:  # Gini impurity is the variance of the levels' indicators.
        labels = pd.factorize(target.values)[0]
        cell, cells = pd.factorize(labels * len(totals) + codes)
        within = 1 - np.sum(np.bincount(cell, weights) ** 2 / totals[cells % len(totals)])
        whole = 1 - np.sum(np.bincount(labels, weights) ** 2)
    else:
        means = np.bincount(codes, weights * target.values) / totals
        within = weights @ (target.values - means[codes]) ** 2
        whole = weights @ (target.values - weights @ target.values) ** 2
    return float(1 - within / whole * (n_free + len(totals) - 1) / n_free)
