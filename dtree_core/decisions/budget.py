"""Work out what acting on the best share of the rows reaches, and its cut-off."""

import math
from dataclasses import dataclass

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.decisions import notes
from dtree_core.decisions.expectation import Interval
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.inspection.intervals import effective_rows, wilson_interval
from dtree_core.recipes.steps import Decision
from dtree_core.text.notes import Note

#: With fewer test rows of the class of interest, a warning says how few.
FEWEST_POSITIVES = 10


@dataclass(frozen=True, eq=False)
class Budget:
    analysis: GainsAnalysis
    share: float

    @property
    def acted(self) -> np.ndarray:
        """Return how much of each segment the budget takes, from 0 to 1."""
        ends = self.analysis.table["cumulative_rows"].to_numpy()
        starts = np.append(0.0, ends[:-1])
        part = ((self.share - starts) / np.maximum(ends - starts, 1e-300)).clip(0, 1)
        return np.where(ends <= self.share + 1e-12, self.share > 0, part * (part > 1e-9))

    @property
    def _n_steps(self) -> int:
        """Return the most steps that a cut-off can take within the budget."""
        gains = self.analysis.gains
        stops = gains.stops
        return int(stops[stops <= gains.whole_steps(self.share)][-1])

    @property
    def decision(self) -> Decision | None:
        """Return the cut-off that stays within the budget, or None.

        A cut-off cannot pick among rows that are alike, so it stops short of them.
        """
        analysis, n_steps = self.analysis, self._n_steps
        if analysis.positive is None or not analysis.gains.share[n_steps]:
            return None
        return Decision(positive=analysis.class_name, cutoff=analysis.gains.cutoff_after(n_steps))

    @property
    def _positives(self) -> Dataset:
        return self.analysis.rows.only([]).take(self.analysis.rows.y == self.analysis.positive)

    @property
    def reach(self) -> Interval:
        """Return the share of the past rows of the class of interest that the budget reaches."""
        gains = self.analysis.gains
        gain = self.share * gains.mean_within(self.share) / gains.overall
        ends = wilson_interval(np.array(min(gain, 1)), np.array(effective_rows(self._positives)))
        return Interval(gain, *map(float, ends))

    @property
    def _has_clear_lead(self) -> bool:
        """Return whether the budget reaches more than at random, beyond chance."""
        analysis, gains = self.analysis, self.analysis.gains
        # A budget within the first step has that step's lift, which all of its rows measure.
        share = max(self.share, gains.share[gains.share > 0][0])
        others = analysis.rows.only([]).take(analysis.rows.y != analysis.positive)
        if not others.n_rows:
            return False
        # The lead is the gap between the two classes' shares reached, times the others' share.
        spread = 1 / effective_rows(self._positives) + 1 / effective_rows(others)
        n_rows = 1 / (spread * (1 - gains.overall) ** 2)
        low, _ = wilson_interval(np.array(min(gains.gain_within(share), 1)), np.array(n_rows))
        return bool(low > share)

    @property
    def findings(self) -> list[Note]:
        """Return what the budget reaches on past rows, and then any warnings."""
        analysis, share = self.analysis, self.share
        gains, target = analysis.gains, analysis.rows.schema.answer_name
        if not share:
            return [notes.budget_is_empty()]
        if analysis.positive is not None and not analysis.has_gains:
            return [notes.class_not_tested(name=analysis.class_name)]
        is_weighted = analysis.rows.schema.weight is not None
        if analysis.positive is None:
            headline = notes.budget_mean(
                share=share, target=target, mean=gains.mean_within(share), overall=gains.overall,
                lowest=analysis.lowest_first, rows=analysis.rows_name, is_weighted=is_weighted,
            )  # fmt: skip
            return [headline]
        gain, name, n_positives = self.reach.value, analysis.class_name, self._positives.n_rows
        said = [
            notes.budget_gain(
                share=share, gain=gain, target=target, name=name, is_weighted=is_weighted
            )
        ]
        if n_positives < FEWEST_POSITIVES and analysis.fit.experiment.test:
            said.append(notes.few_positives(n_rows=n_positives, name=name))
        if gain > share * (1 + 1e-9) and not self._has_clear_lead:
            said.append(notes.gain_within_chance())
        return said

    @property
    def _cutoff_share(self) -> float:
        """Return the share of the past rows that the cut-off takes."""
        decision, gains = self.decision, self.analysis.gains_by_row
        n_steps = gains.steps_from(decision.cutoff) if decision else 0
        return float(gains.share[n_steps])

    @property
    def _next_percent(self) -> int:
        """Return the least whole budget with which a cut-off takes another segment."""
        ends = self.analysis.gains.share[self.analysis.gains.stops]
        return math.ceil(100 * float(ends[ends > self.share].min(initial=1)) - 1e-9)

    @property
    def cutoff_falls_short(self) -> bool:
        """Return whether a cut-off would leave a third of the budget unspent, or all of it."""
        analysis, share = self.analysis, self._cutoff_share
        applies = analysis.positive is not None and analysis.has_gains
        return applies and share <= min(self.share * 2 / 3, self.share - 0.005)

    @property
    def nearer_percent(self) -> int | None:
        """Return a larger budget whose cut-off comes nearer to this one, if this falls short."""
        over, under = self._next_percent / 100 - self.share, self.share - self._cutoff_share
        return self._next_percent if self.cutoff_falls_short and over < under else None

    @property
    def cutoff_notes(self) -> list[Note]:
        """Return a note on what the cut-off takes, if that is visibly less than the budget."""
        analysis = self.analysis
        if not self.share or analysis.positive is None or not analysis.has_gains:
            return []
        if self.decision is None:
            return [notes.no_cutoff_within_budget(next_percent=self._next_percent)]
        share = self._cutoff_share
        return [] if abs(share - self.share) < 0.005 else [notes.cutoff_within_budget(share=share)]
