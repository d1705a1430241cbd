"""Show the learning curve, which says whether more rows would help."""

import streamlit as st

from dtree_core.model_selection.experiment import FEWEST_ROWS_TO_SPLIT
from dtree_core.model_selection.scores import Score
from dtree_core.training.fit import Fit, baseline_fold_scores
from dtree_core.trust.learning_curve import LearningCurve
from dtree_core.trust.verdict import rows_finding
from dtree_ui.trust import charts
from dtree_ui.trust.background_jobs import TrustJob
from dtree_ui.widgets.charts.style import show_chart


def show_learning(fit: Fit, score: Score, part: TrustJob[LearningCurve]) -> None:
    experiment = fit.experiment
    if curve := part.wait():
        st.text(str(rows_finding(fit, curve, score)))
        show_chart(charts.learning(curve, score, baseline_fold_scores(experiment, score).mean()))
        rows = "rows" if experiment.train.groups is None else "groups"
        taken = "the latest" if experiment.train.times is not None else "a random part"
        st.caption(
            f"In each of the {len(experiment.folds)} folds, the model learns from {taken} of the "
            f"{rows} that the fold trains on, and is scored on all that it holds out."
        )
    elif experiment.is_tiny:
        st.text(f"A learning curve needs {FEWEST_ROWS_TO_SPLIT} rows, and this table has fewer.")
    elif not part.is_cancelled:
        st.text("A learning curve needs two folds, and these rows do not give as many.")
