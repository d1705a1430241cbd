"""Plot the refits, permutation importance and the learning curve."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dtree_core.model_selection.scores import Score, mean_and_se
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.schema import Column
from dtree_core.trust.learning_curve import LearningCurve
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import (
    ACCENT,
    GREY,
    SECOND,
    THIRD,
    add_error_band,
    figure,
    named_ticks,
    on_axis,
    with_score_axis,
)

HEIGHT = 340
MOST_COLUMNS = 12
_N_BINS = 40


def _by_column(names: pd.Index, x_title: str) -> go.Figure:
    chart = figure(x_title, height=min(HEIGHT, 110 + 34 * len(names)))
    ticks = named_ticks([plotly_text(name, 26) for name in names])
    chart.update_yaxes(**ticks, range=[len(names) - 0.5, -0.5])
    return chart.update_xaxes(showgrid=True)


def _bars(values: pd.Series, name: str, colour: str, style: str) -> go.Bar:
    return go.Bar(
        x=values.to_numpy(),
        y=np.arange(len(values)),
        orientation="h",
        name=name,
        marker_color=colour,
        customdata=[plotly_text(column) for column in values.index],
        hovertemplate=f"%{{customdata}}: %{{x:{style}}}",
    )


def column_use(shares: pd.DataFrame, *, has_roots: bool) -> go.Figure:
    """Return a chart of the share of the refits that use each column."""
    chart = _by_column(shares.index, "Share of the refits")
    chart.add_trace(_bars(shares["used"], "Use the column", ACCENT, ".0%"))
    if has_roots:
        chart.add_trace(_bars(shares["at_root"], "Start with it", SECOND, ".0%"))
    return chart.update_xaxes(tickformat=".0%", range=[0, 1.02]).update_layout(showlegend=True)


def cut_histogram(
    cuts: np.ndarray, own: list[float], values: np.ndarray, column: Column
) -> go.Figure:
    """Return a histogram of the refits' cuts. The bulk of the column's `values` sets the axis."""
    ends = [*cuts, *own, *np.nanquantile(values, [0.01, 0.99])]
    low, high = min(ends), max(ends)
    counts, edges = np.histogram(cuts, _N_BINS, (low, high if high > low else low + 1))
    chart = figure(plotly_text(column.name, 50), "Cuts", height=HEIGHT - 56)
    middles = on_axis((edges[:-1] + edges[1:]) / 2, column)
    chart.add_bar(x=middles, y=counts, name="The refits' cuts", marker_color=ACCENT, hoverinfo="y")
    if own:
        chart.add_scatter(
            x=on_axis(np.array(own), column),
            y=np.full(len(own), -0.06 * counts.max()),
            mode="markers",
            marker={"symbol": "triangle-up", "size": 12, "color": THIRD},
            name="This model's",
            hoverinfo="x",
        )
    if column.is_categorical:
        ticks = named_ticks([plotly_text(level, 16) for level in column.levels])
        chart.update_xaxes(**ticks, range=[-0.5, len(column.levels) - 0.5])
    return chart.update_layout(bargap=0.05, showlegend=True)


def row_histogram(
    amounts: np.ndarray, weights: np.ndarray, title: str, *, shares: bool
) -> go.Figure:
    """Return a histogram of one amount for each row, by the rows' weight."""
    top = 1.0 if shares and amounts.max() > 0.5 else amounts.max() or 1.0
    totals, edges = np.histogram(amounts, 20, (0, top), weights=weights / weights.sum())
    chart = figure(plotly_text(title, 80), "Share of the rows", height=HEIGHT)
    middles = (edges[:-1] + edges[1:]) / 2
    chart.add_bar(x=middles, y=totals, marker_color=ACCENT, hovertemplate="%{y:.1%}<extra></extra>")
    chart.update_xaxes(tickformat=".3~%" if shares else None).update_yaxes(tickformat=".0%")
    return chart.update_layout(bargap=0.05, margin_t=10)


def permutation_importance(table: pd.DataFrame, score: Score) -> go.Figure:
    """Return a chart of what shuffling each column costs, with its interval."""
    change = "Fall" if score.higher_is_better else "Rise"
    unit, factor = (", in points", 100) if score.is_share else ("", 1)
    chart = _by_column(table.index, f"{change} in {in_sentence(score.label)}{unit}")
    bars = _bars(table["loss"] * factor, "When shuffled, with 95% interval", ACCENT, ".3~r")
    bars.error_x = {
        "array": table["spread"].replace(np.inf, np.nan) * factor,
        "color": THIRD,
        "width": 3,
    }
    return chart.add_trace(bars).update_layout(showlegend=True).update_xaxes(zeroline=True)


def training_importance(table: pd.DataFrame, measure: str) -> go.Figure:
    """Return a chart of each column's importance on the training rows."""
    chart = _by_column(table.index, f"Share of {measure}")
    chart.add_trace(_bars(table["own"], "On the training rows", GREY, ".1%"))
    return chart.update_xaxes(tickformat=".0%").update_layout(showlegend=True)


def learning(curve: LearningCurve, score: Score, baseline: float) -> go.Figure:
    chart, x = figure("Rows learnt from", score.label, height=HEIGHT), curve.n_rows.round()
    held, error = mean_and_se(curve.held[score.key])
    add_error_band(chart, x, held, error)
    band = ", ± 1 standard error" * (len(curve.held[score.key]) > 1)
    for name, values, line in (
        ("Baseline", np.full(len(x), baseline), {"color": GREY, "dash": "dot", "width": 1}),
        ("Training", curve.trained[score.key].mean(axis=0), {"color": GREY, "dash": "dash"}),
        (f"Cross-validation{band}", held, {"color": ACCENT, "width": 2.5}),
    ):
        chart.add_scatter(
            x=x,
            y=values,
            name=name,
            mode="lines+markers" if values is held else "lines",
            line=line,
            text=[plotly_text(score_text(value, score)) for value in values],
            hoverinfo="x+text",
        )
    return with_score_axis(chart, score).update_xaxes(rangemode="tozero", tickformat=",")
