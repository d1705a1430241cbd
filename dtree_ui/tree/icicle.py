"""Plot a whole tree as nested boxes, each as wide as its rows or their weight."""

import numpy as np
import plotly.graph_objects as go

from dtree_core.models.conditions import edge_condition
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, condition_text
from dtree_core.render.cards import Cards
from dtree_core.text.phrases import counted
from dtree_ui.text import plotly_text
from dtree_ui.widgets.charts.style import figure, pale

#: The largest nodes. The rest would be under a pixel wide.
MOST_BOXES = 1500


def icicle(tree: Tree) -> go.Figure:
    cards, n_rows, sizes = Cards(tree), tree.figures.n_rows, tree.figures.real_size
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_BOXES])
    shown = shown[sizes[shown] > 0]
    below = np.bincount(tree.parent[shown[1:]], sizes[shown[1:]], tree.n_nodes)
    tests = [
        tree.name_of(node)
        or (
            condition_text(edge_condition(tree, node), tree.schema, most=3)
            if node
            else "Training rows"
        )
        for node in shown
    ]
    answers = [answer_text(tree.node_answers[node], tree.schema) for node in shown]
    rates = [f"<br>{plotly_text(r.text, 60)}" if (r := cards.rate(node)) else "" for node in shown]
    chart = figure(height=int(np.clip(70 * (tree.depth + 1), 200, 620)))
    chart.add_icicle(
        ids=shown.astype(str),
        parents=["", *tree.parent[shown[1:]].astype(str)],
        values=(sizes - below)[shown].clip(0),
        labels=[plotly_text(test, 40) for test in tests],
        text=[plotly_text(answer, 20) for answer in answers],
        hovertext=[
            f"{plotly_text(test, 120)}<br>{counted(n_rows[node], 'row')}: {plotly_text(answer)}"
            + rate
            for test, answer, rate, node in zip(tests, answers, rates, shown, strict=True)
        ],
        hoverinfo="text",
        marker_colors=[pale(cards.colour_of(tree.node_answers[node])) for node in shown],
        tiling={"orientation": "v"},
        textposition="middle center",
        textfont_color="#1d2129",
        sort=False,
    )
    return chart.update_layout(margin_t=24, uniformtext={"minsize": 10, "mode": "hide"})
