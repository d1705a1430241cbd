"""Tables of figures."""

from typing import Any

import pandas as pd
import streamlit as st

from dtree_core.selection.scores import Score


def share_column(label: str, meaning: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, help=meaning, format="percent", step=0.001)


def number_column(label: str, meaning: str | None = None, style: str = "%.4g") -> Any:
    return st.column_config.NumberColumn(label, help=meaning, format=style)


def score_column(label: str, score: Score) -> Any:
    return share_column(label) if score.higher_is_better else number_column(label)


def show_table(table: pd.DataFrame, columns: dict[str, Any], **options: Any) -> None:
    """Shares are rounded here, because Streamlit cuts them short."""
    settings = {n: c.get("type_config") or {} for n, c in columns.items() if isinstance(c, dict)}
    shares = {name: 3 for name, each in settings.items() if each.get("format") == "percent"}
    options = {"hide_index": True, "placeholder": "–", **options}
    st.dataframe(table.round(shares), column_config=columns, **options)
