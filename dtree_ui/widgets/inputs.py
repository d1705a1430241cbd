"""Widgets that show a value which is kept elsewhere, so that Undo and other pages move them too."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from dtree_core.project.tables import Source
from dtree_core.recipes.settings import Number
from dtree_ui.session import housekeeping

_UNSET = object()


def bound(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and hand a new one to `on_change`."""
    # Streamlit sends a value once. A widget whose code was still loading then would take its
    # default, and hand that to `on_change` with the next click.
    if not housekeeping.is_reported(key) or st.session_state.get(key, _UNSET) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def ask_number(
    setting: Number, key: str, value: Any, on_change: Callable[[Any], None], **options: Any
) -> None:
    """A text box, since Streamlit's own ignores a value out of bounds and reads 7,25 as 725."""
    text = st.session_state.get(key)
    if text is None or setting.parsed(text) != value:
        text = "" if value is None else value if isinstance(value, str) else f"{value:.15g}"
    st.text_input(
        setting.label,
        placeholder=setting.blank,
        help=setting.help,
        **bound(key, text, lambda typed: on_change(setting.parsed(typed))),
        **options,
    )


def edit_table(
    name: str, table: pd.DataFrame, on_change: Callable[[pd.DataFrame], None], **options: Any
) -> None:
    """The editor lays its own changes over the table, so it is replaced once they disagree."""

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


def ask_file(label: str, name: str, on_file: Callable[[Source], None], **options: Any) -> None:
    """The box is emptied at once: it could not keep its file on another page, or after Undo."""

    def take() -> None:
        if file := st.session_state[_key(name)]:
            _replace(name)
            housekeeping.forget_upload(file.file_id)
            on_file(Source(file.name, file.getvalue()))

    st.file_uploader(label, key=_key(name), on_change=take, **options)


def _key(name: str) -> str:
    return f"{name}_{st.session_state.get(f'{name}_version', 0)}"


def _replace(name: str) -> None:
    st.session_state[f"{name}_version"] = st.session_state.get(f"{name}_version", 0) + 1
