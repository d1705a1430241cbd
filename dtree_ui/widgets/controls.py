"""Small widgets that several pages share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from dtree_core import DataError
from dtree_core.export.saved import from_json
from dtree_core.selection.scores import SCORES, Score, scores_for
from dtree_ui.session import state

if TYPE_CHECKING:
    from dtree_core.evaluation.fit import Fit

MOST_PINNED = 12


def ask_score() -> Score:
    """One choice, which every page shares."""
    labels = {score.key: score.label for score in scores_for(state.workspace().problem.task)}
    chosen = st.selectbox(
        "Score",
        list(labels),
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        width=190,
        **state.kept("score"),
    )
    return SCORES[chosen]


def choose_score(name: str) -> None:
    st.session_state[state.key("score")] = name


def title_with_score(title: str) -> Score:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False)
        return ask_score()


def pin_button(fit: Fit) -> None:
    space = state.workspace()
    pinned = any(fit.is_like(other) for other in space.pinned)

    def pin() -> None:
        space.pinned = [*space.pinned, fit][-MOST_PINNED:]

    st.button(
        "Pinned" if pinned else "Pin",
        icon=":material/push_pin:",
        on_click=pin,
        disabled=pinned,
        help="A pinned model joins the Compare page.",
    )


def unless_edited(action: Callable[[], None]) -> None:
    """Do something that replaces the current model, asking first if that was edited by hand."""
    fit = state.workspace().fit
    if not (fit and fit.is_edited):
        action()
        st.rerun()

    @st.dialog("Discard your edits?")
    def ask() -> None:
        st.write("The current tree was edited by hand. A new model will replace it.")
        with st.container(horizontal=True):
            if st.button("Discard the edits", type="primary"):
                action()
                st.rerun()
            if st.button("Keep them"):
                st.rerun()

    ask()


def ask_saved_model() -> None:
    """A model that opens is shown at once. One that does not leaves everything as it was."""

    def take_file() -> None:
        if file := st.session_state["saved_model"]:
            try:
                state.open_model((from_json(file.getvalue()), file.name))
                st.session_state["just_opened"] = True
            except DataError as error:
                state.say(str(error))

    st.file_uploader("Open a saved model (JSON)", key="saved_model", on_change=take_file)
    if st.session_state.pop("just_opened", False):
        st.switch_page("pages/tree.py")
