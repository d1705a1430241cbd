"""The Upload page's layout. Users' text goes only into elements that show it literally."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from dtree_core.data.phrases import counted
from dtree_core.data.schema import Task, level_text
from dtree_core.notes import warnings_among
from dtree_ui.examples import EXAMPLES
from dtree_ui.text import md
from dtree_ui.upload.choice import Choice, Source
from dtree_ui.upload.draft import Draft, draft_of
from dtree_ui.upload.orders import ask_orders
from dtree_ui.upload.overview import show_columns
from dtree_ui.widgets.reading_options import ask_options

PREVIEW_ROWS = 100


def show_upload(
    current: Choice, adopt: Callable[[Choice], None], ask_model: Callable[[], None]
) -> bool:
    """Draw the page, calling `adopt` with each usable change. True if Train was pressed."""
    draft = draft_of(current, adopt)
    choice, fault = draft.choice, draft.fault

    _ask_source(draft, ask_model)
    if draft.unread:
        _show_fault(
            "That file could not be read. The table below is still in use.", draft.unread[1]
        )
        with st.expander("Reading options for that file"):
            _ask_reading(draft, draft.unread[0], readable=False)
    pressed = _ask_target(draft, ready=not fault)
    if fault:
        _show_fault("A tree cannot learn from this yet. Other pages keep the last choice.", fault)
    else:
        st.text(_summary(choice))

    notes = choice.table.reading_notes
    for warning in warnings_among(notes):
        st.warning(md(str(warning)))
    if not draft.unread and not choice.source.example:
        with st.expander(f"How the file was read: {counted(len(notes), 'note')}, and options"):
            st.text("\n".join(f"• {note}" for note in notes) or "Nothing had to be changed.")
            _ask_reading(draft, choice.source, readable=True)
    columns, rows, orders = st.tabs(["Columns", "First rows", "Order of categories"])
    with orders:
        ask_orders(
            choice,
            key=f"upload_order_{draft.version}",
            on_change=lambda options: draft.read(replace(choice.source, options=options)),
        )
    with columns:
        _ask_columns(draft)
    rows.dataframe(choice.table.frame.head(PREVIEW_ROWS), hide_index=True, placeholder="")
    return pressed


def _show_fault(heading: str, message: str) -> None:
    with st.container(border=True):
        st.error(heading)
        st.text(message)


def _ask_source(draft: Draft, ask_model: Callable[[], None]) -> None:
    key = f"upload_example_{draft.version}"

    def take_file() -> None:
        if file := st.session_state["upload_file"]:
            draft.read(Source(file.name, file.getvalue()))

    def take_pasted() -> None:
        draft.read(Source("pasted.txt", st.session_state["upload_pasted"].encode(errors="replace")))

    def take_example() -> None:
        if name := st.session_state[key]:
            draft.read(Source.of_example(name))

    left, right = st.columns(2)
    left.file_uploader(
        "Your table (CSV, text, Excel, OpenDocument, Parquet or ARFF)",
        key="upload_file",
        on_change=take_file,
    )
    with left.container(horizontal=True, gap="xsmall"):
        with (
            st.popover("Paste a table", icon=":material/content_paste:"),
            st.form("paste", border=False),
        ):
            st.text_area(
                "Cells copied from a spreadsheet, with their headings",
                key="upload_pasted",
                width=420,
            )
            st.form_submit_button("Use this table", on_click=take_pasted)
        with st.popover("Open a saved model", icon=":material/folder_open:"):
            ask_model()
    example = draft.choice.source.example
    right.selectbox(
        "Or an example",
        list(EXAMPLES),
        list(EXAMPLES).index(example) if example else None,
        format_func=lambda name: EXAMPLES[name].title,
        placeholder="Choose an example",
        key=key,
        on_change=take_example,
    )
    if example:
        right.caption(f"{EXAMPLES[example].description} {EXAMPLES[example].credit}")
    source, sheets = draft.choice.source, draft.choice.table.sheets
    if len(sheets) > 1:
        sheet_key, sheet = f"upload_sheet_{draft.version}", source.options.get("sheet")
        right.selectbox(
            "Sheet",
            sheets,
            sheets.index(sheet) if sheet else None,
            placeholder="The first that holds a table",
            key=sheet_key,
            on_change=lambda: draft.read(
                replace(source, options={"sheet": st.session_state[sheet_key]})
            ),
        )


def _ask_target(draft: Draft, *, ready: bool) -> bool:
    choice, names = draft.choice, list(draft.choice.columns)
    target_key, task_key = f"upload_target_{draft.version}", f"upload_task_{draft.version}"
    left, middle, right = st.columns([3, 2, 1], vertical_alignment="bottom")
    left.selectbox(
        "Column to predict",
        names,
        names.index(choice.target),
        key=target_key,
        on_change=lambda: draft.edit(draft.choice.with_target(st.session_state[target_key])),
    )
    tasks = {
        "A class (classification)": Task.CLASSIFICATION,
        "A number (regression)": Task.REGRESSION,
    }
    middle.selectbox(
        "Predict it as",
        list(tasks),
        list(tasks.values()).index(choice.task),
        key=task_key,
        on_change=lambda: draft.edit(replace(draft.choice, task=tasks[st.session_state[task_key]])),
    )
    return right.button("Next: train", type="primary", width="stretch", disabled=not ready)


def _ask_columns(draft: Draft) -> None:
    choice = draft.choice
    others = [column for column in choice.columns.values() if column.name != choice.target]

    def tick(names: list[str]) -> None:
        # The keys stay as they are, so that the list keeps its scroll position.
        draft.propose(replace(choice, ticked=frozenset(names) | (choice.ticked & {choice.target})))

    if others:
        show_columns(others, choice.ticked, key=f"upload_columns_{draft.version}", on_change=tick)


def _ask_reading(draft: Draft, source: Source, *, readable: bool) -> None:
    def read_again(options: dict[str, Any]) -> None:
        draft.read(replace(source, options=options))

    table = draft.choice.table if readable else None
    ask_options(table, source, key=f"upload_option_{draft.version}", on_change=read_again)


def _summary(choice: Choice) -> str:
    values: pd.Series = choice.table.frame[choice.target]
    target = choice.columns[choice.target]
    if choice.task is Task.CLASSIFICATION:
        shares = values.value_counts(normalize=True)
        spread = ", ".join(f"{level_text(k)}: {share:.0%}" for k, share in shares.head(4).items())
        spread += f" and {len(shares) - 4} more" if len(shares) > 4 else ""
    else:
        spread = target.summary
    text = (
        f"{choice.source.name} has {counted(len(values), 'row')}. A tree will predict "
        f"{choice.target} ({spread}) from {counted(len(choice.features), 'column')}"
    )
    n_unused = len(choice.columns) - len(choice.features) - 1
    text += f", leaving out {n_unused:,}." if n_unused else "."
    if target.n_blank:
        text += f" Dropped for having no {choice.target}: {counted(target.n_blank, 'row')}."
    return text
