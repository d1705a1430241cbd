"""Grow one tree for each criterion, and say whether the choice matters."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import Score, mean_and_se
from dtree_core.model_selection.wording import gap_text, in_sentence, score_text
from dtree_core.models.impurity import CRITERION_NAMES
from dtree_core.models.tree import Stop, Tree
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import common_rule
from dtree_core.text.phrases import counted
from dtree_core.training.criterion_comparison import (
    agreement,
    clearest_gap,
    depth_curves,
    first_difference,
)
from dtree_core.training.fit import beats
from dtree_ui.impurity import charts
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.tables import score_column, share_column, show_table
from dtree_ui.widgets.tree_view import Marks, show_tree


@st.fragment
def show_criterion_comparison(cart: Recipe, experiment: Experiment, score: Score) -> None:
    st.subheader("Does it change the tree?", anchor=False)
    grow = partial(depth_curves, cart, experiment.train, experiment.folds)
    grown = jobs.compute("criteria", cart, grow, "Growing a tree with each metric")
    rule = common_rule(score)
    curves = {name: curve.with_decision(rule) for name, curve in grown.items()}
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
        "criteria_trees",
        (cart, depth, rule),
        lambda: {n: c.model(depth - 1) for n, c in curves.items()},
    )
    parting = first_difference(list(trees.values()))
    sentence_slot.text(_sentence(at_depth, score, depth, same=parting is None))

    for slot, (name, tree) in zip(st.columns(len(trees), gap="xsmall"), trees.items(), strict=True):
        notes = {} if parting is None else {int(tree.figures.id[parting]): "first difference"}
        with slot.container(gap="xxsmall"):
            st.markdown(f"**{CRITERION_NAMES[name]}**")
            marks = Marks(selected=next(iter(notes), None), notes=notes)
            show_tree(tree, key=f"tree_{name}", height=400, marks=marks, small=True)
    if "misclassification" in trees and _stops_early(trees["misclassification"], depth):
        st.caption(_early_stop_sentence(at_depth, score))
    left, right = st.columns([2, 3])
    with left:
        show_chart(charts.scores_by_depth(by_fold, score, depth))
    with right:
        _show_table(trees, at_depth, experiment, score)
        leaf = counted(cart.setting("min_samples_leaf"), "row")
        st.caption(f"CART trees on the same folds, with at least {leaf} in a leaf and no pruning.")
        if rule:
            st.caption("Each answers by least expected cost, with the costs in use.")


def _stops_early(tree: Tree, depth: int) -> bool:
    return Stop.NO_GAIN in tree.figures.stop[tree.node_depth < depth]


def _early_stop_sentence(fold_scores: dict[str, np.ndarray], score: Score) -> str:
    fact = (
        "Misclassification error sees no gain in a split that leaves the same class ahead on both "
        "sides, so its tree stops there."
    )
    own, *others = (fold_scores[n].mean() for n in ("misclassification", "gini", "entropy"))
    if all(beats(other, own, score) for other in others):
        return f"{fact} At this depth, it scores worse than both Gini and entropy."
    if any(beats(other, own, score) for other in others):
        return f"{fact} At this depth, only one of Gini and entropy scores better."
    return f"{fact} At this depth, that does no harm: neither Gini nor entropy scores better."


def _sentence(fold_scores: dict[str, np.ndarray], score: Score, depth: int, *, same: bool) -> str:
    gap, label = clearest_gap(fold_scores, score), in_sentence(score.label)
    if gap.size:
        leader, trailer = (in_sentence(CRITERION_NAMES[n]) for n in (gap.leader, gap.trailer))
        better, worse = (
            score_text(fold_scores[n].mean(), score) for n in (gap.leader, gap.trailer)
        )
        size, noise = gap_text(gap.size, score), gap_text(gap.noise, score)
        verdict = (
            f"exceeds the noise between folds (±{noise}): here the metric matters"
            if gap.exceeds_noise
            else f"is within the noise between folds (±{noise}): no metric is shown to be better"
        )
        if np.isinf(gap.noise):
            verdict = "comes from one fold: no metric is shown to be better"
        result = (
            f"At depth {depth}, the cross-validated {label} is {better} when {leader} chooses the "
            f"splits, and {worse} when {trailer} does. The gap of {size} {verdict}."
        )
    else:
        result = f"At depth {depth}, all have the same cross-validated {label}."
    return f"On all the training rows, the trees are the same. {result}" if same else result


def _show_table(
    trees: dict[str, Tree], fold_scores: dict[str, np.ndarray], experiment: Experiment, score: Score
) -> None:
    agree, first = agreement(trees, experiment.reporting), next(iter(trees))
    table = pd.DataFrame(
        {
            "Metric": CRITERION_NAMES[name],
            "Leaves": tree.n_leaves,
            "Depth": tree.depth,
            "cv": mean_and_se(fold_scores[name])[0],
            "test": score.of_model(experiment.test, tree) if experiment.test else None,
            "agree": agree[name],
        }
        for name, tree in trees.items()
    )
    same = (
        "the same class"
        if experiment.train.n_classes
        else "an answer within 0.1 standard deviations"
    )
    columns = {
        "cv": score_column("Cross-validation", score),
        "test": score_column("Test", score) if experiment.test else None,
        "agree": share_column(
            f"Agrees with {CRITERION_NAMES[first]}", f"The share of rows that get {same}."
        ),
    }
    show_table(table, columns)
