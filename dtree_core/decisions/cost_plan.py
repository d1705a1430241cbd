"""Find the decision of least cost, and measure that cost on held-out rows."""

from dataclasses import replace

import numpy as np

from dtree_core.decisions import notes
from dtree_core.decisions.answer_plan import AnswerPlan
from dtree_core.decisions.gains import Gains
from dtree_core.lazy import cached_property
from dtree_core.model_selection.scores import COST, Cost
from dtree_core.models.decision import answer_that_always_wins, measure_name
from dtree_core.models.model import Predictions
from dtree_core.models.notes import one_answer_always_wins
from dtree_core.recipes.steps import Decision
from dtree_core.text.notes import Note
from dtree_core.training.fit import baseline_answer, beats
from dtree_core.trust.baseline_gap import gap_on_test_rows


class CostPlan(AnswerPlan):
    """A plan that keeps a goal's costs lowest.

    Costs are per row, or per unit of weight. What is earned is a negative cost.
    """

    @cached_property
    def costs(self) -> np.ndarray:
        return self.goal.costs(self.analysis.rows.n_classes, self.positive)

    @property
    def has_cutoff(self) -> bool:
        """Return whether there are only two things to do with a row."""
        return len(self.costs) == 2 or self.goal.basis == "action"

    @property
    def _two_by_two(self) -> np.ndarray:
        """Return the costs of two classes, with the class of interest second."""
        pair = [int(self.positive == 0), self.positive]
        return self.costs[np.ix_(pair, pair)]

    def curve(self, gains: Gains) -> np.ndarray:
        """Return the mean cost of acting on no step of `gains`, on one, and so on up to all."""
        (ignored, missed), (wasted, found) = self._two_by_two
        hits, others = gains.amount, gains.weight - gains.amount
        acted = found * hits + wasted * others
        left = missed * (hits[-1] - hits) + ignored * (others[-1] - others)
        return (acted + left) / gains.weight[-1]

    @cached_property
    def cutoff(self) -> float | None:
        """Return the cut-off that was typed, or else the cheapest out of fold.

        It is None if the cheapest is to act on no row.
        """
        if self.goal.cutoff is not None:
            return float(f"{self.goal.cutoff / 100:.14g}")
        gains = self.analysis.out_of_fold
        stops = gains.stops
        costs = self.curve(gains)[stops]
        best = stops[np.argmax(costs <= costs.min() + 1e-12 * np.abs(self.costs).max())]
        (ignored, missed), (wasted, found) = self._two_by_two
        loss, benefit = wasted - ignored, missed - found
        break_even = loss / (loss + benefit) if loss > 0 and benefit > 0 else None
        return gains.cutoff_after(int(best), near=break_even)

    @cached_property
    def decision(self) -> Decision | None:
        """Return the decision, or None if no row is to be acted on or the costs leave no choice."""
        if self._winner is not None and (self.goal.cutoff is None or not self.has_cutoff):
            return None
        if not self.has_cutoff:
            return Decision(self.costs.tolist())
        if self.cutoff is None:
            return None
        return Decision(self.costs.tolist(), self.analysis.class_name, self.cutoff)

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        if self.decision:
            return self.decision.applied_to(self.analysis.fit.model).decide(outputs)
        if self._winner is None or self._name_of(self._winner) is None:
            return self.answers_without_acting(outputs)
        return np.full(len(outputs), self._winner)

    def _name_of(self, answer: int) -> str | None:
        """Return an answer's class, or None if it means only that the row is not acted on."""
        is_idle = self.goal.basis == "action" and answer != self.positive
        return None if is_idle else self.analysis.rows.schema.class_names[answer]

    @property
    def _score(self) -> Cost:
        return replace(COST, costs=tuple(map(tuple, self.costs.tolist())))

    @property
    def _reported(self) -> Predictions:
        return Predictions(self.analysis.fit.reported.outputs, self.reported_answers)

    @cached_property
    def cost(self) -> float:
        return self._score.of(self.analysis.rows, self._reported)

    @cached_property
    def one_answer_costs(self) -> np.ndarray:
        """Return, for each class, the mean cost of giving every row that answer."""
        return self._score.of_constant_answers(self.analysis.rows)

    @cached_property
    def _winner(self) -> int | None:
        return answer_that_always_wins(self.costs)

    @property
    def findings(self) -> list[Note]:
        """Return the notes on these costs, with the headline first."""
        rows, name = self.analysis.rows, self.analysis.class_name
        alone, names = self.one_answer_costs, rows.schema.class_names
        warned = []
        if self._winner is not None:
            is_action = self.goal.basis == "action"
            warned = [
                notes.action_needs_no_model(
                    pays=self._winner == self.positive and bool(self.costs.any())
                )
                if is_action
                else one_answer_always_wins(name=names[self._winner])
            ]
        if self.decision is None:
            return warned or [notes.acting_never_pays(name=name)]
        if not self.has_cutoff:
            best = int(np.argmin(alone))
            headline = notes.least_cost(cost=self.cost, name=names[best], alone=float(alone[best]))
            return [headline, *self._saving_warnings()]
        outcome = notes.cutoff_earns if self.goal.basis == "action" else notes.cutoff_costs
        headline = outcome(
            name=name, measure=measure_name(self.analysis.fit.model),
            cutoff=self.cutoff or 0.0, cost=self.cost,
            on_all=float(alone[self.positive]), on_none=float(alone[int(self.positive == 0)]),
        )  # fmt: skip
        return [headline, *self.origin, *warned, *self._saving_warnings()]

    @property
    def origin(self) -> list[Note]:
        """Return a note on how the cut-off was chosen, unless it was typed or there is none."""
        if self.goal.cutoff is not None or not self.has_cutoff:
            return []
        return [notes.cutoff_chosen(is_edited=self.analysis.fit.recipe.is_edited)]

    def _saving_warnings(self) -> list[Note]:
        """Return a warning unless the decision clearly beats the cheapest single answer.

        It judges that as the Trust page does.
        """
        fit, score = self.analysis.fit, self._score
        gap = gap_on_test_rows(fit.experiment, self._reported, score)
        cheapest = int(np.argmin(self.one_answer_costs))
        if not beats(gap.value, float(self.one_answer_costs[cheapest]), score):
            return [notes.decision_saves_nothing(name=self._name_of(cheapest))]
        usual = self._name_of(int(baseline_answer(fit.experiment.train, score)))
        return [] if gap.is_clear(score) else [notes.saving_within_chance(name=usual)]
