"""Ask for a pruning method, and for the tree that it starts from."""

import streamlit as st

from dtree_core.model_selection.scores import Score
from dtree_core.models.tree import checked_tree
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.recipes.recipe import Recipe, why_cannot_prune
from dtree_core.recipes.steps import Prune
from dtree_core.schema import Task
from dtree_core.text.notes import Severity
from dtree_core.training.fit import Fit
from dtree_core.training.pruning_curves import Pruning
from dtree_ui.pruning.explorer import show_method
from dtree_ui.pruning.optimality_gap import show_optimality_gap
from dtree_ui.pruning.preview import show_merging
from dtree_ui.session import state
from dtree_ui.widgets.inputs import bound
from dtree_ui.widgets.table_warnings import show_table_warnings
from dtree_ui.widgets.verdict import current_verdict, show_verdict

_MERGE = "merge"
#: The methods that have a button. A menu holds the others.
_FIRST = ("cost_complexity", "depth")


def show_pruning(fit: Fit, score: Score) -> None:
    verdict = current_verdict(fit, score)
    if verdict.caveats or verdict.headline.severity is Severity.WARNING:
        show_verdict(fit, score, "pruning")
    else:
        show_table_warnings()
    recipe = fit.recipe
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        key = _ask_method(recipe)
    if key == _MERGE:
        show_merging(fit, checked_tree(fit.model), score)
        return
    method = METHODS[key]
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


def _ask_method(recipe: Recipe) -> str:
    """Return the chosen method's key. At first it is the one that last pruned the model."""
    names = {method.key: method.name for method in recipe.methods}
    if recipe.makes_tree:
        names[_MERGE] = "Merge leaves"
    first = [key for key in _FIRST if key in names] or list(names)
    others = [key for key in names if key not in first]
    place = state.key(recipe.algorithm)
    chosen_at, chosen = st.session_state.get("pruning_method", (None, None))
    if chosen_at != place or chosen not in names:
        last = recipe.steps[-1] if recipe.steps else None
        chosen = last.method if isinstance(last, Prune) and last.method in names else first[0]

    def choose(key: str | None) -> None:
        st.session_state["pruning_method"] = place, key or first[0]

    choose(chosen)
    st.segmented_control(
        "Method",
        first,
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(f"method_{first[0]}", chosen if chosen in first else None, choose),
    )
    if others:
        st.selectbox(
            "Other methods",
            others,
            None,
            names.__getitem__,
            placeholder="Other methods",
            label_visibility="collapsed",
            width=200,
            **bound(f"others_{recipe.algorithm}", chosen if chosen in others else None, choose),
        )
    return chosen
