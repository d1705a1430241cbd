"""Ask for a pruning method, and for the tree that it starts from."""

import streamlit as st

from dtree_core.model_selection.scores import Score
from dtree_core.models.tree import checked_tree
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.recipes.recipe import why_cannot_prune
from dtree_core.schema import Task
from dtree_core.training.fit import Fit
from dtree_core.training.pruning_curves import Pruning
from dtree_ui.pruning.explorer import show_method
from dtree_ui.pruning.optimality_gap import show_optimality_gap
from dtree_ui.pruning.preview import show_merging
from dtree_ui.session import state
from dtree_ui.widgets.verdict import show_verdict

_MERGE = "merge"


def show_pruning(fit: Fit, score: Score) -> None:
    show_verdict(fit, score, "pruning")
    recipe = fit.recipe
    names = {method.key: method.name for method in recipe.methods}
    if recipe.makes_tree:
        names[_MERGE] = "Merge leaves"
    bar = st.container(horizontal=True, vertical_alignment="center")
    key = bar.segmented_control(
        "Method",
        list(names),
        default=next(iter(names)),
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.kept(f"method_{recipe.algorithm}_{len(names)}"),
    )
    if key == _MERGE:
        show_merging(fit, checked_tree(fit.model), score)
        return
    method = METHODS[str(key)]
    if (
        method.key == "depth"
        and fit.experiment.task is Task.CLASSIFICATION
        and bar.toggle(
            "Optimal beside greedy",
            help="Search for the best tree of each depth up to 4, and set it beside CART's.",
            **state.kept("show_optimality_gap"),
        )
    ):
        show_optimality_gap(fit)
        return
    start = recipe.before(method.key)
    if start.steps and bar.toggle(
        "Start again",
        help="Prune the tree as it was grown, without the prunings and edits made since.",
        **state.kept(f"start_again_{state.workspace().n_models}"),
    ):
        start = start.with_steps(())
    if reason := why_cannot_prune(method, has_steps=bool(start.steps), is_edited=start.is_edited):
        st.info(f"{reason} Choose another method, or switch on “Start again”.")
    else:
        show_method(Pruning(start, method.key, fit.experiment), fit, score)
