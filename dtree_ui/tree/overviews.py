"""Other ways to see a model: a table of leaves, an icicle, and a map of two columns."""

from functools import partial

import numpy as np
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.data.phrases import joined, share_text, shortened
from dtree_core.evaluation.fit import Fit
from dtree_core.evaluation.leaves import leaves_table
from dtree_core.evaluation.regions import typical_row
from dtree_core.export.spreadsheet import to_csv
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.models.wording import exact_text
from dtree_ui.session import jobs, state
from dtree_ui.widgets.charts.icicle import icicle
from dtree_ui.widgets.charts.regions import MOST_DOTS, regions
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.tables import height_for, number_column, share_column, show_table

MOST_LEAVES = 500


def show_overviews(tree: Tree, fit: Fit | None) -> None:
    names = ["Leaves", "Icicle", *["Decision regions"] * bool(fit)]
    leaves, layers, *plane = st.tabs(names, key="overview", on_change="rerun")
    if leaves.open:
        with leaves:
            _show_leaves(tree, fit.study.test if fit else None)
    if layers.open:
        with layers:
            size = "rows" if tree.nodes.sampled is None else "weight"
            st.caption(f"Each box is a node, as wide as its {size}. Click one to zoom in.")
            show_chart(jobs.remember("icicle", tree, partial(icicle, tree)))
    if fit and plane[0].open:
        with plane[0]:
            show_regions(fit.model, fit.study.train)


def _show_leaves(tree: Tree, test: Dataset | None) -> None:
    list_leaves = partial(leaves_table, tree, test)
    list_briefly = partial(list_leaves, MOST_LEAVES, brief=True)
    table = jobs.compute("leaves", tree, list_briefly, "Listing the leaves")
    key = state.key(f"leaves_{state.workspace().n_models}")

    def select() -> None:
        if rows := st.session_state[key].selection.rows:
            state.workspace().selected = int(table["node"].iloc[rows[0]])

    classify = bool(tree.schema.classes)
    figure = share_column if classify else number_column
    average = "median" if tree.criterion == "absolute_error" else "mean"
    tested = "rate" if "rate" in table else "confidence" if classify else average
    positive = tree.schema.positive
    of_class = "" if positive is None else f" of {tree.schema.class_names[positive]}"
    interval = f"The 95% interval of the test rows' {tested}."
    width = 300 if "weight" in table else 400
    columns = {
        "node": "Node",
        "rule": st.column_config.TextColumn("Rule", width=width),
        "rows": number_column("Rows", style="%.7g"),
        "weight": number_column("Weight", "The rates and averages count each row by its weight."),
        "rate": figure(shortened(f"Rate{of_class}", 24), "Among the leaf's training rows."),
        "prediction": "Prediction"
        if classify
        else figure("Weighted prediction" if tree.is_weighted else "Prediction"),
        "confidence": figure("Confidence", "The share of its training rows in that class."),
        "weighted_probability": figure(
            "Weighted probability",
            f"It counts the weights that growing added. The {tested} is the real one.",
        ),
        "lift": number_column("Lift", "As a multiple of that of all the training rows.", "%.2f"),
        "test_rows": number_column("Test rows", style="%.7g"),
        "test_value": figure(f"Test {tested}"),
        "test_low": figure("95% from", interval),
        "test_high": figure("95% to", interval),
    }
    if unlisted := tree.n_leaves - len(table):
        share = 1 - table.get("weight", table["rows"]).sum() / tree.nodes.real_size[0]
        st.text(
            f"The {len(table):,} largest of {tree.n_leaves:,} leaves. The rest hold "
            f"{share_text(share, 1)} of the training rows."
        )
    show_table(
        table.round({"rows": 1, "test_rows": 1}),
        columns,
        row_height=height_for(table["rule"], width),
        key=key,
        on_select=select,
        selection_mode="single-row",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Tick a row to select its leaf in the picture. Click a heading to sort.")
        if unlisted:
            if not st.toggle("Prepare all the leaves for download", key=f"{key}_all"):
                return
            whole = jobs.compute("all_leaves", tree, list_leaves, "Listing the leaves")
        headings = {name: f"{name}{of_class}" for name in ("rate", "lift", "weighted_probability")}
        st.download_button(
            "Download the leaves",
            lambda: to_csv((whole if unlisted else list_leaves()).rename(columns=headings)),
            "leaves.csv",
            on_click="ignore",
        )


def show_regions(model: Model, train: Dataset) -> None:
    names = train.schema.names
    usable = [
        f
        for f in np.argsort(-model.importances(), kind="stable").tolist()
        if not np.isnan(train.columns[f]).all()
    ]
    if len(usable) < 2:
        st.text("Regions need two columns, and this model has one.")
        return
    left, right = st.columns(2)
    across = left.selectbox("Across", usable, 0, names.__getitem__, **state.kept("across"))
    others = [f for f in usable if f != across]
    up = right.selectbox("Up", others, 0, names.__getitem__, **state.kept(f"up_{across}"))
    held = jobs.remember("typical", train, partial(typical_row, train))
    show_chart(
        jobs.remember(
            "regions", (model, across, up), partial(regions, model, train, held, across, up)
        )
    )
    used = model.importances() > 0
    fixed = [
        f"{names[f]} = {exact_text(held[f], train.schema.features[f])}"
        for f in others
        if f != up and used[f]
    ]
    sentences = [
        f"The background is the model's answer with {joined(fixed, 'and', most=12)}: medians and "
        "commonest categories."
        if fixed
        else "The background is the model's answer.",
        f"The dots are {MOST_DOTS:,} of the {train.n_rows:,} training rows."
        if train.n_rows > MOST_DOTS
        else "The dots are the training rows.",
    ]
    if fixed:
        sentences.append("Their other columns may differ.")
    if isinstance(model, Ensemble):
        sentences.append(f"The answer is the vote of all {len(model.members)} trials.")
    st.text(" ".join(sentences))
