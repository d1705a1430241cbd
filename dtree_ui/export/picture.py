"""Export a tree as a picture, for the screen or for print."""

import streamlit as st

from dtree_core.errors import DataError
from dtree_core.models.ensemble import trees_of
from dtree_core.models.model import Model
from dtree_core.recipes.settings import Number
from dtree_core.render.figure import LONGEST_TITLE, NARROWEST_CM, WIDEST_CM, Style, default_title
from dtree_core.render.printing import print_notes
from dtree_core.render.svg import details_offered
from dtree_core.text.notes import warnings_among
from dtree_core.training.fit import Fit
from dtree_ui.export.preview import show_preview
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.figure_download import ask_depth, figure_of, fits_browser, offer_files

WIDTH = Number(
    label="Width (cm)",
    least=NARROWEST_CM,
    most=WIDEST_CM,
    blank="For a screen",
    unit="cm",
    help="On paper. A journal's column is about 8.5 cm wide, and a page's text about 16 cm.",
)


def picture(model: Model, fit: Fit | None) -> None:
    trees = trees_of(model)
    if not trees:
        st.text("Only trees have a picture. The rules and the report show this model.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        trial = st.number_input("Trial", 1, len(trees), width=130) if len(trees) > 1 else 1
        tree = trees[trial - 1]
        usual = default_title(tree) + f", trial {trial} of {len(trees)}" * (len(trees) > 1)
        title = st.text_input(
            "Title",
            placeholder=usual,
            max_chars=LONGEST_TITLE,
            help="Type a space for no title.",
            width=380,
            **state.kept("figure_title"),
        )
        detail = st.selectbox(
            "Detail",
            details_offered(has_rows=fit is not None),
            format_func=lambda each: each.value,
            help="What each node shows. Names is the narrowest, so its text prints largest.",
            width=130,
            **state.kept("figure_detail"),
        )
        depth = ask_depth(tree)
        width = st.text_input(
            WIDTH.label,
            placeholder=WIDTH.blank,
            help=WIDTH.help,
            width=130,
            **state.kept("figure_width"),
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        sideways = st.toggle("Sideways", **state.kept("figure_sideways"))
        greyscale = st.toggle("Greyscale", **state.kept("figure_greyscale"))
        files = st.container(width="content")
    try:
        width_cm = WIDTH.checked(WIDTH.parsed(width))
    except DataError as error:
        st.error(md(str(error)))
        return
    style = Style(
        title=title or usual,
        detail=detail,
        sideways=sideways,
        greyscale=greyscale,
        width_cm=width_cm,
    )
    figure = figure_of(tree, fit, depth, style)
    with files:
        offer_files(figure)
    notes = print_notes(figure)
    for warning in (warnings := warnings_among(notes)):
        st.warning(str(warning))
    if notes:
        st.caption(" ".join(str(each) for each in notes if each not in warnings))
    if fits_browser(figure):
        show_preview(figure)
