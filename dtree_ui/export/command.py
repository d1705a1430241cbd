"""Show the command, and the lines of Python, that score new rows with the current model."""

from functools import partial

import streamlit as st

from dtree_core.models.model import Model
from dtree_core.models.saved import exported_json
from dtree_core.project.file import to_file
from dtree_core.training.fit import Fit
from dtree_ui.session import state
from dtree_ui.widgets.downloads import offer_file

PROJECT_FILE, MODEL_FILE = "project.dtree", "model.json"


def command_for(file: str) -> str:
    return f"dtree-lab score {file} new.csv -o scored.csv"


def python_for(file: str) -> str:
    return (
        "from dtree_core import load_model, read_table\n"
        f'model = load_model("{file}")\n'
        'predictions = model.predict(read_table("new.csv", like=model).frame)'
    )


def command(model: Model, fit: Fit | None) -> None:
    file = PROJECT_FILE if fit else MODEL_FILE
    holds = "It holds your table, and its preparation." if fit else "It holds no rows."
    st.text(
        f"Score each new file from a terminal, a scheduler or Python. They need {file}. {holds}"
    )
    write = partial(to_file, state.project()) if fit else partial(exported_json, model)
    offer_file("Project file" if fit else "Model", file, write, type="primary")
    st.code(command_for(file), "sh")
    st.code(python_for(file), "python")
