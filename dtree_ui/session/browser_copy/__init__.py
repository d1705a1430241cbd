"""A copy of the project in the visitor's own browser, from which a new session carries on."""

import os
from functools import cache
from pathlib import Path

import msgspec
import streamlit as st

from dtree_ui.session import state
from dtree_ui.session.browser_copy.keeper import Incoming, Keeper
from dtree_ui.session.browser_copy.protocol import Answer
from dtree_ui.session.copy_status import Trouble

#: The environment variable with which a host turns the copy off, by setting it to 0.
SWITCH = "DTREE_BROWSER_COPY"
MOST_MB = 100


def begin(file: str) -> None:
    """`file` is the digest of the command line's file, or empty."""
    most_mb = min(MOST_MB, 0.9 * st.get_option("server.maxMessageSize"))
    piece_mb = st.get_option("server.maxWidgetStateSize") / 2  # It grows by a third as base64.
    is_on = os.environ.get(SWITCH) != "0"
    st.session_state["keeper"] = (
        Keeper(file, int(most_mb * 1e6), int(piece_mb * 1e6)) if is_on else None
    )


def has_begun() -> bool:
    return "keeper" in st.session_state


def current() -> Keeper | None:
    """None if the host has turned the copy off."""
    return st.session_state["keeper"]


def exchange() -> None:
    """Send this run's order. The answer runs only a fragment, which does not interrupt the page."""
    if keeper := current():
        keeper.n_runs += 1
        keeper.has_news = False
        # The short timer notices a silent browser. Any timer makes a tab run the page as soon as it
        # has reconnected, where it would otherwise spend the user's next click on that.
        st.fragment(_exchange, run_every=3 if keeper.incoming else 86_400)(keeper)


def _exchange(keeper: Keeper) -> None:
    def take() -> None:
        answer = msgspec.convert(st.session_state["browser_store"]["answer"], Answer)
        if keeper.incoming:
            keeper.take_piece(keeper.incoming, answer)
        else:
            keeper.take_report(state.workspace(), answer)

    if not keeper.has_news:
        incoming = keeper.incoming
        order = keeper.fetch_order(incoming) if incoming else keeper.keep_order(state.workspace())
        store = st.components.v2.component("browser_store", js=_script())
        store(key="browser_store", data=order, on_answer_change=take)
    if keeper.has_news:
        st.rerun()


@cache
def _script() -> str:
    return Path(__file__).with_name("store.js").read_text(encoding="utf-8")


def open_other(keeper: Keeper, copy_id: str) -> None:
    keeper.incoming = Incoming(copy_id)


def forget() -> None:
    copy = state.workspace().copy
    copy.trouble, copy.id = Trouble.FORGOTTEN, None


def keep_again() -> None:
    copy = state.workspace().copy
    copy.trouble, copy.is_dismissed = None, False
