"""Show whether the model holds on a file."""

import streamlit as st

from dtree_core.model_selection.scores import scores_for
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.text.phrases import joined
from dtree_core.training.fit import baseline_score
from dtree_ui.predict.file import PredictedFile


def show_check(file: PredictedFile) -> None:
    batch, train = file.result.batch, file.fit.experiment.train if file.fit else None
    text = "" if batch.scored else "No row has a target, so the file is not scored."
    if batch.scored:
        data, predictions = batch.scored
        scores = [
            f"{in_sentence(s.label)} is {score_text(s.of(data, predictions), s)} "
            f"(baseline {score_text(baseline_score(train or data, data, s), s)})"
            for s in scores_for(data.task)
            if s.applies_to(data)
        ]
        having = "have a target" if batch.kept.all() else "meet the filter and have a target"
        text += (
            f" On the {data.n_rows:,} that {having}, {joined(scores, 'and')}."
            if data.schema.weight is None
            else f" On the {data.n_rows:,} that {having} and a weight above 0, weighted by "
            f"{data.schema.weight}, {joined(scores, 'and')}."
        )
    st.text(text.strip())
