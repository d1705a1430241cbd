"""Plot how a model's answers compare with the truth."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, share_text
from dtree_core.training.diagnostics import Confusion
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import ACCENT, GREY, faded, figure, named_ticks, sample_of

MOST_BARS = 15
_GUIDE = {"color": GREY, "dash": "dot", "width": 1}


def confusion(counts: Confusion, names: list[str]) -> go.Figure:
    """Return the confusion matrix, shaded by each cell's share of its row so rare classes show."""
    chart = figure("Predicted", "Actual", height=int(np.clip(130 + 22 * len(names), 230, 620)))
    labels = [plotly_text(name) for name in names]
    totals = counts.weights.sum(axis=1, keepdims=True)

    def cell(actual: int, predicted: int, form: str) -> str:
        n_rows, weight = counts.rows[actual, predicted], counts.weights[actual, predicted]
        if not counts.is_weighted:
            return f"{n_rows:,}"
        return form.format(weight=number_text(weight), rows=counted(n_rows, "row"))

    classes = range(len(names))
    chart.add_heatmap(
        z=counts.weights / np.where(totals > 0, totals, 1),
        zmin=0,
        zmax=1,
        text=[[cell(a, b, "weight {weight}, {rows}") for b in classes] for a in classes],
        customdata=[[f"{a}, predicted as {b}" for b in labels] for a in labels],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
        colorscale=[faded(ACCENT, 0.06), faded(ACCENT, 0.42)],
        showscale=False,
        xgap=2,
        ygap=2,
    )
    if len(names) <= 25:
        actual, predicted = np.nonzero(counts.rows + (len(names) < 8))
        form = "{weight}<br><sup>{rows}</sup>" if len(names) < 5 else "{weight}"
        numbers = [cell(int(a), int(b), form) for a, b in zip(actual, predicted, strict=True)]
        font = {"size": 15 if len(names) < 8 else 11, "weight": "bold"}
        chart.add_scatter(
            x=predicted, y=actual, text=numbers, mode="text", textfont=font, hoverinfo="skip"
        )
    ends = [-0.5, len(names) - 0.5]
    ticks = named_ticks([plotly_text(name, 18) for name in names])
    # Slanted the other way, the last label would run off the chart, and be dropped.
    chart.update_xaxes(ticks, range=ends, autotickangles=[0, -30, -90])
    chart.update_yaxes(ticks, range=ends[::-1])
    return chart.update_layout(margin_t=4)


def roc(curves: dict[str, np.ndarray], colour: str) -> go.Figure:
    chart = figure("Other rows wrongly flagged", "Rows of the class found (recall)", height=290)
    name = f"ROC curve, area {curves['roc_area']:.3f}"
    return _against_chance(chart, curves["false_rate"], curves["true_rate"], [0, 1], name, colour)


def precision_recall(curves: dict[str, np.ndarray], colour: str, share: float) -> go.Figure:
    chart = figure("Rows of the class found (recall)", "Flagged rows that are right", height=290)
    name = f"Precision, average {curves['average_precision']:.3f}"
    _against_chance(chart, curves["recall"], curves["precision"], [share, share], name, colour)
    return chart.update_traces(line_shape="hv")


def _against_chance(
    chart: go.Figure, x: np.ndarray, y: np.ndarray, chance: list[float], name: str, colour: str
) -> go.Figure:
    shown = sample_of(len(x))
    line = {"color": colour, "width": 2.5}
    chart.add_scatter(x=x[shown], y=y[shown], name=name, mode="lines", line=line)
    chart.add_scatter(x=[0, 1], y=chance, name="Chance", mode="lines", line=_GUIDE)
    axis = {"tickformat": ".0%", "range": [-0.01, 1.02]}
    return chart.update_xaxes(axis).update_yaxes(axis)


def predicted_against_actual(actual: np.ndarray, predicted: np.ndarray) -> go.Figure:
    chart = _dots(figure("Actual", "Predicted"), actual, predicted)
    ends = [actual.min(), actual.max()]
    return chart.add_scatter(x=ends, y=ends, mode="lines", line=_GUIDE, name="Exactly right")


def residuals(actual: np.ndarray, predicted: np.ndarray) -> go.Figure:
    chart = _dots(
        figure("Predicted", "Residual: actual less predicted"), predicted, actual - predicted
    )
    return chart.add_hline(0, line=_GUIDE)


def _dots(chart: go.Figure, x: np.ndarray, y: np.ndarray) -> go.Figure:
    shown = sample_of(len(x))
    marker = {"color": faded(ACCENT, 0.55), "size": 6}
    return chart.add_scatter(
        x=x[shown], y=y[shown], mode="markers", marker=marker, name="", showlegend=False
    )


def importance(names: list[str], shares: np.ndarray) -> go.Figure:
    top = [f for f in np.argsort(-shares, kind="stable")[:MOST_BARS] if shares[f] > 0]
    n_used = np.count_nonzero(shares)
    title = (
        f"Share of the model's gain: the first {len(top)} of {n_used:,} columns"
        if n_used > len(top)
        else "Share of the model's gain"
    )
    chart = figure(title, height=70 + 26 * len(top))
    chart.add_bar(
        x=shares[top],
        orientation="h",
        marker_color=ACCENT,
        text=[plotly_text(share_text(share, 1)) for share in shares[top]],
        textposition="outside",
        cliponaxis=False,
        hovertext=[plotly_text(names[f]) for f in top],
        hoverinfo="text",
    )
    ticks = named_ticks([plotly_text(names[f], 32) for f in top])
    chart.update_xaxes(tickformat=".2~%", range=[0, 1.1 * shares.max()])
    return chart.update_yaxes(ticks, autorange="reversed").update_layout(margin_t=4, margin_r=30)
