"""Acting on a share of the rows, best first."""

import math
from dataclasses import dataclass

import numpy as np

from dtree_core.decisions import notes
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import Goal
from dtree_core.inspection.intervals import effective_rows, wilson_interval
from dtree_core.models.tree import Tree
from dtree_core.recipes.steps import Decision
from dtree_core.text.notes import Note

#: With fewer test rows of the class of interest, a warning says how few.
FEWEST_POSITIVES = 10


@dataclass(frozen=True, eq=False)
class Budget:
    analysis: GainsAnalysis
    share: float

    @classmethod
    def of(cls, analysis: GainsAnalysis, goal: Goal) -> "Budget":
        share = goal.percent / 100 if goal.rows is None else goal.rows / analysis.population
        return cls(analysis, min(share, 1.0))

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
        """Return the cut-off rule that stays within the budget, or None.

        A rule cannot pick among rows that are alike, so it stops short of them.
        """
        analysis, n_steps = self.analysis, self._n_steps
        if analysis.positive is None or not analysis.gains.share[n_steps]:
            return None
        return Decision(positive=analysis.class_name, cutoff=analysis.gains.cutoff_after(n_steps))

    @property
    def findings(self) -> list[Note]:
        """Return the notes on this budget, with the headline first."""
        if not self.share or not (self.analysis.positive is None or self.analysis.has_gains):
            return self.outcome
        return [*self.outcome, self.ending(self.acted), *self._rule()]

    @property
    def outcome(self) -> list[Note]:
        """Return the findings that say what the budget reaches."""
        analysis, share = self.analysis, self.share
        gains, target = analysis.gains, analysis.rows.schema.target
        if not share:
            return [notes.budget_is_empty()]
        if analysis.positive is not None and not analysis.has_gains:
            return [notes.class_not_tested(name=analysis.class_name)]
        is_weighted = analysis.rows.schema.weight is not None
        mean, n_rows = gains.mean_within(share), share * analysis.population
        if analysis.positive is None:
            headline = notes.budget_mean(
                share=share, target=target, mean=mean, overall=gains.overall,
                lowest=analysis.lowest_first, is_weighted=is_weighted,
            )  # fmt: skip
            return [headline]
        gain = share * mean / gains.overall
        positives = analysis.rows.only([]).take(analysis.rows.y == analysis.positive)
        low, high = wilson_interval(np.array(min(gain, 1)), np.array(effective_rows(positives)))
        n_found = min(n_rows * mean, analysis.n_positives)
        said = [
            notes.budget_gain(
                share=share, gain=gain, target=target, name=analysis.class_name,
                is_weighted=is_weighted,
            ),
            notes.budget_in_rows(
                n_rows=n_rows, n_found=n_found, name=analysis.class_name, low=float(low),
                high=float(high), is_weighted=is_weighted,
            ),
        ]  # fmt: skip
        if positives.n_rows < FEWEST_POSITIVES and analysis.fit.experiment.test:
            said.append(notes.few_positives(n_rows=positives.n_rows, name=analysis.class_name))
        if low <= share < gain:
            said.append(notes.gain_within_chance())
        return said

    def ending(self, acted: np.ndarray, *, in_list: bool = False) -> Note:
        """Return a note on the segment where the budget ends, if it takes so much of each."""
        n_whole = int(np.sum(acted == 1))
        if n_whole == len(acted) or not acted[n_whole]:
            return notes.budget_takes_whole_segments(n_whole=n_whole, in_list=in_list)
        is_tree = isinstance(self.analysis.fit.model, Tree)
        cut = notes.budget_cuts_leaf if is_tree else notes.budget_cuts_band
        return cut(n_whole=n_whole, part=float(acted[n_whole]), in_list=in_list)

    @property
    def _by_rule(self) -> tuple[float, float]:
        """Return the share of the rows that the rule takes, and its gain."""
        decision, gains = self.decision, self.analysis.gains_by_row
        n_steps = gains.steps_from(decision.cutoff) if decision else 0
        return float(gains.share[n_steps]), float(gains.gain[n_steps])

    @property
    def _next_percent(self) -> int:
        """Return the least whole budget with which a rule takes another segment."""
        ends = self.analysis.gains.share[self.analysis.gains.stops]
        return math.ceil(100 * float(ends[ends > self.share].min(initial=1)) - 1e-9)

    @property
    def rule_falls_short(self) -> bool:
        """Return whether a rule would leave a third of the budget unspent, or all of it."""
        analysis, share = self.analysis, self._by_rule[0]
        applies = analysis.positive is not None and analysis.has_gains
        return applies and share <= min(self.share * 2 / 3, self.share - 0.005)

    @property
    def nearer_percent(self) -> int | None:
        """Return a larger budget whose rule comes nearer to this one, if this rule falls short."""
        over, under = self._next_percent / 100 - self.share, self.share - self._by_rule[0]
        return self._next_percent if self.rule_falls_short and over < under else None

    def _rule(self) -> list[Note]:
        """Return notes on what the rule takes, if that is visibly less than the budget."""
        share, gain = self._by_rule
        if self.decision is None:
            said = notes.no_rule_within_budget(next_percent=self._next_percent)
            return [said] if self.analysis.positive is not None else []
        is_weighted = self.analysis.rows.schema.weight is not None
        if self.rule_falls_short:
            far = notes.rule_far_within_budget(
                share=share, gain=gain, is_weighted=is_weighted, next_percent=self._next_percent
            )
            return [far]
        if abs(share - self.share) < 0.005:
            return []
        return [notes.rule_within_budget(share=share, gain=gain, is_weighted=is_weighted)]
