"""Ask before a new model replaces a tree that was edited by hand.

The question stays in the session until it is answered. A dialog closes on any run that does not
draw it, and runs come unasked: before a held click, and when the yardstick is ready.
"""

from collections.abc import Callable

import streamlit as st

from dtree_ui.session import state

_WAITING = "action_that_discards_edits"


def unless_edited(action: Callable[[], None]) -> None:
    """Do something that replaces the current model. If that was edited, it waits for an answer."""
    result = state.project().result
    if result and result.recipe.is_edited:
        st.session_state[_WAITING] = state.workspace().n_models, action
    else:
        action()
    st.rerun()


def ask_to_discard() -> None:
    """Ask about the action that waits, if there is one. Call this on every run."""
    n_models, action = st.session_state.get(_WAITING, (None, None))
    if n_models == state.workspace().n_models:
        st.dialog("Discard your edits?", on_dismiss=_close)(_ask)(action)
    else:
        _close()


def _ask(action: Callable[[], None]) -> None:
    st.write("The current tree was edited by hand. A new model will replace it.")
    with st.container(horizontal=True):
        is_discarded = st.button("Discard the edits", type="primary")
        if st.button("Keep them") or is_discarded:
            if is_discarded:
                action()
            _close()
            st.rerun()


def _close() -> None:
    st.session_state.pop(_WAITING, None)
