"""Putting a column's categories in order, which makes it ordinal."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dtree_core.data.schema import Kind
from dtree_ui.upload.choice import Choice

MOST_LEVELS = 50


def ask_orders(choice: Choice, *, key: str, on_change: Callable[[dict[str, Any]], None]) -> None:
    """`on_change` gets new reading options. `key` must change with them."""
    options, orders = choice.source.options, choice.source.options.get("orders", {})
    names = [
        name
        for name, column in choice.columns.items()
        if column.kind in (Kind.NOMINAL, Kind.ORDINAL)
        and 2 < column.n_distinct <= MOST_LEVELS
        and name != choice.target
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
    levels = sorted(choice.table.frame[name].dropna().unique())
    chosen = right.multiselect(
        "Pick its categories, lowest first", levels, orders.get(name), key=f"{key}_{name}"
    )
    others = {other: order for other, order in orders.items() if other != name}
    with st.container(horizontal=True):
        changed = {**options, "orders": others | {name: chosen}}
        st.button(
            "Use this order",
            on_click=on_change,
            args=(changed,),
            disabled=len(chosen) < len(levels),
        )
        if name in orders:
            st.button("Remove the order", on_click=on_change, args=({**options, "orders": others},))
