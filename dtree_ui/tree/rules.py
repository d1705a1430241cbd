"""A rule set, as a table that sorts."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.evaluation.fit import Fit
from dtree_core.export.rules import rules_table
from dtree_core.models.rules import RuleSet
from dtree_core.models.wording import size_text
from dtree_ui.session import jobs
from dtree_ui.tree.overviews import show_regions
from dtree_ui.widgets.tables import WRAPPING_ROWS, number_column, share_column, show_table


def show_briefly(model: RuleSet, height: Any, rows: list[int] | None = None) -> None:
    table = jobs.remember("rule_table", model, partial(rules_table, model))
    columns = {
        "Rule": st.column_config.TextColumn(
            "Conditions", width=560 if height == "content" else 270
        ),
        "Coverage": number_column("Coverage", "The training rows that meet it.", "%.7g"),
        "Confidence": share_column("Confidence", "(right + 1) / (coverage + 2): its vote."),
        "Lift": number_column("Lift", "The confidence, over the class's share.", "%.2f"),
    }
    shown = table if rows is None else table.iloc[rows]
    height = height if len(shown) <= 8 or height != "content" else 560
    show_table(shown, columns, height=height, row_height=WRAPPING_ROWS)


def show_in_full(
    model: RuleSet, fit: Fit | None, bar: DeltaGenerator, *, editable: bool = True
) -> None:
    st.text(
        f"{'The model' if editable else 'This trial'} is {size_text(model)}, not a "
        "tree. Rules can overlap, and each "
        "that a row meets "
        "votes with its confidence. With no rule, the answer is "
        f"{model.schema.class_names[model.default]}."
    )
    show_briefly(model, "content")
    if fit and editable:
        st.subheader("Decision regions", anchor=False)
        show_regions(model, fit.study.train)
