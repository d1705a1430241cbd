import streamlit as st

from dtree_ui.export.audiences import ask_form
from dtree_ui.session import state
from dtree_ui.shell.navigation import guard

guard(__file__)

st.title("Export", anchor=False)
model, fit = state.current_model()
ask_form()(model, fit)
