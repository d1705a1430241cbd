"""The project with which a visitor begins: the browser's, a link's, a file's or an example."""

import os
from functools import partial
from pathlib import Path

import streamlit as st

from dtree_core.errors import DataError
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_ui.examples import DEFAULT_EXAMPLE, EXAMPLES
from dtree_ui.session import FILES_IN_MEMORY, START_FILE, browser_copy, links, opening, state
from dtree_ui.session.browser_copy.keeper import Incoming, Keeper
from dtree_ui.session.copy_status import CopyStatus
from dtree_ui.session.state import Workspace


def begin() -> bool:
    """Give the session its workspace. False while the browser has yet to hand over its copy."""
    if not browser_copy.has_begun():
        try:
            file = _start_file()
        except OSError:
            file = None  # `_begin_afresh` says why.
        browser_copy.begin(file.digest if file else "")
    keeper = browser_copy.current()
    if keeper and keeper.incoming:
        if not keeper.incoming.is_over:
            return False
        _restore(keeper, keeper.incoming)
        if keeper.incoming.set_aside:
            state.workspace().copy.set_aside = keeper.incoming.set_aside
        keeper.incoming = None
    elif not state.has_workspace():
        _begin_afresh()
    return True


def _restore(keeper: Keeper, incoming: Incoming) -> None:
    if not incoming.id:
        _begin_afresh()
        state.workspace().copy.trouble = incoming.trouble
        return
    try:
        with st.spinner("Opening your project…"):
            project = incoming.project(keeper.most_bytes)
    except DataError as error:
        if not state.has_workspace():
            _begin_afresh()
        keeper.unreadable.add(incoming.id)
        state.workspace().error = f"The project kept in this browser could not be opened. {error}"
        return
    assert incoming.about
    copy = CopyStatus(is_wanted=True, id=incoming.id, origin=incoming.about.origin)
    state.open_workspace(Workspace(project, notes=project.notes, copy=copy))
    keeper.sent = {digest for digest, _ in incoming.about.sizes}
    keeper.others = [other for other in keeper.others if other.id != incoming.id]


def _start_file() -> Source | None:
    path = os.environ.get(START_FILE)
    if path in FILES_IN_MEMORY:
        return Source(path, FILES_IN_MEMORY[path])
    return Source(Path(path).name, Path(path).read_bytes()) if path else None


def _begin_afresh() -> None:
    fault = None
    if links.in_address() and not (links.names_a_lesson() and os.environ.get(START_FILE)):
        try:
            project, recipe = links.read_address()
        except DataError as error:
            fault = f"The link could not be used, so the usual example is loaded. {error}"
        else:
            state.open_workspace(Workspace(project))
            if recipe:
                state.request_model(partial(Project.with_model, recipe=recipe))
            return
    else:
        try:
            if file := _start_file():
                return state.open_workspace(_workspace_of(file))
        except (DataError, OSError) as error:
            name = Path(os.environ[START_FILE]).name
            fault = f"{name} could not be used, so an example is loaded. {error}"
    state.open_workspace(Workspace(EXAMPLES[DEFAULT_EXAMPLE].project(), error=fault))


def _workspace_of(file: Source) -> Workspace:
    if opening.is_project(file):
        return opening.workspace_of(file)
    loaded = load(file)
    return Workspace(Project.start(loaded, loaded.first_problem()), copy=CopyStatus(is_wanted=True))
