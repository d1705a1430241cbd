"""Choose the view for each kind of model."""

from typing import Any

import streamlit as st

from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.training.fit import Fit
from dtree_ui.tree import ensemble, mars, rules, single

_VIEWS: dict[type[Model], Any] = {Tree: single, RuleSet: rules, Ensemble: ensemble, Mars: mars}


def show_in_full(model: Model, fit: Fit | None) -> None:
    """Show the Tree page. `fit` is None for a saved model."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.title("Tree", anchor=False)
    _VIEWS[type(model)].show_in_full(model, fit, bar)
