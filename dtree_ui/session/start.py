"""Choose a visitor's first project: the browser's, a link's, a file's or an example."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from dtree_core.errors import DataError
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.project.unpacking import unpack_all
from dtree_ui.examples import DEFAULT_EXAMPLE, EXAMPLES
from dtree_ui.session import FILES_IN_MEMORY, START_FILE, browser_copy, links, projects, state
from dtree_ui.session.browser_copy.incoming import Incoming
from dtree_ui.session.browser_copy.protocol import RECORD_VERSION, Answer
from dtree_ui.session.browser_copy.store import BrowserStore, stamped_parts
from dtree_ui.session.copy_status import CopyStatus
from dtree_ui.session.projects import Entry
from dtree_ui.session.state import Workspace


def begin() -> bool:
    """Give the session its workspace. Return False while the browser has yet to hand one over."""
    if not browser_copy.has_begun():
        try:
            file = _start_file()
        except OSError:
            file = None  # `_begin_afresh` says why.
        browser_copy.begin(file.digest if file else "")
    store, fault = browser_copy.current(), None
    if store:
        if store.incoming and store.incoming.is_over:
            fault = _receive(store, store.incoming)
        if store.greeting and not store.incoming and not state.has_workspace() and not fault:
            _restore(store, store.greeting)
        if store.incoming or not store.greeting:
            return False
    if not state.has_workspace():
        _begin_afresh()
    if fault:
        state.workspace().error = fault
    return True


def _receive(store: BrowserStore, incoming: Incoming) -> str | None:
    """Open a copy that has arrived, or split it if it is an old one. Return why that failed."""
    copy, store.incoming = incoming.copy, None
    is_old = copy.version < RECORD_VERSION
    store.sent |= {digest for digest, _ in incoming.sizes}
    try:
        with st.spinner("Opening your project…"):
            found = unpack_all(incoming.parts(), projects.is_example)
            if is_old:
                _split(store, incoming, found)
                if not state.has_workspace():
                    return None
            project = found[0].checked()
    except DataError as error:
        store.unreadable.add(copy.id)
        if is_old and not state.has_workspace() and copy is not store.copies[0]:
            return None  # It is not the one to begin with, and the menu says that it is damaged.
        return f"{copy.name}, which this browser kept, could not be opened. {error}"
    status = CopyStatus(copy.id, copy.origin, incoming.stamp, is_stored=True)
    if is_old:
        status = CopyStatus(store.replaced[copy.id][0], copy.origin)
    space = Workspace(project, notes=project.notes, copy=status, is_own_work=True)
    state.open_workspace(replace(space, lost_new_rows=copy.has_new_rows))
    return None


def _split(store: BrowserStore, incoming: Incoming, found: list[Project]) -> None:
    """Hold each table of an old copy as a project. The copy goes once all of those are stored."""
    old, ids = incoming.copy, []
    for age, project in enumerate(found):
        # An id that follows from the content makes no twin if this has to be done again.
        stamp = stamped_parts(project)[0]
        copy = CopyStatus(stamp[:32], "" if age else old.origin, stamp, (old.used or 0) - age)
        if age == 0 or project.has_work:
            ids.append(copy.id)
        if all(space.copy.id != copy.id for space in state.all_workspaces()):
            state.others().append(Workspace(project, copy=copy, is_own_work=age == 0))
    store.replaced[old.id] = ids


def _restore(store: BrowserStore, greeting: Answer) -> None:
    """Open the project that the visitor expects, once every old copy has been split."""
    waiting = (copy for copy in store.listed if copy.id not in store.unreadable)
    if old := next((copy for copy in waiting if copy.version < RECORD_VERSION), None):
        return store.fetch(old)
    chosen, set_aside = _choose(store, greeting)
    if chosen and chosen.space:
        try:
            project = chosen.space.project.checked()
        except DataError as error:
            _begin_afresh()
            state.workspace().error = f"{chosen.copy.name} could not be opened. {error}"
        else:
            state.open_workspace(replace(chosen.space, project=project, notes=project.notes))
    elif chosen and chosen.copy.id not in store.unreadable:
        store.fetch(chosen.copy)
    store.set_aside = set_aside.copy.id if set_aside else None


def _choose(store: BrowserStore, greeting: Answer) -> tuple[Entry | None, Entry | None]:
    """Return the project to begin with, and the one that it would have been but for a link."""
    entries = [each for each in projects.other_entries() if not each.space or each.space.has_work]
    entries.sort(key=lambda entry: -(entry.copy.used or 0))
    link, file, last, own = links.in_address(), store.file, greeting.last, None
    if last and file in ("", last.file):
        last_id = store.replaced.get(last.id or "", [last.id])[0]
        own = next((entry for entry in entries if entry.copy.id == last_id), None)
        if greeting.has_reconnected or link == last.link:
            return own, None
    own = own or next((e for e in entries if file in ("", e.copy.table, e.copy.origin)), None)
    if not link or links.names_a_lesson() or (own and own.copy.link == link):
        return own, None
    return next((entry for entry in entries if entry.copy.link == link), None), own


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
    if projects.is_project(file):
        return projects.workspaces_in(file)
    loaded = load(file)
    return Workspace(Project.start(loaded, first_problem(loaded)))
