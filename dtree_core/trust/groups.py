"""Score a model on each group of a column, and test the gaps between the groups."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import class_of_interest
from dtree_core.inspection.intervals import FEWEST_FOR_MEAN, wilson_interval
from dtree_core.model_selection.scores import Cost, Score
from dtree_core.model_selection.wording import score_text
from dtree_core.models.model import Predictions
from dtree_core.text.notes import Note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import share_text
from dtree_core.training.fit import Fit
from dtree_core.training.fitting import fold_outputs
from dtree_core.trust import notes
from dtree_core.trust.actions import ActionPlan, acted_on
from dtree_core.trust.grouping import grouping_of
from dtree_core.trust.linearized import Linearized, counts_classes_alike, mean_loss, weighted_mean
from dtree_core.work import checkpoint

#: A figure is compared only if the group, and the other rows, have this many effective rows for it.
FEWEST_TO_COMPARE = 10
#: Where no group differs, the chance that any gap at all is called beyond chance is at most this.
SIGNIFICANCE = 0.05
_LABELS = {"misses": "Misses", "false_alarms": "False alarms", "acted": "Acted on", "bias": "Bias"}


class GroupFigure(NamedTuple):
    """One figure, with an entry for each group. What the rows cannot give is NaN."""

    value: np.ndarray
    #: The ends of the 95% interval.
    low: np.ndarray
    high: np.ndarray
    #: The figure of all the rows outside the group.
    others: np.ndarray
    #: Of the gap to `others`, on its own. It is NaN where there are too few rows to compare.
    p_value: np.ndarray
    #: The figure of all rows.
    overall: float


@dataclass(frozen=True, eq=False)
class GroupComparison:
    column: str
    score: Score
    #: The name of the class of interest, or an empty text for a numeric target.
    class_name: str
    names: list[str]
    n_rows: np.ndarray
    #: "score", then "misses", "false_alarms" and "acted" for classes, or "bias" for a number.
    figures: dict[str, GroupFigure]
    #: For classes, which rows are acted on.
    action_rule: Note | None = None
    #: Why there is only the score, if no row is acted on or every row is.
    unmeasured: tuple[Note, ...] = ()

    def label(self, figure: str) -> str:
        return self.score.label if figure == "score" else _LABELS[figure]

    def is_share(self, figure: str) -> bool:
        return self.score.is_share if figure == "score" else figure != "bias"

    def beyond_chance(self, figure: str) -> np.ndarray:
        """Return which groups differ from the other rows, allowing for every comparison made."""
        n_made = sum(np.isfinite(each.p_value).sum() for each in self.figures.values())
        # Two groups have one gap between them.
        n_gaps = n_made / 2 if len(self.names) == 2 else n_made
        return self.figures[figure].p_value * n_gaps < SIGNIFICANCE

    @property
    def leading_figure(self) -> str:
        """Return the first figure with a gap beyond chance, or else the score."""
        return next((key for key in self.figures if self.beyond_chance(key).any()), "score")

    @property
    def findings(self) -> list[Note]:
        """Return the main finding and then what could not be compared."""
        if len(self.names) < 2:
            return [notes.only_one_group(column=self.column)]
        is_unknown = np.isnan([each.p_value for each in self.figures.values()])
        if is_unknown.all():
            return [notes.groups_too_small(column=self.column), *self.unmeasured]
        small = tuple(self.names[g] for g in np.flatnonzero(is_unknown.any(axis=0)))
        found = [*self._worst_gap(), *self.unmeasured]
        found = found or [notes.no_gap_between_groups(column=self.column)]
        return found + [notes.some_groups_too_small(groups=small)] * bool(small)

    def _worst_gap(self) -> list[Note]:
        key = self.leading_figure
        figure, differing = self.figures[key], np.flatnonzero(self.beyond_chance(key))
        if not len(differing):
            return []
        values = np.abs(figure.value) if key == "bias" else figure.value
        sign = -1 if key == "score" and self.score.higher_is_better else 1
        worst = differing[np.argmax(sign * values[differing])]
        gap = notes.group_differs(
            column=self.column,
            group=self.names[worst],
            figure=key,
            score=self.score.key,
            name=self.class_name,
            value=float(figure.value[worst]),
            others=float(figure.others[worst]),
        )
        return [gap]

    def table(self) -> pd.DataFrame:
        """Return a row for each group: `group`, `rows`, and four columns for each figure.

        For the score, those are `score`, `score_low`, `score_high` and `score_differs`.
        """
        table = pd.DataFrame({"group": self.names, "rows": self.n_rows})
        for key, figure in self.figures.items():
            table[key], table[f"{key}_low"], table[f"{key}_high"] = figure[:3]
            table[f"{key}_differs"] = self.beyond_chance(key)
        return table

    def text_table(self) -> pd.DataFrame:
        """Return the table for reading: each figure with its interval, and where a gap lies."""
        table = pd.DataFrame({"Group": self.names, "Rows": self.n_rows})
        for key, figure in self.figures.items():
            table[self.label(key)] = [
                self._cell(key, *each) for each in zip(*figure[:3], strict=True)
            ]
        differs = np.transpose([self.beyond_chance(key) for key in self.figures])
        labels = np.array([self.label(key) for key in self.figures])
        table["Beyond chance"] = [", ".join(labels[each]) or "–" for each in differs]
        return table

    def _cell(self, figure: str, value: float, low: float, high: float) -> str:
        def text(number: float) -> str:
            if figure == "score":
                return score_text(number, self.score)
            return share_text(number, 1) if self.is_share(figure) else number_text(number, 4)

        if np.isnan(value):
            return "–"
        return text(value) if np.isnan(low) else f"{text(value)} ({text(low)} to {text(high)})"


def compare_groups(
    values: pd.Series,
    data: Dataset,
    predictions: Predictions,
    score: Score,
    *,
    positive: int | None = None,
    plan: ActionPlan | None = None,
) -> GroupComparison:
    """Return each group's figures, on rows that the model did not learn from.

    `values` and `predictions` have an entry for each row of `data`, which gives the targets, the
    weights and, in its `groups`, the subjects. Without a `plan`, a row is acted on if its answer
    is the class of interest: the code `positive`, or else that of `data`.
    """
    kept = np.flatnonzero(data.weights > 0)
    data, predictions = data.only([]).take(kept), predictions.take(kept)
    names, codes = grouping_of(values.iloc[kept])
    by_group = _ByGroup(data, codes, len(names))
    figures = {"score": by_group.score(score, predictions)}
    comparison = partial(GroupComparison, str(values.name), score)
    positive = class_of_interest(data) if positive is None else positive
    if positive is None:
        errors = partial(weighted_mean, predictions.answers - data.y)
        figures["bias"] = by_group.figure(errors, data.weights)
        return comparison("", names, np.bincount(codes), figures)
    class_name, is_positive = data.schema.class_names[positive], data.y == positive
    acted, rule = acted_on(predictions, data.weights, positive, class_name, plan)
    unmeasured: tuple[Note, ...] = ()
    if acted.any() and (1 - acted).any():
        figures["misses"] = by_group.share(1 - acted, among=is_positive)
        figures["false_alarms"] = by_group.share(acted, among=~is_positive)
        figures["acted"] = by_group.share(acted, among=np.ones(data.n_rows))
    else:
        unmeasured = (notes.all_rows_treated_alike(are_acted_on=bool(acted.any())),)
    return comparison(class_name, names, np.bincount(codes), figures, rule, unmeasured)


class HeldOutRows(NamedTuple):
    #: Positions in the table.
    positions: np.ndarray
    data: Dataset
    predictions: Predictions


def held_out_rows(fit: Fit) -> HeldOutRows | None:
    """Return the test rows with their predictions, or else the folds' rows with theirs.

    It is None if there are neither.
    """
    experiment = fit.experiment
    if experiment.test:
        return HeldOutRows(experiment.test_rows, experiment.test, fit.reported)
    if not experiment.folds:
        return None
    rows = np.concatenate([held for _, held in experiment.folds])
    outputs = np.concatenate(fold_outputs(fit))
    predictions = Predictions(outputs, fit.model.decide(outputs))
    return HeldOutRows(
        experiment.train_rows[rows], experiment.train.only([]).take(rows), predictions
    )


class _ByGroup:
    """Rows dealt to groups, of which any figure can be worked out and compared."""

    def __init__(self, data: Dataset, codes: np.ndarray, n_groups: int) -> None:
        self._data, self._codes, self._n_groups = data, codes, n_groups
        self._subjects = None if data.groups is None else pd.factorize(data.groups)[0]

    def share(self, amounts: np.ndarray, *, among: np.ndarray) -> GroupFigure:
        weights = self._data.weights * among
        return self.figure(partial(weighted_mean, amounts), weights, is_share=True)

    def score(self, score: Score, predictions: Predictions) -> GroupFigure:
        loss = self.figure(
            partial(mean_loss, score, self._data, predictions),
            self._data.weights,
            is_share=score.higher_is_better,
            is_size=not isinstance(score, Cost),
            by_class=counts_classes_alike(score),
        )

        def scored(losses: np.ndarray) -> np.ndarray:
            if score.higher_is_better:
                return np.clip(1 - losses, 0, 1)
            return np.where(np.isnan(losses), np.nan, score.from_loss(losses))

        low, high = np.sort(scored(np.array([loss.low, loss.high])), axis=0)
        overall = float(scored(np.array(loss.overall)))
        return GroupFigure(
            scored(loss.value), low, high, scored(loss.others), loss.p_value, overall
        )

    def figure(
        self,
        figure_of: Callable[[np.ndarray], Linearized | None],
        weights: np.ndarray,
        *,
        is_share: bool = False,
        is_size: bool = False,
        by_class: bool = False,
    ) -> GroupFigure:
        """Return what `figure_of` gives for the weights of each group, and of the other rows.

        `is_size` says that the figure cannot be negative.
        """
        value, low, high, others, p_value = np.full((5, self._n_groups), np.nan)
        if (whole := figure_of(weights)) is None:
            return GroupFigure(value, low, high, others, p_value, np.nan)
        row_variance = self._variance(whole.influence) * whole.n_effective
        counted = whole.shares > 0
        largest = whole.value + np.max(whole.influence[counted] / whole.shares[counted])
        for g in range(self._n_groups):
            checkpoint()
            if (own := figure_of(weights * (self._codes == g))) is None:
                continue
            value[g], n_units = own.value, self._n_units(own.shares, by_class)
            low[g], high[g] = (
                self._share_interval(own, n_units)
                if is_share
                else self._mean_interval(own, n_units, row_variance, largest if is_size else None)
            )
            if (rest := figure_of(weights * (self._codes != g))) is None:
                continue
            others[g], n_units = rest.value, min(n_units, self._n_units(rest.shares, by_class))
            if n_units > FEWEST_TO_COMPARE - 1e-6:
                p_value[g] = self._p_value(own, rest, n_units, row_variance)
        return GroupFigure(value, low, high, others, p_value, whole.value)

    def _variance(self, influence: np.ndarray) -> float:
        sums = influence if self._subjects is None else np.bincount(self._subjects, influence)
        return float(sums @ sums)

    def _n_units(self, shares: np.ndarray, by_class: bool) -> float:
        """Return the effective number of subjects, in all or in the thinnest class."""
        if not by_class:
            return 1 / self._variance(shares / shares.sum()) if shares.any() else 0.0
        y = self._data.y
        return min(self._n_units(shares * (y == k), False) for k in np.flatnonzero(np.bincount(y)))

    def _share_interval(self, own: Linearized, n_units: float) -> tuple[float, float]:
        share, variance = np.clip(own.value, 0, 1), self._variance(own.influence)
        n = share * (1 - share) / variance if variance > 1e-20 else 0
        n = min(max(n, n_units, 1), own.n_effective)
        low, high = wilson_interval(np.array(share), np.array(n))
        return float(low), float(high)

    def _mean_interval(
        self, own: Linearized, n_units: float, row_variance: float, largest: float | None
    ) -> tuple[float, float]:
        """Return Student's interval, which for a size leans upwards, as on a log scale.

        `largest` is the largest size in any row, and None for a figure that can be negative.
        """
        if n_units < FEWEST_FOR_MEAN - 0.5:
            return np.nan, np.nan
        mean, variance = own.value, self._variance(own.influence)
        # As in Wilson's, four typical rows are added: a small group may lack the rare large errors.
        widened = variance + 4 / n_units * row_variance / own.n_effective
        own_half, half = stdtrit(n_units - 1, 0.975) * np.sqrt([variance, widened])
        if largest is not None and mean > 0:
            # With heavy tails the spread itself is too small in most groups, so one more row as
            # bad as the worst of all is allowed for.
            high = max(mean + half + largest / n_units, mean * np.exp(own_half / mean))
            return mean * np.exp(-half / mean), high
        return mean - half, mean + half

    def _p_value(
        self, own: Linearized, rest: Linearized, n_units: float, row_variance: float
    ) -> float:
        gap = abs(own.value - rest.value)
        if gap <= 1e-9 * abs(own.value) or not row_variance:
            return 1.0
        # With skewed errors, each estimate of the variance is too small on one side of the mean.
        separate = self._variance(own.influence - rest.influence) * n_units / (n_units - 1)
        pooled = row_variance * (1 / own.n_effective + 1 / rest.n_effective)
        return float(2 * stdtr(n_units - 1, -gap / np.sqrt(max(separate, pooled))))
