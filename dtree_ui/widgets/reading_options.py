"""Ask for the options that override the reader's guesses."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.io.read import Table
from dtree_core.project.tables import Source
from dtree_core.text.notes import Note
from dtree_core.text.phrases import counted
from dtree_ui.text import md
from dtree_ui.widgets.inputs import bound

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "big5": "Chinese (traditional)",
    "cp949": "Korean",
}
_TEXT_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": (
        "Separator",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"},
    ),
    "encoding": ("Encoding", ENCODINGS),
}
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Dates", {True: "Day first: 31/12", False: "Month first: 12/31"}),
}
#: Each has a label and a default, and is offered once a warning's button or a project has set it.
_SWITCHES = {
    "keep_zones": ("Keep times in their own zone", True),
    "scale_percentages": ("Read a workbook's 6% as 6", True),
    "skip_hidden_rows": ("Leave out hidden rows", False),
    "skip_subtotals": ("Leave out subtotals", True),
    "skip_remarks": ("Leave out remarks", True),
}
_SPELLINGS = {True: "Merge them all", False: "Keep them all apart"}
_KINDS = {
    "numeric": "Read as numbers",
    "date": "Read as dates",
    "nominal": "Read as categories",
    "text": "Keep exactly as written",
}


def reading_notes(notes: Sequence[Note], key: str) -> DeltaGenerator:
    """Show the notes in a folded list, and return its box, which has room for the options."""
    contents = f"{counted(len(notes), 'note')}, and options" if notes else "options"
    box = st.expander(f"How the file was read: {contents}", key=f"{key}_notes")
    box.text("\n".join(f"• {note}" for note in notes) or "Nothing had to be changed.")
    return box


def sheet_label(source: Source) -> str:
    return "Table in the zip file" if source.has_members else "Sheet"


def ask_options(
    table: Table | None,
    source: Source,
    options: Mapping[str, Any],
    key: str,
    on_change: Callable[[str, Any], None],
) -> None:
    """Ask for `read_table`'s options. `table` is None while the file cannot be read."""
    sheets = table.sheets if table else source.sheets

    def wired(option: str, usual: Any = None) -> dict[str, Any]:
        return bound(f"{key}_{option}", options.get(option, usual), partial(on_change, option))

    choices = _CHOICES if sheets and not source.has_members else _TEXT_CHOICES | _CHOICES
    if table is None and len(sheets) > 1:
        offered = filter(None, (*sheets, options.get("sheet")))
        choices = {"sheet": (sheet_label(source), {name: name for name in offered})} | choices
    *slots, last = st.columns(len(choices) + 1)
    for slot, (option, (label, labels)) in zip(slots, choices.items(), strict=True):
        slot.selectbox(
            label, list(labels), None, labels.__getitem__, placeholder="Automatic", **wired(option)
        )
    last.number_input(
        "Header line",
        min_value=0,
        value=None,
        placeholder="Automatic",
        help="The line that holds the column names. Enter 0 if there is none.",
        **wired("header_line"),
    )
    with st.container(horizontal=True):
        for option, (label, usual) in _SWITCHES.items():
            if option in options or (option == "skip_subtotals" and _has_subtotals(table)):
                st.checkbox(label, **wired(option, usual))
    if table is None:
        return
    _ask_first_years(table, options, key, on_change)

    kinds, names = options.get("kinds", {}), list(table.frame.columns)

    def choose(kind: str, chosen: list[str]) -> None:
        others = {name: old for name, old in kinds.items() if old != kind or name not in names}
        on_change("kinds", others | dict.fromkeys(chosen, kind))

    for slot, (kind, label) in zip(st.columns(len(_KINDS)), _KINDS.items(), strict=True):
        chosen = [name for name in kinds if kinds[name] == kind and name in names]
        binding = bound(f"{key}_{kind}", chosen, partial(choose, kind))
        slot.multiselect(label, names, placeholder="Choose columns", **binding)
    st.selectbox(
        "Spellings that differ in case",
        list(_SPELLINGS),
        None,
        _SPELLINGS.__getitem__,
        placeholder="Automatic: merge Paris and PARIS, but not AA and Aa",
        **wired("merge_spellings"),
    )


def _has_subtotals(table: Table | None) -> bool:
    return bool(table and any(note.code == "subtotals_skipped" for note in table.reading_notes))


def _ask_first_years(
    table: Table, options: Mapping[str, Any], key: str, on_change: Callable[[str, Any], None]
) -> None:
    """Ask for the hundred years of each column with two-digit years that no warning asks about."""

    def choose(name: str, year: int) -> None:
        on_change("first_years", {**options.get("first_years", {}), name: year})

    with st.container(horizontal=True):
        for note in table.reading_notes:
            for name in note.values["columns"] if note.code == "two_digit_years" else ():
                year, place = note.values["first_year"], list(table.frame).index(name)
                st.selectbox(
                    md(f"Two-digit years in {name}"),
                    sorted({*range(1900, 2001, 10), year}),
                    format_func=lambda first: f"{first} to {first + 99}",
                    width=240,
                    **bound(f"{key}_first_year_{place}", year, partial(choose, name)),
                )
