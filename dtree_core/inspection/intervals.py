"""A rate, mean or median for each part of some rows, with its 95% interval.

Unequal weights, and rows that belong to one group, say less than as many independent rows would.
So each interval counts effective rows (Kish, 1965), and takes a group's rows together.

In simulation with 60 rows a leaf, they cover the true figure in 93% to 97.5% of leaves, or up to
99.5% with groups. A mean of strongly skewed values is covered less often.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Arrivals

_Z = 1.959964
#: Fewer say too little about their spread to give a mean an interval.
FEWEST_FOR_MEAN = 5


class Estimates(NamedTuple):
    """Arrays of figures, with one entry for each part.

    A figure that the rows cannot give is NaN.
    """

    n_rows: np.ndarray
    weight: np.ndarray
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def take(self, parts: np.ndarray) -> "Estimates":
        return Estimates(*(figures[parts] for figures in self))


def wilson_interval(share: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the 95% interval of a share of n rows (Wilson, 1927)."""
    centre = (n * share + _Z**2 / 2) / (n + _Z**2)
    half = _Z * np.sqrt(n * share * (1 - share) + _Z**2 / 4) / (n + _Z**2)
    low, high = (centre - half).clip(0, 1), (centre + half).clip(0, 1)
    return np.minimum(low, share), np.maximum(high, share)


def effective_rows(data: Dataset) -> float:
    """Return how many independent rows these are worth, if each group's rows say the same."""
    groups = np.arange(data.n_rows) if data.groups is None else pd.factorize(data.groups)[0]
    totals = np.bincount(groups, data.weights)
    return float(totals.sum() ** 2 / (totals @ totals)) if totals.any() else 0.0


class Parts:
    """Rows dealt to parts, such as leaves. `arrivals.leaves` numbers them, from 0 to `n_parts`."""

    def __init__(self, data: Dataset, arrivals: Arrivals, n_parts: int) -> None:
        counted = data.weights[arrivals.rows] * arrivals.shares > 0
        rows, self._part, shares = (each[counted] for each in arrivals)
        self._y, self._weights, self._n_parts = data.y[rows], data.weights[rows] * shares, n_parts
        self._n_rows, self._total = self._sum(shares), self._sum(self._weights)
        # A unit is a row, or all that one group has in one part.
        self._unit, self._part_of_unit = np.arange(len(rows)), self._part
        if data.groups is not None:
            pairs = data.groups[rows].astype(np.int64) * n_parts + self._part
            distinct, self._unit = np.unique(pairs, return_inverse=True)
            self._part_of_unit = distinct % n_parts
        self._fractions = self._weights / self._total[self._part]
        self._n_effective = _inverse(self._sum(self._fractions**2))
        self.n_units = _inverse(self._squares_by_unit(self._fractions))

    def rates(self, classes: np.ndarray) -> Estimates:
        """Return each part's rate of the class that is given for it."""
        is_class = self._y == classes[self._part]
        rate = self._mean(is_class).clip(0, 1)
        spread, variance = rate * (1 - rate), self._variance(is_class, rate)
        n = np.where(spread > 1e-12, spread / np.maximum(variance, 1e-300), 0)
        n = n.clip(self.n_units, self._n_effective)
        return Estimates(self._n_rows, self._total, rate, *wilson_interval(rate, n))

    def means(self) -> Estimates:
        mean = self._mean(self._y)
        freedom = np.where(self.n_units > FEWEST_FOR_MEAN - 0.5, self.n_units - 1, np.nan)
        variance = self._variance(self._y, mean) * self.n_units / freedom
        half = stdtrit(freedom, 0.975) * np.sqrt(variance)
        return Estimates(self._n_rows, self._total, mean, mean - half, mean + half)

    def medians(self) -> Estimates:
        """Return each part's median, with its interval.

        The interval lies between two quantiles (Woodruff, 1952), if there are rows enough.
        """
        half = _Z / 2 / np.sqrt(self.n_units)
        half[half >= 0.5 - 1e-6] = np.nan
        low, below, above, high = self._quantiles(0.5 - half, 0.5 - 1e-9, 0.5 + 1e-9, 0.5 + half)
        return Estimates(self._n_rows, self._total, (below + above) / 2, low, high)

    def range(self, tail: float) -> list[np.ndarray]:
        """Return each part's range, without this share of its rows on each side.

        It is given only for a part with a row to leave out.
        """
        tails = np.where(self._n_effective * tail >= 1 - 1e-9, tail, np.nan)
        return self._quantiles(tails + 1e-9, 1 - tails - 1e-9)

    def _quantiles(self, *shares: np.ndarray | float) -> list[np.ndarray]:
        order = np.lexsort((self._y, self._part))
        y, reached = np.append(self._y[order], np.nan), np.cumsum(self._fractions[order])
        is_reached = self._total > 0
        before = np.where(is_reached, np.cumsum(is_reached) - 1, np.nan)
        return [y[np.searchsorted(reached, before + share)] for share in shares]

    def _sum(self, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(self._part, amounts, self._n_parts)

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return self._sum(self._weights * values) * _inverse(self._total)

    def _squares_by_unit(self, amounts: np.ndarray) -> np.ndarray:
        by_unit = np.bincount(self._unit, amounts)
        return np.bincount(self._part_of_unit, by_unit**2, self._n_parts)

    def _variance(self, values: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """Return the variance of each part's mean."""
        return self._squares_by_unit(self._fractions * (values - mean[self._part]))


def _inverse(amounts: np.ndarray) -> np.ndarray:
    return 1 / np.where(amounts > 0, amounts, np.nan)
