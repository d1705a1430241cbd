"""Show every cut of one column at one node, under each criterion."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.candidate_splits import candidate_splits, why_not_the_largest_gain
from dtree_core.inspection.instructive_column import instructive_column
from dtree_core.inspection.split_gains import (
    ALL_GROUPINGS,
    Candidates,
    candidates_of,
    column_gains,
    ranks_of,
)
from dtree_core.model_selection.wording import in_sentence
from dtree_core.models.conditions import path_conditions
from dtree_core.models.impurity import CRITERION_NAMES, highest_impurity
from dtree_core.models.membership import rows_at
from dtree_core.models.node_statistics import as_trained, class_factors
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.models.wording import rule_text, split_text
from dtree_core.recipes.recipe import Recipe
from dtree_core.text.notes import Note
from dtree_core.text.phrases import counted, joined, shortened
from dtree_ui.impurity import charts
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.charts.style import sample_of, show_chart
from dtree_ui.widgets.formulas import figure_text, gain_decimals, worked_lines
from dtree_ui.widgets.inputs import bound

LISTED_NODES, MOST_STOPS = 200, 200
_MEASURES = {**CRITERION_NAMES, "gain_ratio": "Gain ratio"}


@st.fragment
def show_explorer(tree: Tree, recipe: Recipe, train: Dataset, n_held_out: int = 0) -> None:
    """Ask for a node and a column, and show the gain of each cut.

    `train` is the rows that the tree was grown on, which lack any that a pruning held out.
    """
    left, right = st.columns([3, 2])
    with left:
        node = _ask_node(tree)
    place = f"{state.workspace().n_models}_{node}"
    rows = jobs.remember(
        "explored", (tree, node), lambda: rows_at(tree, node, as_trained(tree, train))
    )
    if rows.n_rows < 2:
        st.text("This node has too few rows to split. Choose another.")
        return
    gains = jobs.compute("column_gains", rows, partial(column_gains, rows), "Ranking the columns")
    own = None if tree.is_leaf[node] else int(tree.routes.feature[node])
    criterion = tree.criterion if tree.criterion in gains else gains.columns[0]
    if own is None or state.workspace().selected is None:
        choose = partial(instructive_column, rows, gains[criterion].to_numpy(), own)
        first = jobs.compute("first_column", rows, choose, "Choosing a column")
    else:
        first = own
    names, key = train.schema.names, state.key(f"explored_{place}_{first}")
    feature = right.selectbox("Column", range(len(names)), first, names.__getitem__, key=key)
    try_cuts = partial(candidates_of, rows, feature, short=recipe.has_short_thresholds)
    candidates = jobs.compute("candidates", (rows, feature), try_cuts, "Trying every cut")
    if len(candidates):
        split = None if own is None else tree.split(node)
        _show_cuts(candidates, criterion, split, recipe, f"{place}_{feature}")
    else:
        st.text(f"{names[feature]} has one value at this node, so it cannot split it.")
    st.caption(md(" ".join(_about_counts(tree, train, n_held_out))))
    explain = partial(_why_not_chosen, tree, node, recipe, rows, gains)
    why = jobs.compute("why_not_chosen", (tree, node), explain, "Adjusting the gains")
    _show_ranking(gains, names, why)


def _why_not_chosen(
    tree: Tree, node: int, recipe: Recipe, rows: Dataset, gains: pd.DataFrame
) -> Note | None:
    if tree.is_leaf[node] or not recipe.setting("adjust_for_chance") or tree.criterion not in gains:
        return None
    min_leaf, own = recipe.setting("min_samples_leaf"), gains[tree.criterion]
    candidates = candidate_splits(rows, tree.criterion, min_leaf, adjust_for_chance=True)
    # This page's gains ignore the leaf size, and the sentence must hold for them too.
    used = tree.routes.feature[node]
    ahead = [c for c in candidates if c.split.feature == used or own[c.split.feature] > own[used]]
    return why_not_the_largest_gain(tree, node, rows, ahead)


def _about_counts(tree: Tree, train: Dataset, n_held_out: int) -> list[str]:
    rows = counted(train.n_rows, "training row")
    sentences = [
        f"Each node counts its part of the {rows} that the tree was grown on. Reduced-error "
        f"pruning held out {n_held_out:,} more."
        if n_held_out
        else f"Each node counts its part of the {rows}."
    ]
    if tree.criterion == "poisson":
        sentences.append("The tree chose its splits by Poisson deviance, which is not shown here.")
    if tree.monotone:
        sentences.append("These gains ignore the monotone columns, which rule out some cuts.")
    if (column := train.schema.weight) is not None:
        sentences.append(
            f"In charts and formulas, rows are weighted by {column}."
            if train.row_weight == 1
            else f"In charts and formulas, rows are weighted by {column}, scaled to average 1."
        )
    by_class = class_factors(tree) * train.row_weight if train.n_classes else np.ones(1)
    if not np.allclose(by_class[by_class > 0], 1):
        factors = zip(train.schema.class_names, by_class, strict=True)
        listed = joined([f"{factor:.4g} for “{name}”" for name, factor in factors], "and")
        sentences.append(
            f"In the formulas, each row counts as its class's weight: {listed}."
            if column is None
            else f"Each class's weight comes on top: {listed}."
        )
    if tree.splits_fractionally:
        sentences.append("A row with a blank in an earlier question counts only in part.")
    if not train.n_classes:
        sentences.append(
            "RMSE measures from the mean. Absolute error measures from the median, which is the "
            "lower of two middle values."
        )
    return sentences


def _ask_node(tree: Tree) -> int:
    selected = state.workspace().selected
    start = (None if selected is None else tree.find(selected)) or 0

    def describe() -> dict[int, str]:
        return {
            node: f"{tree.label_of(node)}, {counted(tree.figures.n_rows[node], 'row')}: "
            + shortened(rule_text(path_conditions(tree, node), tree.schema, most=3), 120)
            if node
            else f"{tree.label_of(0)}, {counted(tree.figures.n_rows[0], 'row')}: the root"
            for node in sorted({*range(min(tree.n_nodes, LISTED_NODES)), start})
        }

    labels = jobs.remember("node_labels", (tree, start), describe)

    def select(node: int) -> None:
        state.workspace().selected = int(tree.figures.id[node])

    st.selectbox(
        "Node",
        list(labels),
        format_func=labels.__getitem__,
        help="Any node that you select on the Tree page is listed too.",
        **bound("explored_node", start, select),
    )
    return start


def _show_cuts(
    candidates: Candidates, criterion: str, own: Split | None, recipe: Recipe, place: str
) -> None:
    """Show one column's cuts. `own` is the tree's split of this node."""
    scores, schema = candidates.scores, candidates.data.schema
    best = {name: each.best for name, each in scores.items()}

    def label(candidate: int, by: str = criterion) -> str:
        return split_text(candidates.split(candidate, by), schema, most=6)

    cuts = {name: label(i, name) if scores[name].gains[i] else "" for name, i in best.items()}
    sentence = _sentence(schema.names[candidates.feature], cuts)
    if own and own.feature != candidates.feature:
        sentence += f" The tree itself splits this node on {schema.names[own.feature]}."
    elif own and (used := split_text(own, schema, most=6)) != cuts[criterion]:
        why = "" if recipe.spec.splits_by_gain else f": {recipe.algorithm} chooses in its own way"
        sentence += f" The tree itself uses “{used}”{why}."
    st.text(sentence)
    left, right = st.columns([3, 2])
    cuts_slot = left.empty()
    stops = np.union1d(sample_of(len(candidates), MOST_STOPS), list(best.values())).tolist()
    chosen, kept = best[criterion], state.kept(f"cut_{place}")
    if candidates.members is not None:
        chosen = left.selectbox("Left side", stops, stops.index(chosen), label, **kept)
    elif len(stops) > 1:
        chosen = left.select_slider(
            "Move the cut", stops, chosen, partial(charts.cut_label, candidates), **kept
        )
    with cuts_slot:
        show_chart(charts.gains_over_histogram(candidates, chosen))
    if len(stops) < len(candidates):
        left.caption(
            f"The slider stops at {len(stops)} of the {len(candidates):,} cuts, the best included."
        )
    elif candidates.members is not None and len(candidates.keys) > ALL_GROUPINGS:
        left.caption(
            f"A selection of the ways to group {len(candidates.keys):,} categories, "
            "the best included."
        )
    with right.container(gap="xsmall"):
        _show_curves(candidates, chosen)
    if len({bool(each.blanks_left[chosen]) for each in scores.values()}) == 1:
        st.text(f"Left: {label(chosen)}. Right: the other rows.")
    else:
        known = split_text(
            replace(candidates.split(chosen, criterion), blank_shares=(0, 1)), schema, most=6
        )
        st.text(f"Left: {known}. Each metric puts the blanks on the side that gives it more gain.")
    for slot, name in zip(st.columns(len(scores)), scores, strict=True):
        with slot.container(border=True, gap="xxsmall", height="stretch"):
            st.markdown(f"**{CRITERION_NAMES[name]}**")
            st.text("\n".join(worked_lines(candidates, chosen, name)))


def _sentence(column: str, best: dict[str, str]) -> str:
    """Return a sentence on each criterion's best cut.

    `best` holds each criterion's best cut in words, or nothing if it sees no gain.
    """
    backers: dict[str, list[str]] = {}
    for name, cut in best.items():
        backers.setdefault(cut, []).append(in_sentence(CRITERION_NAMES[name]))
    gainless = backers.pop("", [])
    picks = "; ".join(f"“{cut}” by {joined(names, 'and')}" for cut, names in backers.items())
    sentences = [f"The best cut of {column} is {picks}."] if picks else []
    if gainless:
        sentences.append(f"No cut of {column} gains anything by {joined(gainless)}.")
    return " ".join(sentences)


def _show_curves(candidates: Candidates, chosen: int) -> None:
    rows = candidates.data
    if not rows.n_classes:
        show_chart(charts.error_curves(rows))
        st.caption("RMSE is least at the mean, which outliers drag. Absolute error, at the median.")
        return
    chart_slot = st.empty()
    scaled = st.toggle("Scale entropy to Gini's range", **state.kept("scaled_entropy"))
    with chart_slot:
        show_chart(charts.impurity_curves(candidates, chosen, scaled=scaled))
    gini, entropy = (
        figure_text(highest_impurity(c, rows.n_classes), c) for c in ("gini", "entropy")
    )
    highest = f"With {rows.n_classes} classes, Gini and error reach {gini}, and entropy {entropy}."
    bands = "A band spans all the ways to share the other rows."
    st.caption(f"{highest} {bands}" if rows.n_classes > 2 else highest)


def _show_ranking(gains: pd.DataFrame, names: list[str], why: Note | None) -> None:
    st.subheader("The best column at this node", anchor=False)
    ranks = ranks_of(gains)
    winners = {
        measure: joined([names[f] for f in ranks.index[ranks[measure] == 1]], most=2)
        for measure in gains
    }
    backers: dict[str, list[str]] = {}
    for measure, winner in winners.items():
        backers.setdefault(winner or "no column", []).append(in_sentence(_MEASURES[measure]))
    st.text(
        "First place: " + "; ".join(f"{w} by {joined(m, 'and')}" for w, m in backers.items()) + "."
    )
    if why:
        st.text(str(why))
    table = pd.DataFrame({"Column": names})
    for measure in gains:
        places = gain_decimals(gains[measure])
        table[_MEASURES[measure]] = [
            f"#{rank:.0f}  ({gain:,.{places}f})" if rank > 0 else "no gain"
            for rank, gain in zip(ranks[measure], gains[measure], strict=True)
        ]
    table["Ranks"] = np.where(ranks.nunique(axis=1) > 1, "≠ differ", "agree")
    order = np.argsort(-gains.iloc[:, 0].to_numpy(), kind="stable")
    st.dataframe(table.iloc[order], hide_index=True)
    st.caption(
        "Each column's rank, with the gain of its best two-way split in brackets. Limits on a "
        "leaf's size are set aside."
    )
