"""List the steps in words, each with a way to edit it and to remove it."""

import streamlit as st
from msgspec.structs import replace

from dtree_core.errors import DataError
from dtree_core.prepare_steps import (
    AddColumn,
    BlankValues,
    KeepRows,
    MergeCategories,
    PrepareStep,
    RenameColumn,
)
from dtree_core.project.preparing import check_steps, preparation_before
from dtree_core.project.tables import LoadedTable
from dtree_core.text.phrases import counted, shortened
from dtree_ui.text import md
from dtree_ui.upload import changes
from dtree_ui.upload.step_form import FORMULA_HELP, form_key, take_step


def show_steps(loaded: LoadedTable) -> None:
    if not loaded.steps:
        return
    n_kept = iter(loaded.n_kept)
    with st.container(gap=None, key="steps"):
        for at, step in enumerate(loaded.steps):
            row = st.container(
                horizontal=True, vertical_alignment="center", wrap=False, key=f"step_{at}"
            )
            with row:
                st.badge(str(at + 1))
                st.text(shortened(step.title, 200), width="stretch")
                if isinstance(step, KeepRows):
                    st.caption(f"{counted(next(n_kept), 'row')} left", width="content")
                editor = st.popover("Edit", type="tertiary", key=form_key(str(at), "editor"))
                is_removed = st.button("Remove", type="tertiary", key=f"remove_step_{at}")
            with editor, st.form(form_key(str(at), "edit"), border=False, width=460):
                _offer_edit(loaded, at, step)
            if is_removed:
                _remove(loaded, at)


def _offer_edit(loaded: LoadedTable, at: int, step: PrepareStep) -> None:
    new = _ask_edit(loaded, at, step)
    if st.form_submit_button("Change the step") and new != step:
        take_step(loaded, lambda: new, instead_of=at)


def _ask_edit(loaded: LoadedTable, at: int, step: PrepareStep) -> PrepareStep:
    first, second = (form_key(f"{at} {hash(step)}", part) for part in ("edit 1", "edit 2"))
    match step:
        case KeepRows() | AddColumn():
            formula = st.text_area("Its formula", step.formula, help=FORMULA_HELP, key=first)
            return replace(step, formula=formula.strip())
        case RenameColumn():
            return replace(step, to=st.text_input("Its name", step.to, key=first).strip())
        case MergeCategories():
            levels = preparation_before(loaded, at).columns[step.column].levels
            offered = list(dict.fromkeys([*step.categories, *levels[:1000]]))
            chosen = st.multiselect("Its categories", offered, step.categories, key=first)
            into = st.text_input("Their name", step.into, key=second).strip()
            return replace(step, categories=tuple(chosen), into=into)
        case BlankValues():
            before = preparation_before(loaded, at)
            values = st.multiselect(
                "Its values", step.values, step.values, accept_new_options=True, key=first
            )
            present = [name for name in step.columns if name in before.columns]
            columns = st.multiselect("Its columns", list(before.columns), present, key=second)
            is_same = (tuple(values), columns) == (step.values, present)
            return step if is_same else before.blank_step(columns, values)


def _remove(loaded: LoadedTable, at: int) -> None:
    steps = (*loaded.steps[:at], *loaded.steps[at + 1 :])
    try:
        check_steps(loaded, steps)
    except DataError as error:
        st.error(md(str(error)))
        return
    changes.set_steps(steps)
    st.rerun()
