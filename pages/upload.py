import streamlit as st

from dtree_ui.navigation import guard
from dtree_ui.session import state
from dtree_ui.upload.page import show_upload
from dtree_ui.widgets.controls import ask_saved_model

guard(__file__)

st.title("Upload", anchor=False)
if show_upload(state.workspace().choice, state.set_choice, ask_saved_model):
    st.switch_page("pages/train.py")
