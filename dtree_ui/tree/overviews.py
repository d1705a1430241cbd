"""Show a model as a table of leaves, an icicle, or a map of two columns."""

from functools import partial

import numpy as np
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.decision_regions import typical_row
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.models.wording import exact_text
from dtree_core.schema import Column, Kind
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import joined
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.tree.icicle import icicle
from dtree_ui.tree.leaves import show_leaves
from dtree_ui.widgets.charts.regions import MOST_DOTS, regions
from dtree_ui.widgets.charts.style import show_chart


def show_overviews(tree: Tree, fit: Fit | None) -> None:
    names = ["Leaves", "Node sizes", *["Decision regions"] * bool(fit)]
    leaves, layers, *plane = st.tabs(names, key="overview", on_change="rerun")
    if leaves.open:
        with leaves:
            show_leaves(tree, fit.experiment.test if fit else None)
    if layers.open:
        with layers:
            size = "rows" if tree.figures.sampled is None else "weight"
            st.caption(
                f"An icicle chart: each node is a box under its parent, as wide as its {size}. "
                "Click one to zoom in."
            )
            show_chart(jobs.remember("icicle", tree, partial(icicle, tree)))
    if fit and plane[0].open:
        with plane[0]:
            show_regions(fit.model, fit.experiment.train)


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
    fixed = [_held_text(held[f], train.schema.features[f]) for f in others if f != up and used[f]]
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


def _held_text(value: float, column: Column) -> str:
    text = number_text(value, 4) if column.kind is Kind.NUMERIC else exact_text(value, column)
    return f"{column.name} = {text}"
