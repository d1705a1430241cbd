"""Show tables of figures."""

from typing import Any

import pandas as pd
import streamlit as st

from dtree_core.model_selection.scores import Score
from dtree_core.model_selection.wording import decimals

#: From this height on, Streamlit wraps the text of a cell.
WRAPPING_ROWS = 62


def share_column(label: str, meaning: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, help=meaning, format="percent", step=0.001)


def number_column(label: str, meaning: str | None = None, style: str | None = None) -> Any:
    """Return the format of a column of numbers. With no style, `show_table` chooses one."""
    return st.column_config.NumberColumn(label, help=meaning, format=style)


def score_column(label: str, score: Score) -> Any:
    if score.is_share:
        return share_column(label)
    places = decimals(score)
    return number_column(label, style=None if places is None else f"%.{places}f")


def day_columns(table: pd.DataFrame) -> dict[str, Any]:
    """Return formats for the columns of dates that have no time of day."""
    return {
        str(name): st.column_config.DateColumn(format="YYYY-MM-DD")
        for name, values in table.select_dtypes("datetime").items()
        if values.equals(values.dt.normalize())
    }


def _digits_for(shares: pd.Series) -> int:
    """Return enough digits that no share reads 0% or 100% unless it is."""
    gaps = pd.concat([shares, 1 - shares]).astype(float)
    least = gaps[gaps > 1e-12].min()
    return next((digits for digits in range(3, 8) if not least < 0.5 * 10.0**-digits), 8)


def show_table(table: pd.DataFrame, columns: dict[str, Any], **options: Any) -> None:
    """Show a table. Shares are rounded here, because Streamlit cuts them short."""
    for name in (name for name in table if isinstance(columns.get(name), dict)):
        settings = columns[name].get("type_config") or {}
        if settings.get("format") == "percent":
            digits = _digits_for(table[name])
            table, settings["step"] = table.round({name: digits}), 10.0**-digits
        elif settings.get("type") == "number" and not settings.get("format"):
            settings["format"] = "%,.0f" if table[name].abs().max() >= 10_000 else "%.4g"
    options = {"hide_index": True, "placeholder": "–", **options}
    st.dataframe(table, column_config=columns, **options)
