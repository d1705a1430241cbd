"""Teach how to read and prune a tree, and how a greedy tree differs from an optimal one."""

from functools import partial

import numpy as np
import streamlit as st

from dtree_core.algorithms.optimal import grow_optimal
from dtree_core.models.conditions import edge_condition
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, condition_text, size_text, split_text
from dtree_core.pruning.cost_complexity import alpha_steps, closing_alphas, typical_alphas
from dtree_core.text.phrases import counted
from dtree_ui.learn import hiring
from dtree_ui.runtime import jobs
from dtree_ui.widgets.tree_view import Marks, show_tree

HEIGHT = 560
APPLICANT = (0, 0, 0, 0, 1, 1)


def reading() -> None:
    tree, data = hiring.tree(), hiring.experiment().train
    left, right = st.columns([2, 3])
    left.markdown(
        f"This tree predicts hiring from {data.n_rows} applicants. Start at the **root**, answer "
        "each **node**'s question, and follow the line, or **branch**, with that answer until you "
        f"reach a **leaf**. The **depth** is the most questions on the way: here, {tree.depth}. "
        "Change this applicant, and watch the path move."
    )
    slots = left.columns(3) * 2
    row = [
        slot.selectbox(
            name,
            range(int(values.max()) + 1),
            start,
            ("0 (no)", "1 (yes)").__getitem__ if values.max() == 1 else str,
            key=f"learn_{name}",
            persist_state="session",
        )
        for slot, name, values, start in zip(
            slots, data.schema.names, data.columns, APPLICANT, strict=True
        )
    ]
    follow = partial(tree.arrivals, np.array(row)[:, None])
    path = tree.path(jobs.compute("learn_path", tuple(row), follow, "Following the row").leaves[0])
    steps = [condition_text(edge_condition(tree, node), tree.schema) for node in path[1:]]
    answer = answer_text(tree.node_answers[path[-1]], tree.schema)
    left.text(f"This applicant has {', then '.join(steps)}. Hired: {answer}.")
    left.caption(
        "Each node also gives the share of its applicants who were hired (“Yes”, in orange), and "
        "its lift: that share as a multiple of the root's."
    )
    deepest = tree.n_nodes - 1
    notes = {0: "root", 1: "node", 2: "leaf", deepest: f"leaf at depth {tree.depth}"}
    with right:
        marks = Marks(lit=path, revealed=[deepest], notes=notes)
        show_tree(tree, key="learn_reading", height=HEIGHT, marks=marks)


def pruning() -> None:
    tree, data = hiring.tree(), hiring.experiment().train
    left, right = st.columns([2, 3])
    left.markdown(
        "A tree grown to the end learns the accidents of its rows, and does worse on new ones. "
        "**Pre-pruning** stops early. **Post-pruning** grows it all, then cuts the branches that "
        "gain least for their leaves, so it can keep a weak split that leads to a strong one."
    )
    depth = left.slider("Pre-pruning: maximum depth", 0, tree.depth, tree.depth, key="learn_depth")
    alphas = jobs.compute(
        "learn_alphas",
        None,
        lambda: typical_alphas(alpha_steps(closing_alphas(tree))).round(3).tolist(),
        "Pruning",
    )
    alpha = left.select_slider(
        "Post-pruning: alpha, the price of a leaf", alphas, key="learn_alpha"
    )

    def prune() -> tuple[Tree, Tree, int]:
        shallow = tree.collapse(tree.node_depth >= depth)
        pruned = shallow.collapse(closing_alphas(shallow) <= alpha)
        return shallow, pruned, int(np.sum(pruned.answers(data.columns) == data.y))

    shallow, pruned, n_right = jobs.compute("learn_pruned", (depth, alpha), prune, "Pruning")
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


def greedy_or_optimal() -> None:
    tree, data, depth = hiring.tree(), hiring.experiment().train, 2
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

    found = jobs.compute("learn_greed", None, both, "Searching")
    for slot, (name, (shown, n_wrong)) in zip(st.columns(2), found.items(), strict=True):
        with slot:
            st.text(
                f"{name}: it starts with {split_text(shown.split(0), data.schema)}, whose Gini "
                f"index is {shown.figures.impurity[0] - shown.gains[0]:.4f}, and gets {n_wrong} of "
                f"the {data.n_rows} applicants wrong."
            )
            show_tree(shown, key=f"learn_{name.lower()}", height=HEIGHT - 120)
    st.caption(
        "The greedy tree starts with the lower Gini index, and still ends with more errors. So the "
        "best first split need not be the first split of the best tree. Fewer training errors can "
        "also be overfitting: on Pruning, choose Depth and “Optimal beside greedy” to see what "
        "greed costs on your own table."
    )
