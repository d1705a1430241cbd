import streamlit as st

from dtree_ui.navigation import guard
from dtree_ui.upload.page import show_upload

guard(__file__)

st.title("Upload", anchor=False)
if show_upload():
    st.switch_page("pages/train.py")
