"""Show the small controls that several pages share."""

from collections.abc import Mapping
from functools import partial
from typing import TypeVar

import streamlit as st

from dtree_core import DataError
from dtree_core.model_selection.scores import Score
from dtree_core.models.saved import from_json
from dtree_core.project.pinning import pin_model
from dtree_core.project.project import Project
from dtree_core.project.tables import Source
from dtree_core.recipes.recipe import Recipe
from dtree_ui.session import state
from dtree_ui.widgets.inputs import ask_file, bound

T = TypeVar("T")


def title_with_score(title: str) -> Score:
    """Show a page's title beside the choice of score, which all pages share, and return that."""
    project = state.project()
    labels = {score.key: score.label for score in project.scores}

    def choose(key: str) -> None:
        state.request("score", partial(Project.with_score, key=key), "Scoring")

    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False)
        st.selectbox(
            "Score",
            list(labels),
            format_func=labels.__getitem__,
            label_visibility="collapsed",
            width=190,
            **bound(f"score_{title}", project.score.key, choose),
        )
    return project.score


def ask_view(label: str, views: Mapping[str, tuple[str, T]], key: str) -> T:
    """Ask for one of a page's views, and return what shows it. Each is a label and that value."""
    first = next(iter(views))
    chosen = st.segmented_control(
        label,
        list(views),
        # Streamlit warns of a default beside a choice that another page has made.
        default=first if st.session_state.get(key, first) == first else None,
        format_func=lambda name: views[name][0],
        required=True,
        label_visibility="collapsed",
        key=key,
        persist_state="session",
    )
    return views[chosen or first][1]


def pin_button(recipe: Recipe) -> None:
    is_pinned = state.project().pin_of(recipe) is not None
    if st.button(
        "Pinned" if is_pinned else "Pin",
        icon=":material/push_pin:",
        disabled=is_pinned,
        help="A pinned model joins the Compare page, where it can be renamed or unpinned.",
    ):
        state.request_model(partial(pin_model, recipe=recipe), f"pin {recipe!r}")
        st.rerun()  # The whole page, even from a fragment.


def ask_saved_model() -> None:
    """Ask for a saved model, and show it at once. One that does not open changes nothing."""

    def take(file: Source) -> None:
        try:
            model = from_json(file.raw)
        except DataError as error:
            state.workspace().error = str(error)
        else:
            state.request(
                "model", partial(Project.open_model, model=model, name=file.name), "Opening"
            )
            st.session_state["next_page"] = "tree"

    ask_file("Open a saved model (JSON)", "saved_model", take)
