"""Ask how to merge, rename or order a column's categories."""

import streamlit as st

from dtree_core.data.prepare import menus
from dtree_core.errors import DataError
from dtree_core.prepare_steps import MergeCategories
from dtree_core.project.preparing import full_order
from dtree_core.project.tables import LoadedTable
from dtree_core.text.phrases import counted, joined
from dtree_ui.text import md
from dtree_ui.upload import changes
from dtree_ui.upload.step_form import commonest, form_key, offer_step

MOST_ORDERED = 50


def ask_categories(loaded: LoadedTable, name: str) -> None:
    forms = {"Merge or rename": _ask_merge, "Merge the rare": _ask_rare}
    preparation = loaded.preparation
    raw = preparation.raw.get(preparation.first_names[name])
    if raw and raw.is_categorical and 2 < len(preparation.columns[name].levels) <= MOST_ORDERED:
        forms["Put in order"] = _ask_order
    form = st.radio(
        "What to do with its categories",
        list(forms),
        horizontal=True,
        label_visibility="collapsed",
        key=f"prepare categories {len(forms)}",
    )
    forms[form](loaded, name)


def _ask_merge(loaded: LoadedTable, name: str) -> None:
    left, right = st.columns([3, 2])
    chosen = left.multiselect(
        "Categories",
        commonest(loaded, name),
        accept_new_options=True,
        placeholder="Choose",
        key=form_key(name, "merge"),
    )
    into = right.text_input("Call them", key=form_key(name, "into")).strip()
    label = "Rename this category" if len(chosen) == 1 else "Merge these"
    offer_step(
        label, loaded, lambda: MergeCategories(name, tuple(chosen), into), key="prepare merge"
    )


def _ask_rare(loaded: LoadedTable, name: str) -> None:
    values, (left, right) = loaded.table.frame[name], st.columns([3, 2])
    usual = str(max(len(values) // 100, 5))
    text = left.text_input("With fewer rows than", usual, key=form_key(name, "fewest"))
    into = right.text_input("Call them", "Other", key=form_key(name, "rare into")).strip()
    try:
        rare = menus.rare_categories(values, menus.number_of(text))
    except DataError as error:
        st.error(md(str(error)))
        return
    listed = f"{counted(len(rare), 'category', 'categories')}: {joined(rare, 'and', most=5)}"
    st.caption(md(listed) if rare else "No category is that rare.")
    offer_step(
        "Merge these",
        loaded,
        lambda: MergeCategories(name, tuple(rare), into),
        is_ready=bool(rare),
        key="prepare rare",
    )


def _ask_order(loaded: LoadedTable, name: str) -> None:
    column, own = loaded.preparation.columns[name], loaded.preparation.first_names[name]
    levels = sorted(column.levels)
    chosen = st.multiselect(
        "Pick its categories, lowest first",
        levels,
        column.levels if column.is_ordered else [],
        help="Ordered categories are only ever grouped with their neighbours.",
        key=form_key(name, "order"),
    )
    asked = loaded.options.get("orders", {})
    others = {other: order for other, order in asked.items() if other != own}
    is_whole = len(chosen) == len(levels)
    if chosen and not is_whole:
        st.caption(f"Pick all {len(levels)}. Blank an answer such as “Don't know”, or put it last.")
    with st.container(horizontal=True):
        st.button(
            "Use this order",
            type="primary",
            on_click=changes.set_orders,
            args=(others | {own: full_order(loaded, name, chosen)},),
            disabled=not is_whole,
        )
        if own in asked:
            st.button("Remove the order", on_click=changes.set_orders, args=(others,))
