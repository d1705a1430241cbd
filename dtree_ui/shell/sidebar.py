"""Show what is open, Undo and Redo, and the last action's messages."""

import streamlit as st

from dtree_core.models.wording import size_text
from dtree_core.text.notes import Severity, warnings_among
from dtree_core.text.phrases import counted
from dtree_ui.session import state
from dtree_ui.shell.project_menu import show_project_menu, show_set_aside, show_storage_failure
from dtree_ui.text import md


def show_sidebar() -> None:
    project = state.project()
    show_project_menu()
    # Above the names, whose length would otherwise move Undo from under the pointer.
    with st.sidebar.container(horizontal=True, gap="xsmall"):
        st.button("Undo", on_click=state.undo, disabled=not project.can_undo)
        st.button("Redo", on_click=state.redo, disabled=not project.can_redo)
    if model := project.opened:
        name = project.snapshot.opened_name
        _show("Saved model", f"{name}\n{size_text(model)}, to predict {model.schema.target}")
        st.sidebar.button("Close this model", on_click=state.close_model)
    else:
        loaded, result = project.loaded, project.result
        rows = counted(len(loaded.unprepared.table.frame), "row")
        rows = f"{loaded.n_kept[-1]:,} of {rows}" if loaded.n_kept else rows
        _show("Table", f"{loaded.name}\n{rows}, to predict {project.problem.target}")
        about = result and f"{result.recipe.title_of(result.model)}\n{size_text(result.model)}"
        _show("Model", about or "The default")


def _show(heading: str, text: str) -> None:
    with st.sidebar.container(gap="xxsmall"):
        st.caption(heading)
        st.text(text)


def show_messages() -> None:
    """Show the last action's notes. Errors and warnings stay until dismissed or the next action."""
    space, slot = state.workspace(), st.empty()  # Always there, so that what follows stays put.
    for note in space.notes:
        if note.severity is Severity.INFO:
            st.toast(md(str(note)), duration="long")
    space.notes = tuple(warnings_among(space.notes))

    def dismiss() -> None:
        space.notes, space.error = (), None

    if space.error or space.notes:
        with slot.container(horizontal=True, vertical_alignment="center", wrap=False):
            if space.error:
                st.error(md(space.error))
            else:
                st.warning("  \n".join(md(str(note)) for note in space.notes))
            st.button("Dismiss", type="tertiary", icon=":material/close:", on_click=dismiss)
    show_set_aside()
    show_storage_failure()
