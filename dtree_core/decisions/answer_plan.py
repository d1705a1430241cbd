"""Define the base of the plans that give each row a class, by a cut-off or by costs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import Goal
from dtree_core.lazy import cached_property
from dtree_core.models.tree import Tree


@dataclass(frozen=True, eq=False)
class AnswerPlan(ABC):
    """A plan that acts on the rows whose answer is the class of interest."""

    analysis: GainsAnalysis
    goal: Goal

    @abstractmethod
    def answers(self, outputs: np.ndarray) -> np.ndarray:
        """Return the class codes that the plan gives to rows with these outputs."""

    @property
    def positive(self) -> int:
        assert self.analysis.positive is not None
        return self.analysis.positive

    def answers_without_acting(self, outputs: np.ndarray) -> np.ndarray:
        """Return each row's likeliest class apart from the class of interest."""
        is_positive = np.arange(outputs.shape[1]) == self.positive
        return np.where(is_positive, -np.inf, outputs).argmax(axis=1)

    @cached_property
    def reported_answers(self) -> np.ndarray:
        return self.answers(self.analysis.fit.reported.outputs)

    @property
    def acted(self) -> np.ndarray:
        """Return the share of each segment that gets the class of interest as its answer."""
        segments, rows = self.analysis.segments, self.analysis.rows
        if isinstance(tree := segments.model, Tree):
            return 1.0 * (self.answers(tree.figures.value[segments.leaves]) == self.positive)
        bands, is_acted = (
            segments.arrivals(rows.columns).leaves,
            self.reported_answers == self.positive,
        )
        acted, total = (
            np.bincount(bands, w, len(segments)) for w in (rows.weights * is_acted, rows.weights)
        )
        return acted / np.where(total > 0, total, np.nan)

    @property
    def reach(self) -> tuple[float, float | None]:
        """Return the shares that are acted on: of past rows, and of the class of interest."""
        rows, is_acted = self.analysis.rows, self.reported_answers == self.positive
        weights, is_positive = rows.weights, rows.y == self.positive
        found, total = weights @ (is_acted & is_positive), weights @ is_positive
        return float(weights @ is_acted / weights.sum()), float(found / total) if total else None
