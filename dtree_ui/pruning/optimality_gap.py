"""Show the optimal tree beside the greedy one, at each small depth."""

from functools import partial

import streamlit as st

from dtree_core.model_selection.wording import in_sentence
from dtree_core.models.search_notes import search_note
from dtree_core.models.wording import size_text
from dtree_core.training.fit import Fit
from dtree_core.training.optimality_gap import (
    DEPTHS,
    OptimalityGap,
    compare_with_optimal,
    greedy_and_optimal_recipes,
)
from dtree_ui.pruning.preview import named
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.charts.pruning import greedy_and_optimal, with_line
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.controls import pin_button
from dtree_ui.widgets.discarding import unless_edited
from dtree_ui.widgets.tree_view import Marks, show_tree

HEIGHT = 330


def show_optimality_gap(fit: Fit) -> None:
    recipes = greedy_and_optimal_recipes(fit.recipe, fit.experiment)
    work = partial(compare_with_optimal, *recipes, fit.experiment)
    _explore(jobs.compute("optimality_gap", (recipes, fit.experiment), work, "Searching"))


@st.fragment
def _explore(gap: OptimalityGap) -> None:
    sentence = st.empty()
    left, right = st.columns([2, 3])
    chart = left.empty()
    depth = left.select_slider(
        "Maximum depth", DEPTHS, 3, key="greed_depth", persist_state="session"
    )
    sentence.text(" ".join(map(str, gap.notes(depth))))
    with chart:
        curves = greedy_and_optimal(gap.greedy.table, gap.optimal.table, gap.score)
        show_chart(with_line(curves, depth))
    recipe = gap.optimal.recipe.with_settings(max_depth=depth)
    with left.container(horizontal=True):
        if st.button("Use the optimal tree", type="primary"):
            unless_edited(partial(state.train, recipe))
        pin_button(recipe)
    left.caption(md(_footnote(gap)))
    with right.container(gap="xxsmall"):
        for key, name, each in (
            ("greedy", "Greedy", gap.greedy),
            ("optimal", "Optimal", gap.optimal),
        ):
            tree = each.tree(depth)
            st.caption(md(f"{name} tree: {size_text(tree)}. {search_note(tree) or ''}"))
            marks = Marks(revealed=tree.figures.id[tree.node_depth <= 3].tolist())
            show_tree(named(tree, key), key=key, height=HEIGHT, marks=marks, small=True)


def _footnote(gap: OptimalityGap) -> str:
    least = gap.optimal.recipe.setting("min_samples_leaf")
    leaves = f" Both keep at least {least:,} rows in a leaf." if least > 1 else ""
    return (
        f"The greedy tree is “{gap.greedy.recipe.title}”, which takes the best split at each "
        "node. The optimal tree chooses its splits together, for the best training "
        f"{in_sentence(gap.score.label)}, so that is the score here.{leaves} Neither has a "
        "pruning, an edit, a cut-off or a decision."
    )
