"""Estimate the outcomes of new rows from the held-out rows that rank beside them.

The rows of both kinds are dealt to strata by their place in the ranking, and each new row is
expected to do as its stratum's held-out rows did. The 95% interval adds two variances: that of the
strata's means, and that of chance in the new rows. It takes new rows to behave as past ones did.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.intervals import Parts
from dtree_core.models.tree import Arrivals

#: Of held-out rows: the fewest in a stratum, and about how many strata a large number make.
FEWEST_ROWS, N_STRATA = 5, 25


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Interval":
        low, high = sorted((factor * self.low, factor * self.high))
        return Interval(factor * self.value, low, high)

    def plus(self, amount: float) -> "Interval":
        return Interval(*(each + amount for each in self))

    def of_count(self, most: float) -> "Interval":
        """Return the interval widened to whole numbers, but not beyond `most`."""
        low, high = np.floor(self.low), min(np.ceil(self.high - 1e-9), most)
        return Interval(self.value, float(low), float(high))


def sum_of(parts: Iterable[Interval]) -> Interval:
    """Return the sum of independent parts. Their margins add in squares (Zou and Donner, 2008)."""
    values, lows, highs = np.array(list(parts)).T
    total, below, above = (
        values.sum(),
        np.linalg.norm(values - lows),
        np.linalg.norm(highs - values),
    )
    return Interval(float(total), float(total - below), float(total + above))


class Strata:
    """Held-out and new rows, dealt to strata by place. Rows that rank alike share a place.

    `last` is the place of the last row that is acted on. A stratum ends there, and one just before,
    so that a leaf that the budget cuts is judged by its own rows.
    """

    def __init__(self, held: Dataset, places: np.ndarray, new_places: np.ndarray, last: int):
        self._given = held, places, new_places
        ordered, step = np.sort(places), max(4 * FEWEST_ROWS, len(places) // N_STRATA)
        ends, counts = [], [0, len(ordered)]
        for place in (last, *ordered[step::step].tolist()):
            for end in (place, place - 1):
                count = int(np.searchsorted(ordered, end, side="right"))
                if all(abs(count - other) >= FEWEST_ROWS for other in counts):
                    ends.append(end)
                    counts.append(count)
        self._held, self._new = (np.searchsorted(sorted(ends), p) for p in (places, new_places))
        self._n, n_rows = len(ends) + 1, held.n_rows
        self._fractions = held.weights / np.bincount(self._held, held.weights)[self._held]
        arrivals = Arrivals(np.arange(n_rows), self._held, np.ones(n_rows))
        self._n_units = Parts(held, arrivals, self._n).n_units
        # New rows are taken to come in groups as the held-out ones do.
        self._rows_per_unit = 1 / (self._mean(self._fractions) * self._n_units)

    def among(self, is_kept: np.ndarray) -> "Strata":
        """Return strata for the same new rows, from only these held-out rows."""
        held, places, new_places = self._given
        return Strata(held.only([]).take(is_kept), places[is_kept], new_places, -1)

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._held, self._fractions * values, self._n)

    def expected(self, values: np.ndarray) -> np.ndarray:
        """Return what to expect of each new row, given a value for each held-out row."""
        return self._mean(values)[self._new]

    def total(
        self, values: np.ndarray, weights: np.ndarray, bounds: tuple[float, float] | None = None
    ) -> Interval:
        """Return the expected sum of the new rows' values times `weights`, with its interval.

        `bounds` are the least and the most that a value can be, if it is bounded.
        """
        mean, n = self._mean(values), self._n_units
        squares = n * self._mean((values - mean[self._held]) ** 2)
        taken, chance = (np.bincount(self._new, w, self._n) for w in (weights, weights**2))
        # A few rows that all agree do not show that there is no spread.
        if bounds:
            spread = (squares + sum((end - mean) ** 2 for end in bounds) / 2) / n
        else:
            spread = (squares + squares.sum() / max(n.sum() - self._n, 1)) / n
        variance = spread @ (taken**2 / n + chance * self._rows_per_unit)
        half = float(stdtrit(max(n @ (taken > 0) - 1, 1), 0.975) * np.sqrt(variance))
        value = float(taken @ mean)
        least, most = np.multiply(bounds, taken.sum()) if bounds else (-np.inf, np.inf)
        return Interval(value, float(max(value - half, least)), float(min(value + half, most)))
