"""Show whether the model holds on a file: on the tree, by column and by group."""

import pandas as pd
import streamlit as st

from dtree_core.model_selection.scores import SCORES
from dtree_core.model_selection.wording import score_text
from dtree_core.models.tree import Tree
from dtree_core.scoring.check.result import Check
from dtree_core.text.phrases import counted
from dtree_core.trust.actions import acts_by_plan
from dtree_ui.predict.check_tree import show_tree_then_and_now
from dtree_ui.predict.file import PredictedFile
from dtree_ui.session.planning import file_account
from dtree_ui.text import md
from dtree_ui.widgets.groups import show_groups
from dtree_ui.widgets.tables import WRAPPING_ROWS, number_column, share_column, show_table

MOST_SEGMENTS = 200


def show_check(file: PredictedFile) -> None:
    check = file.check
    if check.n_rows and isinstance(file.model, Tree):
        show_tree_then_and_now(file.model, check)
    if said := [*check.details, *check.about_segments]:
        st.text(" ".join(map(str, said)))
    if not check.n_rows:
        return
    if not isinstance(file.model, Tree):
        _show_segments(check)
    _show_shifts(check)
    with st.expander("The figures, then and now"):
        if len(check.scores):
            _show_scores(check)
        if isinstance(file.model, Tree):
            _show_segments(check)


def show_file_groups(file: PredictedFile) -> None:
    check = file.check
    if check.scored is None:
        st.text(f"Comparing groups needs new rows with a known “{file.model.schema.target}”.")
        return
    plan = None
    if file.fit and acts_by_plan(file.fit.recipe):
        plan = file_account(file.fit, file.source.name, file.result).plan
    show_groups(
        check.frame,
        check.scored_rows,
        check.scored.data,
        check.scored.predictions,
        check.score,
        key="file_groups",
        depends_on=check,
        row_name="new row",
        positive=check.segments.positive,
        plan=plan,
    )


def _show_shifts(check: Check) -> None:
    st.text(" ".join(map(str, check.about_shifts)))
    if not check.shifts:
        return
    table = pd.DataFrame(
        [
            (each.column, each.n_moved, "Another unit? " * each.has_other_unit + each.description)
            for each in check.shifts
        ],
        columns=["Column", "moved", "What changed"],
    )
    moved = st.column_config.ProgressColumn(
        "Rows moved",
        help="About how many rows would be in another segment, had this column kept its "
        "distribution.",
        format="%,d",
        max_value=check.n_rows,
        width=200,
    )
    show_table(table.dropna(axis=1), {"moved": moved})


def _show_scores(check: Check) -> None:
    def texts(figures: pd.Series) -> list[str | None]:
        return [None if pd.isna(v) else score_text(v, SCORES[str(k)]) for k, v in figures.items()]

    labels = {"then": "Then", "now": "Now", "baseline": "Baseline now"}
    table = {label: texts(check.scores[key]) for key, label in labels.items()}
    show_table(pd.DataFrame({"Score": [SCORES[k].label for k in check.scores.index], **table}), {})


def _show_segments(check: Check) -> None:
    table, is_number = check.notable_segments(MOST_SEGMENTS), check.segments.positive is None
    is_tree = isinstance(check.segments.model, Tree)
    name, rate_column = ("Mean", number_column) if is_number else ("Rate", share_column)
    columns = {
        "segment": "Segment",
        "rule": st.column_config.TextColumn("Rule", width="large" if is_tree else None),
        "rows": number_column("New rows", style="%,.0f"),
        "share_then": share_column("Share then"),
        "share_now": share_column("Share now"),
        "rate_then": rate_column(f"{name} then"),
        "rate_now": rate_column(f"{name} now"),
        "broken": "Broke",
    }
    table["broken"] = table["broken"].map({True: "yes", False: ""})
    table = table if is_tree else table.sort_values("rank")
    show_table(table[list(columns)], columns, row_height=WRAPPING_ROWS if is_tree else None)
    about = f"Each segment's share of the rows, and its {check.rate_name}."
    if (n_segments := len(check.segment_table)) > len(table):
        about += f" These are {len(table):,} of {counted(n_segments, 'segment')}."
    st.caption(md(about))
