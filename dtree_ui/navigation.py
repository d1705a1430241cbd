"""The pages, their URLs, and the frame around them."""

from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from dtree_core import DataError
from dtree_core.data.phrases import counted
from dtree_core.models.wording import size_text
from dtree_ui.session import engine, housekeeping, links, state
from dtree_ui.text import md
from dtree_ui.upload.draft import finish_reading

#: File stem, which is also the URL, to title and icon. The first page lives at `/`.
PAGES = {
    "upload": ("Upload", "upload_file"),
    "train": ("Train", "model_training"),
    "tree": ("Tree", "account_tree"),
    "impurity": ("Impurity", "functions"),
    "pruning": ("Pruning", "content_cut"),
    "compare": ("Compare", "leaderboard"),
    "predict": ("Predict", "online_prediction"),
    "export": ("Export", "download"),
    "learn": ("Learn", "school"),
}

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 1.2rem 3rem 3rem 1.8rem; }
[data-testid="stHeader"] { background: none; pointer-events: none; }
[data-testid="stHeader"] * { pointer-events: none; }
[data-testid="stHeader"] button, [data-testid="stHeader"] a { pointer-events: auto; }
[data-testid="stSidebar"][data-collapsed="false"] { max-width: 205px; }
h1 { padding: 0.2rem 0 0.5rem !important; }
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
    token = _inside.set(True)
    try:
        if not finish_reading() and page != pages[0]:
            st.switch_page(pages[0])
        _show_sidebar()
        state.show_message()
        links.show_in_address(state.workspace())
        if page != pages[0]:
            engine.load()
        page.run()
    except DataError as error:
        st.error(md(str(error)))
    finally:
        _inside.reset(token)
        housekeeping.start()
        engine.warm_up()  # Only now, since it would slow the first page down.


def guard(file: str) -> None:
    """Call at the top of each page. Streamlit runs a deep link's script without the main one."""
    if not _inside.get():
        run(Path(file).parent.parent)
        st.stop()


def link(stem: str, label: str) -> None:
    st.page_link(f"pages/{stem}.py", label=label, icon=f":material/{PAGES[stem][1]}:")


def _show_sidebar() -> None:
    space = state.workspace()
    choice, fit = space.choice, space.fit
    with st.sidebar.container(gap="xxsmall"):
        st.caption("Table")
        rows = counted(len(choice.table.frame), "row")
        st.text(f"{choice.source.name}\n{rows}, to predict {choice.target}")
    with st.sidebar.container(gap="xxsmall"):
        st.caption("Model")
        if space.opened:
            st.text(f"{space.opened[1]}\n{size_text(space.opened[0])}")
        else:
            st.text(f"{fit.title}\n{size_text(fit.model)}" if fit else "Not trained yet")
    with st.sidebar.container(horizontal=True, gap="xsmall"):
        if space.opened:
            st.button("Close this model", on_click=state.open_model, args=(None,))
        elif len(space.fits) > 1 or space.undone:
            st.button("Undo", on_click=state.undo, disabled=len(space.fits) < 2)
            st.button("Redo", on_click=state.redo, disabled=not space.undone)
