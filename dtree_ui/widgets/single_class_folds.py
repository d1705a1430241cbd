"""Warn when a fold holds out rows of one class only, and so has no ROC AUC."""

from functools import partial

import streamlit as st

from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import Score
from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import counted
from dtree_core.training.fit import n_single_class_folds
from dtree_ui.runtime import jobs


@note(Severity.WARNING)
def folds_of_one_class(*, n_single_class: int, n_folds: int) -> str:
    return (
        f"The held-out rows are all of one class in {n_single_class} of "
        f"{counted(n_folds, 'fold')}. "
        "There ROC AUC counts as 0.5 for any model, which draws the mean towards 0.5. Log loss can "
        "score every fold."
    )


def warn_of_single_class_folds(experiment: Experiment, score: Score) -> None:
    if n_single_class := jobs.remember(
        "single_class_folds", (experiment, score), partial(n_single_class_folds, experiment, score)
    ):
        st.warning(
            str(folds_of_one_class(n_single_class=n_single_class, n_folds=len(experiment.folds)))
        )
