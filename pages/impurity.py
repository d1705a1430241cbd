from functools import partial

import streamlit as st

from dtree_core.models.tree import Tree, checked_tree
from dtree_core.recipes.building import build
from dtree_core.recipes.recipe import cart_recipe
from dtree_ui.impurity.criterion_comparison import show_criterion_comparison
from dtree_ui.impurity.explorer import show_explorer
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.widgets.controls import title_with_score

guard(__file__)

score = title_with_score("Impurity")
fit = state.current_fit()
cart, model = cart_recipe(fit.recipe, fit.experiment), fit.model
if isinstance(model, Tree):
    show_explorer(
        model, fit.recipe, fit.grown_on, fit.experiment.train.n_rows - fit.grown_on.n_rows
    )
else:
    st.caption(
        "The current model is no single tree, so the nodes here are the default CART tree's."
    )
    stand_in = jobs.compute("stand_in", None, partial(build, cart, fit.experiment.train), "Growing")
    show_explorer(checked_tree(stand_in), cart, fit.experiment.train)
show_criterion_comparison(cart, fit.experiment, score)
