"""Show a single tree, with the inspector beside it and other views below."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.checks.weaknesses import one_answer
from dtree_core.model_selection.scores import AnswerScore
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.models.node_statistics import disagreements, measure
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text, why_leaf
from dtree_core.pruning.redundant_splits import merge_same_answers
from dtree_core.recipes.steps import Merge
from dtree_core.text.phrases import counted
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.tree.inspector import show_inspector
from dtree_ui.tree.overviews import show_overviews
from dtree_ui.tree.presentation import offer_presentation, show_presentation
from dtree_ui.widgets.figure_download import figure_menu
from dtree_ui.widgets.models import BLANKS_MAY_MOVE, show_broken_constraints, show_search
from dtree_ui.widgets.pages import link
from dtree_ui.widgets.tree_view import Marks, show_tree

HEIGHT = 590
_STYLE = Path(__file__).with_name("stage.css")


def show_in_full(
    tree: Tree, fit: Fit | None, bar: DeltaGenerator, *, editable: bool = True
) -> None:
    space = state.workspace()
    editable = editable and (fit is None or fit.recipe.makes_tree)
    with bar:
        hint = "Click a node to inspect it" + ", or a leaf to name it" * editable
        st.caption(f"{hint}.", width="content")
        if fit and editable:
            _offer_merging(tree, fit)
        with st.popover("View", icon=":material/tune:", key="tree_look"):
            look = _ask_look(tree, fit)
        figure_menu(tree, fit, sideways=look["sideways"])
        offer_presentation()
    node = None if space.selected is None else tree.find(space.selected)

    def select(number: int | None) -> None:
        space.selected = number

    with st.container(horizontal=True, vertical_alignment="center"):
        said = _sentence(tree, fit if editable else None, look["test"], look["found"])
        st.text(said, width="content")
        if fit and editable and tree.n_nodes > 1:
            _offer_reason(tree, node or 0)
            link("pruning", "Could it be smaller?")
    show_search(tree)
    show_broken_constraints(tree)
    if fit and (n_held_out := fit.experiment.train.n_rows - fit.grown_on.n_rows):
        st.caption(
            f"The nodes count the {fit.grown_on.n_rows:,} training rows that the tree was grown "
            f"on. Reduced-error pruning held out {n_held_out:,} more."
        )
    st.html(_STYLE)
    # The picture keeps its place when the inspector opens, and so keeps the keyboard's focus.
    with st.container(horizontal=True, gap="xsmall", key="stage"):
        selected = None if node is None else space.selected
        show_tree(
            tree,
            key="tree",
            height=HEIGHT,
            marks=Marks(selected, lit=look["lit"] or None, revealed=look["lit"][:1]),
            on_select=select,
            train=fit.grown_on if fit else None,
            test=look["test"],
            sideways=look["sideways"],
            brief=True,
        )
        if node is not None:
            with st.container(border=True, height=HEIGHT, gap="xsmall", key="inspector"):
                show_inspector(tree, node, fit, editable=editable)
    show_overviews(tree, fit)
    show_presentation(tree)


def _offer_reason(tree: Tree, node: int) -> None:
    """Offer Impurity on a node's split or, for a leaf, on the split that made it."""
    if st.button("Why this split?", type="tertiary", icon=":material/functions:"):
        split = tree.parent[node] if tree.is_leaf[node] else node
        state.workspace().selected = int(tree.figures.id[split])
        st.switch_page("pages/impurity.py")


def _ask_look(tree: Tree, fit: Fit | None) -> dict[str, Any]:
    test = fit.experiment.test if fit else None
    sideways = st.toggle("Sideways", **state.kept("sideways"))
    tested = st.toggle("Test rows", disabled=not test, **state.kept("tested"))
    names, classes = tree.schema.names, tree.schema.class_names
    labels = {
        ("column", f): f"Column: {names[f]}"
        for f in sorted(set(tree.routes.feature.tolist()) - {-1})
    }
    labels |= {("class", k): f"Class: {name}" for k, name in enumerate(classes)}
    highlighted = st.selectbox(
        "Highlight",
        list(labels),
        None,
        labels.__getitem__,
        placeholder="A column or a class",
        width=240,
        **state.kept("highlight"),
    )
    lit, found = _highlighted(tree, *highlighted) if highlighted else ([], "")
    return {"sideways": sideways, "test": test if tested else None, "lit": lit, "found": found}


def _highlighted(tree: Tree, kind: str, position: int) -> tuple[list[int], str]:
    """Return the splits on a column or the leaves that give a class, and a sentence on them."""
    if kind == "column":
        lit = tree.figures.id[tree.routes.feature == position].tolist()
        return lit, f"{tree.schema.names[position]} is tested in {counted(len(lit), 'split')}."
    lit = tree.figures.id[tree.is_leaf & (tree.node_answers == position)].tolist()
    name = tree.schema.class_names[position]
    if not lit:
        return lit, f"No leaf answers “{name}”, so there is nothing to highlight."
    return lit, f"“{name}” is the answer in {len(lit):,} of {size_text(tree)}."


def _sentence(tree: Tree, fit: Fit | None, test: Any, found: str) -> str:
    if tree.n_nodes == 1:
        return found or f"The tree is a single leaf: {why_leaf(tree, 0)}. Click it to look closer."
    parts = [found] if found else []
    if fit and fit.recipe.is_edited:
        score = state.project().score
        value = score_text(score.of(fit.experiment.reporting, fit.reported), score)
        size, label = size_text(tree), in_sentence(score.label)
        parts.append(
            f"Edited by hand: {size}, {label} {value} on the test rows."
            if fit.experiment.test
            else f"Edited by hand: {size}, {label} {value} on the training rows."
        )
    if test:
        tested = jobs.remember("tested", tree.unnamed, lambda: measure(tree, test))
        n_differing = np.count_nonzero(disagreements(tree, tested))
        count = f"{n_differing:,} of {size_text(tree)}"
        parts.append(
            f"Test rows disagree with training in {count}, outlined in red once unfolded."
            if n_differing
            else f"Test rows disagree with training in {count}."
        )
    if parts:
        return " ".join(parts)
    first = tree.schema.names[tree.routes.feature[0]]
    ranks = f" {note}" if (note := one_answer(tree)) else ""
    return (
        f"The tree asks about {first} first, and reaches one of {size_text(tree)} in at most "
        f"{counted(tree.depth, 'question')}.{ranks}"
    )


def _offer_merging(tree: Tree, fit: Fit) -> None:
    if not isinstance(state.project().score, AnswerScore):  # Merging would undo the ranking.
        return
    merged = jobs.remember("merged", tree.unnamed, partial(merge_same_answers, tree))
    if merged.size < tree.n_leaves:
        effect = (
            f"Merging sibling leaves that give the same answer would leave {size_text(merged)}."
        )
        st.button(
            "Merge leaves that agree",
            type="tertiary",
            icon=":material/merge:",
            help=f"{effect} {BLANKS_MAY_MOVE}" if tree.splits_fractionally else effect,
            on_click=lambda: state.take_step(fit.recipe, Merge(fit.recipe.decision)),
        )
