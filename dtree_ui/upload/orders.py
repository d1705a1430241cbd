"""Putting a column's categories in order, which makes it ordinal."""

import streamlit as st

from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind
from dtree_ui.session import state
from dtree_ui.upload.changes import set_orders

MOST_LEVELS = 50


def ask_orders(loaded: LoadedTable, target: str) -> None:
    orders, key = loaded.used_options.get("orders", {}), state.key("upload_order")
    names = [
        name
        for name, column in loaded.columns.items()
        if column.kind in (Kind.NOMINAL, Kind.ORDINAL)
        and 2 < column.n_distinct <= MOST_LEVELS
        and name != target
    ]
    st.caption(
        "Ordered categories, such as small, medium and large, are only ever grouped with their "
        "neighbours. Numbers and dates are ordered already."
    )
    for name, levels in orders.items():
        st.text(f"{name}: {' < '.join(levels)}")
    if not names:
        st.text("No column has three or more categories to order.")
        return
    left, right = st.columns([1, 2])
    name = left.selectbox("Column to order", names, key=f"{key}_column")
    levels = sorted(loaded.table.frame[name].dropna().unique())
    chosen = right.multiselect(
        "Pick its categories, lowest first",
        levels,
        [level for level in orders.get(name, ()) if level in levels],
        key=f"{key}_{name}",
    )
    asked = loaded.options.get("orders", {})
    others = {other: order for other, order in asked.items() if other != name}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Use this order",
            on_click=set_orders,
            args=(others | {name: chosen},),
            disabled=len(chosen) < len(levels),
        )
        if 0 < len(chosen) < len(levels):
            st.caption(
                f"Pick all {len(levels)}. An answer such as “Don't know” needs a place too: put it "
                "at one end.",
                width="content",
            )
        if name in asked:
            st.button("Remove the order", on_click=set_orders, args=(others,))
