import streamlit as st

from dtree_ui.export import forms
from dtree_ui.export.command import command
from dtree_ui.export.picture import picture
from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.widgets.controls import ask_view

guard(__file__)

FORMS = {
    "rules": ("Rules", forms.rules),
    "sql": ("SQL", forms.sql),
    "python": ("Python", forms.python),
    "picture": ("Picture", picture),
    "methods": ("Methods", forms.methods),
    "workbook": ("Workbook", forms.workbook),
    "report": ("Report", forms.report),
    "command": ("Command line", command),
    "saved": ("Saved model", forms.saved),
    "link": ("Link", forms.shared_link),
}

st.title("Export", anchor=False)
model, fit = state.current_model()
ask_view("Form", FORMS, "export_form")(model, fit)
