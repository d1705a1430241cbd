"""Ask what the tree is for, and train the tree for that at once."""

from functools import partial

import streamlit as st

from dtree_core.project.project import Project
from dtree_core.recipes.purposes import Purpose, purpose_of, starting_purpose
from dtree_ui.session import state
from dtree_ui.widgets.discarding import unless_edited
from dtree_ui.widgets.inputs import bound

QUESTION = "What is the tree for?"
_CHOSEN = "chosen_purpose"
_MEANINGS = (
    "**Right answers:** the tree with the fewest mistakes in cross-validation.\n\n"
    "**Whom to act on first:** the tree that puts the rows in the best order.\n\n"
    "**Finding real differences:** a tree that splits only where a test is significant."
)


def ask_purpose() -> None:
    """Ask the question. The answer shown is read off the current model, and so follows Undo."""
    project = state.project()
    result = project.result
    current = purpose_of(result.recipe) if result else starting_purpose(project.experiment)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{QUESTION}**", help=_MEANINGS, width="content")
        st.segmented_control(
            QUESTION,
            [each.value for each in Purpose],
            required=True,
            wrap=True,
            label_visibility="collapsed",
            **bound(
                "purpose",
                current.value if current else None,
                partial(st.session_state.__setitem__, _CHOSEN),
            ),
        )
    if chosen := st.session_state.pop(_CHOSEN, None):  # A callback cannot start another run.
        unless_edited(partial(_train_for, Purpose(chosen)))


def _train_for(purpose: Purpose) -> None:
    state.workspace().typed.pop("algorithm", None)
    state.request_model(partial(Project.train_for, purpose=purpose))
