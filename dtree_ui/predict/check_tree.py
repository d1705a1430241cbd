"""Draw each segment's share and rate, then and now, on the tree."""

import numpy as np
import streamlit as st

from dtree_core.models.tree import Tree
from dtree_core.render.drawing import Badge, Tone
from dtree_core.scoring.check.result import Check
from dtree_core.text.phrases import share_text
from dtree_ui.runtime import jobs
from dtree_ui.text import md
from dtree_ui.widgets.tree_view import Marks, show_tree

#: The tree is unfolded down to so many of the broken leaves, the largest first.
MOST_REVEALED = 10


def show_tree_then_and_now(tree: Tree, check: Check) -> None:
    table = check.segment_table
    broken = table[table["broken"]].sort_values("rows", ascending=False)["node"].tolist()
    marks = Marks(revealed=broken[:MOST_REVEALED], notes=dict.fromkeys(broken, "broke"))
    badges = jobs.remember("check_badges", check, lambda: _badges(tree, check))
    rates = f" and, in a leaf, the {check.rate_name}" if check.scored else ""
    st.caption(md(f"Then → now: each node's share of the rows{rates}."))
    show_tree(tree, key="then_and_now", height=440, marks=marks, tiny=True, badges=badges)


def _badges(tree: Tree, check: Check) -> dict[int, Badge]:
    table, leaves = check.segment_table, check.segments.leaves
    shares = np.zeros((tree.n_nodes, 2))
    shares[leaves] = table[["share_then", "share_now"]]
    for node in range(tree.n_nodes - 1, 0, -1):
        shares[tree.parent[node]] += shares[node]
    lines = [f"{share_text(then)} → {share_text(now)} of rows" for then, now in shares]
    badges = [Badge("", Tone.NEUTRAL, line) for line in ["all rows", *lines[1:]]]
    if check.scored:
        figures = table["rate_then"], table["rate_now"], table["broken"]
        for leaf, then, now, is_broken in zip(leaves, *figures, strict=True):
            words = f"{check.rate_text(then)} → {check.rate_text(now)}"
            badges[leaf] = Badge(words, Tone.BAD if is_broken else Tone.NEUTRAL, lines[leaf])
    return dict(zip(tree.figures.id.tolist(), badges, strict=True))
