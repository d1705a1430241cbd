"""The grid of columns, with the chosen column's panel beside it and the steps below it."""

from functools import partial

import streamlit as st

from dtree_core.model_selection.experiment import Problem
from dtree_core.prepare_steps import RenameColumn, first_name
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind
from dtree_core.text.phrases import counted
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.upload import changes
from dtree_ui.upload.categories import ask_categories
from dtree_ui.upload.conditions import ask_filter, ask_new_target
from dtree_ui.upload.new_columns import ask_new_column
from dtree_ui.upload.overview import KIND_NAMES, describe, show_columns
from dtree_ui.upload.roles import ask_copies, ask_role, explain_role
from dtree_ui.upload.step_form import ask_blanks, choose_column, chosen_column, form_key, take_step
from dtree_ui.upload.steps import show_steps
from dtree_ui.widgets.inputs import bound

_ACTIONS = {
    "Keep rows": ask_filter,
    "Blank": ask_blanks,
    "Make a target": ask_new_target,
    "Add a column": ask_new_column,
    "Categories": ask_categories,
}


def show_workbench(loaded: LoadedTable, problem: Problem) -> None:
    name, choose = chosen_column(loaded) or problem.target, partial(choose_column, loaded.steps)
    left, right = st.columns([11, 9], gap="small")
    with left:
        show_columns(loaded, problem, choose)
        show_steps(loaded)
        ask_copies(problem)
    with right.container(border=True, key="column_panel"):
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            st.selectbox(
                "Column to work on", list(loaded.columns), **bound("upload_column", name, choose)
            )
            with st.popover("Rename", key=form_key(name, "rename")):
                _ask_name(loaded, name)
        _show_column(loaded, problem, name)
        has_categories = loaded.columns[name].kind in (Kind.NOMINAL, Kind.ORDINAL)
        offered = [label for label in _ACTIONS if has_categories or label != "Categories"]
        last = st.session_state.get("upload_last_action")
        action = st.segmented_control(
            "What to do with it",
            offered,
            label_visibility="collapsed",
            width="stretch",
            **bound("upload_action", last if last in offered else offered[0], _take_action),
        )
        _ACTIONS[action or offered[0]](loaded, name)
        _repeat_fault(loaded)


def _repeat_fault(loaded: LoadedTable) -> None:
    """Say what the steps led to, since the top of the page is out of sight from here."""
    space = state.workspace()
    if space.rejected and space.rejected.draft and loaded.steps != space.project.loaded.steps:
        st.error(md(space.rejected.fault))
    elif space.error and loaded.steps:
        st.error(md(space.error))


def _take_action(label: str | None) -> None:
    if label:
        st.session_state["upload_last_action"] = label


def _ask_name(loaded: LoadedTable, name: str) -> None:
    with st.form(form_key(name, "name form"), border=False, width=300):
        to = st.text_input("New name", name, key=form_key(name, "name")).strip()
        st.caption("For pictures and reports. Files to score keep their own names.")
        if st.form_submit_button("Rename the column") and to != name:
            choose_column(loaded.steps, name)
            take_step(loaded, lambda: RenameColumn(name, to))


def _show_column(loaded: LoadedTable, problem: Problem, name: str) -> None:
    column = loaded.columns[name]
    with st.container(gap="xsmall"):
        left, right = st.columns(2)
        with left:
            ask_role(loaded, problem, name)
        with right:
            _ask_kind(loaded, name)
        values = counted(column.n_distinct, "value")
        st.caption(md(f"{values} · {describe(loaded, problem, name)}"))
        explain_role(loaded, problem, name)


def _ask_kind(loaded: LoadedTable, name: str) -> None:
    """Ask how the file's column is read. An added column's kind follows from its formula."""
    kind, own = loaded.columns[name].kind, first_name(loaded.steps, name)
    category = Kind.ORDINAL if kind is Kind.ORDINAL else Kind.NOMINAL
    st.selectbox(
        "Kind",
        [Kind.NUMERIC, Kind.DATE, category],
        format_func=KIND_NAMES.__getitem__,
        disabled=own not in loaded.unprepared.columns,
        **bound("upload_kind", kind, partial(changes.set_kind, own)),
    )
