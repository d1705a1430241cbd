"""Run the current page, with the navigation and the sidebar around it."""

from contextvars import ContextVar
from itertools import groupby
from pathlib import Path

import streamlit as st

from dtree_core import DataError
from dtree_ui.runtime import engine, jobs, memory, server
from dtree_ui.session import browser_copy, links, start, state
from dtree_ui.shell import hosts
from dtree_ui.shell.held_clicks import hold_early_clicks
from dtree_ui.shell.sidebar import show_messages, show_sidebar
from dtree_ui.text import md
from dtree_ui.widgets.discarding import ask_to_discard
from dtree_ui.widgets.pages import PAGES, show_next_step

_HERE = Path(__file__).parent
_inside: ContextVar[bool] = ContextVar("inside", default=False)


@jobs.drawing()
def run(root: Path) -> None:
    # Before the navigation, which would otherwise fetch a page's icon from another host.
    st.set_page_config(page_icon="🌳", layout="wide")
    if hosts.is_foreign_visit():
        st.error("This server answers under another name. `--server.allowedHosts` adds this one.")
        st.stop()
    st.html(_HERE / "style.css")
    pages = {
        stem: st.Page(
            root / "pages" / f"{stem}.py",
            title=each.title,
            icon=f":material/{each.icon}:",
            url_path=stem,
            default=stem == "upload",
        )
        for stem, each in PAGES.items()
    }
    groups = groupby(pages, lambda stem: PAGES[stem].group)
    menu = {group: [pages[stem] for stem in stems] for group, stems in groups}
    page = st.navigation(menu, expanded=True)
    stem = page.url_path or "upload"
    st.set_page_config(f"{page.title} · Decision Tree Lab")
    unseen = st.container(key="browser_copy")
    names = ("phone.js", "leaving.js", "clipboard.js")
    script = "".join((_HERE / name).read_text("utf-8") for name in names)
    unseen.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
    with unseen:
        hold_early_clicks()
    copy_slot = unseen.container()
    memory.forget_absent_widgets()
    server.set_up()
    if not start.begin():
        with st.container(key="waiting"):
            return browser_copy.exchange(is_waiting=True)
    token = _inside.set(True)
    try:
        if not state.finish_requests() and stem != "upload":
            st.switch_page(pages["upload"])
        # Before the copy is sent, since the browser's reply would name the page that is being left.
        if wanted := st.session_state.pop("next_page", None):
            st.switch_page(pages[wanted])
        with copy_slot:
            browser_copy.exchange()
        show_sidebar()
        show_messages()
        ask_to_discard()
        links.show_in_address(state.project(), is_lesson=stem == "learn")
        if stem != "upload":
            engine.load()
        page.run()
        show_next_step(stem, is_saved_model=bool(state.project().opened))
    except DataError as error:
        st.error(md(str(error)))
    finally:
        _inside.reset(token)
        engine.warm_up()  # Only now, since it would slow the first page down.


def guard(file: str) -> None:
    """Run the navigation if a page was reached without it. Call this at the top of each page.

    Streamlit runs a deep link's script without the main one.
    """
    if not _inside.get():
        run(Path(file).parent.parent)
        st.stop()
