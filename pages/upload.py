import streamlit as st

from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.upload.page import show_upload

guard(__file__)

with st.container(horizontal=True, vertical_alignment="bottom", key="masthead"):
    st.title("Decision Tree Lab", anchor=False, width="content")
    if state.project().source.example:
        st.text("Drop in a table, and get a tree that you can read, trust and act on.")
show_upload()
