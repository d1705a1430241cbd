"""Ask for a file of new rows, which Predict and Decide share."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dtree_core.project.tables import Source
from dtree_core.text.notes import Note, Remedy
from dtree_ui.examples import later_file
from dtree_ui.session import state
from dtree_ui.widgets.reading_options import ask_options, reading_notes
from dtree_ui.widgets.reading_warnings import show_reading_warnings


def take_file(file: Source | None) -> None:
    """Make this the file of new rows, or drop the one that there is."""
    options = file.options_like(state.project().options) if file else {}
    space = state.workspace()
    space.to_predict, space.plan_rows = ((file, options), "file") if file else (None, "table")
    space.lost_new_rows = False


def warn_of_lost_file() -> None:
    if state.workspace().lost_new_rows:
        st.warning("Drop your file of new rows again. A project keeps only its own table.")


def offer_example_file(**look: Any) -> bool:
    """Offer the second file of the example that is open, and return whether it has one."""
    project = state.project()
    file = None if project.opened else later_file(project.source.example)
    if file:
        st.button("Use next month's file", on_click=take_file, args=(file,), **look)
    return file is not None


def is_question(note: Note) -> bool:
    """Return whether a reading option answers this note. The model settles the columns' kinds."""
    remedy = note.remedy
    return note.code == "encoding_guessed" or bool(remedy and remedy.option != "kinds")


def ask_reading_questions(notes: Sequence[Note]) -> None:
    """Show what the reader had to guess about the file of new rows, with the other choices."""
    space = state.workspace()
    assert space.to_predict
    source, options = space.to_predict

    def apply(remedy: Remedy) -> None:
        space.to_predict = source, remedy.applied_to(options)

    show_reading_warnings(list(filter(is_question, notes)), "batch", apply)


def ask_file_options(notes: Sequence[Note]) -> None:
    """Show how the file of new rows was read, with the options that change it."""
    space = state.workspace()
    assert space.to_predict
    source, options = space.to_predict

    def set_option(name: str, value: Any) -> None:
        space.to_predict = source, {**options, name: value}

    with reading_notes(notes, "batch"):
        ask_options(None, source, options, "batch", set_option)
