"""Editing one node by hand. The edited tree becomes the current model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from sklearn.base import clone

from dtree_core import DataError, editing
from dtree_core.data.dataset import Dataset
from dtree_core.data.schema import DAY, SECOND, Kind
from dtree_core.estimators.base import fit_model
from dtree_core.evaluation.fit import Fit
from dtree_core.evaluation.segments import CandidateSplit
from dtree_core.models.measuring import as_trained
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.models.wording import number_text, split_text
from dtree_ui.session import jobs, state
from dtree_ui.text import md

MOST_GROUPS = 4


def show_editor(
    fit: Fit, tree: Tree, node: int, rows: Dataset, candidates: list[CandidateSplit]
) -> None:
    data = as_trained(tree, fit.study.train)
    key = state.key(f"edit_{state.workspace().revision}_{node}")

    def apply(edit: Callable[[], Tree]) -> None:
        try:
            edited = jobs.compute("edit", object(), edit, "Editing")
        except DataError as error:
            st.error(md(str(error)))
        else:
            state.set_fit(fit.changed_to(edited, "edited"))
            st.rerun()

    with st.container(horizontal=True, gap="xsmall"):
        prune = st.button("Prune here", disabled=bool(tree.is_leaf[node]))
        grow = st.button("Grow from here", help="Automatically, with the current settings.")
    if prune:
        apply(partial(editing.prune_at, tree, node))
    if grow:
        apply(
            partial(
                editing.grow_at, tree, node, partial(_grow, fit, int(tree.node_depth[node])), data
            )
        )

    ways = ["A ranked split", "My own split"]
    if st.radio("Split on", ways, horizontal=True, label_visibility="collapsed") == ways[0]:
        make_split = _ask_candidate(candidates, rows, key)
    else:
        make_split = _ask_own(rows, key)
    if st.button("Split here", type="primary", disabled=not make_split) and make_split:
        apply(lambda: editing.split_at(tree, node, make_split(), data))
    st.caption("A new split replaces all that is below the node. Undo is in the sidebar.")


def _grow(fit: Fit, depth: int, rows: Dataset) -> Any:
    """One tree, within the depth that is left. The rows already carry the classes' weights."""
    settings = fit.estimator.get_params()
    limit = settings.get("max_depth")
    changes = {
        "class_weight": None,
        "costs": None,
        "trials": 1,
        "max_depth": limit and max(limit - depth, 1),
    }
    return fit_model(
        clone(fit.estimator).set_params(**{k: v for k, v in changes.items() if k in settings}), rows
    )


def _ask_candidate(
    candidates: list[CandidateSplit], rows: Dataset, key: str
) -> Callable[[], Split] | None:
    labels = [
        f"{split_text(r.split, rows.schema)} (gain {number_text(r.gain)})" for r in candidates
    ]
    chosen = st.selectbox(
        "Split", range(len(candidates)), 0, labels.__getitem__, key=f"{key}_candidate"
    )
    return (lambda: candidates[chosen].split) if candidates else None


def _ask_own(rows: Dataset, key: str) -> Callable[[], Split] | None:
    names = rows.schema.names
    feature = st.selectbox("Column", range(len(names)), 0, names.__getitem__, key=f"{key}_column")
    column, key = rows.schema.features[feature], f"{key}_{feature}"
    known = np.sort(rows.columns[feature][~np.isnan(rows.columns[feature])])
    if not len(known) or known[0] == known[-1]:
        st.text("This column has one value here.")
        return None
    middle = float(min(known[len(known) // 2], known[known < known[-1]][-1]))
    if column.kind is Kind.NUMERIC:
        cut = st.number_input("Left if at most", value=middle, format="%g", key=key)
        return partial(editing.threshold_split, rows, feature, cut)
    if column.kind is Kind.DATE:
        first, start, last = (
            pd.Timestamp(v, unit="us").date() for v in (known[0], middle, known[-1])
        )
        day = st.date_input("Left up to", start, first, last, key=key)
        end_of_day = (DAY - 1) * bool((known % DAY).any())
        cut = pd.Timestamp(day).timestamp() * SECOND + end_of_day
        return partial(editing.threshold_split, rows, feature, cut)

    free = np.unique(known).astype(int).tolist()
    groups: list[list[int]] = []
    while len(free) > 1 and len(groups) < MOST_GROUPS:
        group = st.multiselect(
            "Another group (optional)" if groups else "First group",
            free,
            format_func=column.levels.__getitem__,
            help="The values left over form the last branch.",
            key=f"{key}_{len(groups)}",
        )
        if not group:
            break
        groups.append(group)
        free = [level for level in free if level not in group]
    return partial(editing.grouped_split, rows, feature, groups) if groups else None
