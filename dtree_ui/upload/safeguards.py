"""Say which safeguards the table got unasked, each with the click that undoes it."""

from functools import partial

import streamlit as st

from dtree_core.model_selection.experiment import Problem, Safeguard
from dtree_core.model_selection.safeguards import (
    active_safeguards,
    confirm_safeguard,
    safeguard_note,
)
from dtree_core.project.problems import decline_safeguard
from dtree_core.project.tables import LoadedTable
from dtree_ui.text import md
from dtree_ui.upload import changes

_UNDO = {
    "counts": "It is no count",
    "group": "Do not group",
    "time": "Test at random",
    "duplicates": "Let them part",
}


def show_safeguards(loaded: LoadedTable, problem: Problem) -> None:
    for each in active_safeguards(problem):
        line = str(safeguard_note(loaded.table.frame, problem, each))
        undo, key = partial(_undo, each), f"undo_{each.kind}"
        with st.container(
            horizontal=True, vertical_alignment="center", wrap=False, key=f"warn_auto_{each.kind}"
        ):
            if each.is_sure:
                st.info(md(line))
                label = "Put it back" if each.left_out else _UNDO[each.kind]
                st.button(label, key=key, on_click=undo, width=170)
            else:
                question = md(f"Is {each.column} when each row happened?")
                st.info(f"**{question}** Assuming so. {md(line)}")
                st.button("Yes", key="confirm_time", on_click=partial(_confirm, each), width=77)
                st.button("No", key=key, on_click=undo, width=77)


def _undo(safeguard: Safeguard) -> None:
    changes.set_problem(
        f"undo {safeguard.kind}", lambda table, old: decline_safeguard(table, old, safeguard)
    )


def _confirm(safeguard: Safeguard) -> None:
    changes.set_problem("confirm", lambda _, old: confirm_safeguard(old, safeguard))
