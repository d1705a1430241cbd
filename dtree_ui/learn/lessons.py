"""Teach how to read and prune a tree, and how a greedy tree differs from an optimal one."""

from functools import partial
from itertools import cycle

import numpy as np
import streamlit as st

from dtree_core.algorithms.optimal import grow_optimal
from dtree_core.models.conditions import edge_condition
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, condition_text, size_text, split_text
from dtree_core.pruning.cost_complexity import alpha_steps, closing_alphas, typical_alphas
from dtree_core.text.phrases import counted
from dtree_ui.learn.tables import LessonTable, cell_text
from dtree_ui.runtime import jobs
from dtree_ui.text import md
from dtree_ui.widgets.tree_view import Marks, show_tree

HEIGHT = 560
APPLICANT = (0, 0, 0, 0, 1, 1)


def reading(table: LessonTable) -> None:
    tree, data, noun = table.tree(), table.data, table.noun
    target = data.schema.target
    left, right = st.columns([2, 3])
    left.markdown(
        f"This tree predicts {md(target) if table.is_own else 'hiring'} from "
        f"{counted(data.n_rows, noun)}. Start at the **root**, answer "
        "each **node**'s question, and follow the line, or **branch**, with that answer until you "
        f"reach a **leaf**. The **depth** is the most questions on the way: here, {tree.depth}. "
        f"Change this {noun}, and watch the path move."
    )
    with left:
        row = _ask_own_row(table, tree) if table.is_own else _ask_applicant(table)
    follow, asked = partial(tree.arrivals, row[:, None]), (table, row.tobytes())
    path = tree.path(jobs.compute("learn_path", asked, follow, "Following the row").leaves[0])
    steps = [condition_text(edge_condition(tree, node), tree.schema) for node in path[1:]]
    answer = answer_text(tree.node_answers[path[-1]], tree.schema)
    left.text(f"This {noun}'s path: {', then '.join(steps)}. {target}: {answer}.")
    if not table.is_own:
        left.caption(
            "Each node also gives the share of its applicants who were hired (“Yes”, in orange), "
            "and its lift: that share as a multiple of the root's."
        )
    # A large tree opens along the path alone, so that is where its tags go.
    tagged = path if table.is_own else tree.path(tree.n_nodes - 1)
    end = tagged[-1]
    notes = {int(node): "node" for node in tagged[1:-1][:1]}
    notes |= {int(tree.is_leaf.argmax()): "leaf", 0: "root"}
    notes[int(end)] = f"leaf at depth {len(tagged) - 1}"
    with right:
        marks = Marks(lit=path, revealed=[end], notes=notes)
        show_tree(tree, key="learn_reading", height=HEIGHT, marks=marks)


def _ask_applicant(table: LessonTable) -> np.ndarray:
    fields = zip(st.columns(3) * 2, table.data.schema.names, table.data.columns, strict=True)
    row = [
        slot.selectbox(
            name,
            range(int(values.max()) + 1),
            start,
            ("0 (no)", "1 (yes)").__getitem__ if values.max() == 1 else str,
            key=f"learn_{name}",
            persist_state="session",
        )
        for (slot, name, values), start in zip(fields, APPLICANT, strict=True)
    ]
    return np.array(row)


def _ask_own_row(table: LessonTable, tree: Tree) -> np.ndarray:
    """Return the table's first row, with the values chosen for the columns that the tree uses."""
    data, row = table.data, table.data.columns[:, 0].copy()
    for slot, feature in zip(cycle(st.columns(2)), np.unique(tree.routes.feature[~tree.is_leaf])):
        column = data.schema.features[feature]
        values, places = np.unique(data.columns[feature], return_inverse=True)
        chosen = slot.selectbox(
            md(column.name),
            range(len(values)),
            int(places[0]),
            [cell_text(value, column) for value in values].__getitem__,
            key=table.key(f"learn_column_{feature}"),
            persist_state="session",
        )
        row[feature] = values[chosen]
    return row


def pruning(table: LessonTable) -> None:
    tree, data = table.tree(), table.data
    left, right = st.columns([2, 3])
    left.markdown(
        "A tree grown to the end learns the accidents of its rows, and does worse on new ones. "
        "**Pre-pruning** stops early. **Post-pruning** grows it all, then cuts the branches that "
        "gain least for their leaves, so it can keep a weak split that leads to a strong one."
    )
    depth = left.slider(
        "Pre-pruning: maximum depth", 0, tree.depth, tree.depth, key=table.key("learn_depth")
    )
    alphas = jobs.compute("learn_alphas", table, partial(_alphas, tree), "Pruning")
    alpha = left.select_slider(
        "Post-pruning: alpha, the price of a leaf", alphas, key=table.key("learn_alpha")
    )

    def prune() -> tuple[Tree, Tree, int]:
        shallow = tree.collapse(tree.node_depth >= depth)
        pruned = shallow.collapse(closing_alphas(shallow) <= alpha)
        return shallow, pruned, int(np.sum(pruned.answers(data.columns) == data.y))

    shallow, pruned, n_right = jobs.compute("learn_pruned", (table, depth, alpha), prune, "Pruning")
    left.text(
        f"Of {size_text(tree)}, the depth limit keeps {shallow.n_leaves}, and alpha then keeps "
        f"{pruned.n_leaves}. That tree gets {n_right} of its {counted(data.n_rows, 'row')} right."
    )
    left.caption(
        "Only rows that it has not seen can say which size is best: the Pruning page finds that by "
        "cross-validation."
    )
    with right:
        marks = Marks(revealed=[tree.n_nodes - 1])
        show_tree(pruned, key="learn_pruning", height=HEIGHT, cut_from=tree, marks=marks)


def _alphas(tree: Tree) -> list[float]:
    """Return an alpha of three digits for each size that pruning gives."""
    return sorted({float(f"{a:.3g}") for a in typical_alphas(alpha_steps(closing_alphas(tree)))})


def greedy_or_optimal(table: LessonTable) -> None:
    tree, data, depth = table.tree(), table.data, 2
    st.markdown(
        "CART is **greedy**: it takes the split that looks best now, and never goes back. An "
        "**optimal** tree chooses all its splits together, for the fewest errors in the end. Here "
        f"each may ask {depth} questions."
    )

    def both() -> dict[str, tuple[Tree, int]]:
        trees = {
            "Greedy": tree.collapse(tree.node_depth >= depth),
            "Optimal": grow_optimal(data, depth, 1, None),
        }
        return {
            name: (t, int(np.sum(t.answers(data.columns) != data.y))) for name, t in trees.items()
        }

    found = jobs.compute("learn_greed", table, both, "Searching")
    for slot, (name, (shown, n_wrong)) in zip(st.columns(2), found.items(), strict=True):
        with slot:
            wrong = f"gets {n_wrong} of the {counted(data.n_rows, table.noun)} wrong"
            st.text(f"{name}: it {_opening(shown)}, and {wrong}.")
            show_tree(shown, key=f"learn_{name.lower()}", height=HEIGHT - 120)
    st.caption(
        f"{_moral(*found['Greedy'], *found['Optimal'])} On Pruning, choose Depth and “Optimal "
        "beside greedy” to see what greed costs on rows that the trees have not seen."
    )


def _opening(tree: Tree) -> str:
    if tree.n_nodes == 1:
        return "asks nothing"
    index = max(tree.figures.impurity[0] - tree.gains[0], 0)
    return f"starts with {split_text(tree.split(0), tree.schema)}, whose Gini index is {index:.4f}"


def _moral(greedy: Tree, greedy_errors: int, optimal: Tree, optimal_errors: int) -> str:
    if optimal_errors >= greedy_errors:
        return "Here greed costs nothing: the search finds no tree this deep with fewer errors."
    cause = (
        "The greedy tree starts with the lower Gini index, and still ends with more errors. So the "
        "best first split need not be the first split of the best tree."
        if round(greedy.gains[0] - optimal.gains[0], 4) > 0
        else "The greedy tree ends with more errors: it chose each split by its Gini index alone."
    )
    return f"{cause} Fewer training errors can also be overfitting."
