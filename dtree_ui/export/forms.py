"""Show each export format: a line on what it is, its downloads, and a preview."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from dtree_core import to_python
from dtree_core.codegen.rules import ranked_rules, rules_table
from dtree_core.codegen.sql import DIALECTS, sql_with_notes
from dtree_core.codegen.sql.names import unused_name
from dtree_core.decisions.notes import tested_on_past_rows
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.models.model import Model
from dtree_core.models.saved import exported_json
from dtree_core.models.tree import Tree
from dtree_core.reports.methods_text import methods_paragraph, reference_list
from dtree_core.text.notes import warnings_among
from dtree_core.training.fit import Fit
from dtree_ui.export.command import MODEL_FILE
from dtree_ui.reports import buttons
from dtree_ui.runtime import jobs
from dtree_ui.session import links, state
from dtree_ui.session.planning import current_account
from dtree_ui.text import md
from dtree_ui.widgets.controls import ask_saved_model
from dtree_ui.widgets.downloads import offer_file
from dtree_ui.widgets.models import show_decision
from dtree_ui.widgets.pages import link

PREVIEW = 20_000


def _download(label: str, data: Callable[[], Any], name: str, *, first: bool = True) -> None:
    offer_file(label, name, data, type="primary" if first else "secondary")


def _bar(explanation: str, align: Any = "center") -> Any:
    st.text(explanation)
    return st.container(horizontal=True, vertical_alignment=align)


def _preview(text: str, language: str | None) -> None:
    st.code(
        text[:PREVIEW],
        language,
        height=440 if text.count("\n") > 18 else "content",
        wrap_lines=not language,
    )
    if len(text) > PREVIEW:
        st.caption("This is only the start. The download holds all of it.")


def _to_copy(text: str) -> None:
    """Show text with a copy button, which the style sheet keeps in view."""
    st.container(key="to_copy").code(text, None, wrap_lines=True)


def rules(model: Model, fit: Fit | None) -> None:
    text, table = jobs.compute(
        "rules", model, lambda: (ranked_rules(model), rules_table(model)), "Writing"
    )
    with _bar("The model in words. The text also says how to apply it, and where blanks go."):
        _download("Text", lambda: text, "rules.txt")
        _download("Table (CSV)", partial(to_csv, table), "rules.csv", first=False)
    show_decision(model)
    as_text, as_table = st.tabs(["As text", "As a table"])
    with as_text:
        _preview(text, None)
    as_table.dataframe(table.head(2000), hide_index=True)


def _ask_details(model: Model, key: str) -> bool:
    if not isinstance(model, Tree):
        label = "Probabilities" if model.schema.classes else None
    else:
        label = "Leaf and probabilities" if model.schema.classes else "Leaf"
    is_named = isinstance(model, Tree) and bool(model.leaf_names)
    key = f"{key}_{is_named}"
    return label is not None and st.toggle(label, is_named, key=key, persist_state="session")


def sql(model: Model, fit: Fit | None) -> None:
    schema = model.schema
    taken = (*schema.names, schema.target, *(state.project().loaded.columns if fit else ()))
    with _bar("One query that adds a prediction to every row of your raw table.", "bottom"):
        kept: dict[str, Any] = {"persist_state": "session", "width": 170}
        dialect = st.selectbox(
            "Database", list(DIALECTS), 0, lambda d: DIALECTS[d].name, key="dialect", **kept
        )
        table = st.text_input("Table name", "data", key="sql_table", **kept) or "data"
        free = unused_name(taken)
        column = st.text_input("New column", placeholder=free, key="sql_column", **kept) or free
        details = _ask_details(model, "sql_details")
        slot = st.empty()
    asked = (model, dialect, table, column, taken, details)
    query, notes = jobs.compute("sql", asked, partial(sql_with_notes, *asked), "Writing")
    with slot:
        _download("SQL", lambda: query, "predict.sql")
    warnings = warnings_among(notes)
    with st.container():  # Always there, so that the query keeps its place and stays open.
        show_decision(model)
        for warning in warnings:
            st.warning(md(str(warning)))
        if remarks := [str(note) for note in notes if note not in warnings]:
            st.caption(md(" ".join(remarks)))
    with st.expander("Show the query"):
        _preview(query, "sql")


def python(model: Model, fit: Fit | None) -> None:
    with _bar(
        "A function, predict(row), that needs nothing but Python. The preview leaves "
        "out its helpers."
    ):
        details = _ask_details(model, "python_details")
        slot = st.empty()
    write = partial(to_python, model, details=details)
    source = jobs.compute("python", (model, details), write, "Writing")
    with slot:
        _download("Python", lambda: source, "predict.py")
    _preview(source[source.index("\ndef predict(row)") + 1 :], "python")


def methods(model: Model, fit: Fit | None) -> None:
    if not fit:
        st.text("A saved model does not record how it was made, so it has no methods paragraph.")
        return
    write = partial(methods_paragraph, fit, state.project().loaded.name)
    text = "\n\n".join(
        [jobs.compute("methods", fit.unnamed, write, "Writing"), *reference_list(fit.recipe)]
    )
    st.text("For a paper: how this model was made, and what to cite.")
    _to_copy(text)


def workbook(model: Model, fit: Fit | None) -> None:
    if not fit:
        st.text("A saved model comes without rows, so it has no workbook. Predict scores a file.")
        link("predict", "Predict")
        return
    account = current_account(fit)
    with _bar(
        "An Excel file with a one-page summary, the segments, a gains chart and the rules. "
        + str(account.listed.rows.notes[0] if account.listed else tested_on_past_rows())
    ):
        buttons.offer_workbook(account, type="primary")
        link("decide", "Choose the rows, and the budget or costs")
    buttons.warn_of_missing_list(account)
    buttons.warn_of_other_decision(account)
    buttons.warn_of_size(account)


def report(model: Model, fit: Fit | None) -> None:
    contents = (
        "One HTML file with the findings, the model, the segments, how far to trust them, and the "
        "method. Its first printed page is a summary."
        if fit
        else "One HTML file to send to a colleague, with the model and its rules."
    )
    account = current_account(fit) if fit else None
    with _bar(f"{contents} It opens offline, and holds no row of your table."):
        buttons.offer_report(account, type="primary")
        if fit:
            link("decide", "Choose the rows, and the budget or costs")
    if account:
        buttons.warn_of_missing_list(account)
        buttons.warn_of_other_decision(account)
    if fit and not fit.recipe.is_edited:
        st.caption("Its verdict includes the refits on resampled rows once Trust has made them.")


def saved(model: Model, fit: Fit | None) -> None:
    text = jobs.compute("json", model, partial(exported_json, model), "Writing")
    with _bar(
        "The whole model as JSON, edits included, to open here later or with "
        "load_model. It holds no rows, but names every category of the columns that it uses."
    ):
        _download("Model", lambda: text, MODEL_FILE)
    ask_saved_model()


def shared_link(model: Model, fit: Fit | None) -> None:
    if not (fit and state.project().source.example) or state.project().added:
        st.text(
            "A link can carry a bundled example only, since your own table stays in "
            "your session. Send the project file, the report or the saved model instead."
        )
        link("upload", "Choose an example")
        return
    st.text("Whoever opens this link sees the same example and model, pruned and edited as here.")
    root = (st.context.url or "").rsplit("/", 1)[0]
    _to_copy(f"{root}/tree?{urlencode(links.query_of(state.project()), doseq=True)}")
