"""The table of columns: a small histogram of each, and a box to use it or leave it out."""

from collections.abc import Callable, Collection, Sequence

import pandas as pd
import streamlit as st

from dtree_core.data.profile import ColumnProfile
from dtree_core.data.schema import Kind

_KIND_NAMES = {
    Kind.NUMERIC: "Number",
    Kind.DATE: "Date",
    Kind.NOMINAL: "Category",
    Kind.ORDINAL: "Ordered category",
}


def show_columns(
    profiles: Sequence[ColumnProfile],
    used: Collection[str],
    *,
    key: str,
    on_change: Callable[[list[str]], None],
) -> None:
    """`key` must change with `profiles`, because the editor remembers its ticks by position."""
    table = pd.DataFrame(
        {
            "Use": [p.name in used for p in profiles],
            "Column": [p.name for p in profiles],
            "Kind": [_KIND_NAMES[p.kind] for p in profiles],
            "Spread": [list(p.histogram) for p in profiles],
            "Blanks": [p.n_blank for p in profiles],
            "Distinct": [p.n_distinct for p in profiles],
            "Values": [_describe(p, p.name in used) for p in profiles],
        }
    )
    edited = st.data_editor(
        table,
        key=key,
        hide_index=True,
        disabled=list(table.columns[1:]),
        column_config={
            "Use": st.column_config.CheckboxColumn(width=50),
            "Spread": st.column_config.BarChartColumn(
                y_min=0,
                width=120,
                color="gray",
                help="Rows from the lowest value to the highest, or in the commonest categories.",
            ),
            "Values": st.column_config.TextColumn(width="large"),
        },
    )
    if not edited["Use"].equals(table["Use"]):
        on_change(table["Column"][edited["Use"]].tolist())
        st.rerun()


def _describe(column: ColumnProfile, used: bool) -> str:
    if column.left_out and not used:
        return f"Left out. {column.left_out}"
    note = column.left_out or column.caution
    return f"{column.summary} · {note}" if note else column.summary
