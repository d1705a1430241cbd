"""The Upload page's layout. Users' text goes only into elements that show it literally."""

from functools import partial

import streamlit as st
from msgspec.structs import replace

from dtree_core.data.phrases import counted, share_text
from dtree_core.data.reading.formats import sheet_guesses
from dtree_core.data.schema import Task
from dtree_core.evaluation.notes import division_notes, target_notes
from dtree_core.models.wording import number_text
from dtree_core.project.tables import LoadedTable, Source
from dtree_core.selection.study import Problem
from dtree_core.selection.target import Target
from dtree_ui.examples import EXAMPLES
from dtree_ui.session import jobs, state
from dtree_ui.session.proposal import Proposal, on_screen
from dtree_ui.text import md
from dtree_ui.upload import changes
from dtree_ui.upload.orders import ask_orders
from dtree_ui.upload.overview import show_columns
from dtree_ui.upload.roles import ask_roles
from dtree_ui.upload.warnings import show_warnings
from dtree_ui.widgets.controls import ask_saved_model
from dtree_ui.widgets.inputs import ask_file, bound
from dtree_ui.widgets.reading_options import ask_options, reading_notes, sheet_label
from dtree_ui.widgets.table_warnings import show_table_warnings
from dtree_ui.widgets.tables import day_columns

PREVIEW_ROWS = 100
_TASKS = {
    Task.CLASSIFICATION: "A class (classification)",
    Task.REGRESSION: "A number (regression)",
}


def show_upload() -> bool:
    """True if the user asks to go on to Train."""
    proposal = state.workspace().proposal
    loaded, problem = on_screen(state.project(), proposal)
    is_unread = bool(proposal and not proposal.read)

    _ask_source(loaded)
    if proposal:
        _show_fault(proposal)
    is_usable = is_unread or not proposal
    work = partial(loaded.target, problem)
    target = jobs.remember("target", (loaded, problem), work) if is_usable else None
    pressed = _ask_target(loaded, problem, target)
    if target:
        st.text(_summary(loaded, problem, target))

    show_warnings(loaded.table)
    flattery = st.container()
    if not is_unread and not loaded.source.example:
        with reading_notes(loaded.table.reading_notes, "upload"):
            ask_options(loaded.table, loaded.source, loaded.options, "upload", changes.set_option)
    columns, rows, roles, orders = st.tabs(
        ["Columns", "First rows", "Roles", "Order of categories"]
    )
    with roles:
        ask_roles(loaded, problem)
    with orders:
        ask_orders(loaded, problem.target)
    with columns:
        _ask_columns(loaded, problem)
    first = loaded.table.frame.head(PREVIEW_ROWS)
    rows.dataframe(first, hide_index=True, placeholder="", column_config=day_columns(first))
    if not (proposal or pressed or loaded.source.example):
        with flattery:  # Last, since it may wait for the engine.
            show_table_warnings()
    return pressed


def _show_fault(proposal: Proposal) -> None:
    name, current = proposal.source.name, state.project().setup.source
    if not proposal.read:
        heading = f"{name} could not be read. Your work on the table below is unchanged."
    elif proposal.source != current:
        heading = f"A tree cannot learn from {name} yet. Your work on {current.name} is unchanged."
    else:
        heading = "A tree cannot learn from this choice. Other pages keep the last one."
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.error(md(heading))
            st.button("Go back", icon=":material/undo:", on_click=changes.drop_proposal)
        st.text(proposal.fault)
        if not proposal.read:
            with st.expander("Reading options for that file"):
                ask_options(None, proposal.source, proposal.options, "upload", changes.set_option)


def _ask_source(loaded: LoadedTable) -> None:
    def take_pasted() -> None:
        text = st.session_state["upload_pasted"]
        changes.read_file(Source("pasted.txt", text.encode(errors="replace")))

    def take_example(name: str | None) -> None:
        if name:
            changes.read_file(EXAMPLES[name].source())

    left, right = st.columns(2)
    with left:
        label = "Your table (CSV, Excel, ODS, SPSS, Stata, SAS, Parquet, ARFF, zip or gz)"
        ask_file(label, "upload_file", changes.read_file)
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
            ask_saved_model()
    example = loaded.source.example
    right.selectbox(
        "Or an example",
        list(EXAMPLES),
        None,
        format_func=lambda name: EXAMPLES[name].title,
        placeholder="Choose an example",
        **bound("upload_example", example, take_example),
    )
    if example:
        right.caption(f"{EXAMPLES[example].description} {EXAMPLES[example].credit}")
    if len(sheets := loaded.table.sheets) > 1:

        def take_sheet(sheet: str | None) -> None:
            changes.read_file(loaded.source, {"sheet": sheet})

        right.selectbox(
            sheet_label(loaded.source),
            sheets,
            None,
            placeholder="Automatic",
            **bound("upload_which_sheet", loaded.options.get("sheet"), take_sheet),
        )
        if guesses := sheet_guesses(loaded.table.reading_notes):
            right.caption(md(" ".join(map(str, guesses))))


def _ask_target(loaded: LoadedTable, problem: Problem, target: Target | None) -> bool:
    """There is no `target` while the problem has a fault."""

    def take_target(name: str) -> None:
        changes.set_problem("target", lambda table, old: table.with_target(old, name))

    def take_task(task: Task) -> None:
        changes.set_problem("task", lambda _, old: replace(old, task=task))

    def take_positive(name: str | None) -> None:
        changes.set_problem("positive", lambda _, old: replace(old, positive=name))

    widths = [5, 5, 4, 3] if target and target.shares else [3, 2, 1]
    left, middle, *slots, right = st.columns(widths, vertical_alignment="bottom")
    left.selectbox(
        "Column to predict",
        list(loaded.columns),
        **bound("upload_target", problem.target, take_target),
    )
    middle.selectbox(
        "Predict it as",
        list(_TASKS),
        format_func=_TASKS.__getitem__,
        **bound("upload_task", problem.task, take_task),
    )
    if target and slots:
        slots[0].selectbox(
            "Class of interest",
            list(target.shares),
            0 if len(target.shares) == 2 else None,
            placeholder="None",
            help="The class that you want to find. It is orange on every page, and leaves and "
            "rules show its rate and lift. Of two classes, the rarer is the default.",
            **bound("upload_positive", target.positive, take_positive),
        )
    return right.button("Next: train", type="primary", width="stretch", disabled=not target)


def _ask_columns(loaded: LoadedTable, problem: Problem) -> None:
    def tick(names: set[str]) -> None:
        changes.set_problem("columns", lambda table, old: table.using(old, names))

    taken = {problem.target, *problem.roles.values()}
    if others := [column for column in loaded.columns.values() if column.name not in taken]:
        show_columns(others, set(problem.features), tick)


def _summary(loaded: LoadedTable, problem: Problem, counts: Target) -> str:
    target = loaded.columns[problem.target]
    if counts.mean is None:
        shares = sorted(counts.shares.items(), key=lambda item: -item[1])
        spread = ", ".join(f"{name}: {share_text(share)}" for name, share in shares[:4])
        spread += f" and {len(shares) - 4} more" if len(shares) > 4 else ""
        spread += ", by weight" if problem.weight else ""
    else:
        spread = (
            f"weighted mean {number_text(counts.mean, 4)}" if problem.weight else target.summary
        )
    used = counted(len(problem.features), "column")
    n_unused = len(loaded.columns) - len(problem.features) - len(problem.roles) - 1
    sentences = [
        f"{loaded.source.name} has {counted(len(loaded.table.frame), 'row')}.",
        f"A tree will predict {target.name} ({spread}) from {used}, leaving out {n_unused:,}."
        if n_unused
        else f"A tree will predict {target.name} ({spread}) from {used}.",
    ]
    sentences += map(str, [*target_notes(counts), *division_notes(problem)])
    if target.n_blank:
        sentences.append(f"Dropped for having no {target.name}: {counted(target.n_blank, 'row')}.")
    return " ".join(sentences)
