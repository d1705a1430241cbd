"""Teach how the algorithms differ, and what trees are good and bad at."""

from functools import cache, partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.algorithms.cart import grow_cart
from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.models.tree import Tree
from dtree_core.models.wording import size_text
from dtree_core.recipes.building import build
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.recipe import default_recipe
from dtree_core.text.phrases import counted, joined
from dtree_ui.learn.tables import LessonTable, hiring
from dtree_ui.runtime import jobs
from dtree_ui.text import md

#: The words of the table. A link may lead here past the lessons that explain some of them.
TERMS = {
    "Gini, entropy, error": "Three measures of how mixed a node's classes are. 0 is one class.",
    "Information gain": "How much a split lowers entropy.",
    "Gain ratio": "Information gain divided by the entropy of the branches' sizes, which holds "
    "back splits into many small branches.",
    "χ² (chi-squared) and F tests": "They ask whether a column, or a split of it, is related to "
    "the target by more than chance. If so, it is significant.",
    "Adjusted p": "How often chance alone would give so large a χ² or F, allowing for the many "
    "columns or groupings that were tried.",
    "Cost-complexity pruning": "Keeps a leaf only if it gains more than its price, alpha.",
    "Error-based pruning": "Cuts a branch if a cautious estimate of its errors is no better than "
    "a leaf's. Global pruning is a last pass over the whole tree.",
    "Knot, term": "A knot is where a line bends. A term is one piece of the sum that MARS makes.",
    "GCV (generalised cross-validation)": "The training error, with a charge for each term.",
}


def _outcome(table: LessonTable, algorithm: str) -> str:
    """Return what an algorithm makes of the table, as Markdown."""
    try:
        model = build(default_recipe(table.experiment, algorithm), table.data)
    except DataError as error:
        return md(str(error))
    credit = model.importances()
    if not credit.any():
        return f"{size_text(model)}, so one answer for everyone"
    leaders = [model.schema.names[f] for f in np.flatnonzero(np.isclose(credit, credit.max()))]
    return f"{size_text(model)}, relying most on {md(joined(leaders, 'and'))}"


def _comparison(table: LessonTable) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Algorithm": name,
            "Predicts": "Classes, numbers" if len(algorithm.estimators) > 1 else "Classes",
            "Splits": algorithm.splits,
            "Finds its size by": algorithm.stops,
            "On your table" if table.is_own else "On the hiring table": _outcome(table, name),
        }
        for name, algorithm in ALGORITHMS.items()
    )


@cache
def _hiring_comparison() -> pd.DataFrame:
    return _comparison(hiring())


def algorithms(table: LessonTable) -> None:
    compare = partial(_comparison, table) if table.is_own else _hiring_comparison
    compared = jobs.compute("learn_algorithms", table, compare, "Running each algorithm")
    st.table(compared, hide_index=True)
    left, right = st.columns([2, 3], gap="large")
    left.subheader("When to use each", anchor=False)
    left.markdown("\n".join(f"- **{name}.** {each.advice}" for name, each in ALGORITHMS.items()))
    right.subheader("What the words mean", anchor=False)
    right.markdown("\n".join(f"- **{term}.** {meaning}" for term, meaning in TERMS.items()))


def _count_changes(tree: Tree, data: Dataset) -> int:
    without = (
        grow_cart(data.take(np.arange(data.n_rows) != row), "gini") for row in range(data.n_rows)
    )
    return sum(not np.array_equal(t.routes.feature, tree.routes.feature) for t in without)


def strengths(table: LessonTable) -> None:
    count = partial(_count_changes, table.tree(), table.data)
    n_changed = jobs.compute("learn_changes", table, count, "Leaving out each row")
    rows = counted(table.data.n_rows, table.noun)
    stability = (
        f"It is unstable. For {n_changed} of the {rows}, leaving out just that one changes which "
        "columns the tree asks about, or where."
        if n_changed
        else f"It can be unstable. Here, it asks about the same columns whichever {table.noun} is "
        "left out."
    )
    left, right = st.columns(2)
    left.markdown(
        """
**Strengths**

- Anyone can follow an answer, question by question.
- Numbers, categories, dates and blanks need no preparation, and no scaling.
- It finds thresholds, and columns that matter only together, by itself.
- It is quick to fit, and runs anywhere as plain rules or SQL.
"""
    )
    right.markdown(
        f"""
**Weaknesses**

- {stability}
- It overfits unless it is pruned.
- It leans to the commonest class, unless the classes are balanced.
- It answers in steps: a smooth trend needs many leaves, and outliers drag a leaf's mean.
- It is greedy: the best split now need not lead to the best tree.
"""
    )
    st.caption("The Train page looks for imbalance, outliers, overfitting and leaks in your table.")
