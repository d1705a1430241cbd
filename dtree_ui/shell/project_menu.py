"""Show the Project menu, and say when work is not being kept."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from dtree_core.errors import DataError
from dtree_core.project.file import SUFFIX, to_file
from dtree_core.project.packing import pack
from dtree_core.project.project import Project
from dtree_core.text.phrases import shortened
from dtree_ui.session import browser_copy, projects, state
from dtree_ui.session.browser_copy.protocol import Listed
from dtree_ui.session.browser_copy.store import listing_of
from dtree_ui.session.copy_status import StorageFailure
from dtree_ui.text import md
from dtree_ui.widgets.inputs import ask_file

_CAUSES = {
    StorageFailure.TURNED_OFF: "This server keeps no copy in the browser.",
    StorageFailure.REMOVED: "The copy was removed from the browser, perhaps in another tab.",
    StorageFailure.TOO_LARGE: "The project is too large to keep in the browser.",
    StorageFailure.FULL: "The browser has no room left. Forget another table to make some.",
    StorageFailure.REFUSED: "The browser does not let this app keep a copy.",
}


def unkept_workspaces() -> list[state.Workspace]:
    """Return the projects whose work a reload would lose."""
    return [space for space in state.all_workspaces() if browser_copy.failure_of(space)]


def show_project_menu() -> None:
    space = state.workspace()
    failure = browser_copy.failure_of(space)
    with st.sidebar.container(key="project_menu", gap=None):
        # Its key changes with the project, so that it closes once another has been opened.
        menu = st.popover(
            "Project", icon=":material/folder:", type="tertiary", key=f"menu_{space.n_projects}"
        )
        if unkept_workspaces():
            # `leaving.js` looks for this key, and has the browser ask before the tab is closed.
            st.container(key="unkept_work").caption(":red[Not kept: save it here]")
        elif browser_copy.current():
            st.caption("Kept in this browser")
    with menu, st.container(width=380):
        with st.container(horizontal=True, gap="xsmall"):
            _save_button(space.project, "save_project")
            if space.has_work:
                _forget_button("Forget this table", listing_of(space))
        _confirm_forgetting(listing_of(space))
        if failure:
            st.caption(f"{_CAUSES[failure]} A reload loses whatever is not in a project file.")
        if space.copy.failure not in (None, StorageFailure.TOO_LARGE):
            st.button("Keep a copy", on_click=_keep_again)
        _show_others()
        ask_file(f"Open a project file ({SUFFIX})", "project_file", projects.open_file)


def _keep_again() -> None:
    copy = state.workspace().copy
    copy.failure, copy.is_stored, copy.is_dismissed = None, False, False


def _save_button(project: Project, key: str, label: str = "Save the project file") -> None:
    try:
        pack(project)  # Streamlit would hide the reason, if it were found only on the click.
    except DataError as error:
        st.error(md(str(error)))
        return
    st.download_button(
        label,
        partial(to_file, project),
        PurePath(project.source.name).stem + SUFFIX,
        "application/octet-stream",
        key=key,
        on_click="ignore",
        icon=":material/download:",
    )


def _ask_to_forget(copy_id: str | None) -> None:
    st.session_state["to_forget"] = copy_id


def _forget_button(label: str, copy: Listed) -> None:
    ask = partial(_ask_to_forget, copy.id)
    st.button(label, key=f"forget_{copy.id}", type="tertiary", on_click=ask)


def _confirm_forgetting(copy: Listed) -> None:
    if st.session_state.get("to_forget") != copy.id:
        return
    with st.container(border=True, gap="xsmall"):
        st.text(f"This removes {copy.name} and all your work on it. Undo cannot bring it back.")
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Forget it", type="primary", on_click=projects.forget, args=(copy,))
            st.button("Keep it", on_click=_ask_to_forget, args=(None,))


def _show_others() -> None:
    store = browser_copy.current()
    if not (entries := projects.other_entries()):
        return
    with st.container(gap="xsmall", height=280 if len(entries) > 5 else "content", border=False):
        st.markdown("**Your other projects**")
        for entry in entries:
            copy, space = entry.copy, entry.space
            is_unkept = space and browser_copy.failure_of(space)
            is_unread = store and copy.id in store.unreadable
            status = "not kept" if is_unkept else "was not opened" if is_unread else copy.when
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                with st.container(gap=None):
                    st.text(shortened(copy.name, 40))
                    about = " · ".join(filter(None, (shortened(copy.model, 40), status)))
                    st.caption(md(about))
                if space and is_unkept:
                    _save_button(space.project, f"save_{copy.id}", "Save")
                _forget_button("Forget", copy)
                open_it = partial(projects.open_entry, entry)
                st.button("Open", key=f"open_{copy.id}", on_click=open_it)
            _confirm_forgetting(copy)


def show_set_aside() -> None:
    """Say where the work went, when a link has opened in its place."""
    store, slot = browser_copy.current(), st.empty()  # Always there, so that the rest stays put.
    if not (store and store.set_aside) or state.workspace().n_projects:
        return
    entries = projects.other_entries()
    if not (work := next((each for each in entries if each.copy.id == store.set_aside), None)):
        return
    with slot.container(horizontal=True, vertical_alignment="center", key="warn_set_aside"):
        st.info(f"The link set aside your work on {md(work.copy.name)}. It is under Project.")
        st.button("Go back to it", on_click=projects.open_entry, args=(work,))
        st.button(
            "Dismiss",
            key="dismiss_set_aside",
            type="tertiary",
            icon=":material/close:",
            on_click=partial(setattr, store, "set_aside", None),
        )


def show_storage_failure() -> None:
    """Warn on the page itself of each project that the browser failed to keep, with its file."""
    slot = st.empty()  # Always there, so that what follows stays put.
    spaces = [s for s in unkept_workspaces() if s.copy.failure and not s.copy.is_dismissed]
    if not (spaces and (failure := spaces[0].copy.failure)):
        return
    with slot.container(horizontal=True, vertical_alignment="center", key="warn_unkept"):
        name = md(spaces[0].project.source.name)
        st.warning(f"{_CAUSES[failure]} Save the project file, or a reload will lose {name}.")
        _save_button(spaces[0].project, "save_unkept_project")
        st.button(
            "Dismiss",
            key="dismiss_storage_failure",
            type="tertiary",
            icon=":material/close:",
            on_click=partial(setattr, spaces[0].copy, "is_dismissed", True),
        )
