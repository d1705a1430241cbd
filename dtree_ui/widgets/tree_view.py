"""Show the interactive tree, as a Streamlit component."""

from collections.abc import Callable, Mapping

import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Tree
from dtree_core.render.drawing import Badge
from dtree_core.render.view import assets
from dtree_core.render.view.scene import Marks, Scene
from dtree_ui.runtime import jobs

__all__ = ["Marks", "show_tree"]

_ENTRY = """
export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  showTree(parentElement, data, {
    select(id, byPointer) {
      setTriggerValue("clicked", { id });
      if (byPointer && id !== null) bringInspector(parentElement.host, performance.now() + 10000);
    },
    need: (ids) => setStateValue("opened", ids),
    // The inspector and its menus lie outside the view, so the page's style makes room for them.
    screen: data.selectable ? document.documentElement : null,
  });
}

// On a narrow screen the inspector opens under the tree, out of sight.
function bringInspector(view, until) {
  const inspector = document.querySelector(".st-key-inspector");
  if (!inspector) return performance.now() < until && setTimeout(bringInspector, 100, view, until);
  if (inspector.getBoundingClientRect().top < view.getBoundingClientRect().bottom) return;
  inspector.scrollIntoView({ behavior: "smooth", block: "nearest" });
}
"""


def show_tree(
    tree: Tree,
    *,
    key: str,
    height: int = 480,
    marks: Marks | None = None,
    on_select: Callable[[int | None], None] | None = None,
    cut_from: Tree | None = None,
    train: Dataset | None = None,
    test: Dataset | None = None,
    sideways: bool = False,
    tiny: bool = False,
    small: bool = False,
    brief: bool = False,
    badges: Mapping[int, Badge] | None = None,
) -> None:
    """Show the tree, and hand a clicked node's number to `on_select`.

    The view grows past `height` to show a small tree.

    `tiny` nodes say little, so that more fit. A `small` view has them, few buttons and no legend.
    A `brief` view opens with them, and offers more detail.
    """
    parts = (tree, cut_from, train, test, tiny or small, badges)
    name = f"scene_{key}"
    scene = jobs.remember(name, parts, lambda: Scene(*parts).after(jobs.remembered(name)))
    opened = st.session_state.get(key, {}).get("opened") or []
    options = {"view": key, "height": height, "sideways": sideways, "small": small, "brief": brief}

    def clicked() -> None:
        if on_select and (click := st.session_state[key].get("clicked")):
            on_select(click["id"])

    component = st.components.v2.component(
        "tree_view", css=assets.style(), js=assets.script() + _ENTRY
    )
    component(
        key=key,
        data={**scene.payload(marks or Marks(), opened), **options, "selectable": bool(on_select)},
        on_clicked_change=clicked,
        on_opened_change=lambda: None,
    )
