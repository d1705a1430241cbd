"""Show a table of whole rules. Streamlit's own gives all rows one height, and cuts them short."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from dtree_core.text.phrases import share_text

_SCRIPT, _STYLE = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".js", ".css"))

#: A column with a longer text, such as a leaf's name, gets more room.
_SHORT_TEXT = 16

Columns = dict[str, dict[str, Any]]


class Heading(NamedTuple):
    label: str
    #: Writes a figure. A column of text has none.
    written: Callable[[float], str] | None = None
    meaning: str = ""
    #: For a range, the column of its upper end.
    up_to: str | None = None


def percent_text(share: float) -> str:
    return share_text(share, 1)


def columns_of(table: pd.DataFrame, headings: dict[str, Heading]) -> Columns:
    """Return each headed column's cells as text, and the values that it sorts by.

    The one named "rule" takes the room that the others leave.
    """
    columns = {}
    for name in filter(headings.__contains__, table):
        label, written, meaning, up_to = headings[name]
        values = [None if pd.isna(value) else value for value in table[name].tolist()]
        texts = ["–" if value is None else (written or str)(value) for value in values]
        if up_to and written:
            texts = [
                low if pd.isna(high) else f"{low} to {written(high)}"
                for low, high in zip(texts, table[up_to], strict=True)
            ]
        is_long = name != "rule" and max(map(len, texts), default=0) > _SHORT_TEXT
        columns[name] = {
            "label": label,
            "meaning": meaning,
            "kind": "figure" if written else "phrases" if is_long else "words",
            "values": values,
            "texts": texts,
        }
    return columns


def show_rule_table(
    name: str,
    columns: Columns,
    *,
    height: int = 520,
    nodes: list[int] | None = None,
    selected: int | None = None,
    on_select: Callable[[int | None], None] | None = None,
) -> None:
    """Show the table. `name` says what its rows are, such as "leaves". Past `height` it scrolls.

    With each row's node in `nodes`, a click hands that to `on_select`, and a second one None.
    """

    def clicked() -> None:
        if on_select and (click := st.session_state[name].get("clicked")):
            on_select(None if click["id"] == selected else click["id"])

    data = {
        "name": name,
        "columns": columns,
        "height": height,
        "nodes": nodes,
        "selected": selected,
    }
    st.components.v2.component("rule_table", css=_STYLE, js=_SCRIPT)(
        key=name, data=data, on_clicked_change=clicked
    )
