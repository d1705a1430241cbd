"""The grid of columns: each one's role, kind and distribution, and a box to learn from it."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dtree_core.model_selection.experiment import Problem
from dtree_core.project.problems import with_features
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind
from dtree_core.text.phrases import shortened
from dtree_ui.upload import changes
from dtree_ui.upload.roles import ROLE_NAMES, role_of
from dtree_ui.widgets.inputs import tick_rows

KIND_NAMES = {
    Kind.NUMERIC: "Number",
    Kind.DATE: "Date",
    Kind.NOMINAL: "Category",
    Kind.ORDINAL: "Ordered",
}
#: What a cell has room for. The chosen column's panel gives the whole reason.
_MOST_CHARACTERS = 19
_REASONS = {
    "column_is_blank": "All blank",
    "column_is_constant": "All the same",
    "column_is_free_text": "Free text",
    "column_is_identifier": "An identifier",
    "column_is_named_as_identifier": "An identifier",
    "column_is_row_numbers": "Row numbers",
    "column_is_unread_numbers": "Numbers, as text",
    "column_is_unread_dates": "Dates, as text",
}


def show_columns(loaded: LoadedTable, problem: Problem, on_choose: Callable[[str], None]) -> None:
    def tick(names: set[str]) -> None:
        changes.set_problem("columns", lambda table, old: with_features(table, old, names))

    names, profiles = list(loaded.columns), loaded.columns.values()
    related = loaded.related_to(problem.target)
    table = pd.DataFrame(
        {
            "name": names,
            "role": [ROLE_NAMES[role_of(problem, name)] for name in names],
            "kind": [KIND_NAMES[p.kind] for p in profiles],
            "spread": [list(p.histogram) for p in profiles],
            "blanks": [p.n_blank for p in profiles],
            "values": [_in_brief(loaded, problem, name, related) for name in names],
        },
        index=names,
    )
    tick_rows(
        "upload_columns",
        table,
        set(problem.features),
        tick,
        on_choose,
        column_config={
            "name": st.column_config.TextColumn("Column", width=128),
            "role": st.column_config.TextColumn("Role", width=72),
            "kind": st.column_config.TextColumn("Kind", width=72),
            "spread": st.column_config.BarChartColumn(
                "Spread",
                y_min=0,
                width=80,
                color="#7b8fa6",
                help="Rows from the lowest value to the highest, or in the commonest categories.",
            ),
            "blanks": st.column_config.NumberColumn("Blanks", width=58, format="%,d"),
            "values": st.column_config.TextColumn("Values", width=138),
        },
    )


def _in_brief(loaded: LoadedTable, problem: Problem, name: str, related: set[str]) -> str:
    column, role = loaded.columns[name], role_of(problem, name)
    if role == "unused" and name in related:
        return "Gives the target away"
    if role == "unused" and column.left_out:
        return _REASONS.get(column.left_out.code, str(column.left_out))
    if role == "feature" and column.caution:
        return "An identifier?"
    is_range = column.kind in (Kind.NUMERIC, Kind.DATE)
    return column.summary if is_range else shortened(column.summary, _MOST_CHARACTERS)


def describe(loaded: LoadedTable, problem: Problem, name: str) -> str:
    """Return a column's range or commonest categories, or else why it is left out."""
    column, role = loaded.columns[name], role_of(problem, name)
    if role == "unused" and name in loaded.related_to(problem.target):
        return "It would give the target away."
    if role == "unused" and column.left_out:
        return str(column.left_out)
    note = role == "feature" and (column.left_out or column.caution)
    return f"{column.summary} · {note}" if note else column.summary
