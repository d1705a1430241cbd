"""Offer one slide for a meeting, and show what it will look like."""

from functools import partial

import streamlit as st

from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.render.slide.preview import slide_svg
from dtree_core.reports.notes import saved_model_has_no_slide
from dtree_core.reports.slide import is_of_whole_tree, model_slide, slide_file, slide_of
from dtree_core.training.fit import Fit
from dtree_ui.reports import buttons
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.session.planning import current_account
from dtree_ui.widgets.downloads import offer_file
from dtree_ui.widgets.pages import link

#: In pixels. The whole slide is then in view on a laptop's screen.
PREVIEW_WIDTH = 860


def slide(model: Model, fit: Fit | None) -> None:
    if fit:
        summary = buttons.current_summary(current_account(fit))
        made = jobs.compute("slide", buttons.key_of(summary), partial(slide_of, summary), "Drawing")
    elif isinstance(model, Tree):
        name = state.project().snapshot.opened_name
        made = jobs.compute("slide", (model, name), partial(model_slide, model, name), "Drawing")
    else:
        st.text(str(saved_model_has_no_slide()))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_file("PowerPoint slide", "slide.pptx", partial(slide_file, made), type="primary")
        st.text("Every box and line on it can be edited.")
        if fit and is_of_whole_tree(summary):
            link("upload", "Choose a class of interest")
        elif fit:
            link("decide", "Change the budget or costs")
    if fit:
        buttons.warn_of_missing_list(summary.account)
        buttons.warn_of_other_decision(summary.account)
    st.image(slide_svg(made), width=PREVIEW_WIDTH)
