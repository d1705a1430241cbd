"""Open, list and forget the visitor's projects, whether the session or the browser holds them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from dtree_core.errors import DataError
from dtree_core.project import notes
from dtree_core.project.file import SUFFIX, is_project_file, parts_of
from dtree_core.project.project import Project
from dtree_core.project.tables import Source
from dtree_core.project.unpacking import unpack_all
from dtree_ui.examples import DEFAULT_EXAMPLE, EXAMPLES
from dtree_ui.runtime import engine, memory
from dtree_ui.session import browser_copy, state
from dtree_ui.session.browser_copy.protocol import Listed
from dtree_ui.session.browser_copy.store import listing_of, stamped_parts
from dtree_ui.session.rejected import with_file
from dtree_ui.session.state import Workspace
from dtree_ui.text import md

#: The session's own entries. Any other may hold something of a table.
_LASTING = ("workspace", "others", "store", "browser_store", "jobs", "widget_versions")


@dataclass(frozen=True)
class Entry:
    """A project in the menu."""

    copy: Listed
    #: None if only the browser has it.
    space: Workspace | None = None


def other_entries() -> list[Entry]:
    """Return every project but the current one, the latest first."""
    store, held = browser_copy.current(), {space.copy.id for space in state.all_workspaces()}
    stored = [Entry(copy) for copy in (store.listed if store else []) if copy.id not in held]
    own = [Entry(listing_of(space), space) for space in state.others()]
    return sorted(own + stored, key=lambda entry: bool(entry.space and not entry.space.has_work))


def is_example(source: Source) -> bool:
    """Return whether the file has a bundled example's bytes, and does not only claim to.

    An example's names go in the address, so a visitor's own table must never pass for one.
    """
    return source.example in EXAMPLES and EXAMPLES[source.example].source() == source


def is_project(file: Source) -> bool:
    """Return whether the file is a project. Its name counts too, in case it is damaged."""
    return file.name.lower().endswith(SUFFIX) or is_project_file(file.raw)


def open_entry(entry: Entry) -> None:
    state.cancel_requests()
    if space := entry.space:

        def work(_: Project) -> Workspace:
            project = space.project.checked()
            return replace(space, project=project, notes=project.notes)

        state.request("project", work, "Opening the project")
    elif store := browser_copy.current():
        store.fetch(entry.copy)


def open_table(source: Source) -> None:
    """Open the project that has these very bytes, or else start one."""
    if is_project(source):
        return open_file(source)
    space, store = state.workspace(), browser_copy.current()
    state.cancel_requests()  # They were about the table that this one takes the place of.

    def is_same(copy: Listed) -> bool:
        is_alike = copy.table == source.digest and bool(copy.link) == bool(source.example)
        return is_alike and not (store and copy.id in store.unreadable)

    if is_same(listing_of(space)):
        space.rejected, space.error = None, None
        space.notes = (notes.project_reopened(name=space.project.source.name),)
    elif entry := next((each for each in other_entries() if is_same(each.copy)), None):
        open_entry(entry)
        if not source.example:
            st.toast(md(str(notes.project_reopened(name=entry.copy.name))), duration="long")
    elif key := source.example:
        state.request("project", lambda _: EXAMPLES[key].project(), "Reading the table")
    else:
        state.request("file", partial(_read, source), "Reading the table")


def _read(source: Source, project: Project) -> state.Outcome:
    engine.make_room_for(len(source.raw))
    return with_file(project, source, {})


def workspaces_in(file: Source, known: dict[str, str] | None = None) -> Workspace:
    """Return a project file's project, with any others in it. Raises `DataError`.

    One that has a stamp in `known` is the copy with that id, and not a second one.
    """
    first, *rest = unpack_all(parts_of(file.raw), is_example)
    project = first.checked()
    spaces = [Workspace(each, is_own_work=each is project) for each in (project, *rest)]
    for space in spaces:
        space.copy.base = stamped_parts(space.project)[0]
        space.copy.id = (known or {}).get(space.copy.base, space.copy.id)
    names = tuple(each.source.name for each in rest)
    said = (*project.notes, *([notes.other_tables_split_off(names=names)] if rest else []))
    spaces[0].notes, spaces[0].copy.origin, spaces[0].brings = said, file.digest, spaces[1:]
    return spaces[0]


def open_file(file: Source) -> None:
    known = {each.copy.stamp: each.copy.id for each in other_entries() if not each.space}
    for space in state.all_workspaces():
        with suppress(DataError):
            known[stamped_parts(space.project)[0]] = space.copy.id

    def work(_: Project) -> Workspace:
        try:
            return workspaces_in(file, known)
        except DataError as error:
            message = f"{file.name} could not be opened, and nothing has changed. {error}"
            raise DataError(message) from error

    state.cancel_requests()
    state.request("project", work, "Opening the project")


def forget(copy: Listed) -> None:
    """Remove every project on this copy's table, from the session and from the browser."""
    if store := browser_copy.current():
        store.to_forget |= {copy.id, copy.table} - {""}
    if state.project().source.digest == copy.table:
        state.open_workspace(Workspace(EXAMPLES[DEFAULT_EXAMPLE].project()), keep_earlier=False)
        for key in map(str, list(st.session_state)):
            if key not in _LASTING:
                del st.session_state[key]
    state.others()[:] = [s for s in state.others() if s.project.source.digest != copy.table]
    for space in state.all_workspaces():
        if space.to_predict and space.to_predict[0].digest == copy.table:
            space.to_predict = None
    memory.release_memory()
