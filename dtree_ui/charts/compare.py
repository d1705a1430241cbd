"""Score against size, one point per model."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dtree_core.selection.scores import Score
from dtree_ui.charts.style import ACCENT, GREY, THIRD, figure


def score_against_size(board: pd.DataFrame, score: Score, baseline: float) -> go.Figure:
    """Points carry their rank in the leaderboard, since names would overlap."""
    board = board.assign(rank=np.arange(1, len(board) + 1)).dropna(subset="cv_score")
    chart = figure("Size: leaves, rules or terms", f"{score.label}, cross-validated", height=330)
    style = ".1%" if score.higher_is_better else ".4~g"
    for name, colour, best in (("Best for its size", ACCENT, True), ("Others", GREY, False)):
        rows = board[board["trade_off"] == best].sort_values("size")
        chart.add_scatter(
            x=rows["size"].clip(lower=1),
            y=rows["cv_score"],
            error_y={"array": rows["cv_se"], "thickness": 1, "width": 0, "color": colour},
            text=rows["rank"],
            textfont={"color": "white", "size": 11},
            customdata=rows["model"],
            hovertemplate=f"%{{customdata}}<br>%{{y:{style}}}, size %{{x}}<extra></extra>",
            mode="markers+text+lines" if best else "markers+text",
            marker={"color": colour, "size": 18},
            line={"width": 1},
            name=name,
        )
    simplest = board[board["simplest"]]
    ring = {"symbol": "circle-open", "size": 27, "color": THIRD, "line": {"width": 2}}
    chart.add_scatter(
        x=simplest["size"].clip(lower=1), y=simplest["cv_score"], mode="markers", marker=ring,
        name="Smallest as good as the best", hoverinfo="skip",
    )  # fmt: skip
    chart.add_hline(
        baseline, line={"color": GREY, "dash": "dot", "width": 1}, annotation_text="Baseline"
    )
    ticks = [m * 10**p for p in range(7) for m in (1, 2, 5)]
    chart.update_xaxes(type="log", tickvals=ticks)
    return chart.update_yaxes(tickformat=".1~%" if score.higher_is_better else "")
