"""Ask for a column to add, from a menu or as a typed formula."""

import streamlit as st

from dtree_core.data.prepare import menus
from dtree_core.data.prepare.expressions import Type
from dtree_core.data.profile import profile_column
from dtree_core.errors import DataError
from dtree_core.prepare_steps import AddColumn
from dtree_core.project.tables import LoadedTable
from dtree_core.text.formula_words import formula_words
from dtree_core.text.phrases import counted
from dtree_ui.text import md
from dtree_ui.upload.conditions import ask_new_name, finished, tried
from dtree_ui.upload.step_form import FORMULA_HELP, form_key, offer_step, typed_number

_BANDS, _FORMULA = "Bands", "A formula"
_PARTS = {"Its month": "month", "Its weekday": "weekday", "Its hour": "hour", "Its year": "year"}
#: Each with the label of the second column.
_PAIRS = {
    "A ratio": ("Divided by", menus.ratio),
    "A difference": ("Minus", menus.difference),
    "Days between": ("Until", lambda start, end: menus.call("days_between", start, end)),
}
_OFFERED = {
    Type.NUMBER: ["A ratio", "A difference", _BANDS],
    Type.DATE: [*_PARTS, "Days between"],
    Type.TIME: ["Its hour"],
}


def ask_new_column(loaded: LoadedTable, name: str) -> None:
    columns = loaded.preparation.columns
    alike = [
        other for other in columns if other != name and columns[other].type is columns[name].type
    ]
    forms = [each for each in _OFFERED.get(columns[name].type, []) if alike or each not in _PAIRS]
    left, right = st.columns([2, 3])
    form = left.selectbox("Add", [*forms, _FORMULA], key=form_key(name, "add"))
    usual = "New column"
    if form in _PARTS:
        formula, usual = menus.call(_PARTS[form], name), f"{name} {_PARTS[form]}"
    elif form in _PAIRS:
        label, write = _PAIRS[form]
        other = right.selectbox(label, alike, None, key=form_key(name, "other"))
        formula = write(name, other) if other else ""
        usual = formula_words(formula).removeprefix("the ")
    elif form == _BANDS:
        with right:
            formula, usual = _ask_bands(loaded, name), f"{name} band"
    else:
        formula = st.text_input("Formula", help=FORMULA_HELP, key=form_key(name, "add formula"))
    if (values := tried(loaded, formula)) is not None:
        made = profile_column(values)
        blanks = f", with {counted(made.n_blank, 'blank')}" if made.n_blank else ""
        st.caption(md(f"It gives {made.summary or 'no value'}{blanks}"))
    to = ask_new_name("Name of the column", usual, form_key(name, "add name"))
    offer_step(
        "Add this column",
        loaded,
        lambda: AddColumn(to, finished(formula), is_ordered=form == _BANDS),
        is_ready=values is not None or not formula,
    )


def _ask_bands(loaded: LoadedTable, name: str) -> str:
    usual = {menus.literal(cut): cut for cut in menus.usual_cuts(loaded.table.frame[name])}
    texts = st.multiselect(
        "Cut at",
        list(usual),
        list(usual),
        accept_new_options=True,
        placeholder="Type a number",
        key=form_key(name, "cuts"),
    )
    try:
        cuts = [usual[t] if t in usual else typed_number(loaded, name, t) for t in texts]
        return menus.bands(name, cuts) if cuts else ""
    except DataError as error:
        st.error(md(str(error)))
        return ""
