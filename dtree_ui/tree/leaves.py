"""Show the table of leaves."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.leaves import leaves_table
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.models.tree import Tree
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, share_text, shortened
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.widgets.downloads import offer_file
from dtree_ui.widgets.rule_table import Heading, columns_of, percent_text, show_rule_table

MOST_LEAVES = 500


def show_leaves(tree: Tree, test: Dataset | None) -> None:
    list_leaves = partial(leaves_table, tree, test)
    list_briefly = partial(list_leaves, MOST_LEAVES, brief=True)
    table = jobs.compute("leaves", tree, list_briefly, "Listing the leaves")
    if unlisted := tree.n_leaves - len(table):
        share = 1 - table.get("weight", table["rows"]).sum() / tree.figures.real_size[0]
        st.text(
            f"The {len(table):,} largest of {tree.n_leaves:,} leaves. The rest hold "
            f"{share_text(share, 1)} of the training rows."
        )
    space = state.workspace()
    show_rule_table(
        "leaves",
        jobs.remember("leaf_columns", tree, partial(columns_of, table, _headings(tree))),
        nodes=table["node"].tolist(),
        selected=space.selected,
        on_select=partial(setattr, space, "selected"),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click a row to select its leaf, or a heading to sort.")
        if unlisted:
            key = state.key(f"all_leaves_{space.n_models}")
            if not st.toggle("Prepare all the leaves for download", key=key):
                return
            whole = jobs.compute("all_leaves", tree, list_leaves, "Listing the leaves")
        rated = ("rate", "lift", "weighted_probability")
        names = {name: f"{name}{_of_class(tree)}" for name in rated}
        offer_file(
            "Download the leaves",
            "leaves.csv",
            lambda: to_csv((whole if unlisted else list_leaves()).rename(columns=names)),
        )


def _of_class(tree: Tree) -> str:
    positive = tree.schema.positive
    return "" if positive is None else f" of {tree.schema.class_names[positive]}"


def _headings(tree: Tree) -> dict[str, Heading]:
    classify = bool(tree.schema.classes)
    figure: Callable[[float], str] = percent_text if classify else partial(number_text, digits=4)
    rate = "confidence" if tree.schema.positive is None else "rate"
    average = "median" if tree.criterion == "absolute_error" else "mean"
    prediction = "Weighted prediction" if tree.is_weighted else "Prediction"
    weight = Heading("Weight", number_text, "The rates and averages count each row by its weight.")
    if exposure := tree.schema.exposure:
        average, prediction = "rate" if average == "mean" else average, "Rate per unit"
        weight = Heading("Exposure", number_text, f"The total of {exposure}.")
    tested = rate if classify else average
    return {
        "node": Heading("Leaf", str),
        "name": Heading("Name"),
        "rule": Heading("Rule"),
        "rows": Heading("Rows", count_text),
        "weight": weight,
        "prediction": Heading("Prediction") if classify else Heading(prediction, figure),
        "rate": Heading(
            shortened(f"Rate{_of_class(tree)}", 24), figure, "Among the leaf's training rows."
        ),
        "confidence": Heading(
            "Confidence", figure, "The share of its training rows in that class."
        ),
        "weighted_probability": Heading(
            "Weighted probability",
            figure,
            f"It counts the weights that growing added. The {tested} is the real one.",
        ),
        "lift": Heading("Lift", "{:.2f}".format, "As a multiple of that of all the training rows."),
        "difference": Heading("Difference", figure, f"From the {average} of all training rows."),
        "test_rows": Heading("Test rows", count_text),
        "test_value": Heading(f"Test {tested}", figure),
        "test_low": Heading("95% interval", figure, f"Of the test rows' {tested}.", "test_high"),
    }
