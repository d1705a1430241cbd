"""The reader's warnings, each with a button if a change of options answers it."""

import streamlit as st

from dtree_core.io.read import Table
from dtree_core.io.read.notes import very_few_rows
from dtree_core.text.notes import warnings_among
from dtree_ui.text import md
from dtree_ui.upload.changes import apply_remedy

#: A short message can split as evenly as a table of this many rows.
_VERY_FEW_ROWS = 3


def show_warnings(table: Table) -> None:
    warnings = warnings_among(table.reading_notes)
    if len(table.frame) <= _VERY_FEW_ROWS:
        warnings.append(very_few_rows(n_rows=len(table.frame)))
    for position, warning in enumerate(warnings):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(md(str(warning)))
            if remedy := warning.remedy:
                key = f"upload_remedy_{position}_{warning.code}"
                st.button(remedy.label, key=key, on_click=apply_remedy, args=(remedy,))
