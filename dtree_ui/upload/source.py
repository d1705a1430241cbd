"""Where the table comes from: a file, the clipboard or an example."""

import streamlit as st

from dtree_core.io.read.formats.detection import sheet_guesses
from dtree_core.project.tables import LoadedTable, Source
from dtree_ui.examples import EXAMPLES
from dtree_ui.session import projects
from dtree_ui.text import md
from dtree_ui.upload import changes
from dtree_ui.widgets.controls import ask_saved_model
from dtree_ui.widgets.inputs import ask_file, bound
from dtree_ui.widgets.reading_options import sheet_label


def ask_source(loaded: LoadedTable) -> None:
    def take_pasted() -> None:
        text, st.session_state["upload_pasted"] = st.session_state["upload_pasted"], ""
        projects.open_table(Source("pasted.txt", text.encode(errors="replace")))

    def take_example(name: str | None) -> None:
        if name:
            projects.open_table(EXAMPLES[name].source())

    with st.container(key="drop_zone"):
        formats = "CSV, Excel, ODS, SPSS, Stata, SAS, Parquet or ARFF, zipped or not."
        ask_file("Drop your table here", "upload_file", projects.open_table, help=formats)
    with st.container(horizontal=True, gap="small"):
        with st.popover("Paste a table", type="tertiary"), st.form("paste", border=False):
            st.text_area(
                "Cells copied from a spreadsheet, with their headings",
                key="upload_pasted",
                width=420,
            )
            st.form_submit_button("Use this table", on_click=take_pasted)
        with st.popover("Open a saved model", type="tertiary"):
            ask_saved_model()
    example = EXAMPLES.get(loaded.source.example or "")
    st.selectbox(
        "Or an example",
        list(EXAMPLES),
        None,
        format_func=lambda name: EXAMPLES[name].title,
        placeholder="Choose an example",
        help=f"{example.description} {example.credit}" if example else None,
        **bound("upload_example", loaded.source.example, take_example),
    )
    if len(loaded.table.sheets) > 1:
        _ask_sheet(loaded)


def _ask_sheet(loaded: LoadedTable) -> None:
    notes = loaded.table.reading_notes
    binding = bound("upload_which_sheet", loaded.sheet, changes.set_sheet)
    st.selectbox(sheet_label(loaded.source), loaded.table.sheets, **binding)
    if guesses := sheet_guesses(notes):
        st.caption(md(" ".join(map(str, guesses))))
