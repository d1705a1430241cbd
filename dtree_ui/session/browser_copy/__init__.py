"""Keep a copy of each project in the visitor's own browser, from which a new session carries on."""

import os
import time
from functools import cache
from pathlib import Path

import msgspec
import streamlit as st

from dtree_ui.session import state
from dtree_ui.session.browser_copy.protocol import Answer
from dtree_ui.session.browser_copy.store import BrowserStore
from dtree_ui.session.copy_status import StorageFailure
from dtree_ui.text import md

#: The environment variable with which a host turns the copy off, by setting it to 0.
SWITCH = "DTREE_BROWSER_COPY"
MOST_MB = 100
#: Seconds after which a visitor who is waiting for the browser may choose not to.
PATIENCE = 5


def begin(file: str) -> None:
    """Start the session's store. `file` is the digest of the command line's file, or empty."""
    most_mb = min(MOST_MB, 0.9 * st.get_option("server.maxMessageSize"))
    piece_mb = st.get_option("server.maxWidgetStateSize") / 2  # It grows by a third as base64.
    is_on = os.environ.get(SWITCH) != "0"
    store = BrowserStore(file, int(most_mb * 1e6), int(piece_mb * 1e6))
    st.session_state["store"] = store if is_on else None


def has_begun() -> bool:
    return "store" in st.session_state


def current() -> BrowserStore | None:
    """Return the session's store, or None if the host has turned the copy off."""
    return st.session_state["store"]


def failure_of(space: state.Workspace) -> StorageFailure | None:
    """Return why a project's work is not kept, if it has any and it is not."""
    if not space.has_work:
        return None
    return space.copy.failure if current() else StorageFailure.TURNED_OFF


def exchange(*, is_waiting: bool = False) -> None:
    """Send this run's order. The answer runs only a fragment, which does not interrupt the page."""
    if store := current():
        store.n_runs += 1
        store.has_news = False
        # Any timer makes a tab run the page as soon as it has reconnected, where it would
        # otherwise spend the user's next click on that.
        st.fragment(_exchange, run_every=3 if is_waiting else 86_400)(store, is_waiting)


def _exchange(store: BrowserStore, is_waiting: bool) -> None:
    def take() -> None:
        answer = msgspec.convert(st.session_state["browser_store"]["answer"], Answer)
        stored = store.take(answer, state.all_workspaces())
        state.others()[:] = [space for space in state.others() if space not in stored]

    if not store.has_news:
        order = store.order(state.all_workspaces(), is_waiting=is_waiting)
        component = st.components.v2.component("browser_store", js=_script())
        component(key="browser_store", data=order, on_answer_change=take)
        if is_waiting:
            _show_progress(store)
    if store.has_news:
        st.rerun()


def _show_progress(store: BrowserStore) -> None:
    def give_up() -> None:
        """Nothing in the browser is touched, and the copy stays in the project menu."""
        if store.incoming:
            store.unreadable.add(store.incoming.copy.id)
        store.greeting = store.greeting or Answer(store.session)
        store.incoming, store.has_news = None, True

    if incoming := store.incoming:
        st.progress(incoming.share_received, f"Bringing back {md(incoming.copy.name)}…")
    else:
        st.caption("Looking for your work in this browser…")
    if time.monotonic() - store.began > PATIENCE:
        st.button("Go on without it", on_click=give_up, help="It stays in this browser.")


@cache
def _script() -> str:
    return Path(__file__).with_name("store.js").read_text(encoding="utf-8")
