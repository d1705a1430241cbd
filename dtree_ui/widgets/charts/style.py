"""Give all charts one look. Streamlit's theme supplies the colours of text and grid."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtree_core.model_selection.scores import Score
from dtree_core.schema import CLOCK_DAY, Column, Kind

GREY = "#8a8f98"
#: For series that are not classes, and so must not borrow their colours.
ACCENT, SECOND, THIRD = "#7b5fd0", "#12a0a8", "#d1497a"

#: The name, colour and symbol of a figure that has too few rows to be judged.
TOO_FEW = "Too few rows to tell", GREY, "circle-open"

#: Charts of rows draw an even sample of this many.
MOST_POINTS = 3000
#: An axis of accuracies spans at least this, so that its labels differ and noise looks small.
LEAST_SPAN = 0.01
#: Seconds show only if the ticks are under a minute apart. The ranges are in milliseconds.
_CLOCK_TICKS = [
    {"dtickrange": [None, 59_999], "value": "%H:%M:%S"},
    {"dtickrange": [59_999, None], "value": "%H:%M"},
]


def figure(x_title: str = "", y_title: str = "", *, height: int = 320) -> go.Figure:
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 8, "r": 12, "t": 30, "b": 8},
            "legend": {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom"},
            "xaxis": {"title": x_title, "automargin": True, "zeroline": False},
            "yaxis": {"title": y_title, "automargin": True, "zeroline": False},
            "dragmode": False,
        }
    )


def with_score_axis(chart: go.Figure, score: Score) -> go.Figure:
    """Return the chart with its y axis formatted for the score, which every trace must plot."""
    if not score.higher_is_better:
        return chart
    values, half = np.concatenate([trace.y for trace in chart.data]), LEAST_SPAN / 2
    middle = float(np.clip((values.min() + values.max()) / 2, half, 1 - half))
    ends = [middle - half, middle + half]
    return chart.update_yaxes(
        tickformat=".2~%" if score.is_share else ".3~f", autorangeoptions_include=ends
    )


def add_error_band(chart: go.Figure, x: np.ndarray, y: np.ndarray, error: np.ndarray) -> None:
    """Shade from `y - error` to `y + error`."""
    chart.add_scatter(
        x=np.append(x, x[::-1]),
        y=np.append(y + error, (y - error)[::-1]),
        fill="toself",
        fillcolor=faded(ACCENT, 0.18),
        mode="none",
        hoverinfo="skip",
        showlegend=False,
    )


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def pale(colour: str) -> str:
    """Return the colour half way to white, so that dark text shows on it in either theme."""
    return "#" + bytes((channel + 255) // 2 for channel in bytes.fromhex(colour[1:])).hex()


def named_ticks(names: list[str]) -> dict[str, Any]:
    """Return ticks that name positions 0, 1, 2…, so that alike or numeric names stay apart."""
    return {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False}


def show_chart(chart: go.Figure, **options: Any) -> Any:
    import streamlit as st  # The command line draws the same charts without it.

    return st.plotly_chart(with_clock_axes(chart), config={"displayModeBar": False}, **options)


def with_clock_axes(chart: go.Figure) -> go.Figure:
    """Return the chart with no date on an axis of times of day, which lie around `CLOCK_DAY`."""
    noon = np.datetime64(f"{CLOCK_DAY}12")
    for side, update in (("x", chart.update_xaxes), ("y", chart.update_yaxes)):
        plotted: Iterator[Any] = (getattr(trace, side, None) for trace in chart.data)
        moments = [each for each in plotted if getattr(each, "dtype", None) == "datetime64[us]"]
        if moments and not (abs(np.concatenate(moments) - noon) > np.timedelta64(1, "D")).any():
            update(tickformatstops=_CLOCK_TICKS, hoverformat="%H:%M:%S")
    return chart


def sample_of(n_points: int, most: int = MOST_POINTS) -> np.ndarray:
    """Return evenly spaced positions, both ends included."""
    return np.linspace(0, n_points - 1, min(n_points, most)).round().astype(np.int64)


def on_axis(values: np.ndarray, column: Column) -> np.ndarray:
    """Return encoded numbers or dates as plotly takes them."""
    if column.kind is not Kind.DATE:
        return values
    return np.round(values).astype("datetime64[us]")
