"""The form that overrides the reader's guesses."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dtree_core.data.reading import Table
from dtree_ui.upload.choice import Source

_GUESS = {"Automatic": None}
_TEXT_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "separator": (
        "Separator",
        {**_GUESS, "Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Spaces": " "},
    ),
    "encoding": (
        "Encoding",
        {
            **_GUESS,
            "UTF-8": "utf-8",
            "UTF-16": "utf-16",
            "Western European": "cp1252",
            "Western European (Mac)": "mac-roman",
            "Western European (DOS)": "cp850",
            "Central European": "cp1250",
            "Cyrillic": "cp1251",
            "Greek": "cp1253",
            "Turkish": "cp1254",
            "Hebrew": "cp1255",
            "Arabic": "cp1256",
            "Japanese": "cp932",
            "Chinese (simplified)": "gb18030",
            "Chinese (traditional)": "big5",
            "Korean": "cp949",
        },
    ),
}
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "decimal": ("Decimal mark", {**_GUESS, "Point: 1,234.5": ".", "Comma: 1.234,5": ","}),
    "day_first": ("Dates", {**_GUESS, "Day first: 31/12": True, "Month first: 12/31": False}),
}
_KINDS = {
    "numeric": "Read as numbers",
    "date": "Read as dates",
    "nominal": "Read as categories",
    "text": "Keep exactly as written",
}
#: A change to one of these can rename the columns, which the chosen kinds go by.
_LAYOUT = ("sheet", "separator", "encoding", "header_line")


def ask_options(
    table: Table | None,
    source: Source,
    *,
    key: str,
    on_change: Callable[[dict[str, Any]], None],
) -> None:
    """Widgets for `read_table`'s options. `table` is None while the file cannot be read.

    `key` must change with `source`, so that each widget starts again from its options.
    """
    options, sheets = source.options, table.sheets if table else source.sheets

    def change(option: str, value: Any) -> None:
        changed = {**options, option: value}
        if option in _LAYOUT:
            changed.pop("kinds", None)
            changed.pop("orders", None)
        on_change(changed)

    def wired(option: str, convert: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
        name = f"{key}_{option}"
        return {"key": name, "on_change": lambda: change(option, convert(st.session_state[name]))}

    choices = _CHOICES if sheets else _TEXT_CHOICES | _CHOICES
    if table is None and len(sheets) > 1:
        choices = {"sheet": ("Sheet", {name: name for name in sheets})} | choices
    *slots, last = st.columns(len(choices) + 1)
    for slot, (option, (label, values)) in zip(slots, choices.items(), strict=True):
        index = {value: i for i, value in enumerate(values.values())}.get(options.get(option))
        slot.selectbox(
            label, list(values), index, placeholder="Automatic", **wired(option, values.get)
        )
    last.number_input(
        "Header line",
        min_value=0,
        value=options.get("header_line"),
        placeholder="Automatic",
        help="The line that holds the column names. Enter 0 if there is none.",
        **wired("header_line"),
    )
    if table is None:
        return

    kinds = options.get("kinds", {})
    for slot, (kind, label) in zip(st.columns(len(_KINDS)), _KINDS.items(), strict=True):

        def choose(kind: str = kind) -> None:
            others = {name: old for name, old in kinds.items() if old != kind}
            change("kinds", others | dict.fromkeys(st.session_state[f"{key}_{kind}"], kind))

        slot.multiselect(
            label,
            list(table.frame.columns),
            [name for name in kinds if kinds[name] == kind],
            placeholder="Choose columns",
            key=f"{key}_{kind}",
            on_change=choose,
        )
    st.checkbox(
        "Merge spellings such as Yes, yes and YES",
        options.get("merge_spellings", True),
        **wired("merge_spellings"),
    )
