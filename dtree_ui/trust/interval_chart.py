"""Plot each leaf's figure with its interval."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.inspection.intervals import Estimates
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import ACCENT, GREY, THIRD, TOO_FEW, figure, named_ticks


def leaf_intervals(
    labels: list[str], train: Estimates, test: Estimates, fails: np.ndarray, axis: str, rates: bool
) -> go.Figure:
    """Return a chart of each leaf's interval on the test rows, beside its training figure."""
    chart = figure(plotly_text(axis, 70), height=110 + 22 * len(labels))
    lines, style = np.arange(len(labels)), ".1%" if rates else ",.4~r"
    is_small = np.isnan(test.low) & ~fails
    for name, colour, symbol, chosen in (
        ("Test rows, with 95% interval", ACCENT, "circle", ~fails & ~is_small),
        ("Test rows that contradict the leaf", THIRD, "x", fails),
        (*TOO_FEW, is_small & ~np.isnan(test.value)),
    ):
        own = test.take(chosen)
        above, below = own.high - own.value, own.value - own.low
        chart.add_scatter(
            x=own.value,
            y=lines[chosen],
            error_x={"array": above, "arrayminus": below, "width": 0, "color": colour},
            marker={"color": colour, "size": 9, "symbol": symbol},
            name=name,
        )
    marker = {"color": GREY, "size": 11, "symbol": "diamond-open", "line_width": 2}
    chart.add_scatter(x=train.value, y=lines, marker=marker, name="Training rows")
    chart.update_traces(mode="markers", hovertemplate=f"%{{x:{style}}}")
    ticks = named_ticks([plotly_text(label, 28) for label in labels])
    chart.update_yaxes(**ticks, range=[len(labels) - 0.5, -0.5])
    return chart.update_xaxes(tickformat=".3~%" if rates else None, showgrid=True)
