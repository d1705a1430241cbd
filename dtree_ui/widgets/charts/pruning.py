"""Plot the score and the size along a pruning curve."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import score_text
from dtree_core.recipes.pruning_methods import NEARLY_ZERO
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import (
    ACCENT,
    GREY,
    SECOND,
    THIRD,
    add_error_band,
    figure,
    with_score_axis,
)

#: The browser redraws each dot at each step of the slider, so a long curve has them on one line.
MOST_DOTS = 40

_OPEN = {"color": THIRD, "line": {"width": 2}}
_MARKS = {
    "best": ("Best", {"symbol": "star", "size": 14, "color": THIRD}),
    "smallest": ("Smallest within 1 SE", {**_OPEN, "symbol": "diamond-open", "size": 14}),
    "current": ("Current model", {**_OPEN, "symbol": "circle-open", "size": 20, "color": GREY}),
}


def axis_positions(values: np.ndarray, *, logarithmic: bool) -> tuple[np.ndarray, dict]:
    """Return each value's x, and the axis. On a logarithmic one, zero stands to the left."""
    if values.dtype == bool:
        ticks = {"tickvals": [0, 1], "ticktext": ["Grown", "Pruned"], "range": [-0.3, 1.3]}
        return values.astype(float), ticks
    real = values[values > NEARLY_ZERO]
    if not logarithmic or not len(real):
        return values.astype(float), {"dtick": 1} if len(values) < 12 else {}
    low, high = np.log10([real.min(), real.max()])
    zero = low - max((high - low) / 7, 0.3)
    x = np.log10(values.clip(real.min()))
    x = np.where(values > NEARLY_ZERO, x, np.where(values > 0, (zero + low) / 2, zero))
    steps = (1, 2, 5) if high - low < 1.8 else (1, 3) if high - low < 2.8 else (1,)
    powers = range(int(np.floor(low)), int(high) + 2, 1 + int(high - low) // 6)
    marks = [
        m * 10.0**p for p in powers for m in steps if low - 0.05 <= np.log10(m) + p <= high + 0.05
    ]
    has_zero = len(real) < len(values)
    return x, {
        "tickvals": [zero] * has_zero + np.log10(marks or real[:1]).tolist(),
        "ticktext": ["0"] * has_zero + [_tick_text(mark) for mark in marks or real[:1]],
    }


def _tick_text(value: float) -> str:
    """Return a tick's label: in full while that is short, and otherwise as a power of ten."""
    digits, power = f"{value:.2e}".split("e")
    if -4 <= int(power) <= 5:
        return f"{float(f'{value:.3g}'):,g}"
    return f"{float(digits):g}×10<sup>{int(power)}</sup>".removeprefix("1×")


def score_curves(
    table: pd.DataFrame,
    x: np.ndarray,
    score: Score,
    labels: list[str],
    marks: dict[str, int | None],
) -> go.Figure:
    """Return a chart of the training, test and cross-validated scores along a curve.

    `marks` gives the table's rows that are "best", "smallest" and "current".
    """
    chart = figure("", score.label, height=360)
    marked = table["cv_score" if "cv_score" in table else "train_score"].to_numpy()
    if "cv_se" in table:
        add_error_band(chart, x, marked, table["cv_se"].to_numpy())
    for name, column, line in (
        ("Training", "train_score", {"color": GREY, "dash": "dash", "width": 1.5}),
        ("Test", "test_score", {"color": SECOND, "dash": "dot", "width": 1.5}),
        ("Cross-validation", "cv_score", {"color": ACCENT, "width": 2.5}),
    ):
        if column in table:
            marker = {"size": 5 if column == "cv_score" else 3}
            dotted = column == "cv_score" or len(x) <= MOST_DOTS
            chart.add_scatter(
                x=x,
                y=table[column],
                name=name,
                mode="lines+markers" if dotted else "lines",
                line=line,
                marker=marker,
                text=[
                    plotly_text(f"{label}: {score_text(value, score)}")
                    for label, value in zip(labels, table[column], strict=True)
                ],
                hoverinfo="text+name",
            )
    # The marks can lie together anywhere on the curve, so the legend names them.
    for mark, (name, look) in _MARKS.items():
        row = marks[mark]
        if row is not None and (mark != "smallest" or row != marks["best"]):
            chart.add_scatter(
                x=x[[row]], y=marked[[row]], name=name, mode="markers", marker=look,
                hoverinfo="skip", cliponaxis=False,
            )  # fmt: skip
    chart.update_traces(unselected={"marker": {"opacity": 1}})
    return with_score_axis(chart, score).update_layout(
        hoverdistance=-1,
        clickmode="event+select",
        legend={"font_size": 11, "x": 0},
    )


def greedy_and_optimal(greedy: pd.DataFrame, optimal: pd.DataFrame, score: Score) -> go.Figure:
    """Return a chart of both trees' scores by depth. Each table has a row for each depth."""
    chart = figure("Maximum depth", score.label, height=360)
    for name, table, colour, symbol in (
        ("Greedy", greedy, SECOND, "square"),
        ("Optimal", optimal, ACCENT, "circle"),
    ):
        for rows, column, line in (
            ("training", "train_score", {"dash": "dash", "width": 1.5}),
            ("cross-validation", "cv_score", {"width": 2.5}),
        ):
            chart.add_scatter(
                x=table.index,
                y=table[column],
                name=f"{name}, {rows}",
                mode="lines+markers",
                line={"color": colour, **line},
                marker={"symbol": symbol, "size": 6},
                text=[plotly_text(score_text(value, score)) for value in table[column]],
                hoverinfo="text+name",
            )
    chart.update_xaxes(dtick=1).update_layout(legend_font_size=11, hoverlabel_namelength=-1)
    return with_score_axis(chart, score)


def line_chart(x: np.ndarray, y: np.ndarray, title: str, chosen: int | None) -> go.Figure:
    """Return a small line chart, with an upright line at the chosen point, if any."""
    chart = figure("", title, height=200).update_layout(margin_t=8)
    chart.add_scatter(
        x=x, y=y, mode="lines+markers", line_color=ACCENT, marker_size=4, hoverinfo="y"
    )
    return chart if chosen is None else with_line(chart, x[chosen])


def with_line(chart: go.Figure, x: float) -> go.Figure:
    """Return a copy of the chart with an upright line."""
    place = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
    return go.Figure(chart).add_shape(type="line", line={"color": GREY, "width": 1.5}, **place)


def with_sliding_line(chart: go.Figure, x: np.ndarray) -> go.Figure:
    """Return a copy with an unseen box across these values, which `line_style` makes a line."""
    place = {"x0": x.min(), "x1": x.max(), "y0": 0, "y1": 1, "yref": "paper"}
    return go.Figure(chart).add_shape(type="rect", fillcolor=GREY, line_width=0, opacity=0, **place)


def line_style(container: str, x: np.ndarray, chosen: int | None) -> str:
    """Return the CSS that puts the sliding line at the chosen point.

    Moving the line within the figure would make the browser draw the whole chart again.
    """
    if chosen is None:
        return f"<style>.st-key-{container} .shapelayer path {{ opacity: 0; }}</style>"
    share = (x[chosen] - x.min()) / (np.ptp(x) or 1)
    return (
        f"<style>.st-key-{container} .shapelayer path {{ opacity: 1 !important; clip-path: none; "
        f"transform: translateX({share - 0.002:.2%}) scaleX(0.004); transform-box: fill-box; }}"
        "</style>"
    )
