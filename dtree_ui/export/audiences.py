"""Ask who an export is for, and offer the forms that this audience wants."""

from collections.abc import Callable

import streamlit as st

from dtree_core.models.model import Model
from dtree_core.training.fit import Fit
from dtree_ui.export import forms
from dtree_ui.export.command import command
from dtree_ui.export.picture import picture
from dtree_ui.export.slide import slide
from dtree_ui.widgets.controls import ask_view

Form = Callable[[Model, Fit | None], None]

#: Each audience's label and forms. The first of each is what it opens on.
AUDIENCES: dict[str, tuple[str, dict[str, tuple[str, Form]]]] = {
    "meeting": (
        "A meeting",
        {
            "slide": ("Slide", slide),
            "report": ("Report", forms.report),
            "picture": ("Picture", picture),
            "methods": ("Methods", forms.methods),
            "link": ("Link", forms.shared_link),
        },
    ),
    "spreadsheet": (
        "A spreadsheet",
        {"workbook": ("Workbook", forms.workbook), "rules": ("Rules", forms.rules)},
    ),
    "database": ("A database", {"sql": ("SQL", forms.sql)}),
    "program": (
        "A program",
        {
            "python": ("Python", forms.python),
            "command": ("Command line", command),
            "saved": ("Saved model", forms.saved),
        },
    ),
}


def ask_form() -> Form:
    """Ask for the audience, and then for one of its forms. Return what shows that form.

    Another page opens a form by leaving its name in the session, as `export_form`.
    """
    wanted = st.session_state.pop("export_form", None)
    for audience, (_, offered) in AUDIENCES.items():
        if wanted in offered:
            st.session_state.update({"export_for": audience, _key(offered): wanted})
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Who is it for?**", width=110)
        offered = ask_view("Who is it for?", AUDIENCES, "export_for")
    if len(offered) == 1:
        return next(iter(offered.values()))[1]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**In what form?**", width=110)
        return ask_view("Form", offered, _key(offered))


def _key(offered: dict[str, tuple[str, Form]]) -> str:
    return f"export_forms_from_{next(iter(offered))}"
