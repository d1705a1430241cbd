"""Warn of what in the table would flatter any model, each with its remedy one click away."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dtree_core.checks.table_warnings import TableWarnings, table_warnings
from dtree_core.model_selection.experiment import Problem
from dtree_core.project.changing import change_problem
from dtree_core.project.problems import with_features, with_role
from dtree_core.project.project import Project
from dtree_core.project.tables import LoadedTable
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md

Change = Callable[[LoadedTable, Problem], Problem]


def warn(message: str, remedy: str, name: str) -> bool:
    """Show a warning beside its remedy's button, and return whether that was pressed."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"warn_{name}"):
        st.warning(md(message))
        return bool(remedy) and st.button(remedy, key=f"remedy_{name}", width=170)


def show_table_warnings() -> None:
    project = state.project()
    work = partial(_examine, project)
    repeats, copies, drift, leaks = jobs.compute("table_warnings", None, work, "Checking the table")
    group = repeats.values["column"] if repeats else None
    if repeats and warn(str(repeats), "Use it as the group" if group else "", "group"):
        _change(lambda table, old: with_role(table, old, "group", group))
    if drift:
        warn(str(drift), "", "drift")
    if copies and warn(str(copies), "Keep them together", "copies"):
        _change(lambda _, old: old.with_copies_together(True))
    remedy = "Leave it out" if len(project.problem.features) > 1 else ""
    for i, leak in enumerate(leaks):
        if warn(str(leak), remedy, f"leak_{i}"):
            _change(partial(_without, leak.values["column"]))


def _examine(project: Project) -> TableWarnings:
    return table_warnings(project.experiment)


def _without(column: str, table: LoadedTable, problem: Problem) -> Problem:
    return with_features(table, problem, set(problem.features) - {column})


def _change(change: Change) -> None:
    state.request_model(
        lambda now: change_problem(now, now.loaded, change(now.loaded, now.problem))
    )
    st.rerun()
