"""Show whether the model works for every group of the held-out rows."""

from functools import partial

import streamlit as st

from dtree_core.data.encoding import class_of_interest
from dtree_core.model_selection.scores import Score
from dtree_core.training.fit import Fit
from dtree_core.trust.actions import acts_by_plan
from dtree_core.trust.groups import held_out_rows
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.session.planning import current_account
from dtree_ui.widgets.groups import show_groups


def show_held_out_groups(fit: Fit, score: Score) -> None:
    held = jobs.compute(
        "held_out_rows", fit.unnamed, partial(held_out_rows, fit), "Cross-validating"
    )
    if held is None:
        st.text("There are no test rows and no folds, so no held-out rows can be compared.")
        return
    frame = state.project().loaded.table.frame
    show_groups(
        frame,
        *held,
        score,
        key="held_out_groups",
        depends_on=fit,
        row_name="test row" if fit.experiment.test else "cross-validated row",
        positive=class_of_interest(fit.experiment.train),
        plan=current_account(fit).plan if acts_by_plan(fit.recipe) else None,
    )
