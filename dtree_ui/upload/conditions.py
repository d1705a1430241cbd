"""Ask for a condition on a column, to keep rows by or to make a target from."""

from functools import partial

import pandas as pd
import streamlit as st

from dtree_core.data.prepare import menus
from dtree_core.data.prepare.expressions import NO, YES, Type
from dtree_core.errors import DataError
from dtree_core.prepare_steps import AddColumn, KeepRows
from dtree_core.project.preparing import values_of
from dtree_core.project.tables import LoadedTable
from dtree_core.text.formula_words import COMPARISON_WORDS
from dtree_core.text.phrases import counted, share_text
from dtree_ui.runtime import jobs
from dtree_ui.text import md
from dtree_ui.upload.step_form import FORMULA_HELP, commonest, form_key, offer_step, typed_number

_OF_CATEGORIES = {"in": "is one of", "not in": "is none of"}
_OF_ANY = {"known": "is not blank", "formula": "A formula"}
_EXAMPLES = {Type.DATE: "2024-12-31", Type.TIME: "14:30"}


def ask_filter(loaded: LoadedTable, name: str) -> None:
    formula = _ask_condition(loaded, name, "keep")
    values = tried(loaded, formula)
    if values is not None and values.dropna().isin([YES, NO]).all():
        n_kept, n_blank = int((values == YES).sum()), int(values.isna().sum())
        text = f"Keeps {n_kept:,} of {counted(len(values), 'row')}."
        text += f" Dropped for a blank: {n_blank:,}." if n_blank else ""
        _show_share(n_kept / len(values), text)
    is_ready = values is not None or not formula
    offer_step("Keep these rows", loaded, lambda: KeepRows(finished(formula)), is_ready=is_ready)


def ask_new_target(loaded: LoadedTable, name: str) -> None:
    formula = _ask_condition(loaded, name, "target")
    values = tried(loaded, formula)
    if values is not None and (known := values.dropna()).isin([YES, NO]).all() and len(known):
        share = float((known == YES).mean())
        _show_share(share, f"Yes for {share_text(share)} of {counted(len(known), 'row')}.")
    to = ask_new_name("Name of the target", "New target", form_key(name, "target name"))
    offer_step(
        "Predict this",
        loaded,
        lambda: AddColumn(to, finished(formula)),
        is_ready=values is not None or not formula,
        as_target=True,
    )


def ask_new_name(label: str, usual: str, key: str) -> str:
    return st.text_input(label, placeholder=usual, key=key).strip() or usual


def finished(formula: str) -> str:
    if not formula.strip():
        raise DataError("Fill in the form first.")
    return formula.strip()


def tried(loaded: LoadedTable, formula: str) -> pd.Series | None:
    """Return what a formula gives. If it has a fault, show that and return None."""
    if not formula:
        return None
    try:
        return jobs.remember("tried", (loaded, formula), partial(values_of, loaded, formula))
    except DataError as error:
        st.error(md(str(error)))
        return None


def _show_share(share: float, text: str) -> None:
    """Show a share as a bar. By its key, `held_clicks.js` tells it from the progress of work."""
    st.container(key="share_bar").progress(share, text)


def _ask_condition(loaded: LoadedTable, name: str, form: str) -> str:
    """Return the condition as a formula, which is empty until it is filled in."""
    of_type = loaded.preparation.columns[name].type
    tests = (_OF_CATEGORIES if of_type is Type.TEXT else COMPARISON_WORDS) | _OF_ANY
    left, right = st.columns([2, 3])
    label = "Keep a row if it" if form == "keep" else "Yes if it"
    test = left.selectbox(
        label, list(tests), format_func=tests.__getitem__, key=form_key(name, f"{form} test")
    )
    if test == "formula":
        return st.text_input("Formula", help=FORMULA_HELP, key=form_key(name, f"{form} formula"))
    if test == "known":
        return menus.has_value(name)
    if of_type is Type.TEXT:
        chosen = right.multiselect(
            "Categories",
            commonest(loaded, name),
            accept_new_options=True,
            placeholder="Choose",
            key=form_key(name, f"{form} categories"),
        )
        return menus.among(name, chosen, negated=test == "not in") if chosen else ""
    key = form_key(name, f"{form} value")
    if not (text := right.text_input("Value", placeholder=_EXAMPLES.get(of_type), key=key).strip()):
        return ""
    try:
        value = typed_number(loaded, name, text) if of_type is Type.NUMBER else text
    except DataError as error:
        st.error(md(str(error)))
        return ""
    return menus.compared(name, test, value)
