import streamlit as st

from dtree_ui.export import forms
from dtree_ui.navigation import guard
from dtree_ui.session import state

guard(__file__)

FORMS = {
    "Rules": forms.rules,
    "SQL": forms.sql,
    "Python": forms.python,
    "Picture": forms.picture,
    "Report": forms.report,
    "Script": forms.script,
    "Saved model": forms.saved,
    "Link": forms.shared_link,
}

st.title("Export", anchor=False)
model, fit = state.current_model()
chosen = st.segmented_control(
    "Form",
    list(FORMS),
    default="Rules",
    required=True,
    label_visibility="collapsed",
    key="export_form",
    persist_state="session",
)
FORMS[str(chosen)](model, fit)
