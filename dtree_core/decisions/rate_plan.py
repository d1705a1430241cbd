"""Find the cut-off for a wanted sensitivity or precision, and measure it on held-out rows."""

from typing import NamedTuple

import numpy as np

from dtree_core.decisions import notes
from dtree_core.decisions.answer_plan import AnswerPlan
from dtree_core.decisions.budget import FEWEST_POSITIVES
from dtree_core.decisions.expectation import Interval
from dtree_core.decisions.gains import Gains, short_number_between
from dtree_core.inspection.intervals import effective_rows, wilson_interval
from dtree_core.lazy import cached_property
from dtree_core.models.model import TIE
from dtree_core.recipes.steps import Decision
from dtree_core.text.notes import Note

#: A precision counts only among this many rows, or a quarter of all. A few could reach any by luck.
FEWEST_ACTED = 10
_ROUNDING = 1e-12


class _Options(NamedTuple):
    """The cut-offs to choose among, highest first. Each is in (low, high]."""

    low: np.ndarray
    high: np.ndarray
    #: The sensitivity or precision that each has out of fold.
    figure: np.ndarray


def rates(gains: Gains) -> dict[str, np.ndarray]:
    """Return the sensitivity and the precision of acting on no step, on one, and so on."""
    precision = gains.amount / np.where(gains.weight > 0, gains.weight, np.nan)
    return {"sensitivity": gains.gain, "precision": precision}


class RatePlan(AnswerPlan):
    """A plan that reaches a wanted sensitivity or precision in cross-validation.

    For a sensitivity it acts on as few rows as it can, and for a precision on as many. A
    sensitivity that is out of reach takes every row, and such a precision takes none.
    """

    @property
    def measure(self) -> str:
        return self.goal.basis

    @property
    def wanted(self) -> float:
        return getattr(self.goal, self.measure) / 100

    @cached_property
    def _options(self) -> _Options:
        """Return the cut-offs that divide the model's own rows, since a fold's model differs."""
        gains, (lowest, highest) = self.analysis.out_of_fold, self.analysis.estimate_range
        stops = gains.stops[1:]
        low = np.maximum(np.append(gains.estimates, -np.inf)[stops], lowest) + 2 * TIE
        high = np.minimum(gains.estimates[stops - 1], highest)
        is_usable = low < high
        if self.measure == "precision":
            fewest = FEWEST_ACTED * self.analysis.fit.experiment.train.row_weight
            is_usable &= gains.weight[stops] >= min(fewest, gains.weight[-1] / 4)
        figure = np.nan_to_num(rates(gains)[self.measure][stops])
        return _Options(low[is_usable], high[is_usable], figure[is_usable])

    @cached_property
    def cutoff(self) -> float | None:
        """Return the cut-off: 0 to act on every row, or None to act on none."""
        (low, high, figure), least = self._options, self.wanted - _ROUNDING
        is_precision = self.measure == "precision"
        if is_precision and self.analysis.out_of_fold.overall >= least:
            return 0.0
        if not len(enough := np.flatnonzero(figure >= least)):
            return None if is_precision else 0.0
        chosen = enough[-1] if is_precision else enough[0]
        return short_number_between(low[chosen], high[chosen])

    @cached_property
    def decision(self) -> Decision | None:
        if self.cutoff is None:
            return None
        return Decision(positive=self.analysis.class_name, cutoff=self.cutoff)

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        if self.decision:
            return self.decision.applied_to(self.analysis.fit.model).decide(outputs)
        return self.answers_without_acting(outputs)

    @cached_property
    def reported(self) -> dict[str, Interval | None]:
        """Return the sensitivity and the precision on past rows. One of no rows is None."""
        rows = self.analysis.rows.only([])
        is_acted, is_positive = self.reported_answers == self.positive, rows.y == self.positive

        def share(among: np.ndarray) -> Interval | None:
            if not among.any():
                return None
            part = rows.take(among)
            value = np.average((is_acted & is_positive)[among], weights=part.weights)
            ends = wilson_interval(np.array(value), np.array(effective_rows(part)))
            return Interval(float(value), *map(float, ends))

        return {"sensitivity": share(is_positive), "precision": share(is_acted)}

    @property
    def origin(self) -> list[Note]:
        """Return a note on how the cut-off was chosen, or on why there is no useful one."""
        if self.cutoff:
            edited = self.analysis.fit.recipe.is_edited
            return [
                notes.cutoff_reaches(measure=self.measure, wanted=self.wanted, is_edited=edited)
            ]
        if self.cutoff == 0 and self.measure == "precision":
            return [notes.precision_needs_no_model(wanted=self.wanted)]
        figure = self._options.figure
        best = float(figure.max()) if len(figure) else None
        if self.measure == "precision":
            return [notes.precision_out_of_reach(wanted=self.wanted, best=_floored(best))]
        return [notes.sensitivity_takes_everyone(wanted=self.wanted, best=_floored(best))]

    @property
    def findings(self) -> list[Note]:
        """Return the notes on this plan, with the headline first."""
        if not self.cutoff:
            return self.origin
        analysis, name = self.analysis, self.analysis.class_name
        caught, right = self.reported["sensitivity"], self.reported["precision"]
        if caught is None:
            return [notes.class_not_tested(name=name), *self.origin]
        if right is None:
            return [notes.cutoff_takes_no_past_row(cutoff=self.cutoff), *self.origin]
        headline = notes.cutoff_catches(
            name=name, cutoff=self.cutoff, sensitivity=caught.value, precision=right.value,
            is_weighted=analysis.rows.schema.weight is not None,
        )  # fmt: skip
        said = [headline, *self.origin]
        own = right if self.measure == "precision" else caught
        if own.value < self.wanted - _ROUNDING:
            short = notes.short_within_chance if own.high >= self.wanted else notes.clearly_short
            said.append(short(measure=self.measure, wanted=self.wanted))
        n_positives = int(np.sum(analysis.rows.y == self.positive))
        if n_positives < FEWEST_POSITIVES and analysis.fit.experiment.test:
            said.append(notes.few_positives(n_rows=n_positives, name=name))
        return said


def _floored(share: float | None) -> float | None:
    """Return a share rounded down to a tenth of a percent, so that asking for it succeeds."""
    return None if share is None else float(np.floor(1000 * share + 1e-10)) / 1000
