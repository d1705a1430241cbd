"""Would more rows help?"""

import streamlit as st

from dtree_core.evaluation.fit import Fit, baseline_fold_scores
from dtree_core.evaluation.trust.learning import LearningCurve
from dtree_core.evaluation.trust.verdict import rows_finding
from dtree_core.selection.scores import Score
from dtree_core.selection.study import FEWEST_ROWS_TO_SPLIT
from dtree_ui.trust.evidence import TrustJob
from dtree_ui.widgets.charts import trust as charts
from dtree_ui.widgets.charts.style import show_chart


def show_learning(fit: Fit, score: Score, part: TrustJob[LearningCurve]) -> None:
    study = fit.study
    if curve := part.awaited():
        st.text(str(rows_finding(fit, curve, score)))
        show_chart(charts.learning(curve, score, baseline_fold_scores(study, score).mean()))
        rows = "rows" if study.train.groups is None else "groups"
        taken = "the latest" if study.train.times is not None else "a random part"
        st.caption(
            f"In each of the {len(study.folds)} folds, the model learns from {taken} of the {rows} "
            "that the fold trains on, and is scored on all that it holds out."
        )
    elif study.is_tiny:
        st.text(f"A learning curve needs {FEWEST_ROWS_TO_SPLIT} rows, and this table has fewer.")
    elif not part.is_cancelled:
        st.text("A learning curve needs two folds, and these rows do not give as many.")
