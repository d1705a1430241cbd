"""What runs around every page."""

from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from dtree_core import DataError
from dtree_ui.session import browser_copy, engine, housekeeping, links, start, state
from dtree_ui.text import md
from dtree_ui.widgets.pages import PAGES
from dtree_ui.widgets.sidebar import show_messages, show_sidebar

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 1.2rem 3rem 3rem 1.8rem; }
[data-testid="stHeader"] { background: none; pointer-events: none; }
[data-testid="stHeader"] * { pointer-events: none; }
[data-testid="stHeader"] button, [data-testid="stHeader"] a { pointer-events: auto; }
[data-testid="stSidebar"][data-collapsed="false"] { max-width: 205px; }
[data-testid="stSidebarUserContent"] { padding-top: 0; }
h1 { padding: 0.2rem 0 0.5rem !important; }
[data-testid="stLayoutWrapper"]:has(> .st-key-browser_copy) { display: none; }
/* In the sidebar's empty header, where it costs no height. */
[data-testid="stSidebarContent"] .st-key-project_menu {
  position: absolute; top: 0.2rem; width: 9.5rem; white-space: nowrap;
}
.st-key-project_menu button { min-height: 1.9rem; }
/* Most visitors never see it. */
.st-key-waiting { animation: hidden 1s; }
@keyframes hidden { from, to { opacity: 0; } }
</style>"""

_inside: ContextVar[bool] = ContextVar("inside", default=False)


def run(root: Path) -> None:
    # Before the navigation, which would otherwise fetch a page's icon from another host.
    st.set_page_config(page_icon="🌳", layout="wide")
    st.html(_STYLE)
    pages = [
        st.Page(
            root / "pages" / f"{stem}.py",
            title=title,
            icon=f":material/{icon}:",
            url_path=stem,
            default=stem == "upload",
        )
        for stem, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages)
    st.set_page_config(f"{page.title} · Decision Tree Lab")
    copy_slot = st.container(key="browser_copy")
    housekeeping.forget_absent_widgets()
    housekeeping.start()
    if not start.begin():
        st.container(key="waiting").caption("Looking for your work in this browser…")
        with copy_slot:
            return browser_copy.exchange()
    token = _inside.set(True)
    try:
        if not state.finish_requests() and page != pages[0]:
            st.switch_page(pages[0])
        with copy_slot:
            browser_copy.exchange()
        show_sidebar()
        show_messages()
        links.show_in_address(state.project())
        if page != pages[0]:
            engine.load()
        page.run()
    except DataError as error:
        st.error(md(str(error)))
    finally:
        _inside.reset(token)
        engine.warm_up()  # Only now, since it would slow the first page down.


def guard(file: str) -> None:
    """Call at the top of each page. Streamlit runs a deep link's script without the main one."""
    if not _inside.get():
        run(Path(file).parent.parent)
        st.stop()
