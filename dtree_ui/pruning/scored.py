"""A pruning curve made ready to show."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dtree_core.data.phrases import counted
from dtree_core.evaluation.curves import Curve, spread_out
from dtree_core.evaluation.fit import Fit
from dtree_core.models.wording import number_text
from dtree_core.selection.scores import Score, best_and_smallest, scores_for
from dtree_core.selection.study import Study
from dtree_ui.pruning.methods import Method
from dtree_ui.widgets.charts import pruning as charts

MOST_ALPHAS = 150


@dataclass(frozen=True, eq=False)
class Scored:
    curve: Curve
    score: Score
    #: The points shown, indexed by their position on the curve.
    table: pd.DataFrame
    #: Rows of the table.
    best: int
    smallest: int
    fold_scores: dict[str, np.ndarray]
    #: What a size counts, as one and as many.
    unit: tuple[str, str]
    #: Each row's label and place, and the axis that it is on.
    labels: list[str]
    x: np.ndarray
    axis: dict[str, Any]
    #: The row that gives the current model, if any does.
    current: int | None = None

    def with_current(self, fit: Fit) -> "Scored":
        """Of several rows that give its model, the one with its own setting is marked."""
        points, values = self.table.index, self.table[self.curve.parameter].tolist()
        own = fit.estimator.get_params().get(self.curve.parameter)
        rows = np.flatnonzero(self.table["n_leaves"] == fit.model.size).tolist()
        rows.sort(key=lambda row: values[row] != own)
        same = (row for row in rows if fit.has_model(self.curve.model(int(points[row]))))
        return replace(self, current=next(same, None))

    def nearest(self, size: int) -> int:
        return int(np.argmin(np.abs(self.table["n_leaves"] - size)))

    def chart(self, chosen: int) -> go.Figure:
        return charts.with_line(self._curves, self.x[chosen])

    @cached_property
    def _curves(self) -> go.Figure:
        marks = {"best": self.best, "smallest": self.smallest, "current": self.current}
        chart = charts.score_curves(self.table, self.x, self.score, self.labels, marks)
        return chart.update_xaxes(self.axis)


def score_curve(curve: Curve, method: Method, study: Study, score: Score) -> Scored:
    by_score = {each.key: curve.fold_scores(each) for each in scores_for(score.task)}
    table = curve.table(score, study.train, study.test, by_score[score.key]).assign(
        **curve.extras()
    )
    means, errors, sizes = table[["cv_score", "cv_se", "n_leaves"]].to_numpy().T
    choices = best_and_smallest(means, errors, sizes, score)
    most = MOST_ALPHAS if curve.parameter == "ccp_alpha" else len(table)
    shown = np.union1d(spread_out(len(table), most), choices)
    best, smallest = np.searchsorted(shown, choices).tolist()
    unit, values = curve.model(choices[1]).unit, curve.values[shown]
    by_size = np.array_equal(curve.values, sizes)
    labels = [
        counted(size, *unit) if by_size else f"{value_text(value)} ({counted(size, *unit)})"
        for value, size in zip(values.tolist(), sizes[shown], strict=True)
    ]
    x, axis = charts.placed(values, logarithmic=method.logarithmic)
    axis["title"] = method.control
    return Scored(curve, score, table.iloc[shown], best, smallest, by_score, unit, labels, x, axis)


def value_text(value: Any) -> str:
    if isinstance(value, bool):
        return "Pruned" if value else "Grown"
    return "just above 0" if 0 < value < charts.NEARLY_ZERO else number_text(value)
