"""Ask for a leaf's name, and suggest one."""

from functools import partial

import streamlit as st

from dtree_core.models.leaf_names import LONGEST_LEAF_NAME, suggested_name
from dtree_core.models.tree import Tree
from dtree_core.project.naming import name_leaf
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.inputs import bound


def ask_leaf_name(tree: Tree, number: int, *, in_a_row: bool = False) -> None:
    """Show a box for the name of the current tree's node, if that is a leaf."""
    leaf = tree.find(number)
    if leaf is None or not tree.is_leaf[leaf]:
        return
    name, rename = tree.name_of(leaf), partial(_rename, number)
    with st.container(horizontal=in_a_row, vertical_alignment="center", gap="xsmall"):
        st.text_input(
            f"Name of leaf {number}",
            max_chars=LONGEST_LEAF_NAME,
            placeholder=f"Name leaf {number}",
            icon=":material/label:",
            label_visibility="collapsed",
            width=420 if in_a_row else "stretch",
            **bound(f"leaf_name_{number}", name, rename),
        )
        if not name:
            suggestion = suggested_name(tree, leaf)
            st.button(
                f":primary[Call it “{md(suggestion)}”]",
                key="suggested_name",
                type="tertiary",
                on_click=rename,
                args=(suggestion,),
            )


def _rename(number: int, name: str) -> None:
    state.request(f"name {number}", partial(name_leaf, number=number, name=name), "Naming")
