import streamlit as st

from dtree_ui.navigation import guard
from dtree_ui.predict.batch import show_batch
from dtree_ui.predict.explanation import show_explanation
from dtree_ui.predict.form import ask_row
from dtree_ui.session import state

guard(__file__)

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Predict", anchor=False)
    mode = st.segmented_control(
        "Predict for",
        ["One row", "A file"],
        default="One row",
        required=True,
        label_visibility="collapsed",
        key="predict_mode",
        persist_state="session",
    )
model, fit = state.current_model()
if mode == "A file":
    show_batch(model, fit)
else:
    left, right = st.columns([2, 5])
    with left:
        row, actual = ask_row(model, fit)
    with right:
        show_explanation(model, row, fit, actual)
