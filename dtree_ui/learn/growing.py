"""Teach how a tree grows, one split at a time, by Gini or by entropy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.candidate_splits import candidate_splits
from dtree_core.inspection.split_gains import candidates_of
from dtree_core.models.membership import rows_at
from dtree_core.models.tree import Tree
from dtree_core.models.wording import split_text
from dtree_core.schema import Column, Kind
from dtree_ui.learn.sides import groups_at, show_sides
from dtree_ui.learn.tables import LessonTable
from dtree_ui.runtime import jobs
from dtree_ui.widgets.formulas import node_lines, worked_lines
from dtree_ui.widgets.tables import number_column, show_table
from dtree_ui.widgets.tree_view import Marks, show_tree


def by_gini(table: LessonTable) -> None:
    _grow(
        table,
        "gini",
        "**Gini** says how mixed a node is: from 1, subtract the square of each class's share. A "
        "cut's **Gini index** is the mean Gini of its two sides, weighted by their rows. At each "
        "node, try every cut of every column. The lowest index wins, or the first of a tie.",
    )


def by_entropy(table: LessonTable) -> None:
    _grow(
        table,
        "entropy",
        "**Entropy** also says how mixed a node is: add up −p log₂(p) over each class's share p. "
        "It is 0 for one class, and 1 bit for an even mix of two. A cut's **information gain** is "
        "how far it lowers the entropy. The highest gain wins, or the first of a tie.",
    )


def split_working(tree: Tree, node: int, rows: Dataset, criterion: str) -> list[str]:
    """Return the sums of the split that the tree made, even where another ties with it."""
    side = tree.shares_at(tree.children(node)[1], rows.columns)
    schema = replace(rows.schema, features=(Column("Side", Kind.NUMERIC),))
    only_cut = candidates_of(Dataset(schema, side[None], rows.y, rows.weights), 0)
    return [*node_lines(rows, criterion), *worked_lines(only_cut, 0, criterion)]


def _grow(table: LessonTable, criterion: str, introduction: str) -> None:
    tree, data = table.tree(criterion), table.data
    splits = np.flatnonzero(~tree.is_leaf)
    words, control = st.columns([8, 3])
    words.markdown(introduction)
    step, key = 1, table.key(f"learn_{criterion}")
    if len(splits) > 1:
        step = control.slider("Split", 1, len(splits), key=key, persist_state="session")
    node = int(splits[step - 1])
    feature = int(tree.routes.feature[node])
    measure = "Gini index" if criterion == "gini" else "Information gain"

    def try_cuts() -> tuple[pd.DataFrame, list[str], dict[str, np.ndarray]]:
        rows = rows_at(tree, node, data)
        cuts = pd.DataFrame(
            {
                "Each column's best cut": split_text(each.split, data.schema),
                measure: tree.figures.impurity[node] - each.gain
                if criterion == "gini"
                else each.gain,
            }
            for each in candidate_splits(rows, criterion)
        )
        return cuts, split_working(tree, node, rows, criterion), groups_at(tree, node, data)

    asked = (table, criterion, node)
    cuts, lines, groups = jobs.compute("learn_cuts", asked, try_cuts, "Trying the cuts")
    left, middle, right = st.columns([7, 8, 5])
    with left:
        show_sides(groups, table, feature)
    with middle:
        columns = {measure: number_column(measure, style="%.4f")}
        show_table(cuts, columns, row_height=26, height="content" if len(cuts) <= 8 else 245)
        st.text("\n".join(lines))
    with right:
        grown = tree.collapse(np.arange(tree.n_nodes) > node)
        marks = Marks(selected=node, revealed=tree.children(node))
        show_tree(grown, key=f"learn_{criterion}_tree", height=420, marks=marks, small=True)
