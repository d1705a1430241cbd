"""Plot each model's score against its size."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import score_text
from dtree_ui.compare.label_placement import label_offsets
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import (
    ACCENT,
    GREY,
    LEAST_SPAN,
    THIRD,
    faded,
    figure,
    with_score_axis,
)
from dtree_ui.widgets.yardstick import LINE, yardstick_name

#: In pixels.
HEIGHT, DOT, RING = 410, 9, 19
#: The sizes that the plot may have, under a legend of one line or, if narrow, of four or two.
PLOTS = np.array(
    [(width, HEIGHT - 97) for width in np.geomspace(500, 1800, 12)]
    + [
        (width, height)
        for width in np.geomspace(250, 700, 8)
        for height in (HEIGHT - 154, HEIGHT - 116)
    ]
)


def score_against_size(
    board: pd.DataFrame,
    score: Score,
    baseline: float,
    yardstick: float | None = None,
    *,
    has_errors: bool = True,
) -> go.Figure:
    """Return a chart with one point for each model of the leaderboard.

    Points are labelled with their rank in the leaderboard, since names would overlap.
    """
    board = board.assign(rank=np.arange(1, len(board) + 1)).dropna(subset="cv_score")
    board["hover"] = [
        f"{row.rank}. {plotly_text(row.model)}: {score_text(row.cv_score, score)}, size {row.size}"
        for row in board.itertuples()
    ]
    board["size"] = board["size"].clip(lower=1)
    board["place"] = board.groupby(["size", board["cv_score"].round(12)], sort=False).ngroup()
    board["hover"] = board.groupby("place")["hover"].transform("<br>".join)
    chart = figure("Size: leaves, rules or terms", f"{score.label}, cross-validated", height=HEIGHT)
    for name, colour, best in (("Best for its size", ACCENT, True), ("Others", GREY, False)):
        rows = board[board["trade_off"] == best].sort_values("size")
        bars = {"thickness": 1, "width": 0, "color": faded(colour, 0.35)}
        chart.add_scatter(
            x=rows["size"],
            y=rows["cv_score"],
            error_y={"array": rows["cv_se"], **bars},
            hovertext=rows["hover"],
            hoverinfo="text",
            mode="markers+lines" if best else "markers",
            marker={"color": colour, "size": DOT},
            line={"width": 1},
            name=name,
            zorder=int(best),
        )
    simplest = board[board["simplest"]]
    chosen = "Smallest within 1 SE" if has_errors else "Best"
    ring = {"symbol": "circle-open", "size": RING - 2, "color": THIRD, "line": {"width": 2}}
    chart.add_scatter(
        x=simplest["size"], y=simplest["cv_score"], mode="markers", marker=ring, hoverinfo="skip",
        name=f"{chosen}: #{simplest['rank'].iloc[0]}", zorder=1,
    )  # fmt: skip
    across = _padded(np.log10(board["size"].to_numpy()), 0.5)
    up = _score_range(board, score, baseline, yardstick)
    _label_points(chart, board, np.array([across, up]))
    ticks = [m * 10**p for p in range(7) for m in (1, 2, 5)]
    chart.update_xaxes(type="log", tickvals=ticks, range=across).update_layout(
        margin={"t": 34, "b": 54}
    )
    with_score_axis(chart, score).update_yaxes(range=up)
    name = f"Baseline {plotly_text(score_text(baseline, score))}"
    _add_level(chart, name, baseline, {"color": GREY, "dash": "dot", "width": 1}, up)
    if yardstick is not None:
        _add_level(chart, yardstick_name(yardstick, score), yardstick, LINE, up)
    return chart.update_layout(legend_font_size=11)


def _padded(values: np.ndarray, least_span: float) -> tuple[float, float]:
    middle, half = (values.min() + values.max()) / 2, 0.62 * max(np.ptp(values), least_span)
    return middle - half, middle + half


def _score_range(
    board: pd.DataFrame, score: Score, baseline: float, yardstick: float | None
) -> tuple[float, float]:
    """Return the axis's range, without a baseline so far away that it would squeeze the models."""
    ends = np.append(board["cv_score"] - board["cv_se"], board["cv_score"] + board["cv_se"])
    ends = ends if yardstick is None else np.append(ends, yardstick)
    least = LEAST_SPAN * (1 if score.higher_is_better else ends.max() or 1)
    if np.ptp([*ends, baseline]) <= 1.5 * max(np.ptp(ends), least):
        ends = np.append(ends, baseline)
    low, high = _padded(ends, least)
    if score.higher_is_better:  # Only the labels' room lies above a perfect score.
        excess = max(high - 1 - (high - low) / 10, 0)
        return low - excess, high - excess
    return low, high


def _label_points(chart: go.Figure, board: pd.DataFrame, ranges: np.ndarray) -> None:
    """Label each point with its rank.

    Models at one place share a label. The ringed one comes first, and in the ring's colour.
    """
    places = board.sort_values("simplest", ascending=False, kind="stable")
    ranks = places.groupby("place", sort=False)["rank"]
    texts = [", ".join(map(str, each)) for _, each in ranks]
    places = places.drop_duplicates("place")
    points = np.column_stack([np.log10(places["size"]), places["cv_score"]])
    radii = np.where(places["simplest"], RING, DOT) / 2
    offsets = label_offsets((points - ranges[:, 0]) / np.ptp(ranges, axis=1), radii, texts, PLOTS)
    first, comma, others = texts[0].partition(",")
    texts[0] = f'<b><span style="color:{THIRD}">{first}</span></b>{comma}{others}'
    for (x, y), (right, up), radius, text in zip(points, offsets, radii, texts, strict=True):
        chart.add_annotation(
            x=x, y=y, ax=right, ay=-up, text=text, font_size=13, standoff=radius, borderpad=0,
            borderwidth=0, arrowwidth=1, arrowhead=0, arrowcolor=GREY,
        )  # fmt: skip


def _add_level(
    chart: go.Figure, text: str, level: float, line: dict, up: tuple[float, float]
) -> None:
    if up[0] <= level <= up[1]:
        chart.add_hline(level, line=line)
    else:
        text += ", below this chart" if level < up[0] else ", above this chart"
        line = line | {"width": 0}
    # It is named in the legend, where it can cover no point.
    chart.add_scatter(x=[None], y=[None], mode="lines", line=line, name=text)
