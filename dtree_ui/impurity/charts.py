"""Plot the impurity measures side by side."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.split_gains import Candidates
from dtree_core.model_selection.scores import Score, mean_and_se
from dtree_core.models.impurity import (
    CLASS_IMPURITIES,
    CRITERION_NAMES,
    class_shares,
    highest_impurity,
    impurity_range,
    shown_gain,
)
from dtree_core.models.wording import exact_text
from dtree_core.render.palette import class_colours
from dtree_core.text.phrases import counted, joined
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import (
    ACCENT,
    GREY,
    SECOND,
    THIRD,
    faded,
    figure,
    named_ticks,
    on_axis,
    sample_of,
    with_score_axis,
)

HEIGHT = 410
_LINES = {
    "gini": {"color": ACCENT},
    "entropy": {"color": SECOND, "dash": "dash"},
    "misclassification": {"color": THIRD, "dash": "dot"},
    "squared_error": {"color": ACCENT},
    "absolute_error": {"color": SECOND, "dash": "dash"},
}
_NAMES = {**CRITERION_NAMES, "misclassification": "Error"}
_BINS, _MOST_GROUPINGS, _MOST_IN_LEGEND = 40, 16, 4


def cut_label(candidates: Candidates, candidate: int) -> str:
    """Return the text for a candidate threshold."""
    column, cut = candidates.data.schema.features[candidates.feature], candidates.keys[candidate]
    if not np.isfinite(cut):
        return "known or blank"
    return f"after level {int(cut) + 1}" if column.is_categorical else exact_text(cut, column)


def _amount(data: Dataset) -> str:
    return "Rows" if data.schema.weight is None else "Weight"


def _shown_gains(candidates: Candidates, criterion: str) -> np.ndarray:
    scores = candidates.scores[criterion]
    return shown_gain(criterion, scores.parent, scores.gains)


def gains_over_histogram(candidates: Candidates, chosen: int) -> go.Figure:
    """Return a chart of each cut's gains, over a histogram of the column."""
    if candidates.members is not None:
        return _grouping_gains(candidates, candidates.members, chosen)
    column = candidates.data.schema.features[candidates.feature]
    values = candidates.data.columns[candidates.feature]
    # The cut between known and blank stands at the far right.
    cuts = np.minimum(candidates.keys, np.nanmax(values))
    marked = cuts[[chosen, *(scores.best for scores in candidates.scores.values())]]
    low, high = _window(values[~np.isnan(values)], marked)
    title = plotly_text(column.name, 60)
    if n_beyond := int(np.sum((values < low) | (values > high))):
        title = f"{title} ({counted(n_beyond, 'far row')} not drawn)"
    chart = figure(title, _amount(candidates.data), height=HEIGHT)
    _add_histogram(chart, candidates.data, candidates.feature, (values >= low) & (values <= high))
    inside = np.flatnonzero((cuts >= low) & (cuts <= high))
    for name, scores in candidates.scores.items():
        gains = _shown_gains(candidates, name)
        best = np.array([scores.best])[: int(gains.any())]
        shown = np.union1d(inside[sample_of(len(inside), 1500)], best)
        common = {"yaxis": "y2", "name": _NAMES[name], "legendgroup": name}
        chart.add_scatter(
            x=on_axis(cuts[shown], column),
            y=gains[shown],
            mode="lines+markers" if len(cuts) < 15 else "lines",
            line=_LINES[name],
            **common,
        )
        marker = {"symbol": "star", "size": 13, "color": _LINES[name]["color"]}
        chart.add_scatter(
            x=on_axis(cuts[best], column), y=gains[best], marker=marker, mode="markers",
            showlegend=False, cliponaxis=False, **common,
        )  # fmt: skip
    at = on_axis(cuts[[chosen, chosen]], column)
    chart.add_shape(type="line", x0=at[0], x1=at[1], y0=0, y1=1, yref="paper", line_color=GREY)
    if column.is_categorical:
        chart.update_xaxes(named_ticks([plotly_text(level, 14) for level in column.levels]))
    return chart.update_layout(
        barmode="stack",
        legend={"traceorder": "normal", "font_size": 11},
        yaxis={"side": "right", "showgrid": False},
        yaxis2={
            "title": "Gain (★ best)",
            "overlaying": "y",
            "rangemode": "tozero",
            "tickmode": "auto",
        },
    )


def _window(values: np.ndarray, marked: np.ndarray) -> tuple[float, float]:
    """Return the range to draw, without a long tail that would squeeze the rest into a corner."""
    low, high = np.percentile(values, [3, 97])
    reach = (high - low) / 10
    low, high = min(low, marked.min()) - reach, max(high, marked.max()) + reach
    return (low, high) if reach > 0 and high - low < np.ptp(values) / 2 else (-np.inf, np.inf)


def _add_histogram(chart: go.Figure, data: Dataset, feature: int, known: np.ndarray) -> None:
    values, column = data.columns[feature][known], data.schema.features[feature]
    centres, bins = np.unique(values, return_inverse=True)
    # Bars are as wide as the least gap between two of them, which must not be a hair's breadth.
    if len(centres) > _BINS or np.ptp(centres) > 2 * _BINS * np.diff(centres).min(initial=np.inf):
        edges = np.linspace(centres[0], centres[-1], _BINS + 1)
        centres, bins = (edges[1:] + edges[:-1]) / 2, np.searchsorted(edges[1:-1], values)
    names = data.schema.class_names or [_amount(data)]
    colours = class_colours(data.schema) or [GREY]
    for k, (name, colour) in enumerate(zip(names, colours, strict=True)):
        weights = data.weights[known] * (data.y[known] == k if data.n_classes else 1)
        if weights.any():
            chart.add_bar(
                x=on_axis(centres, column),
                y=np.bincount(bins, weights, len(centres)),
                name=plotly_text(name, 14),
                marker_color=faded(colour, 0.55),
                showlegend=len(names) <= _MOST_IN_LEGEND,
            )


def _side_text(own: list[str], others: list[str]) -> str:
    if 0 < len(others) < len(own) - 1:
        return f"All but {len(others)}: {joined(others, most=3)}"
    return f"{len(own)}: {joined(own, most=3)}" if len(own) > 2 else joined(own)


def _grouping_gains(candidates: Candidates, members: np.ndarray, chosen: int) -> go.Figure:
    """Return a chart of each grouping's gains, beside the classes that it sends left."""
    data, first = candidates.data, next(iter(candidates.scores))
    levels = np.array(data.schema.features[candidates.feature].levels, dtype=object)
    order = np.argsort(-candidates.scores[first].gains, kind="stable")[:_MOST_GROUPINGS].tolist()
    order = list(dict.fromkeys([*order, chosen, *(v.best for v in candidates.scores.values())]))
    present = levels[candidates.keys.astype(int)]
    lefts = [_side_text(present[members[i]].tolist(), present[~members[i]].tolist()) for i in order]
    chart = figure("Gain (★ best)", "Left side", height=max(HEIGHT, 80 + 22 * len(order)))
    for name, scores in candidates.scores.items():
        best = np.equal(order, scores.best) & scores.gains.any()
        marker = {"symbol": np.where(best, "star", "circle"), "size": np.where(best, 14, 8)}
        chart.add_scatter(
            x=_shown_gains(candidates, name)[order],
            y=np.arange(len(order)),
            mode="markers",
            name=_NAMES[name],
            marker={**marker, "color": _LINES[name]["color"], "opacity": 0.85},
            hoverinfo="x+name",
            cliponaxis=False,
        )
    counts = np.array(
        [candidates.sides(i, first)[0].class_weights() for i in order] if data.n_classes else []
    )
    for k, colour in enumerate(class_colours(data.schema)):
        chart.add_bar(
            x=counts[:, k],
            orientation="h",
            xaxis="x2",
            name=plotly_text(data.schema.class_names[k], 14),
            marker_color=faded(colour, 0.6),
            showlegend=data.n_classes <= _MOST_IN_LEGEND,
        )
    row = order.index(chosen)
    band = {"fillcolor": faded(GREY, 0.15), "line_width": 0, "layer": "below"}
    chart.add_shape(type="rect", xref="paper", x0=0, x1=1, y0=row - 0.5, y1=row + 0.5, **band)
    chart.update_yaxes(named_ticks([plotly_text(left, 26) for left in lefts]), autorange="reversed")
    return chart.update_layout(
        barmode="stack",
        legend={"traceorder": "normal", "font_size": 11},
        xaxis={"domain": [0, 0.66 if data.n_classes else 1], "rangemode": "tozero"},
        xaxis2={"domain": [0.72, 1], "title": f"Its {_amount(data).lower()}", "anchor": "y"},
    )


def impurity_curves(candidates: Candidates, chosen: int, *, scaled: bool) -> go.Figure:
    """Return a chart of impurity by one class's share, marking the node and the cut's two sides."""
    rows, n_classes = candidates.data, candidates.data.n_classes
    if (k := rows.schema.positive) is None:
        k = 1 if n_classes == 2 else int(np.argmax(rows.class_weights()))
    chart = figure(
        f"Share of {plotly_text(rows.schema.class_names[k], 30)}", "Impurity", height=HEIGHT
    )
    x = np.union1d(np.linspace(0, 1, 101), [1 / n_classes])
    for name, measure in CLASS_IMPURITIES.items():
        weights = np.array(
            [part.class_weights() for part in (rows, *candidates.sides(chosen, name))]
        )
        top = highest_impurity("gini" if scaled else name, n_classes)
        scale, colour = top / highest_impurity(name, n_classes), _LINES[name]["color"]
        least, most = (scale * curve for curve in impurity_range(name, x, n_classes))
        chart.add_scatter(
            x=x, y=least, mode="lines", line_width=0, showlegend=False, hoverinfo="skip"
        )
        chart.add_scatter(
            x=x, y=most, name=_NAMES[name], line=_LINES[name], fill="tonexty",
            fillcolor=faded(colour, 0.1 * (n_classes > 2)), hoverinfo="skip",
        )  # fmt: skip
        chart.add_scatter(
            x=(shares := class_shares(weights)[:, k]),
            y=scale * measure(weights),
            mode="markers+text" if name == "entropy" else "markers",
            text=["Node", "Left", "Right"],
            textposition=["top center", *(_clear_of_curve(s - 1 / n_classes) for s in shares[1:])],
            marker={"color": colour, "size": [11, 8, 8], "symbol": ["circle", "square", "diamond"]},
            name=_NAMES[name],
            showlegend=False,
            cliponaxis=False,
        )
    chart.update_xaxes(tickformat=".0%", range=[-0.1, 1.1])
    chart.update_yaxes(
        range=[0, 1.15 * highest_impurity("gini" if scaled else "entropy", n_classes)]
    )
    return chart.update_layout(legend={"traceorder": "normal", "font_size": 11})


def _clear_of_curve(from_peak: float) -> str:
    if abs(from_peak) < 0.2:
        return "bottom center"
    return "middle left" if from_peak < 0 else "middle right"


def error_curves(rows: Dataset) -> go.Figure:
    """Return a chart of a node's error for each answer that it could give."""
    shown = sample_of(rows.n_rows)
    y, weights = rows.y[shown], rows.weights[shown]
    low, high = np.percentile(y, [3, 97])
    answers = np.linspace(low, high, 161)
    misses = np.abs(answers[:, None] - y)
    chart = figure("The node's answer", "Error", height=HEIGHT)
    for name, centre, power in (("squared_error", "mean", 2), ("absolute_error", "median", 1)):
        errors = np.average(misses**power, axis=1, weights=weights) ** (1 / power)
        least = [int(np.argmin(errors))]
        chart.add_scatter(x=answers, y=errors, name=_NAMES[name], line=_LINES[name])
        chart.add_scatter(
            x=answers[least], y=errors[least], mode="markers+text", text=[centre],
            textposition="top center", marker_color=_LINES[name]["color"], showlegend=False,
            hoverinfo="skip",
        )  # fmt: skip
    return chart


def scores_by_depth(by_fold: dict[str, np.ndarray], score: Score, depth: int) -> go.Figure:
    """Return a chart of each criterion's cross-validated score at each depth."""
    chart = figure("Depth", f"{score.label}, cross-validated", height=290)
    for name, scores in by_fold.items():
        mean, error = mean_and_se(scores)
        chart.add_scatter(
            x=np.arange(1, len(mean) + 1),
            y=mean,
            error_y={"array": error, "thickness": 1, "width": 2},
            name=_NAMES[name],
            line=_LINES[name],
        )
    chart.add_vline(depth, line={"color": GREY, "width": 1}).update_xaxes(dtick=1)
    return with_score_axis(chart, score)
