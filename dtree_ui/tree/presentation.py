"""Present the tree, and show the button that starts the presentation."""

from functools import partial

import streamlit as st

from dtree_core.models.tree import Tree
from dtree_core.render.view import assets
from dtree_core.render.view.growth import growth
from dtree_ui.runtime import jobs

_ENTRY = """
export default function ({ data, parentElement, setTriggerValue }) {
  present(parentElement, data, () => setTriggerValue("left", true));
}
"""


def offer_presentation() -> None:
    st.button(
        "Present",
        type="primary",
        icon=":material/co_present:",
        on_click=partial(st.session_state.update, presenting=True),
    )


def show_presentation(tree: Tree) -> None:
    if not st.session_state.get("presenting"):
        return
    component = st.components.v2.component(
        "presentation",
        css=assets.style() + assets.read("present.css"),
        js=assets.script() + assets.read("present.js") + _ENTRY,
    )
    component(
        key="presentation",
        data=jobs.remember("growth", tree, partial(growth, tree)),
        on_left_change=partial(st.session_state.update, presenting=False),
    )
