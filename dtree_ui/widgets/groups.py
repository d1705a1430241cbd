"""Ask for a column, and show how the model does for each of its groups."""

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core.data.dataset import Dataset
from dtree_core.decisions.plan import Plan
from dtree_core.model_selection.scores import Score
from dtree_core.models.model import Predictions
from dtree_core.text.phrases import counted
from dtree_core.trust.grouping import first_grouped_column
from dtree_core.trust.groups import GroupComparison, compare_groups
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.charts.groups import group_intervals
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.tables import show_table


def show_groups(
    frame: pd.DataFrame,
    positions: np.ndarray,
    data: Dataset,
    predictions: Predictions,
    score: Score,
    *,
    key: str,
    depends_on: object,
    row_name: str = "row",
    positive: int | None = None,
    plan: Plan | None = None,
) -> None:
    """Show `compare_groups` for a column of `frame`, in which `data`'s rows are at `positions`.

    The figures are worked out again when the column, the score, the plan or `depends_on` changes.
    """
    names = [name for name in frame if name != data.schema.target]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"Compare the {counted(data.n_rows, row_name)} by")
        column = st.selectbox(
            "Group by",
            names,
            index=names.index(first_grouped_column(frame, names)),
            label_visibility="collapsed",
            width=240,
            **state.kept(key),
        )

    def compare() -> GroupComparison:
        values = frame[column].iloc[positions]
        return compare_groups(values, data, predictions, score, positive=positive, plan=plan)

    inputs = depends_on, column, score, plan
    comparison = jobs.compute(key, inputs, compare, "Comparing the groups")
    finding, *asides = comparison.findings
    st.text(str(finding))
    show_chart(group_intervals(comparison))
    st.caption(md(" ".join([*map(str, asides), _key_to_figures(comparison)])))
    with st.expander("The figures, with 95% intervals"):
        # Left to itself, the table keeps the width of the last column's groups.
        width = min(40 + 7 * max(map(len, comparison.names)), 260)
        show_table(comparison.text_table(), {"Group": st.column_config.TextColumn(width=width)})


def _key_to_figures(comparison: GroupComparison) -> str:
    if not (name := comparison.class_name):
        return "Lines are 95% intervals. The bias is the mean of predicted less actual."
    said = f"Lines are 95% intervals. {comparison.action_rule}"
    if comparison.unmeasured:
        return said
    return (
        f"{said} Misses are the “{name}” rows not acted on; false alarms, the other rows acted on."
    )
