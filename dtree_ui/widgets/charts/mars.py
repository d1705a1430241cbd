"""Plot the effects and the terms of a MARS model."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.inspection.mars_effects import knots_of
from dtree_core.models.mars import Mars
from dtree_core.schema import Column
from dtree_core.text.numbers import number_text
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.regions import VALUE_SCALE
from dtree_ui.widgets.charts.style import ACCENT, SECOND, THIRD, figure, named_ticks, on_axis


def _axis_positions(column: Column, steps: np.ndarray) -> tuple[np.ndarray, dict]:
    axis: dict = {"title": plotly_text(column.name, 36)}
    if not column.is_categorical:
        return on_axis(steps, column), axis
    names = ["(blank)" if np.isnan(code) else column.levels[int(code)] for code in steps]
    axis |= (
        {"tickangle": -35 * (len(names) > 3), "range": [-0.5, len(names) - 0.5]} if names else {}
    )
    return np.arange(len(steps)), axis | named_ticks([plotly_text(name, 12) for name in names])


def effect_curve(
    model: Mars,
    feature: int,
    steps: np.ndarray,
    values: np.ndarray,
    title: str,
    ends: tuple[float, float],
) -> go.Figure:
    """Return a chart of one column's effect. `ends` give all the curves one scale."""
    column = model.schema.features[feature]
    x, axis = _axis_positions(column, steps)
    chart = figure("", plotly_text(title, 26), height=240).update_xaxes(axis)
    mode = "markers" if column.is_categorical else "lines"
    chart.add_scatter(x=x, y=values, mode=mode, line_color=ACCENT, marker_size=11, name="")
    knots = np.isin(steps, knots_of(model, feature))
    marker = {"symbol": "diamond", "size": 9, "color": THIRD}
    chart.add_scatter(x=x[knots], y=values[knots], mode="markers", marker=marker, name="Knot")
    margin = (ends[1] - ends[0]) / 12 or 1
    chart.update_yaxes(range=[ends[0] - margin, ends[1] + margin])
    return chart.update_layout(showlegend=False, margin_t=8)


def surface(
    model: Mars, pair: tuple[int, int], steps: list[np.ndarray], sums: np.ndarray, title: str
) -> go.Figure:
    """Return a chart of the joint effect of two columns."""
    columns = [model.schema.features[feature] for feature in pair]
    (x, x_axis), (y, y_axis) = map(_axis_positions, columns, steps)
    chart = figure(height=400).update_xaxes(x_axis).update_yaxes(y_axis)
    look = {"x": x, "y": y, "z": sums.T, "colorscale": VALUE_SCALE, "name": ""}
    look["colorbar"] = {"title": {"text": plotly_text(title, 40), "side": "right"}}
    if any(column.is_categorical for column in columns):
        return chart.add_heatmap(**look)
    return chart.add_contour(
        **look, contours={"coloring": "heatmap", "showlabels": True}, line_width=0.5
    )


def contributions(bars: list[tuple[str, float]], title: str) -> go.Figure:
    """Return a chart of what each term adds to one row's answer."""
    names, amounts = [name for name, _ in bars], [amount for _, amount in bars]
    moves = ["+" * (amount > 0) + number_text(amount) for amount in map(float, amounts)]
    chart = figure(plotly_text(title, 60), height=110 + 27 * len(amounts))
    chart.add_waterfall(
        orientation="h",
        x=[*amounts, None],
        y=list(range(len(amounts) + 1)),
        measure=["relative"] * len(amounts) + ["total"],
        text=[*moves, number_text(sum(amounts), 4)],
        textposition="outside",
        cliponaxis=False,
        increasing_marker_color=SECOND,
        decreasing_marker_color=THIRD,
        totals_marker_color=ACCENT,
        connector_visible=False,
        hovertext=[*map(plotly_text, names), "Total"],
        hoverinfo="text",
    )
    ticks = named_ticks([*(plotly_text(name, 48) for name in names), "Total"])
    reached = np.cumsum([0, *amounts])
    margin = np.ptp(reached) / 5 or 1
    chart.update_xaxes(range=[reached.min() - margin, reached.max() + margin])
    return chart.update_yaxes(ticks, autorange="reversed").update_layout(margin_t=4)
