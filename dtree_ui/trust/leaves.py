"""Show whether each leaf holds up on the test rows."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.inspection.leaves import (
    FEWEST_TEST_ROWS,
    LeafCheck,
    check_leaves,
    leaf_rule_texts,
    lift_of,
    rated_classes,
)
from dtree_core.models.tree import Tree
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, counted, share_text
from dtree_core.training.fit import Fit
from dtree_core.trust.verdict import leaves_finding
from dtree_ui.runtime import jobs
from dtree_ui.trust.interval_chart import leaf_intervals
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.pages import link
from dtree_ui.widgets.rule_table import Heading, columns_of, percent_text, show_rule_table

MOST_LEAVES = 20


def show_leaves(fit: Fit) -> None:
    tree, check = fit.model, jobs.remember("leaf_check", fit, partial(check_leaves, fit))
    if not isinstance(tree, Tree):
        st.text("This model is not a single tree, so it has no leaves to check.")
        return
    if check is None:
        st.text("No rows were kept for a test, so nothing can check the leaves.")
        if not fit.experiment.is_tiny:
            link("train", "Keep some test rows, under Settings")
        return
    st.text(_finding(check))
    shown = np.sort(np.argsort(~check.fails, kind="stable")[:MOST_LEAVES])
    if (positive := tree.schema.positive) is not None:
        shown = shown[np.argsort(-check.train.value[shown], kind="stable")]
    leaves, train, test = check.leaves[shown], check.train.take(shown), check.test.take(shown)
    names = tree.schema.class_names
    figure = "rate" if names else "median" if tree.criterion == "absolute_error" else "mean"
    rated = [names[k] for k in rated_classes(tree)[leaves]] if names else []
    labels = list(map(tree.label_of, leaves))
    if len(set(rated)) > 1:
        labels = [f"{label} “{name}”" for label, name in zip(labels, rated, strict=True)]
        axis = "Rate of the class that the leaf answers"
    else:
        axis = f"Rate of {rated[0]}" if rated else f"{figure.title()} of {tree.schema.answer_name}"
    show_chart(leaf_intervals(labels, train, test, check.fails[shown], axis, bool(names)))

    outcomes = np.where(check.fails, "No", np.where(check.is_judged, "Yes", "Too few rows"))
    table = {
        "node": tree.figures.id[leaves],
        **({"name": list(map(tree.name_of, leaves))} if tree.leaf_names else {}),
        "rule": list(leaf_rule_texts(tree, leaves, brief=True).values()),
        "holds": outcomes[shown],
        "rows": train.n_rows,
        **({} if tree.figures.sampled is None else {"weight": train.weight}),
        "train": train.value,
        **({} if positive is None else {"lift": lift_of(train.value, fit, positive)}),
        "test_rows": test.n_rows,
        "test": test.value,
        "low": test.low,
        "high": test.high,
    }
    show_rule_table("checked", columns_of(pd.DataFrame(table), _headings(figure)))
    caption = (
        f"A leaf with {FEWEST_TEST_ROWS} or more test rows holds up if its training {figure} lies "
        "within their 95% interval, or if the gap is too small to matter."
    )
    if len(shown) < tree.n_leaves:
        caption += (
            f" Shown are {len(shown)} of {tree.n_leaves:,} leaves: the largest that do not hold "
            "up, then the largest of the rest."
        )
    st.caption(caption)


def _headings(figure: str) -> dict[str, Heading]:
    def written(value: float) -> str:
        return percent_text(value) if figure == "rate" else number_text(value, 4)

    return {
        "node": Heading("Leaf", str),
        "name": Heading("Name"),
        "rule": Heading("Rule"),
        "holds": Heading("Holds up"),
        "rows": Heading("Training rows", count_text),
        "weight": Heading("Weight", number_text, "Of the training rows. Every figure is weighted."),
        "train": Heading(f"Training {figure}", written),
        "lift": Heading("Lift", "{:.2f}".format, "As a multiple of the rate in all training rows."),
        "test_rows": Heading("Test rows", count_text),
        "test": Heading(f"Test {figure}", written),
        "low": Heading("95% interval", written, up_to="high"),
    }


def _finding(check: LeafCheck) -> str:
    if not check.n_judged:
        return f"No leaf has the {FEWEST_TEST_ROWS} or more test rows that a check needs."
    text = str(leaves_finding(check))
    if unjudged := len(check.leaves) - check.n_judged:
        text += (
            f" Too few test rows reach {counted(unjudged, 'other leaf', 'other leaves')}, with "
            f"{share_text(check.unjudged_share)} of the training rows."
        )
    return text
