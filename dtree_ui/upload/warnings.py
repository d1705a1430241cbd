"""Warnings about how the cells were read, each with a button if one change answers it."""

from functools import partial

import streamlit as st

from dtree_core.data.missing_codes import likely_codes
from dtree_core.data.notes import likely_missing_codes
from dtree_core.io.read import Table
from dtree_core.io.read.notes import very_few_rows
from dtree_core.model_selection.experiment import Problem
from dtree_core.project.preparing import steps_to_blank
from dtree_core.project.tables import LoadedTable
from dtree_core.text.notes import warnings_among
from dtree_ui.runtime import jobs
from dtree_ui.upload.changes import add_steps, apply_remedy
from dtree_ui.widgets.reading_warnings import show_reading_warnings
from dtree_ui.widgets.table_warnings import warn

#: A short message can split as evenly as a table of this many rows.
_VERY_FEW_ROWS = 3


def show_warnings(table: Table) -> None:
    warnings = warnings_among(table.reading_notes)
    if len(table.frame) <= _VERY_FEW_ROWS:
        warnings.append(very_few_rows(n_rows=len(table.frame)))
    show_reading_warnings(warnings, "upload", apply_remedy)


def offer_blanks(loaded: LoadedTable, problem: Problem) -> None:
    """Flag the likely codes for a missing value in the columns that a model uses."""
    names = [*problem.features, problem.target]
    work = partial(likely_codes, loaded.table.frame, names)
    if not (codes := jobs.remember("codes", (loaded, names), work)):
        return
    steps = steps_to_blank(codes)
    values = tuple(dict.fromkeys(value for step in steps for value in step.values))
    if warn(str(likely_missing_codes(codes=values, columns=tuple(codes))), "Blank it", "codes"):
        add_steps(steps)
        st.rerun()
