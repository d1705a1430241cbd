"""A warning that the folds cannot all be scored."""

from functools import partial

import streamlit as st

from dtree_core.data.phrases import counted
from dtree_core.evaluation.fit import n_blind_folds
from dtree_core.notes import Severity, note
from dtree_core.selection.scores import Score
from dtree_core.selection.study import Study
from dtree_ui.session import jobs


@note(Severity.WARNING)
def folds_of_one_class(*, n_blind: int, n_folds: int) -> str:
    return (
        f"The held-out rows are all of one class in {n_blind} of {counted(n_folds, 'fold')}. There "
        "ROC AUC counts as 0.5 for any model, which draws the mean towards 0.5. Log loss can score "
        "every fold."
    )


def warn_of_blind_folds(study: Study, score: Score) -> None:
    if n_blind := jobs.remember("blind", (study, score), partial(n_blind_folds, study, score)):
        st.warning(str(folds_of_one_class(n_blind=n_blind, n_folds=len(study.folds))))
