"""The current table's model on the first screen."""

import streamlit as st

from dtree_core.models.wording import size_text
from dtree_core.text.phrases import counted
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.upload import changes
from dtree_ui.widgets.models import show_briefly
from dtree_ui.widgets.pages import link

HEIGHT = 440
#: On a larger table the default takes long enough that the user should first choose its columns.
MOST_CELLS = 5_000_000


def show_preview() -> None:
    """The default stays out of the project, or every change on this page would wait for it."""
    project = state.project()
    n_cells = len(project.loaded.table.frame) * len(project.problem.features)
    if _is_target_in_doubt():
        return _ask_for_target()
    if project.opened:
        model, rows = project.opened, ""
        title = f"The saved model that is open, {project.snapshot.opened_name}"
    elif project.result or n_cells <= MOST_CELLS:
        result = project.result or state.with_default_model().result
        assert result
        model, title = result.model, result.recipe.title_of(result.model)
        rows = f", from {counted(project.experiment.train.n_rows, 'training row')}"
    else:
        st.info("This table is large, so its tree waits until you go on to Train.")
        return
    show_briefly(model, HEIGHT, key="first")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"{title}, with {size_text(model)}{rows}.", width="stretch")
        if project.opened:
            link("tree", "Read it")
        elif st.button("See how good it is", type="primary"):
            st.switch_page("pages/train.py")


def _is_target_in_doubt() -> bool:
    space, project = state.workspace(), state.project()
    if space.is_target_accepted or project.result or project.opened or project.source.example:
        return False
    guess = project.loaded.target_guess
    is_chosen = any(each.analysis.problem.target != guess.name for each in project.history)
    return not (guess.is_sure or is_chosen or project.loaded.unprepared.target_guess.is_sure)


def _ask_for_target() -> None:
    def take(name: str) -> None:
        state.workspace().is_target_accepted = True
        changes.set_target(name)

    with st.container(border=True, height=HEIGHT, vertical_alignment="center"):
        st.subheader("Which column do you want to predict?", anchor=False)
        with st.container(horizontal=True):
            for place, name in enumerate(state.project().loaded.target_guess.candidates):
                st.button(md(name), key=f"target_{place}", on_click=take, args=(name,))
