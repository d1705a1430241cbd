"""Score a pruning curve, and choose the points to show and to mark."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dtree_core.lazy import cached_property
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import Score, best_and_smallest
from dtree_core.recipes.pruning_methods import Method, value_text
from dtree_core.recipes.steps import Prune
from dtree_core.text.phrases import counted
from dtree_core.training.curves import Curve, spaced_positions
from dtree_core.training.fit import Fit
from dtree_ui.widgets.charts import pruning as charts

MOST_ALPHAS = 150


@dataclass(frozen=True, eq=False)
class ScoredCurve:
    curve: Curve
    score: Score
    #: The points shown, indexed by their position on the curve.
    table: pd.DataFrame
    #: Rows of the table. None where there is no cross-validation to choose them.
    best: int | None
    smallest: int | None
    #: What a size counts, as one and as many.
    unit: tuple[str, str]
    #: Each row's label and place, and the axis that it is on.
    labels: list[str]
    x: np.ndarray
    axis: dict[str, Any]
    #: The row that gives the current model, if any does.
    current: int | None = None

    def with_current(self, fit: Fit) -> "ScoredCurve":
        """Return the curve with the fit's model marked, at its own setting if rows tie."""
        points, values = self.table.index, self.table[self.curve.parameter].tolist()
        last = fit.recipe.steps[-1] if fit.recipe.steps else None
        own = last.value if isinstance(last, Prune) else fit.recipe.setting(self.curve.parameter)
        rows = np.flatnonzero(self.table["n_leaves"] == fit.model.size).tolist()
        rows.sort(key=lambda row: values[row] != own)
        same = (row for row in rows if fit.has_model(self.curve.model(int(points[row]))))
        return replace(self, current=next(same, None))

    def nearest(self, size: int) -> int:
        """Return the row whose tree is nearest to this size."""
        return int(np.argmin(np.abs(self.table["n_leaves"] - size)))

    def smaller_than(self, size: int) -> int:
        """Return the row of the smallest tree within 1 SE, or else of the next size down."""
        sizes = self.table["n_leaves"].to_numpy()
        if self.smallest is not None and 1 < sizes[self.smallest] < size:
            return self.smallest
        return self.nearest(sizes[sizes < size].max(initial=0))

    def chart(self, chosen: int) -> go.Figure:
        return charts.with_line(self._curves, self.x[chosen])

    @cached_property
    def sliding_chart(self) -> go.Figure:
        return charts.with_sliding_line(self._curves, self.x)

    @cached_property
    def _curves(self) -> go.Figure:
        marks = {"best": self.best, "smallest": self.smallest, "current": self.current}
        chart = charts.score_curves(self.table, self.x, self.score, self.labels, marks)
        return chart.update_xaxes(self.axis)


def score_curve(curve: Curve, method: Method, experiment: Experiment, score: Score) -> ScoredCurve:
    table = curve.table(score, experiment.train, experiment.test).assign(**curve.extras())
    sizes = table["n_leaves"].to_numpy()
    choices: tuple[int, ...] = ()
    if "cv_score" in table:
        means, errors = table[["cv_score", "cv_se"]].to_numpy().T
        choices = best_and_smallest(means, errors, sizes, score)
    most = MOST_ALPHAS if curve.parameter == "ccp_alpha" else len(table)
    shown = np.union1d(spaced_positions(len(table), most), np.array(choices, dtype=int))
    best, smallest = np.searchsorted(shown, choices).tolist() or (None, None)
    unit, values = curve.model(int(np.argmin(sizes))).unit, curve.values[shown]
    by_size = np.array_equal(curve.values, sizes)
    labels = [
        counted(size, *unit) if by_size else f"{_label(value)} ({counted(size, *unit)})"
        for value, size in zip(values.tolist(), sizes[shown], strict=True)
    ]
    x, axis = charts.axis_positions(values, logarithmic=method.logarithmic)
    axis["title"] = method.control.label
    return ScoredCurve(curve, score, table.iloc[shown], best, smallest, unit, labels, x, axis)


def _label(value: Any) -> str:
    if isinstance(value, bool):
        return "Pruned" if value else "Grown"
    return value_text(value)
