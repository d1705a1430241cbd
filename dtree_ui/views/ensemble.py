"""A boosted model, one trial at a time."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.evaluation.fit import Fit
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_ui import state
from dtree_ui.views import rules, tree


def show_briefly(model: Ensemble, height: int) -> None:
    st.caption(f"The first of {len(model.members)} trials")
    first = model.members[0]
    if isinstance(first, Tree):
        tree.show_briefly(first, height - 30)
    elif isinstance(first, RuleSet):
        rules.show_briefly(first, height - 30)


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
    member = model.members[trial - 1]
    if isinstance(member, Tree):
        tree.show_in_full(member, fit, bar, editable=False)
    elif isinstance(member, RuleSet):
        rules.show_in_full(member, fit, bar, editable=False)
