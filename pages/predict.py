import streamlit as st

from dtree_ui.predict.batch import show_batch
from dtree_ui.predict.form import show_row
from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.widgets.controls import ask_view

guard(__file__)

VIEWS = {"row": ("One row", show_row), "file": ("A file", show_batch)}

space = state.workspace()
has_come_back = space.is_own_work and space.comes_from_decide is None
if space.comes_from_decide or has_come_back:
    st.session_state["predict_mode"] = "file"
space.comes_from_decide = False

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Predict", anchor=False)
    show = ask_view("Predict for", VIEWS, "predict_mode")
show(*state.current_model())
