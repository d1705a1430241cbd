"""Warnings about how the cells were read, each with a button if one change answers it."""

from functools import partial

import streamlit as st

from dtree_core.data.notes import likely_missing_codes
from dtree_core.io.read.notes import very_few_rows
from dtree_core.model_selection.experiment import Problem
from dtree_core.prepare_steps import BlankValues, first_name
from dtree_core.project.preparing import steps_to_blank
from dtree_core.project.suspect_values import codes_in_use, open_warnings
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind
from dtree_core.text.notes import Note, Remedy
from dtree_ui.runtime import jobs
from dtree_ui.text import md
from dtree_ui.upload.changes import add_steps, apply_remedy
from dtree_ui.widgets.inputs import bound
from dtree_ui.widgets.reading_warnings import show_reading_warnings
from dtree_ui.widgets.table_warnings import warn

#: A short message can split as evenly as a table of this many rows.
_VERY_FEW_ROWS = 3


def show_warnings(loaded: LoadedTable, problem: Problem) -> None:
    said = jobs.remember(
        "open_warnings", (loaded, problem), partial(open_warnings, loaded, problem)
    )
    labelled = [note for note in said if note.code == "value_labels_unused"]
    warnings = [note for note in said if note not in labelled]
    if (n_rows := len(loaded.table.frame)) <= _VERY_FEW_ROWS:
        warnings.append(very_few_rows(n_rows=n_rows))
    show_reading_warnings(warnings, "upload", apply_remedy)
    for note in labelled:
        _ask_label(loaded, note)


def _ask_label(loaded: LoadedTable, note: Note) -> None:
    """Ask which labelled value stands for no answer. If none does, the columns are numbers."""
    columns = note.values["columns"]
    codes = {f"Blank {code}: {label}": code for code, label in note.values["labels"]}

    def choose(answer: str) -> None:
        if answer in codes:
            add_steps([BlankValues(columns, (codes[answer],))])
        else:
            kinds = {first_name(loaded.steps, name): Kind.NUMERIC.value for name in columns}
            apply_remedy(Remedy(answer, "kinds", kinds))

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(md(str(note)))
        st.selectbox(
            "Labelled value to blank",
            [*codes, "Keep them as numbers"],
            None,
            placeholder="Choose a value",
            label_visibility="collapsed",
            width=260,
            **bound(f"upload_label_{columns[0]}", None, choose),
        )


def offer_blanks(loaded: LoadedTable, problem: Problem) -> None:
    """Flag the likely codes for a missing value in the columns that bear on a model."""
    work = partial(codes_in_use, loaded, problem)
    if not (codes := jobs.remember("codes", (loaded, problem), work)):
        return
    steps = steps_to_blank(codes)
    values = tuple(dict.fromkeys(value for step in steps for value in step.values))
    if warn(str(likely_missing_codes(codes=values, columns=tuple(codes))), "Blank it", "codes"):
        add_steps(steps)
        st.rerun()
