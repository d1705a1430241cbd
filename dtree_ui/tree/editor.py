"""Edit one node by hand. The edited tree becomes the current model."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core import DataError
from dtree_core.data.dataset import Dataset
from dtree_core.inspection.candidate_splits import CandidateSplit
from dtree_core.models import editing
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.models.wording import split_text
from dtree_core.recipes.steps import GrowAt, PruneAt, SplitAt, path_to
from dtree_core.schema import DAY, SECOND, Kind
from dtree_core.text.numbers import number_text
from dtree_core.training.fit import Fit
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.inputs import ask_cell

MOST_GROUPS = 4
_WAYS = {"ranked": "A ranked split", "own": "My own split"}


def show_editor(
    fit: Fit, tree: Tree, node: int, rows: Dataset, candidates: list[CandidateSplit]
) -> None:
    key, path = state.key(f"edit_{state.workspace().n_models}_{node}"), path_to(tree, node)
    take = partial(state.take_step, fit.recipe)
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Prune here", on_click=take, args=(PruneAt(path),), disabled=bool(tree.is_leaf[node])
        )
        st.button(
            "Grow from here",
            on_click=take,
            args=(GrowAt(path),),
            help="Automatically, within the settings from Train and any limit set on Pruning.",
        )
    way = st.radio(
        "Split on",
        _WAYS,
        format_func=_WAYS.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
    )
    make_split = _ask_candidate(candidates, rows, key) if way == "ranked" else _ask_own(rows, key)
    if st.button("Split here", type="primary", disabled=not make_split) and make_split:
        try:
            take(SplitAt.of(tree, node, make_split()))
        except DataError as error:
            st.error(md(str(error)))
        else:
            st.rerun()
    st.caption("A new split replaces all that is below the node. Undo is in the sidebar.")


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
    if column.kind is Kind.NUMERIC or column.reading.time_of_day:
        cut = ask_cell("Left if at most", column, middle, key)
        if cut is None or np.isnan(cut):
            return None
        return partial(editing.threshold_split, rows, feature, cut)
    if column.kind is Kind.DATE:
        first, start, last = (
            pd.Timestamp(int(v), unit="us").date() for v in (known[0], middle, known[-1])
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
