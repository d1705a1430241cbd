"""Compute the cumulative gains curve: what acting on the best rows first reaches."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dtree_core.models.model import TIE


@dataclass(frozen=True, eq=False)
class Gains:
    """Rows in steps, best first. The model cannot tell the rows of one step apart."""

    #: The model's estimate for each step.
    estimates: np.ndarray
    #: Running totals from 0, so one longer: the rows' weight, and their weight times their target.
    #: For classes, the target is 1 for the class of interest and 0 for the others.
    weight: np.ndarray
    amount: np.ndarray

    @classmethod
    def of_steps(cls, estimates: np.ndarray, weights: np.ndarray, amounts: np.ndarray) -> "Gains":
        return cls(estimates, *(np.append(0.0, np.cumsum(each)) for each in (weights, amounts)))

    @classmethod
    def of_rows(
        cls, estimates: np.ndarray, weights: np.ndarray, targets: np.ndarray, sign: int = 1
    ) -> "Gains":
        """Return gains with a step for each different estimate, highest first if `sign` is 1."""
        distinct, step = np.unique(-sign * estimates, return_inverse=True)
        totals = (np.bincount(step, each) for each in (weights, weights * targets))
        return cls.of_steps(-sign * distinct, *totals)

    @property
    def share(self) -> np.ndarray:
        return self.weight / self.weight[-1]

    @property
    def gain(self) -> np.ndarray:
        return self.amount / (self.amount[-1] or np.nan)

    @property
    def overall(self) -> float:
        """Return the rate or the mean of all the rows."""
        return float(self.amount[-1] / self.weight[-1])

    def mean_within(self, share: float) -> float:
        """Return the rate or the mean of the best `share` of the rows.

        A step that the share cuts gives its rows at random.
        """
        return float(np.interp(share, self.share, self.amount) / (share * self.weight[-1]))

    def gain_within(self, shares: Any) -> Any:
        return np.interp(shares, self.share, self.gain)

    def whole_steps(self, share: float) -> int:
        """Return how many whole steps fit within this share of the rows."""
        return int(np.searchsorted(self.share, share + 1e-12, side="right")) - 1

    def steps_from(self, cutoff: Any) -> Any:
        """Return how many steps reach a cut-off, or each of an array of cut-offs."""
        return np.searchsorted(-self.estimates, TIE - cutoff, side="right")

    @property
    def stops(self) -> np.ndarray:
        """Return the numbers of steps that some cut-off takes, from 0 to all."""
        gaps = np.flatnonzero(np.abs(np.diff(self.estimates)) > 4 * TIE) + 1
        return np.concatenate([[0], gaps, [len(self.estimates)]])

    def cutoff_after(self, n_steps: int, near: float | None = None) -> float | None:
        """Return a short cut-off that takes so many steps, or None for no step.

        `n_steps` must be one of `stops`.
        """
        if n_steps == 0:
            return None
        if n_steps == len(self.estimates):
            return 0.0
        low, high = self.estimates[n_steps] + 2 * TIE, self.estimates[n_steps - 1]
        return short_number_between(low, high, near)


def short_number_between(low: float, high: float, near: float | None = None) -> float:
    """Return a number of few digits in (low, high], by default near the middle."""
    margin = (high - low) / 10
    aim = (low + high) / 2 if near is None else np.clip(near, low + margin, high - margin)
    rounded = (float(f"{aim:.{digits}g}") for digits in range(2, 18))
    return next((number for number in rounded if low < number <= high), float(high))
