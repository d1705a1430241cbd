"""Present the tree, and show the button that starts the presentation."""

from functools import partial
from uuid import uuid4

import streamlit as st

from dtree_core.models.tree import Tree
from dtree_core.render.view import assets
from dtree_core.render.view.growth import growth
from dtree_ui.runtime import jobs

_ENTRY = """
export default function ({ data, parentElement, setTriggerValue }) {
  present(parentElement, data, () => setTriggerValue("left", data.showing));
}
"""


def offer_presentation() -> None:
    st.button(
        "Present",
        type="primary",
        icon=":material/co_present:",
        on_click=lambda: st.session_state.update(presenting=uuid4().hex),
    )


def show_presentation(tree: Tree) -> None:
    """Show the presentation, if one is open. Each press of the button is its own showing."""
    if not (showing := st.session_state.get("presenting")):
        return
    component = st.components.v2.component(
        "presentation",
        css=assets.style() + assets.read("present.css"),
        js=assets.script() + assets.read("present.js") + _ENTRY,
    )
    component(
        key="presentation",
        data={**jobs.remember("growth", tree, partial(growth, tree)), "showing": showing},
        on_left_change=_leave,
    )


def _leave() -> None:
    if st.session_state["presentation"].get("left") == st.session_state.get("presenting"):
        st.session_state["presenting"] = None
