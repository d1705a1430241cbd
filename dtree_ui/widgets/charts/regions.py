"""Plot a model's answers over two columns, with the rows on top."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.decision_regions import axis_values, grid_rows
from dtree_core.models.model import Model
from dtree_core.render.palette import class_colours, value_colour
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import faded, figure, named_ticks, on_axis, sample_of

MOST_DOTS = 1200
VALUE_SCALE = [value_colour(position) for position in (0, 0.5, 1)]


def regions(model: Model, data: Dataset, held: np.ndarray, across: int, up: int) -> go.Figure:
    axes = {feature: axis_values(data, feature) for feature in (across, up)}
    answers = model.answers(grid_rows(held, axes)).reshape(len(axes[across]), -1).T
    rows = sample_of(data.n_rows, MOST_DOTS)
    (x_steps, x, x_axis), (y_steps, y, y_axis) = (
        axis_positions(data, feature, steps, rows) for feature, steps in axes.items()
    )
    chart = figure(height=460).update_xaxes(x_axis).update_yaxes(y_axis)
    background = {"x": x_steps, "y": y_steps, "z": answers, "hoverinfo": "skip"}
    ring = {"width": 0.5, "color": "white"}
    if not data.n_classes:
        ends = {"cmin": float(data.y.min()), "cmax": float(data.y.max())}
        chart.add_heatmap(**background, coloraxis="coloraxis", opacity=0.55)
        marker = {"color": data.y[rows], "coloraxis": "coloraxis", "size": 7, "line": ring}
        chart.add_scatter(x=x, y=y, mode="markers", marker=marker, name="")
        bar = {"title": plotly_text(data.schema.answer_name, 16)}
        return chart.update_layout(coloraxis={"colorscale": VALUE_SCALE, "colorbar": bar, **ends})

    colours, n = class_colours(data.schema), data.n_classes
    steps = [((k + end) / n, faded(c, 0.28)) for k, c in enumerate(colours) for end in (0, 1)]
    chart.add_heatmap(**background, colorscale=steps, zmin=-0.5, zmax=n - 0.5, showscale=False)
    for k, name in enumerate(data.schema.class_names):
        own = data.y[rows] == k
        marker = {"color": colours[k], "size": 7, "line": ring}
        chart.add_scatter(
            x=x[own], y=y[own], mode="markers", marker=marker, name=plotly_text(name, 24)
        )
    return chart


def axis_positions(
    data: Dataset, feature: int, steps: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, dict]:
    """Return where a column's steps and rows go, and the axis. Categories are jittered."""
    column, values = data.schema.features[feature], data.columns[feature, rows]
    axis = {"title": plotly_text(column.name, 50), "showgrid": False}
    if not column.is_categorical:
        return on_axis(steps, column), on_axis(values, column), axis
    jitter = np.random.default_rng(feature).uniform(-0.33, 0.33, len(rows))
    spots = np.where(np.isin(values, steps), np.searchsorted(steps, values) + jitter, np.nan)
    names = [plotly_text(column.levels[int(code)], 16) for code in steps]
    return np.arange(len(steps)), spots, axis | named_ticks(names)
