"""Rename and unpin the pinned models."""

from functools import partial

import streamlit as st

from dtree_core.models.wording import size_text
from dtree_core.project.pins import LONGEST_NAME
from dtree_core.project.project import Project
from dtree_ui.session import state
from dtree_ui.widgets.inputs import bound


def show_pins() -> None:
    pins = state.project().pins
    if not pins:
        return
    with st.expander(f"Pinned models: {len(pins)}", key="pins"):
        for position, pin in enumerate(pins):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text_input(
                    f"Name of pinned model {position + 1}",
                    max_chars=LONGEST_NAME,
                    label_visibility="collapsed",
                    width=420,
                    **bound(f"pin_name_{position}", pin.name, partial(_rename, pin.name)),
                )
                st.text(size_text(pin.result.model), width=90)
                # Keyed by the name, so that a double click cannot reach the next pin.
                st.button("Unpin", key=f"unpin_{pin.name}", on_click=_unpin, args=(pin.name,))


def _rename(name: str, new_name: str) -> None:
    state.request(f"rename {name}", partial(Project.rename_pin, name=name, to=new_name), "Renaming")


def _unpin(name: str) -> None:
    state.request(f"unpin {name}", partial(Project.unpin, name=name), "Unpinning")
