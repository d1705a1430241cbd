"""Rename and unpin the pinned models."""

from functools import partial

import streamlit as st

from dtree_core.models.wording import size_text
from dtree_core.project.pinning import rename_pin, unpin
from dtree_core.project.pins import LONGEST_NAME
from dtree_ui.session import state
from dtree_ui.widgets.inputs import bound


def show_pins() -> None:
    project = state.project()
    pins = [(pin.name, pin.result.model) for pin in project.pins]
    pins += [(pin.name, pin.model) for pin in project.frozen_pins]
    if not pins:
        return
    with st.expander(f"Pinned models: {len(pins)}", key="pins"):
        for position, (name, model) in enumerate(pins):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text_input(
                    f"Name of pinned model {position + 1}",
                    max_chars=LONGEST_NAME,
                    label_visibility="collapsed",
                    width=420,
                    **bound(f"pin_name_{position}", name, partial(_rename, name)),
                )
                st.text(size_text(model), width=90)
                # Keyed by the name, so that a double click cannot reach the next pin.
                st.button("Unpin", key=f"unpin_{name}", on_click=_unpin, args=(name,))
        if project.frozen_pins:
            st.caption(
                "A model from before a refresh learnt from other rows, so it is not ranked here. "
                "Predict compares the latest with the current model, under “A file”."
            )


def _rename(name: str, new_name: str) -> None:
    state.request(f"rename {name}", partial(rename_pin, name=name, to=new_name), "Renaming")


def _unpin(name: str) -> None:
    state.request(f"unpin {name}", partial(unpin, name=name), "Unpinning")
