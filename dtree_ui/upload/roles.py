"""Ask what a column is for: to learn from, to predict, or to divide and count the rows."""

from functools import partial

import streamlit as st
from msgspec.structs import replace

from dtree_core.data.notes import column_may_be_weights
from dtree_core.data.profile import looks_like_weights
from dtree_core.model_selection.experiment import ROLES, Problem
from dtree_core.project.problems import with_features, with_role
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind
from dtree_ui.runtime import jobs
from dtree_ui.upload import changes
from dtree_ui.widgets.inputs import bound
from dtree_ui.widgets.table_warnings import warn

ROLE_NAMES = {
    "feature": "Predictor",
    "unused": "Left out",
    "target": "Target",
    "group": "Group",
    "time": "Time",
    "weight": "Weight",
    "exposure": "Exposure",
}
_MEANINGS = {
    "group": "For several rows of one patient, customer or household. They stay together, so a "
    "model is scored on groups that it has never seen.",
    "time": "For predicting what comes next. A model learns from the past, and is scored on later "
    "rows.",
    "weight": "For a survey's sampling weights, or a count of identical rows. Every rate and score "
    "is then the weighted one.",
    "exposure": "For a target that counts events over a time or a size, such as claims over years "
    "insured. A model then gives the rate per unit, and is scored by Poisson deviance.",
}


def role_of(problem: Problem, name: str) -> str:
    """Return a key of `ROLE_NAMES`."""
    special = {column: role for role, column in problem.roles.items()} | {problem.target: "target"}
    return special.get(name, "feature" if name in problem.features else "unused")


def ask_role(loaded: LoadedTable, problem: Problem, name: str) -> None:
    kind, current = loaded.columns[name].kind, role_of(problem, name)
    fits = {
        "feature": name not in loaded.related_to(problem.target),
        "target": kind is not Kind.DATE,
        "time": kind is not Kind.NOMINAL,
        "weight": kind is Kind.NUMERIC,
        "exposure": kind is Kind.NUMERIC and loaded.columns[problem.target].kind is Kind.NUMERIC,
    }
    st.selectbox(
        "Role",
        [role for role in ROLE_NAMES if role == current or fits.get(role, True)],
        format_func=ROLE_NAMES.__getitem__,
        disabled=current == "target",
        help="\n\n".join(f"**{ROLE_NAMES[role]}.** {text}" for role, text in _MEANINGS.items()),
        **bound("upload_role", current, partial(_take, name)),
    )


def explain_role(loaded: LoadedTable, problem: Problem, name: str) -> None:
    role = role_of(problem, name)
    if role in ("group", "time") and problem.group and problem.time:
        st.caption(
            "With a group and a time, a model is scored on the groups that began latest. Their "
            "rows can overlap in time with those that it learnt from."
        )
    elif role in _MEANINGS:
        st.caption(_MEANINGS[role])
    if role == "weight" and loaded.columns[name].kind is Kind.NUMERIC:
        _ask_counts(loaded, problem)


def ask_copies(problem: Problem) -> None:
    def take(together: bool) -> None:
        changes.set_problem("copies", lambda _, old: old.with_copies_together(together))

    if problem.group is None:
        st.checkbox(
            "Keep duplicate rows together",
            help="They then never fall on both sides of a test, which would flatter a model.",
            **bound("upload_copies", problem.copies_together, take),
        )


def offer_weight(loaded: LoadedTable, problem: Problem) -> None:
    def find() -> str | None:
        return next(
            (n for n in problem.features if looks_like_weights(loaded.table.frame[n])), None
        )

    name = jobs.remember("likely_weight", (loaded, problem.features), find)
    if name is None or problem.weighted_by is not None:
        return
    if warn(str(column_may_be_weights(column=name)), "Use it as the weight", "weight"):
        _take(name, "weight")
        st.rerun()


def _ask_counts(loaded: LoadedTable, problem: Problem) -> None:
    def take(counts: bool) -> None:
        changes.set_problem(
            "counts", lambda _, old: replace(old, counts=counts, divides_counts=counts)
        )

    def divide(divides: bool) -> None:
        changes.set_problem("divide", lambda _, old: replace(old, divides_counts=divides))

    weights = loaded.table.frame[problem.weight].dropna().to_numpy(float)
    has_counts = problem.has_counts(weights[weights > 0])
    st.checkbox(
        "The weights count identical rows",
        help="A weight of 3 is then three rows. Not for sampling weights.",
        **bound("upload_counts", has_counts, take),
    )
    if has_counts:
        st.checkbox(
            "Divide them between training and test",
            help="Each of the rows that a count stands for is drawn by itself. Untick it if they "
            "are one case, counted several times.",
            **bound("upload_divide", problem.divides_counts, divide),
        )


def _take(name: str, role: str) -> None:
    def change(table: LoadedTable, old: Problem) -> Problem:
        if role in ROLES:
            return with_role(table, old, role, name)
        if (earlier := role_of(old, name)) in ROLES:
            old = with_role(table, old, earlier, None)
        others = set(old.features) - {name}
        return with_features(table, old, others | {name} if role == "feature" else others)

    if role == "target":
        changes.set_target(name)
    else:
        changes.set_problem(f"role of {name}", change)
