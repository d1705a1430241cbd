"""The table of columns: a small histogram of each, and a box to use it or leave it out."""

from collections.abc import Callable, Collection, Sequence

import pandas as pd
import streamlit as st

from dtree_core.data.profile import ColumnProfile
from dtree_core.schema import Kind
from dtree_ui.widgets.inputs import tick_rows

_KIND_NAMES = {
    Kind.NUMERIC: "Number",
    Kind.DATE: "Date",
    Kind.NOMINAL: "Category",
    Kind.ORDINAL: "Ordered category",
}


def show_columns(
    profiles: Sequence[ColumnProfile],
    used: Collection[str],
    on_change: Callable[[set[str]], None],
) -> None:
    table = pd.DataFrame(
        {
            "name": [p.name for p in profiles],
            "kind": [_KIND_NAMES[p.kind] for p in profiles],
            "spread": [list(p.histogram) for p in profiles],
            "blanks": [p.n_blank for p in profiles],
            "distinct": [p.n_distinct for p in profiles],
            "values": [_describe(p, p.name in used) for p in profiles],
        },
        index=[p.name for p in profiles],
    )
    tick_rows(
        "upload_columns",
        table,
        set(used),
        on_change,
        column_config={
            "name": "Learn from",
            "kind": "Kind",
            "blanks": "Blanks",
            "distinct": "Distinct",
            "spread": st.column_config.BarChartColumn(
                "Spread",
                y_min=0,
                width=120,
                color="gray",
                help="Rows from the lowest value to the highest, or in the commonest categories.",
            ),
            "values": st.column_config.TextColumn("Values", width="large"),
        },
    )


def _describe(column: ColumnProfile, used: bool) -> str:
    if column.left_out and not used:
        return str(column.left_out)
    note = column.left_out or column.caution
    return f"{column.summary} · {note}" if note else column.summary
