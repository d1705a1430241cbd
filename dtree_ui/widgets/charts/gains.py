"""Plot what a budget reaches, and what a cut-off costs."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.decisions.cost_plan import CostPlan
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.notes import about_text
from dtree_core.decisions.rate_plan import RatePlan, rates
from dtree_core.models.decision import cutoff_text
from dtree_core.reports.account import Account
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import share_text
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import (
    ACCENT,
    GREY,
    SECOND,
    THIRD,
    TOO_FEW,
    faded,
    figure,
    named_ticks,
)

HEIGHT, MOST_BARS = 330, 12
_GUIDE = {"color": GREY, "dash": "dot", "width": 1.5}
_LINE = {"color": ACCENT, "width": 2.5}
_SHARES = {"tickformat": ".0%", "range": [-0.01, 1.02]}
_ACTED = "Past rows acted on, best first"


def outcome_chart(account: Account) -> go.Figure | None:
    """Return the picture of a plan, or None if no past row has the class of interest."""
    plan = account.plan
    if isinstance(plan, CostPlan):
        return cost_by_cutoff(plan) if plan.has_cutoff else against_single_answers(plan)
    if isinstance(plan, RatePlan):
        return rates_by_cutoff(plan) if plan.analysis.has_gains else None
    if plan.analysis.positive is None:
        return segment_means(plan.analysis)
    return gains(account) if plan.analysis.has_gains else None


def gains(account: Account) -> go.Figure:
    """Return the cumulative gains, with the budget marked: in counts for a list, or else shares."""
    curve, shares, listed = account.gains, account.curve_shares, account.listed
    name = plotly_text(f"“{account.analysis.class_name}”", 26)
    if listed:
        unit = "Open rows" if listed.rows.counts is None else "Weight of open rows"
        chart = figure(f"{unit} acted on, best first", f"Expected {name} reached", height=HEIGHT)
        wide, high, style = curve.weight[-1], curve.amount[-1], ",.0f"
    else:
        chart = figure(_ACTED, f"Share of {name} reached", height=HEIGHT)
        wide, high, style = 1, 1, ".0%"
    own, *reached = high * np.nan_to_num(curve.gain_within([account.share, *shares]))
    hover = f"%{{x:{style}}} reach %{{y:{style}}}<extra></extra>"
    chart.add_scatter(x=wide * shares, y=reached, line=_LINE, name="The model", hovertemplate=hover)
    chart.add_scatter(x=[0, wide], y=[0, high], line=_GUIDE, name="At random", hoverinfo="skip")
    text = about_text(own) if listed else share_text(own)
    place = "bottom left" if account.share > 0.9 else "bottom right"
    _mark(chart.update_traces(mode="lines"), wide * account.share, own, text, "Budget", place)
    if listed:
        return chart.update_xaxes(range=[-0.01 * wide, 1.02 * wide]).update_yaxes(
            rangemode="tozero"
        )
    return chart.update_xaxes(_SHARES).update_yaxes(_SHARES)


def segment_means(analysis: GainsAnalysis) -> go.Figure:
    """Return a chart of each segment's mean and its interval, over the middle 80% of its rows."""
    table = analysis.table.head(MOST_BARS)
    n_segments, lines = len(analysis.table), np.arange(len(table))
    side = (
        "Segment"
        if n_segments == len(table)
        else f"Segment: the first {len(table)} of {n_segments:,}"
    )
    chart = figure(plotly_text(analysis.rows.schema.answer_name, 60), side, height=HEIGHT)
    chart.add_bar(
        base=table["most_low"],
        x=table["most_high"] - table["most_low"],
        y=lines,
        orientation="h",
        marker_color=faded(SECOND, 0.3),
        name="Middle 80% of rows",
        showlegend=bool(table["most_low"].notna().any()),
        hoverinfo="skip",
    )
    for name, colour, symbol, own in (
        ("Mean, with 95% interval", ACCENT, "circle", table[table["low"].notna()]),
        (*TOO_FEW, table[table["low"].isna() & table["rate"].notna()]),
    ):
        above, below = own["high"] - own["rate"], own["rate"] - own["low"]
        chart.add_scatter(
            x=own["rate"],
            y=own.index,
            error_x={"array": above, "arrayminus": below, "width": 0, "color": colour},
            mode="markers",
            marker={"color": colour, "size": 9, "symbol": symbol},
            name=name,
            showlegend=len(own) > 0,
            hovertemplate="%{x:,.4~r}<extra></extra>",
        )
    ticks = named_ticks([plotly_text(each, 28) for each in analysis.segments.labels[: len(table)]])
    return chart.update_yaxes(**ticks, range=[len(table) - 0.5, -0.5]).update_xaxes(showgrid=True)


def cost_by_cutoff(plan: CostPlan) -> go.Figure:
    """Return a chart of the cost or the earnings per row at each cut-off."""
    analysis, is_gain = plan.analysis, plan.goal.basis == "action"
    sign, name = -1 if is_gain else 1, plotly_text(analysis.segments.estimate_name, 44)
    chart = figure(
        f"Cut-off: {name}", "Earned per row" if is_gain else "Cost per row", height=HEIGHT
    )
    cutoffs = np.unique([*np.linspace(0, 1, 401), plan.cutoff or 0])
    reporting = analysis.rows_name.capitalize()
    for label, steps, line in (
        (reporting, analysis.gains_by_row, _LINE),
        ("Cross-validation", analysis.out_of_fold, {"color": SECOND, "width": 1.5}),
    ):
        costs = sign * plan.curve(steps)[steps.steps_from(cutoffs)]
        chart.add_scatter(x=cutoffs, y=costs, line=line, name=label)
    on_none, on_all = sign * plan.curve(analysis.gains_by_row)[[0, -1]]
    chart.add_scatter(x=[0, 1], y=[on_all] * 2, line=_GUIDE, name="Everyone")
    chart.add_scatter(x=[0, 1], y=[on_none] * 2, line=_GUIDE | {"dash": "dash"}, name="No one")
    chart.update_traces(mode="lines", hovertemplate="From %{x:.1%}: %{y:.3~r}")
    if plan.decision and plan.cutoff is not None:
        name = plotly_text(f"Cut-off {cutoff_text(plan.cutoff)}")  # Curves would cross a label.
        _mark(chart, plan.cutoff, sign * plan.cost, "", name)
    return chart.update_xaxes(_SHARES)


def rates_by_cutoff(plan: RatePlan) -> go.Figure:
    """Return a chart of the sensitivity and the precision on past rows, at each cut-off."""
    analysis, steps = plan.analysis, plan.analysis.gains_by_row
    name = plotly_text(analysis.segments.estimate_name, 44)
    reporting = f"On the {analysis.rows_name}"
    chart = figure(f"Cut-off: {name}", reporting, height=HEIGHT)
    cutoffs = np.unique([*np.linspace(0, 1, 401), plan.cutoff or 0])
    for measure, values in rates(steps).items():
        line = _LINE if measure == plan.measure else {"color": SECOND, "width": 1.5}
        shown = values[steps.steps_from(cutoffs)]
        chart.add_scatter(x=cutoffs, y=shown, line=line, name=measure.capitalize())
    chart.add_scatter(x=[0, 1], y=[plan.wanted] * 2, line=_GUIDE, name="Wanted")
    chart.update_traces(mode="lines", hovertemplate="From %{x:.1%}: %{y:.1%}")
    if plan.cutoff is not None and (reached := plan.reported[plan.measure]):
        label = plotly_text(f"Cut-off {cutoff_text(plan.cutoff)}")
        _mark(chart, plan.cutoff, reached.value, "", label)
    return chart.update_xaxes(_SHARES).update_yaxes(_SHARES)


def against_single_answers(plan: CostPlan) -> go.Figure:
    """Return a chart of the decision's cost, beside the cheapest ways to always give one class."""
    alone, names = plan.one_answer_costs, plan.analysis.rows.schema.class_names
    cheapest = np.argsort(alone, kind="stable")[: MOST_BARS - 1]
    costs = [plan.cost, *alone[cheapest]]
    labels = ["The decision", *(f"Always {plotly_text(names[k], 24)}" for k in cheapest)]
    chart = figure("Cost per row", height=110 + 30 * len(costs))
    chart.add_bar(
        x=costs,
        orientation="h",
        marker_color=[ACCENT, *[GREY] * len(cheapest)],
        text=[number_text(cost) for cost in costs],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return chart.update_yaxes(named_ticks(labels), autorange="reversed").update_layout(margin_r=44)


def _mark(
    chart: go.Figure, x: float, y: float, text: str, name: str, place: str = "bottom right"
) -> None:
    chart.add_scatter(
        x=[x],
        y=[y],
        mode="markers+text",
        marker={"color": THIRD, "size": 11},
        text=[plotly_text(text)],
        textposition=place,
        textfont={"size": 14, "weight": "bold", "color": THIRD},
        cliponaxis=False,
        name=name,
        hoverinfo="skip",
    )
