"""Show the reader's warnings, each beside the button or the list that answers it."""

from collections.abc import Callable, Sequence

import streamlit as st

from dtree_core.io.read.formats.decoding import read_in
from dtree_core.text.notes import Note, Remedy
from dtree_core.text.phrases import shortened
from dtree_ui.text import md
from dtree_ui.widgets.inputs import bound
from dtree_ui.widgets.reading_options import ENCODINGS


def show_reading_warnings(
    warnings: Sequence[Note], key: str, apply: Callable[[Remedy], None]
) -> None:
    """Show each warning in a row of its own. `apply` is called with the answer that is chosen."""
    for position, warning in enumerate(warnings):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(md(str(warning)))
            if warning.code == "encoding_guessed":
                _ask_encoding(warning.values["words"], f"{key}_guessed_encoding", apply)
            elif remedy := warning.remedy:
                button_key = f"{key}_remedy_{position}_{warning.code}"
                st.button(remedy.label, key=button_key, on_click=apply, args=(remedy,))


def _ask_encoding(words: Sequence[str], key: str, apply: Callable[[Remedy], None]) -> None:
    """Offer the encodings, each with the first word as it would read."""

    def label(encoding: str) -> str:
        word = read_in(words[0], encoding) if words else None
        return f"{ENCODINGS[encoding]}: {shortened(word, 14)}" if word else ENCODINGS[encoding]

    def choose(encoding: str) -> None:
        apply(Remedy(ENCODINGS[encoding], "encoding", encoding))

    st.selectbox(
        "Encoding of the file",
        list(ENCODINGS),
        None,
        label,
        placeholder="Choose the encoding",
        label_visibility="collapsed",
        width=300,
        **bound(key, None, choose),
    )
