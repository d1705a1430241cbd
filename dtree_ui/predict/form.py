"""Ask for one row to predict, in a form built from the model's schema."""

from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.data.encoding import encode_rows
from dtree_core.models.model import Model
from dtree_core.models.used_columns import used_names
from dtree_core.schema import DAY, Column, Kind, level_text
from dtree_core.text.numbers import number_text
from dtree_core.training.fit import Fit
from dtree_ui.predict.explanation import show_explanation
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.inputs import ask_cell

_DATES: dict[str, Any] = {"min_value": date(1, 1, 1), "max_value": date(9999, 12, 31)}


def show_row(model: Model, fit: Fit | None) -> None:
    left, right = st.columns([2, 5])
    with left:
        row, actual = _ask_row(model, fit)
    with right.container(key="answer"):
        if row is None:
            st.info("There is no answer until each field holds a value or is blank.")
        else:
            show_explanation(model, row, fit, actual)


def _ask_row(model: Model, fit: Fit | None) -> tuple[np.ndarray | None, str | None]:
    """Return the encoded (n_features, 1) row, and its true answer if it is one of the table's."""
    features = model.schema.features
    start, actual, number = np.full(len(features), np.nan), None, None
    if fit:
        frame = state.project().loaded.table.frame
        st.session_state.setdefault(state.key("row"), 1)
        number = st.number_input(
            "Start from a row of the table", 1, len(frame), None, placeholder="None: an empty form",
            **state.kept("row"),
        )  # fmt: skip
        if number:
            start = encode_rows(frame.iloc[[number - 1]], features)[0][:, 0].copy()
            target = frame[model.schema.target].iloc[number - 1]
            if not pd.isna(target):
                actual = level_text(target) if model.schema.classes else number_text(target, 5)
                if exposure := model.schema.exposure:
                    size = number_text(frame[exposure].astype(float).iloc[number - 1], 5)
                    actual += f", with {exposure} {size}"
    prefix = state.key(f"field_{number}_{0 if fit else state.workspace().n_models}")
    credit = jobs.remember("importances", model, model.importances)
    used, row = set(used_names(model)), start.copy()
    order = [f for f in np.argsort(-credit, kind="stable").tolist() if features[f].name in used]
    with st.container(gap="xsmall"):
        values = {f: _ask_value(features[f], start[f], f"{prefix}_{f}") for f in order}
        if order:
            st.caption("The columns that the model uses, most important first. Any may stay blank.")
    if None in values.values():
        return None, None
    row[list(values)] = list(values.values())
    return row[:, None], actual if np.array_equal(row, start, equal_nan=True) else None


def _ask_value(column: Column, start: float, key: str) -> float | None:
    """Return one column's encoded value, or None if what was typed cannot be read."""
    label, known = md(column.name), not np.isnan(start)
    kept: dict[str, Any] = {"key": key, "persist_state": "session"}
    value: Any
    if column.is_categorical:
        st.session_state.setdefault(key, int(start) if known else None)
        value = st.selectbox(
            label,
            range(len(column.levels)),
            None,
            column.levels.__getitem__,
            placeholder="Blank",
            **kept,
        )
    elif column.kind is Kind.DATE and not column.reading.time_of_day:
        moment: datetime | None = (
            pd.Timestamp(int(start), unit="us").to_pydatetime() if known else None
        )
        st.session_state.setdefault(key, moment.date() if moment else None)
        day = st.date_input(label, None, format="YYYY-MM-DD", **_DATES, **kept)
        # The row keeps its time of day.
        value = day and (day - date(1970, 1, 1)).days * DAY + (start % DAY if known else 0)
    else:
        return ask_cell(label, column, start, key)
    return np.nan if value is None else float(value)
