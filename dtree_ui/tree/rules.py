"""Show a rule set as a table that sorts."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.models.decision import answer_without_rules
from dtree_core.models.rules import RuleSet
from dtree_core.models.wording import size_text
from dtree_core.training.fit import Fit
from dtree_ui.tree.overviews import show_regions
from dtree_ui.widgets.models import show_decision, show_rules


def show_in_full(
    model: RuleSet, fit: Fit | None, bar: DeltaGenerator, *, editable: bool = True
) -> None:
    size, default = size_text(model), model.schema.class_names[answer_without_rules(model)]
    summary = (
        f"The model is {size}, not a tree." if editable else f"This trial is {size}, not a tree."
    )
    st.text(
        f"{summary} Rules can overlap, and each that a row meets votes with its confidence. "
        f"With no rule, the answer is {default}."
    )
    show_decision(model)
    show_rules(model)
    if fit:
        st.subheader("Decision regions", anchor=False)
        show_regions(fit.model, fit.experiment.train)
