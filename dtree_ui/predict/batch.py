"""Predicting a whole file."""

import io
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from dtree_core import DataError
from dtree_core.data.dataset import Dataset
from dtree_core.data.phrases import counted, joined
from dtree_core.data.reading.new_rows import NewRows, read_new_rows
from dtree_core.evaluation.batch import Batch, predict_batch
from dtree_core.evaluation.fit import Fit, baseline_score
from dtree_core.export.spreadsheet import to_csv
from dtree_core.models.model import Model
from dtree_core.notes import warnings_among
from dtree_core.selection.scores import scores_for
from dtree_ui.session import jobs, state
from dtree_ui.text import in_sentence, md, score_text
from dtree_ui.upload.choice import Source
from dtree_ui.widgets.reading_options import ask_options
from dtree_ui.widgets.tables import number_column, share_column, show_table

SHOWN_ROWS = 200


def show_batch(model: Model, fit: Fit | None) -> None:
    space, train = state.workspace(), fit.study.train if fit else None

    def take_file() -> None:
        file = st.session_state["new_rows"]
        space.to_predict = Source(file.name, file.getvalue()) if file else None

    st.file_uploader(
        "A file with the model's columns, in any order", key="new_rows", on_change=take_file
    )
    if (source := space.to_predict) is None:
        st.text(
            f"It needs {joined(model.schema.names, 'and', most=30)}. With "
            f"{model.schema.target} too, it is scored."
        )
        return

    def read_again(options: dict[str, Any]) -> None:
        space.to_predict = replace(source, options=options)

    notes = []
    try:
        rows, batch = jobs.compute(
            "batch", (model, source), partial(_predict, model, source, train), "Predicting"
        )
    except DataError as error:
        st.error(md(str(error)))
    else:
        notes = rows.notes
        _show_result(batch, rows, source, train)
    with st.expander(f"How the file was read: {counted(len(notes), 'note')}, and options"):
        st.text("\n".join(f"• {note}" for note in notes) or "Nothing had to be changed.")
        ask_options(None, source, key=f"batch_{id(source)}", on_change=read_again)


def _predict(model: Model, source: Source, train: Dataset | None) -> tuple[NewRows, Batch]:
    rows = read_new_rows(io.BytesIO(source.raw), model.schema, **source.options)
    return rows, predict_batch(model, rows, train)


def _show_result(batch: Batch, rows: NewRows, source: Source, train: Dataset | None) -> None:
    text = f"Predicted {counted(len(batch.table), 'row')} of {source.name}."
    if batch.scored:
        data, answers = batch.scored
        scores = [
            f"{in_sentence(s.label)} is {score_text(s.of(data, answers), s)} "
            f"(baseline {score_text(baseline_score(train or data, data, s), s)})"
            for s in scores_for(data.task)
        ]
        text += f" On the {data.n_rows:,} that have a target, {joined(scores, 'and')}."
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.text(text, width="stretch")
        st.download_button(
            "Download predictions",
            partial(to_csv, batch.table, rows.separator, rows.decimal),
            f"{PurePath(source.name).stem}-predictions.csv",
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
    warnings = [str(note) for note in (*warnings_among(rows.notes), *batch.warnings)]
    if batch.n_seen:
        warnings.append(
            f"Identical to a row that the model trained on: {counted(batch.n_seen, 'row')}. If "
            "they are the same cases, these scores flatter it; Train has the scores on unseen rows."
        )
    if warnings:
        st.warning("  \n".join(map(md, warnings)))
    _show_preview(batch)


def _show_preview(batch: Batch) -> None:
    table = batch.table.head(SHOWN_ROWS)
    given, (answer, *others) = table.columns[: -batch.n_added], table.columns[-batch.n_added :]
    formats = {
        name: number_column(name) if name == answer else share_column(name)
        for name in table[[answer, *others]].select_dtypes("number")
    }
    table = table[[answer, *given, *others]].astype(
        dict.fromkeys(table.select_dtypes("category"), object)
    )
    show_table(table, formats)
