"""Offer a picture of a tree, as PNG, SVG or DOT."""

from functools import partial

import streamlit as st

from dtree_core.models.tree import Tree
from dtree_core.render.dot import tree_dot
from dtree_core.render.figure import Style
from dtree_core.render.svg import Figure, readable_depth
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.widgets.downloads import offer_file
from dtree_ui.widgets.png import png_button

#: A larger figure is not sent to the browser, and so has neither a PNG nor a preview.
MOST_NODES = 1000


def figure_menu(tree: Tree, fit: Fit | None, *, sideways: bool = False) -> None:
    """Show the Picture menu, which draws nothing until it is opened.

    A saved model has no `fit`, and so no charts.
    """
    menu = st.popover("Picture", icon=":material/download:", key="figure_menu", on_change="rerun")
    if not menu.open:
        return
    with menu:
        depth = tree.depth if readable_depth(tree) == tree.depth else ask_depth(tree)
        offer_files(figure_of(tree, fit, depth, Style(sideways=sideways)))
        if st.button("For print, on Export", type="tertiary", icon=":material/arrow_forward:"):
            st.session_state["export_form"] = "picture"
            st.switch_page("pages/export.py")


def ask_depth(tree: Tree) -> int:
    label = f"Depth (of {tree.depth})"
    return st.number_input(label, 0, tree.depth, readable_depth(tree), width=130)


def figure_of(tree: Tree, fit: Fit | None, depth: int, style: Style) -> Figure:
    """Return the tree's figure, drawn in a background job."""

    def draw() -> Figure:
        return Figure(tree, fit.grown_on if fit else None, depth, style)

    return jobs.compute("figure", (tree, fit is None, depth, style), draw, "Drawing")


def fits_browser(figure: Figure) -> bool:
    """Return whether the figure has few enough nodes for a preview or a PNG."""
    return len(figure.drawings) <= MOST_NODES


def offer_files(figure: Figure) -> None:
    dot = partial(tree_dot, figure.whole, figure.depth, figure.style)
    with st.container(horizontal=True, width="content"):
        if fits_browser(figure):
            png_button(figure)
        offer_file("SVG", "tree.svg", lambda: figure.svg)
        offer_file("DOT", "tree.dot", dot, help="For Graphviz.")
    if not fits_browser(figure):
        st.caption(f"A PNG of over {MOST_NODES:,} nodes would be unreadable. Lower the depth.")
