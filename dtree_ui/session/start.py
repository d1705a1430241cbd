"""The project with which a visitor begins: a link's, the command line's, or an example."""

import os
from functools import partial
from pathlib import Path

import streamlit as st

from dtree_core.errors import DataError
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_ui.examples import DEFAULT_EXAMPLE, EXAMPLES
from dtree_ui.session import START_FILE, links, state


def begin() -> None:
    """Give the session its workspace, unless it has one."""
    if state.has_workspace():
        return
    fault = None
    if "example" in st.query_params:
        try:
            project, recipe = links.read_address()
        except DataError as error:
            fault = f"The link could not be used, so the usual example is loaded. {error}"
        else:
            state.open_project(project)
            if recipe:
                state.request_model(partial(Project.with_model, recipe=recipe))
            return
    elif path := os.environ.get(START_FILE):
        try:
            loaded = load(Source(Path(path).name, Path(path).read_bytes()))
            return state.open_project(Project.start(loaded, loaded.first_problem()))
        except (DataError, OSError) as error:
            fault = f"{Path(path).name} could not be used, so an example is loaded. {error}"
    example = EXAMPLES[DEFAULT_EXAMPLE]
    loaded = load(example.source())
    state.open_project(Project.start(loaded, loaded.first_problem(example.target)))
    state.workspace().error = fault
