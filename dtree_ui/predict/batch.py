"""Predicting a whole file."""

import io
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from dtree_core import DataError
from dtree_core.data.phrases import counted, joined
from dtree_core.data.reading.new_rows import NewRows, read_new_rows
from dtree_core.data.reading.wording import doubts_among
from dtree_core.evaluation.batch import Batch, predict_batch
from dtree_core.export.spreadsheet import to_csv
from dtree_core.models.model import Model
from dtree_core.selection.scores import scores_for
from dtree_ui import jobs, state
from dtree_ui.text import in_sentence, md, score_text
from dtree_ui.upload.choice import Source
from dtree_ui.upload.options import ask_options

SHOWN_ROWS = 200


def show_batch(model: Model) -> None:
    space = state.workspace()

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
            "batch", (model, source), partial(_predict, model, source), "Predicting"
        )
    except DataError as error:
        st.error(md(str(error)))
    else:
        notes = rows.notes
        _show_result(batch, rows, source)
    with st.expander(f"How the file was read: {counted(len(notes), 'note')}, and options"):
        st.text("\n".join(f"• {note}" for note in notes) or "Nothing had to be changed.")
        ask_options(None, source, key=f"batch_{id(source)}", on_change=read_again)


def _predict(model: Model, source: Source) -> tuple[NewRows, Batch]:
    rows = read_new_rows(io.BytesIO(source.raw), model.schema, **source.options)
    return rows, predict_batch(model, rows)


def _show_result(batch: Batch, rows: NewRows, source: Source) -> None:
    text = f"Predicted {counted(len(batch.table), 'row')} of {source.name}."
    if batch.scored:
        data, answers = batch.scored
        scores = [
            f"{in_sentence(s.label)} is {score_text(s.of(data, answers), s)}"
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
    if warnings := [*doubts_among(rows.notes), *batch.warnings]:
        st.warning("  \n".join(map(md, warnings)))
    names = list(batch.table.columns)
    first = [
        names[-batch.n_added],
        *names[: -batch.n_added],
        *names[len(names) - batch.n_added + 1 :],
    ]
    st.dataframe(batch.table.head(SHOWN_ROWS)[first].astype({names[-1]: object}), hide_index=True)
