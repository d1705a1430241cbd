"""Plot each group's figures with their intervals, in a panel for each figure."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.text.phrases import counted, shortened
from dtree_core.trust.groups import GroupComparison
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import ACCENT, GREY, THIRD, TOO_FEW, figure, named_ticks


def group_intervals(comparison: GroupComparison) -> go.Figure:
    """Return a chart with a line for each group, on which gaps beyond chance stand out."""
    n_groups, n_panels = len(comparison.names), len(comparison.figures)
    chart = figure(height=130 + 28 * n_groups)
    chart.set_subplots(1, n_panels, shared_yaxes=True, horizontal_spacing=0.04)
    in_legend: set[str] = set()
    for panel, (key, own) in enumerate(comparison.figures.items(), 1):
        differs, is_small = comparison.beyond_chance(key), np.isnan(own.p_value)
        is_share = comparison.is_share(key)
        kinds = (
            ("Gap beyond chance", THIRD, "diamond", differs),
            ("Could be chance", ACCENT, "circle", ~differs & ~is_small),
            (*TOO_FEW, is_small & ~np.isnan(own.value)),
        )
        for rank, (name, colour, symbol, chosen) in enumerate(kinds):
            if not chosen.any():
                continue
            above, below = (own.high - own.value)[chosen], (own.value - own.low)[chosen]
            chart.add_scatter(
                x=own.value[chosen],
                y=np.flatnonzero(chosen),
                error_x={"array": above, "arrayminus": below, "width": 0, "color": colour},
                mode="markers",
                marker={"color": colour, "size": 10, "symbol": symbol},
                hovertemplate=f"%{{x:{'.1%' if is_share else ',.4~r'}}}<extra></extra>",
                name=name,
                legendrank=rank,
                showlegend=name not in in_legend,
                row=1,
                col=panel,
            )
            in_legend.add(name)
        chart.add_scatter(
            x=[own.overall] * 2,
            y=[-0.5, n_groups - 0.5],
            mode="lines",
            line={"color": GREY, "dash": "dot", "width": 1.5},
            hoverinfo="skip",
            name="All groups",
            showlegend=panel == 1,
            row=1,
            col=panel,
        )
        chart.update_xaxes(
            title=comparison.label(key),
            tickformat=".3~%" if is_share else None,
            tickangle=0,
            nticks=5,
            showgrid=True,
            zeroline=False,
            automargin=True,
            col=panel,
        )
    labels = [
        plotly_text(f"{shortened(name, 34)} · {counted(int(n_rows), 'row')}", 60)
        for name, n_rows in zip(comparison.names, comparison.n_rows, strict=True)
    ]
    chart.update_layout(legend_itemclick=False, legend_itemdoubleclick=False)
    return chart.update_yaxes(**named_ticks(labels), range=[n_groups - 0.5, -0.5], zeroline=False)
