"""What the forms for steps share, and the form that blanks values."""

from collections.abc import Callable

import streamlit as st

from dtree_core.data.prepare import menus
from dtree_core.errors import DataError
from dtree_core.prepare_steps import AddColumn, BlankValues, PrepareStep, first_name
from dtree_core.project.preparing import check_rows_remain, check_steps
from dtree_core.project.step_order import placed
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind, level_text
from dtree_core.text.notes import Note, warnings_among
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.upload import changes

#: A list offers this many of a column's commonest values. Any other can be typed.
MOST_OFFERED = 200
_WARNED = "upload_steps_warned_of"
FORMULA_HELP = (
    "Names as `age` or `\"Total charges\"`, and categories as `'North'`.\n\n"
    "`+ - * /`, `= <> < <= > >=`, `AND OR NOT`, `IN (…)`, `IS NULL`\n\n"
    "`if`, `abs`, `round`, `ln`, `year`, `month`, `weekday`, `hour`, `days_between`"
)


def form_key(column: str, part: str) -> str:
    """Return a key under which what was typed lasts until the table or the problem changes."""
    return state.key(f"prepare {part} {column}")


def chosen_column(loaded: LoadedTable) -> str | None:
    """Return the column being worked on. It is kept by its first name, to outlast a rename."""
    chosen, project = st.session_state.get("upload_chosen"), state.workspace().n_projects
    names = (name for name in loaded.columns if (project, first_name(loaded.steps, name)) == chosen)
    return next(names, None)


def choose_column(steps: changes.Steps, name: str) -> None:
    st.session_state["upload_chosen"] = state.workspace().n_projects, first_name(steps, name)


def commonest(loaded: LoadedTable, name: str) -> list[str]:
    """Return a column's commonest values as texts: numbers and ordered categories in order."""

    def work() -> list[str]:
        counts = loaded.table.frame[name].value_counts().head(MOST_OFFERED)
        is_sorted = loaded.columns[name].kind is not Kind.NOMINAL
        values = counts[counts > 0].index
        texts = map(level_text, values.sort_values() if is_sorted else values)
        return [text.removesuffix(" 00:00:00") for text in texts]

    return jobs.remember("commonest", (loaded, name), work)


def typed_number(loaded: LoadedTable, name: str, text: str) -> float:
    """Return a number that was typed for a column, read with that column's decimal mark."""
    raw = loaded.preparation.raw
    marks = {raw[each].reading.decimal for each in loaded.preparation.inputs_of([name])}
    return menus.number_of(text, "," if "," in marks else ".")


def offer_step(
    label: str,
    loaded: LoadedTable,
    make: Callable[[], PrepareStep],
    *,
    is_ready: bool = True,
    as_target: bool = False,
    key: str | None = None,
) -> None:
    """Show a step's button. A fault or a warning goes above it, since below may be off screen."""
    slot = st.empty()
    if st.button(label, type="primary", key=key) and is_ready:
        with slot:
            take_step(loaded, make, as_target=as_target)


def take_step(
    loaded: LoadedTable,
    make: Callable[[], PrepareStep],
    *,
    as_target: bool = False,
    instead_of: int | None = None,
) -> None:
    """Add or change a step, or say on the spot why not. One with a warning takes a second press."""
    said: list[Note] = []
    try:
        step = make()
        steps, moves = placed(loaded, step, instead_of)
        said = warnings_among([*check_steps(loaded, steps), *moves])
        check_rows_remain(loaded, steps)
    except DataError as error:
        st.error(md(" ".join(map(str, [error, *said]))))
        return
    if said and st.session_state.pop(_WARNED, None) != (state.workspace().n_problems, steps):
        st.session_state[_WARNED] = state.workspace().n_problems, steps
        st.warning(md(" ".join([*map(str, said), "To go ahead, press the button again."])))
        return
    if isinstance(step, AddColumn) and instead_of is None:
        choose_column((), step.name)  # In the grid, it may be out of sight.
    if as_target and isinstance(step, AddColumn):
        changes.make_target(step)
    else:
        changes.add_steps([step], instead_of)
    st.rerun()


def ask_blanks(loaded: LoadedTable, name: str) -> None:
    offered = commonest(loaded, name)
    values = st.multiselect(
        "Values that mean “missing”",
        offered,
        placeholder="Choose or type",
        accept_new_options=True,
        key=form_key(name, "blank values"),
    )
    columns = st.multiselect(
        "In these columns", list(loaded.columns), [name], key=form_key(name, "blank columns")
    )

    def make() -> BlankValues:
        if loaded.columns[name].kind is not Kind.NUMERIC:
            return loaded.preparation.blank_step(columns, values)
        texts = [
            v if v in offered else menus.literal(typed_number(loaded, name, v)) for v in values
        ]
        return loaded.preparation.blank_step(columns, texts)

    offer_step("Blank these values", loaded, make)
