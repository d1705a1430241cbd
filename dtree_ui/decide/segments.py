"""Show the segments, best first, and where the selected one lies in the tree."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.decisions.gains_analysis import TAIL
from dtree_core.inspection.intervals import FEWEST_FOR_MEAN
from dtree_core.models.tree import Tree
from dtree_core.reports.account import Account
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, share_text
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.widgets.leaf_name import ask_leaf_name
from dtree_ui.widgets.pages import link
from dtree_ui.widgets.rule_table import Heading, columns_of, percent_text, show_rule_table
from dtree_ui.widgets.tree_view import Marks, show_tree

MOST_SEGMENTS, MOST_REVEALED, MOST_HEIGHT = 200, 6, 440
_MIDDLE = f"middle {1 - 2 * TAIL:.0%}"


def show_segments(account: Account) -> None:
    analysis, space = account.analysis, state.workspace()
    fit, tree, name, acted = analysis.fit, analysis.fit.model, analysis.class_name, account.acted
    write = partial(analysis.segments.rules, MOST_SEGMENTS, brief=True)
    rules = jobs.remember("segment_rules", analysis, write)
    figures = analysis.table.head(len(rules))
    first = {
        "rank": figures.index + 1,
        "segment": analysis.segments.labels[: len(rules)],
        "rule": rules,
        "act": acted[: len(rules)],
    }
    if account.listed:
        del first["act"]
        first["open"], first["taken"] = (each[: len(rules)] for each in account.listed.counts)
    hidden = ["weight"] * (analysis.rows.schema.weight is None)
    hidden += ["difference"] * (not name) if analysis.has_gains else ["lift", "cumulative_gain"]
    hidden += [
        each for each in ("most_low", "most_high") if each in figures and figures[each].isna().all()
    ]
    table = pd.concat([pd.DataFrame(first), figures.drop(columns=hidden)], axis=1)
    show_rule_table(
        "segments",
        columns_of(table, _headings(bool(name), fit.experiment.test is not None)),
        height=MOST_HEIGHT,
        nodes=figures["node"].tolist() if isinstance(tree, Tree) else None,
        selected=space.selected,
        on_select=partial(setattr, space, "selected"),
    )
    if isinstance(tree, Tree) and space.selected is not None:
        ask_leaf_name(tree, space.selected, in_a_row=True)
    if name:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Rates are of “{name}”.", width="content")
            link("upload", "Choose another class")
    if exposure := analysis.rows.schema.exposure:
        st.text(f"Means are per unit of {exposure}.")
    if not name and table.filter(["low", "most_low"]).isna().any(axis=None):
        ranges = f", and the {_MIDDLE} needs {round(1 / TAIL)}" if "most_low" in table else ""
        st.caption(
            f"A dash means too few rows: an interval needs {FEWEST_FOR_MEAN}{ranges}. Do not rely "
            "on the mean of such a segment."
        )
    if len(rules) < len(acted):
        st.caption(f"These are the first {len(rules)} of {len(acted):,} segments.")
    if not isinstance(tree, Tree):
        st.caption("This model has no leaves, so its segments are bands of its estimate.")
        return
    st.caption(
        "Click a segment to name it and find it in the tree, whose figures are those of the "
        "training rows. The paths to the segments acted on stand out."
    )
    _show_on_tree(tree, analysis.segments.leaves, acted)


def _show_on_tree(tree: Tree, leaves: np.ndarray, acted: np.ndarray) -> None:
    ids, selected = tree.figures.id, state.workspace().selected
    is_marked = np.isin(np.arange(tree.n_nodes), leaves[acted > 0]) | (ids == selected)
    best = leaves[acted > 0][:MOST_REVEALED] if (acted > 0).any() else leaves[:1]
    marks = Marks(
        selected=selected,
        lit=ids[tree.sum_up(is_marked) > 0].tolist() or None,
        revealed=ids[best].tolist() if selected is None else [selected],
        notes={int(ids[leaf]): f"Rank {n + 1}" for n, leaf in enumerate(leaves[:MOST_SEGMENTS])},
    )
    height = int(np.clip(160 + 80 * tree.depth, 400, 640))  # The paths may run to the foot.
    show_tree(tree, key="segments_tree", height=height, marks=marks, tiny=True)


def _act_text(share: float) -> str:
    return "All" if share == 1 else share_text(share) if share else "None"


def _headings(has_classes: bool, has_test: bool) -> dict[str, Heading]:
    kind = "rate" if has_classes else "mean"
    figure: Callable[[float], str] = percent_text if has_classes else partial(number_text, digits=4)
    middle = f"The range of its rows, without the lowest {TAIL:.0%} and the highest {TAIL:.0%}."
    rows = "test rows" if has_test else "training rows"
    return {
        "rank": Heading("Rank", str),
        "segment": Heading("Segment"),
        "rule": Heading("Rule"),
        "act": Heading("Act on", _act_text),
        "open": Heading("Open rows", count_text),
        "taken": Heading("To act on", count_text),
        "all_rate": Heading(
            f"{kind.title()}, all rows",
            figure,
            "Of the training and test rows together. It is steadier, but flattered by the rows "
            "that the model learnt from.",
        ),
        "rows": Heading(rows.capitalize(), count_text),
        "weight": Heading("Weight", number_text),
        "rate": Heading(f"{kind.title()}, {rows}", figure),
        "low": Heading("95% interval", figure, f"The 95% interval of the {kind}.", "high"),
        "lift": Heading(
            "Lift", "{:.2f}".format, f"Its {kind}, as a multiple of that of all {rows}."
        ),
        "difference": Heading("Difference", figure, f"From the mean of all {rows}."),
        "cumulative_rows": Heading(
            "Share so far",
            percent_text,
            f"The share of the {rows}, or of their weight, down to this segment.",
        ),
        "cumulative_gain": Heading(
            "Gain so far", percent_text, "The share of the target that they hold."
        ),
        "most_low": Heading(f"{_MIDDLE.capitalize()} of rows", figure, middle, "most_high"),
    }
