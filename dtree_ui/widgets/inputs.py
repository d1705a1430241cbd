"""Bind widgets to values that are kept elsewhere, so that Undo and other pages move them too."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from dtree_core.data.encoding import encode_values
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.models.wording import exact_text
from dtree_core.project.tables import Source
from dtree_core.recipes.settings import Number
from dtree_core.schema import Column
from dtree_core.text.phrases import shortened
from dtree_ui.runtime import memory
from dtree_ui.runtime.widget_changes import has_sent_value
from dtree_ui.text import md


def bound(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Return arguments that make a widget show `value`, and hand a new one to `on_change`.

    A widget whose value was changed from elsewhere is replaced. Until the browser has drawn that,
    it sends the old value with every message, which would pass for the user's choice.
    """

    def take() -> None:
        if key == _key(name):
            on_change(st.session_state[key])

    if st.session_state.get(_key(name), value) != value:
        _replace(name)
    key = _key(name)
    # Streamlit sends a value once. A widget whose code was still loading then would take its
    # default, and hand that to `on_change` with the next click.
    if key not in st.session_state or not has_sent_value(key):
        st.session_state[key] = value
    return {"key": key, "on_change": take}


def ask_number(
    setting: Number, name: str, value: Any, on_change: Callable[[Any], None], **options: Any
) -> None:
    """Ask for a number in a text box.

    Streamlit's number box ignores a value out of bounds, and reads 7,25 as 725.
    """
    text = st.session_state.get(_key(name))
    if text is None or setting.parsed(text) != value:
        text = "" if value is None else value if isinstance(value, str) else f"{value:.15g}"
    st.text_input(
        setting.label,
        placeholder=setting.blank,
        help=setting.help,
        **bound(name, text, lambda typed: on_change(setting.parsed(typed))),
        **options,
    )


def ask_cell(label: str, column: Column, start: float, key: str) -> float | None:
    """Return a typed number or time, read like a cell: NaN if blank, None if unreadable."""
    written = "" if math.isnan(start) else exact_text(start, column, with_unit=False)
    st.session_state.setdefault(key, written.replace(".", column.reading.decimal))
    label = f"{label} ({md(column.reading.unit)})" if column.reading.unit else label
    text = st.text_input(label, key=key, placeholder="Blank", persist_state="session").strip()
    if is_blank(text) or text in column.reading.blanks:
        return math.nan
    if column.reading.time_of_day:
        if not math.isnan(value := encode_values(pd.Series([text]), column)[0]):
            return float(value)
        st.error(md(f"“{shortened(text, 40)}” is not a time of day."))
        return None
    if number := parse_number(text):
        value = number.value(column.reading.decimal)
        if number.is_ambiguous and text != written.replace(".", column.reading.decimal):
            st.caption(f"Read as {exact_text(value, column)}.")
        return value
    st.error(md(f"“{shortened(text, 40)}” is not a number."))
    return None


def edit_table(
    name: str, table: pd.DataFrame, on_change: Callable[[pd.DataFrame], None], **options: Any
) -> None:
    """Show an editable table, and hand each edited version to `on_change`.

    The editor lays its own changes over the table, so it is replaced once they disagree.
    """

    def edited() -> pd.DataFrame:
        copy = table.copy()
        for row, cells in st.session_state.get(_key(name), {}).get("edited_rows", {}).items():
            for column, value in cells.items():
                copy.loc[int(row), column] = value
        return copy

    if not edited().equals(table):
        _replace(name)
    st.data_editor(
        table, key=_key(name), hide_index=True, on_change=lambda: on_change(edited()), **options
    )


def tick_rows(
    name: str,
    table: pd.DataFrame,
    ticked: set[str],
    on_change: Callable[[set[str]], None],
    on_choose: Callable[[str], None],
    **options: Any,
) -> None:
    """Ask for rows, by the index's names. It uses selection, since a table's boxes look disabled.

    A click on a cell chooses its row.
    The browser would clear the selection if the rows changed, so the table is then replaced.
    """
    names = table.index.tolist()

    def chosen() -> set[str]:
        return {names[row] for row in st.session_state[_key(name)]["selection"]["rows"]}

    def take() -> None:
        if key != _key(name):  # The browser still had a table that has since been replaced.
            return
        if chosen() != ticked:
            on_change(chosen())
        elif cells := st.session_state[_key(name)]["selection"]["cells"]:
            on_choose(names[cells[0][0]])

    is_same = st.session_state.get(f"{name}_rows") == names and _key(name) in st.session_state
    if not is_same or chosen() != ticked:
        _replace(name)
    st.session_state[f"{name}_rows"] = names
    key = _key(name)
    st.dataframe(
        table,
        key=key,
        hide_index=True,
        on_select=take,
        selection_mode=["multi-row", "single-cell"],
        selection_default={"selection": {"rows": [i for i, n in enumerate(names) if n in ticked]}},
        **options,
    )


def ask_file(label: str, name: str, on_file: Callable[[Source], None], **options: Any) -> None:
    """Ask for a file, and hand it to `on_file`.

    The box is emptied at once: it could not keep its file on another page, or after Undo.
    """

    def take() -> None:
        if file := st.session_state[_key(name)]:
            _replace(name)
            memory.forget_upload(file.file_id)
            on_file(Source(file.name, file.getvalue()))

    st.file_uploader(label, key=_key(name), on_change=take, **options)


def _key(name: str) -> str:
    return f"{name}_{st.session_state.get('widget_versions', {}).get(name, 0)}"


def _replace(name: str) -> None:
    st.session_state.setdefault("widget_versions", Counter())[name] += 1
