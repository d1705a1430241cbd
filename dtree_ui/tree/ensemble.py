"""Show a boosted model, one trial at a time."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.models.decision import decision_text
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.training.fit import Fit
from dtree_ui.session import state
from dtree_ui.tree import rules, single
from dtree_ui.widgets.models import early_stop_text, show_decision


def show_in_full(model: Ensemble, fit: Fit | None, bar: DeltaGenerator) -> None:
    def deselect() -> None:
        state.workspace().selected = None

    n_trials = len(model.members)
    left, right = st.columns(2, vertical_alignment="center")
    left.text(
        f"{n_trials} boosting trials vote, with {size_text(model)} in all. Each gave more weight "
        "to the rows that the one before got wrong."
    )
    kept = state.kept(f"trial_{n_trials}")
    trial = right.slider(
        "Trial",
        1,
        n_trials,
        format="Trial %d",
        on_change=deselect,
        label_visibility="collapsed",
        **kept,
    )
    if fit and (stopped := early_stop_text(fit)):
        st.caption(stopped)
    show_decision(model)
    if decision_text(model):
        st.caption("That applies to the vote. Each trial below answers with its likeliest class.")
    member = model.members[trial - 1]
    if isinstance(member, Tree):
        single.show_in_full(member, fit, bar, editable=False)
    elif isinstance(member, RuleSet):
        rules.show_in_full(member, fit, bar, editable=False)
