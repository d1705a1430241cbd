"""Ask which rows the plan is for: the table's open rows, or those of another file."""

from typing import Any

import streamlit as st

from dtree_core import DataError
from dtree_core.reports.account import Account, warnings_of_check
from dtree_core.scoring.notes import no_open_rows
from dtree_core.text.notes import Note
from dtree_ui.reports.account import show_warnings
from dtree_ui.session import state
from dtree_ui.session.planning import scored_file, table_has_open_rows
from dtree_ui.text import md
from dtree_ui.widgets import new_file
from dtree_ui.widgets.file_check import check_of
from dtree_ui.widgets.inputs import ask_file, bound

_TABLE, _PAST, _ANOTHER = "The table's open rows", "None: test on past rows", "Another file"


def ask_rows(account: Account) -> None:
    space = state.workspace()
    options = [_TABLE] * table_has_open_rows(account.analysis.fit) + [_PAST]
    file = space.to_predict[0].name if space.to_predict else _ANOTHER
    chosen = {"table": options[0], "past": _PAST, "file": file}[space.plan_rows]
    st.selectbox(
        "Rows to act on",
        list(dict.fromkeys([*options, file, _ANOTHER])),
        width=230,
        help="A row is open if its outcome is not yet known: its target is blank or absent, or a "
        "filter on the outcome sets it aside as “Open”, “Current” or the like.",
        **bound("plan_rows", chosen, _choose),
    )


def _choose(option: str) -> None:
    if option == _ANOTHER:
        new_file.take_file(None)
    space = state.workspace()
    space.lost_new_rows = False
    space.plan_rows = "table" if option == _TABLE else "past" if option == _PAST else "file"


def offer_rows() -> None:
    """Offer the shortest way from a test on past rows to a list."""
    space = state.workspace()
    look: dict[str, Any] = {"type": "primary", "width": "stretch"}
    is_asking = space.plan_rows == "file" and not space.to_predict
    if not new_file.offer_example_file(**look) and not is_asking:
        st.button("Add rows to act on", on_click=_choose, args=(_ANOTHER,), **look)


def show_file_state(account: Account) -> tuple[Note, ...] | None:
    """Ask for the file, or say what is wrong with it. Return its reading notes, if there is one."""
    space, fit = state.workspace(), account.analysis.fit
    if space.plan_rows != "file":
        return None
    if space.to_predict is None:
        new_file.warn_of_lost_file()
        ask_file(
            "A file of rows to act on, with the model's columns", "new_rows", new_file.take_file
        )
        return None
    try:
        scored = scored_file(fit.model)
    except DataError as error:
        st.error(md(str(error)))
        return ()
    notes = scored.table.reading_notes
    new_file.ask_reading_questions(notes)
    said = [note for note in notes if not new_file.is_question(note)]
    if account.listed is None:
        said.append(no_open_rows(name=space.to_predict[0].name, target=fit.model.schema.target))
    else:
        said += warnings_of_check(check_of(scored, space.to_predict[0].name), account.listed)
    show_warnings(said)
    return notes
