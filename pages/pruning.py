import streamlit as st

from dtree_core.models.tree import Tree
from dtree_ui.algorithms import algorithm_of
from dtree_ui.navigation import guard
from dtree_ui.pruning.explorer import show_method
from dtree_ui.pruning.preview import show_merging
from dtree_ui.session import state
from dtree_ui.widgets.controls import title_with_score

guard(__file__)

score = title_with_score("Pruning")
fit = state.current_fit()
algorithm = algorithm_of(fit.estimator)
methods = {method.name: method for method in algorithm.pruning(fit.estimator, fit.study)}
names = [*methods, *["Merge leaves"] * isinstance(fit.model, Tree)]
name = st.segmented_control(
    "Method",
    names,
    default=names[0],
    required=True,
    label_visibility="collapsed",
    **state.kept(f"method_{algorithm.name}_{len(names)}"),
)
if name in methods:
    show_method(methods[name], fit, score)
elif isinstance(fit.model, Tree):
    show_merging(fit, fit.model, score)
