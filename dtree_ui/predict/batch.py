"""Predict every row of an uploaded file."""

from pathlib import PurePath

import pandas as pd
import streamlit as st

from dtree_core import DataError
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.io.read.formats.detection import sheet_guesses
from dtree_core.models.model import Model
from dtree_core.text.notes import Note
from dtree_core.text.phrases import counted, joined
from dtree_core.training.fit import Fit
from dtree_ui.predict.actions import show_actions
from dtree_ui.predict.check import show_check, show_file_groups
from dtree_ui.predict.file import PredictedFile
from dtree_ui.predict.refresh import show_changes, show_refresh
from dtree_ui.session import state
from dtree_ui.session.planning import scored_file
from dtree_ui.text import md
from dtree_ui.widgets.controls import ask_view
from dtree_ui.widgets.downloads import offer_download, show_download_notes
from dtree_ui.widgets.file_check import check_of
from dtree_ui.widgets.inputs import ask_file
from dtree_ui.widgets.models import show_briefly, show_decision
from dtree_ui.widgets.new_file import (
    ask_file_options,
    ask_reading_questions,
    is_question,
    offer_example_file,
    take_file,
    warn_of_lost_file,
)
from dtree_ui.widgets.tables import number_column, share_column, show_table


def show_batch(model: Model, fit: Fit | None) -> None:
    show_decision(model)
    if (chosen := state.workspace().to_predict) is None:
        is_refreshed = bool(fit and state.project().frozen_pins)
        if fit and is_refreshed:
            show_changes(fit)
        warn_of_lost_file()
        ask_file("A file with the model's columns, in any order", "new_rows", take_file)
        if not is_refreshed:  # Whoever has refreshed knows the columns, and has a picture above.
            st.text(_columns_needed(model))
        offer_example_file(type="primary")
        if not is_refreshed:
            show_briefly(model, 400)
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.text(chosen[0].name, width="content")
        count = st.container(width="stretch")
        st.button("Choose another file", icon=":material/close:", on_click=take_file, args=(None,))
    notes: tuple[Note, ...] = ()
    try:
        result = scored_file(model)
        check = check_of(result, chosen[0].name)
    except DataError as error:
        st.error(md(str(error)))
    else:
        notes = result.table.reading_notes
        count.caption(f"Predicted {counted(len(result.batch.added), 'row')}.")
        ask_reading_questions(notes)
        _show_result(PredictedFile(model, fit, chosen[0], result, check))
    ask_file_options(notes)


def _columns_needed(model: Model) -> str:
    """Return the sentences that name the raw columns for predicting and for scoring a file."""
    schema = model.schema

    def raw_names(name: str) -> str:
        return joined(Preparation.of(schema).inputs_of([name]) or [name], "and")

    needed = joined(model.needed_inputs, "and", most=30) or "none"
    weighted = schema.weight and f", and with {raw_names(schema.weight)} the scores are weighted"
    return (
        f"It needs only the columns that the model uses: {needed}. "
        f"With {raw_names(schema.target)} too, it is checked{weighted or ''}."
    )


def _show_result(file: PredictedFile) -> None:
    result, source = file.result, file.source
    download = result.download
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{md(str(file.check.headline))}**", width="stretch")
        stem = f"{PurePath(source.name.removesuffix('.gz')).stem}-predictions"
        offer_download("Download predictions", download, stem, "the download", type="primary")
    if guesses := sheet_guesses(result.table.reading_notes):
        said = " ".join(map(str, guesses))
        st.info(md(f"{said} To predict another, choose it under “How the file was read”."))
    show_download_notes(download)
    warnings = [
        str(note) for note in (*file.check.warnings, *result.warnings) if not is_question(note)
    ]
    if warnings:
        st.warning("  \n".join(map(md, warnings)))
    views = {
        "check": ("Does it hold?", show_check),
        "act": ("Whom to act on", show_actions),
        "groups": ("By group", show_file_groups),
        "rows": ("Rows", _show_rows),
    }
    if file.fit and file.result.batch.scored:
        views["refresh"] = ("Learn from it", show_refresh)
    ask_view("What to show of the file", views, state.key("file_view"))(file)


def _show_rows(file: PredictedFile) -> None:
    result = file.result
    given, added = result.first_rows, result.batch.added.set_axis(result.download.names, axis=1)
    table = pd.concat([given, added.head(len(given))], axis=1)
    answer, *others = added.columns
    formats = {
        name: number_column(name) if name == answer else share_column(name)
        for name in table[[answer, *others]].select_dtypes("number")
    }
    table = table[[answer, *given, *others]].astype(
        dict.fromkeys(table.select_dtypes("category"), object)
    )
    show_table(table, formats)
