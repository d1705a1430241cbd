"""Columns that are not learnt from, and instead say how the rows are divided and counted."""

from functools import partial

import streamlit as st
from msgspec.structs import replace

from dtree_core.data.notes import column_may_be_weights
from dtree_core.data.profile import looks_like_weights
from dtree_core.model_selection.experiment import Problem
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind
from dtree_ui.upload import changes
from dtree_ui.widgets.inputs import bound
from dtree_ui.widgets.table_warnings import warn

#: Among the choices of a group. No column has this name.
_COPIES = ""


def ask_roles(loaded: LoadedTable, problem: Problem) -> None:
    others = [name for name in loaded.columns if name != problem.target]
    ordered = [
        name
        for name in others
        if loaded.columns[name].kind is not Kind.NOMINAL or name == problem.time
    ]
    group = _COPIES if problem.copies_together else problem.group
    numeric = [
        name
        for name in others
        if loaded.columns[name].kind is Kind.NUMERIC or name == problem.weight
    ]
    left, middle, right = st.columns(3)
    with left:
        _ask("group", "Group", [*others, _COPIES], group)
        st.caption(
            "For several rows of one patient, customer or household. They stay together, so a "
            "model is scored on groups that it has never seen."
        )
    with middle:
        _ask("time", "Time", ordered, problem.time)
        st.caption(
            "For predicting what comes next. A model learns from the past, and is scored on later "
            "rows."
            if problem.group is None
            else "With a group too, a model is scored on the groups that began latest. Their rows "
            "can overlap in time with those that it learnt from."
        )
    with right:
        _ask("weight", "Weight", numeric, problem.weight)
        st.caption(
            "For a survey's sampling weights, or a count of identical rows. Every rate and score "
            "is then the weighted one."
        )
        if problem.weight is not None and loaded.columns[problem.weight].kind is Kind.NUMERIC:
            _ask_counts(loaded, problem)


def offer_weight(loaded: LoadedTable, problem: Problem) -> None:
    frame = loaded.table.frame
    name = next((name for name in problem.features if looks_like_weights(frame[name])), None)
    if name is None or problem.weight is not None:
        return
    if warn(str(column_may_be_weights(column=name)), "Use it as the weight", "weight"):
        _take("weight", name)
        st.rerun()


def _ask_counts(loaded: LoadedTable, problem: Problem) -> None:
    def take(counts: bool) -> None:
        changes.set_problem("counts", lambda _, old: replace(old, counts=counts))

    weights = loaded.table.frame[problem.weight].dropna().to_numpy(float)
    st.checkbox(
        "The weights count identical rows",
        help="Significance tests then treat a weight of 3 as three rows. Not for sampling weights.",
        **bound("upload_counts", problem.has_counts(weights[weights > 0]), take),
    )


def _ask(role: str, label: str, choices: list[str], current: str | None) -> None:
    st.selectbox(
        label,
        choices,
        None,
        lambda name: name or "(Duplicate rows)",
        placeholder="None",
        **bound(f"upload_{role}", current, partial(_take, role)),
    )


def _take(role: str, name: str | None) -> None:
    def change(table: LoadedTable, old: Problem) -> Problem:
        new = table.with_role(old, role, name or None)
        return replace(new, copies_together=True) if name == _COPIES else new

    changes.set_problem(role, change)
