"""The Upload page's layout. Users' text goes only into elements that show it literally."""

from functools import partial

import pandas as pd
import streamlit as st
from msgspec.structs import replace

from dtree_core.model_selection.experiment import Problem
from dtree_core.model_selection.safeguards import active_safeguards
from dtree_core.model_selection.target import Target
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Task
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, share_text
from dtree_core.training.notes import division_notes, target_notes
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.session.rejected import RejectedChange, on_screen
from dtree_ui.text import md
from dtree_ui.upload import changes
from dtree_ui.upload.preview import show_preview
from dtree_ui.upload.roles import offer_weight
from dtree_ui.upload.safeguards import show_safeguards
from dtree_ui.upload.source import ask_source
from dtree_ui.upload.warnings import offer_blanks, show_warnings
from dtree_ui.upload.workbench import show_workbench
from dtree_ui.widgets.inputs import bound
from dtree_ui.widgets.reading_options import ask_options, reading_notes
from dtree_ui.widgets.table_warnings import show_table_warnings
from dtree_ui.widgets.tables import day_columns

PREVIEW_ROWS = 100
_TASKS = {
    Task.CLASSIFICATION: "A class (classification)",
    Task.REGRESSION: "A number (regression)",
}


def show_upload() -> None:
    rejected = state.workspace().rejected
    draft = on_screen(state.project(), rejected)
    loaded, problem = draft.loaded, draft.problem
    is_unread = bool(rejected and not rejected.draft)

    with st.container():  # Always there, so that what follows keeps its place.
        if rejected:
            _show_fault(rejected)
    left, right = st.container(key="first_screen").columns([3, 7], gap="medium")
    with left.container(gap="xsmall"):
        ask_source(loaded)
    is_usable = is_unread or not rejected
    work = partial(loaded.target, problem)
    target = jobs.remember("target", (loaded, problem), work) if is_usable else None
    with right.container(key="question"):
        _ask_target(loaded, problem, target)
    with right.container(gap="xsmall"):
        if is_usable:
            show_safeguards(loaded, problem)
    preview = right.container(gap="xxsmall", key="preview")
    with left.container(gap="xsmall", key="about"):
        if target:
            st.text(_summary(loaded, problem, target))
        st.markdown("[:material/arrow_downward: Prepare the table](#prepare)")

    show_warnings(loaded, problem)
    with st.container():
        offer_blanks(loaded, problem)
    flattery = st.container()
    if not is_unread and not loaded.source.example:
        with reading_notes(loaded.table.reading_notes, "upload"):
            table = loaded.unprepared.table
            ask_options(table, loaded.source, loaded.options, "upload", changes.set_option)
    with st.container(key="workbench", gap=None):
        st.subheader("Prepare the table", anchor="prepare")
        columns, rows = st.tabs(["Columns", "First rows"])
    with columns:
        show_workbench(loaded, problem)
    # Without attrs, which each column would copy.
    first = pd.DataFrame(loaded.table.frame.head(PREVIEW_ROWS))
    rows.dataframe(first, hide_index=True, placeholder="", column_config=day_columns(first))
    # Last, since they may wait for the engine.
    if is_usable:
        with preview:
            show_preview()
    if not (rejected or loaded.source.example):
        with flattery:
            offer_weight(loaded, problem)
            show_table_warnings()


def _show_fault(rejected: RejectedChange) -> None:
    name, current = rejected.source.name, state.project().source
    if not rejected.draft:
        heading = f"{name} could not be read. Your work on the table below is unchanged."
    elif rejected.source != current:
        heading = f"A tree cannot learn from {name} yet. Your work on {current.name} is unchanged."
    else:
        heading = "A tree cannot learn from this choice. Other pages keep the last one."
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.error(md(heading))
            st.button("Go back", icon=":material/undo:", on_click=changes.drop_rejected)
        st.text(rejected.fault)
        if not rejected.draft:
            with st.expander("Reading options for that file"):
                ask_options(None, rejected.source, rejected.options, "upload", changes.set_option)


def _ask_target(loaded: LoadedTable, problem: Problem, target: Target | None) -> None:
    """There is no `target` while the problem has a fault."""

    def take_task(task: Task) -> None:
        changes.set_problem("task", lambda _, old: replace(old, task=task))

    def take_positive(name: str | None) -> None:
        changes.set_problem("positive", lambda _, old: replace(old, positive=name))

    left, middle, *slots = st.columns(3 if target and target.shares else 2)
    left.selectbox(
        "Column to predict",
        list(loaded.columns),
        **bound("upload_target", problem.target, changes.set_target),
    )
    middle.selectbox(
        "Predict it as",
        list(_TASKS),
        format_func=_TASKS.__getitem__,
        **bound("upload_task", problem.task, take_task),
    )
    if target and slots:
        slots[0].selectbox(
            "Class of interest",
            list(target.shares),
            0 if len(target.shares) == 2 else None,
            placeholder="None",
            help="The class that you want to find. It is orange on every page, and leaves and "
            "rules show its rate and lift. Of two classes, the rarer is the default.",
            **bound("upload_positive", target.positive, take_positive),
        )


def _summary(loaded: LoadedTable, problem: Problem, counts: Target) -> str:
    target = loaded.columns[problem.target]
    if counts.mean is None:
        shares = sorted(counts.shares.items(), key=lambda item: -item[1])
        spread = ", ".join(f"{name}: {share_text(share)}" for name, share in shares[:4])
        spread += f" and {len(shares) - 4} more" if len(shares) > 4 else ""
        spread += ", by weight" if problem.weight else ""
    elif problem.exposure:
        spread = f"{number_text(counts.mean, 4)} per unit of {problem.exposure}"
    else:
        spread = (
            f"weighted mean {number_text(counts.mean, 4)}" if problem.weight else target.summary
        )
    used = counted(len(problem.features), "column")
    n_unused = len(loaded.columns) - len(problem.features) - len(problem.roles) - 1
    unused = f", leaving out {counted(n_unused, 'other')}" if n_unused else ""
    kept = f", and the steps keep {loaded.n_kept[-1]:,}" if loaded.n_kept else ""
    sentences = [
        f"{loaded.name} has {counted(len(loaded.unprepared.table.frame), 'row')}{kept}.",
        f"A tree will predict {target.name} ({spread}) from {used}{unused}.",
    ]
    said = {each.column for each in active_safeguards(problem)}  # These have a line of their own.
    notes = [n for n in target_notes(counts) if n.code != "class_of_interest"]  # It has a menu.
    sentences += (str(n) for n in notes if n.values.get("column", "") not in said)
    sentences += (str(n) for n in division_notes(problem) if n.values.get("column") not in said)
    if target.n_blank:
        sentences.append(f"Dropped for having no {target.name}: {counted(target.n_blank, 'row')}.")
    return " ".join(sentences)
