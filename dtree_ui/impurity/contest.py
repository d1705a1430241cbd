"""One tree per criterion, side by side, and whether the choice matters."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.evaluation.criteria import agreement, clearest_gap, depth_curves, first_difference
from dtree_core.evaluation.curves import NestedCurve
from dtree_core.impurity import CRITERION_NAMES
from dtree_core.models.tree import Stop, Tree
from dtree_core.recipes.recipe import Recipe
from dtree_core.selection.scores import Score, mean_and_se
from dtree_core.selection.study import Study
from dtree_ui.session import jobs, state
from dtree_ui.text import gap_text, in_sentence
from dtree_ui.widgets.charts import impurity as charts
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.tables import score_column, share_column, show_table
from dtree_ui.widgets.tree_view import Marks, show_tree


@st.fragment
def show_contest(cart: Recipe, study: Study, score: Score) -> None:
    st.subheader("Does it change the tree?", anchor=False)
    grow = partial(depth_curves, cart, study.train, study.folds)
    curves = jobs.compute("criteria", cart, grow, "Growing a tree with each metric")
    by_fold = jobs.remember(
        "criteria_scores",
        (cart, score),
        lambda: {name: curve.fold_scores(score) for name, curve in curves.items()},
    )
    deepest = len(next(iter(curves.values())).values)
    depth = min(3, deepest)
    sentence_slot = st.empty()
    if deepest > 1:
        depth = st.slider("Depth of the trees", 1, deepest, depth, **state.kept(f"depth_{deepest}"))
    at_depth = {name: scores[:, depth - 1] for name, scores in by_fold.items()}
    trees = jobs.remember(
        "criteria_trees", (cart, depth), lambda: {n: c.model(depth - 1) for n, c in curves.items()}
    )
    parting = first_difference(list(trees.values()))
    sentence_slot.text(_sentence(at_depth, score, depth, same=parting is None))

    for slot, (name, tree) in zip(st.columns(len(trees), gap="xsmall"), trees.items(), strict=True):
        notes = {} if parting is None else {int(tree.nodes.id[parting]): "first difference"}
        with slot.container(gap="xxsmall"):
            st.markdown(f"**{CRITERION_NAMES[name]}**")
            marks = Marks(selected=next(iter(notes), None), notes=notes)
            show_tree(tree, key=f"tree_{name}", height=400, marks=marks, small=True)
    if _stops_early(curves):
        st.caption(
            "Misclassification error sees no gain in a split that leaves the same class ahead on "
            "both sides, so its tree stops there. That is why Gini and entropy grow better trees."
        )
    left, right = st.columns([2, 3])
    with left:
        show_chart(charts.scores_by_depth(by_fold, score, depth))
    with right:
        _show_table(trees, at_depth, study, score)


def _stops_early(curves: dict[str, NestedCurve]) -> bool:
    return any(Stop.NO_GAIN in curve.paths.whole.tree.nodes.stop for curve in curves.values())


def _sentence(fold_scores: dict[str, np.ndarray], score: Score, depth: int, *, same: bool) -> str:
    gap = clearest_gap(fold_scores, score)
    start = f"At depth {depth}, " + ("the trees are the same, and " if same else "")
    if not gap.size:
        return f"{start}all have the same cross-validated {in_sentence(score.label)}."
    leader, trailer = (in_sentence(CRITERION_NAMES[name]) for name in (gap.leader, gap.trailer))
    lead = f"{leader} leads {trailer} by {gap_text(gap.size, score)} of {in_sentence(score.label)}"
    noise = f"the noise between folds (±{gap_text(gap.noise, score)})"
    if gap.exceeds_noise:
        return f"{start}{lead}, which exceeds {noise}: here the metric matters."
    return f"{start}{lead}, which is within {noise}: no metric is shown to be better."


def _show_table(
    trees: dict[str, Tree], fold_scores: dict[str, np.ndarray], study: Study, score: Score
) -> None:
    agree, first = agreement(trees, study.reporting), next(iter(trees))
    table = pd.DataFrame(
        {
            "Metric": CRITERION_NAMES[name],
            "Leaves": tree.n_leaves,
            "Depth": tree.depth,
            "cv": mean_and_se(fold_scores[name])[0],
            "test": score.of(study.test, tree.answers(study.test.columns)) if study.test else None,
            "agree": agree[name],
        }
        for name, tree in trees.items()
    )
    same = "the same class" if study.train.n_classes else "an answer within 0.1 standard deviations"
    columns = {
        "cv": score_column("Cross-validation", score),
        "test": score_column("Test", score) if study.test else None,
        "agree": share_column(
            f"Agrees with {CRITERION_NAMES[first]}", f"The share of rows that get {same}."
        ),
    }
    show_table(table, columns)
    st.caption("CART trees on the same folds, with the leaf size from Train and no pruning.")
