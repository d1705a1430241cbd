import streamlit as st

from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.train.details import show_details
from dtree_ui.train.purpose import ask_purpose
from dtree_ui.train.results import show_footnote, show_how_it_answers, show_model, show_sentence
from dtree_ui.train.settings import ask_training
from dtree_ui.train.warnings import offer_larger_tree, show_weaknesses
from dtree_ui.widgets.controls import title_with_score

guard(__file__)

score = title_with_score("Train")
experiment = state.current_experiment()
ask_purpose()
ask_training(experiment)
fit = state.current_fit()
with st.container(gap="xsmall"):
    top = st.container(gap="xsmall")
    verdict = show_weaknesses(fit, score)
    show_how_it_answers(fit)
    show_model(fit, score)
    offer_larger_tree(fit, verdict)
about = st.expander("About these scores")
with about if verdict.caveats else top:  # A warning is then the page's one sentence.
    show_sentence(fit, score)
with about:
    show_footnote(fit, score)
show_details(fit)
