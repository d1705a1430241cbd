"""Show a plan's account and its list, as Decide and Predict both do."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

import pandas as pd
import streamlit as st

from dtree_core.reports.account import Account
from dtree_core.reports.action_list import list_csv, list_table
from dtree_core.reports.plan_verdict import caveats_on_figures, plan_score
from dtree_core.scoring.action_list import ActionList
from dtree_core.text.notes import Note, Severity, warnings_among
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.downloads import offer_file
from dtree_ui.widgets.tables import WRAPPING_ROWS, number_column, share_column, show_table

#: Of a list, on screen.
MOST_ROWS = 500


def verdict_caveats(account: Account) -> list[Note]:
    """Return what the verdict on the model says against the account's figures."""
    fit, score = account.analysis.fit.unnamed, plan_score(account.plan, state.project().score)
    work = partial(caveats_on_figures, fit, score)
    return jobs.compute("plan_caveats", (fit, score), work, "Checking")


def show_headline(findings: Sequence[Note]) -> None:
    if findings[0].severity is Severity.INFO:
        st.markdown(f"##### {md(str(findings[0]))}", anchors=False)


def show_warnings(findings: Sequence[Note]) -> None:
    if warnings := warnings_among(findings):
        st.warning("  \n".join(md(str(each)) for each in warnings))


def show_details(findings: Sequence[Note]) -> None:
    """Show what an account says beyond its headline and its warnings."""
    st.caption(md(" ".join(str(each) for each in findings[1:] if each.severity is Severity.INFO)))


def show_figures(account: Account) -> None:
    for label, value, remark in account.figures:
        st.metric(md(label), md(value), delta_description=md(remark) or None)


def offer_list(listed: ActionList, **look: object) -> None:
    source = listed.rows.source
    offer_file(
        "Download the list",
        f"{PurePath(source.name.removesuffix('.gz')).stem}-list.csv",
        partial(list_csv, listed),
        what="the list",
        n_cells=source.frame.size,
        key=listed,
        **look,
    )


def show_list(listed: ActionList) -> None:
    """Show the list's first rows."""
    ranking = listed.ranking

    def first_rows() -> pd.DataFrame:
        return list_table(listed, cells, MOST_ROWS)

    read = listed.rows.source.cells
    cells = jobs.compute("list_cells", ranking.rows, read, "Reading the cells")
    table = jobs.compute("list_rows", listed, first_rows, "Writing the reasons")
    *_, estimate, reason = table.columns[: table.shape[1] - len(cells)]
    style = number_column if ranking.segments.positive is None else share_column
    formats = {name: number_column(name, style="%d") for name in table.select_dtypes("integer")}
    formats |= {estimate: style(estimate), reason: st.column_config.TextColumn(width=520)}
    texts = table.astype(dict.fromkeys(table.select_dtypes("category"), object))
    wraps = texts[reason].str.len().max() > 80
    show_table(texts, formats, row_height=WRAPPING_ROWS if wraps else None)
    if len(table) < len(listed.rows):
        st.caption(f"These are the first {len(table):,} of {len(listed.rows):,} rows.")
