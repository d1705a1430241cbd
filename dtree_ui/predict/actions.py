"""Show whom to act on among a file's rows."""

from functools import partial

import streamlit as st

from dtree_core import DataError
from dtree_core.reports.account import caveats_of_check, saved_model_list
from dtree_core.scoring.action_list import Ranking
from dtree_core.scoring.notes import no_open_rows
from dtree_core.scoring.open_rows import RowSource, open_rows
from dtree_ui.predict.file import PredictedFile
from dtree_ui.reports import account as shown
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.session.planning import file_account
from dtree_ui.text import md
from dtree_ui.widgets.goal import ask_amounts, ask_basis, ask_budget
from dtree_ui.widgets.pages import link


def show_actions(file: PredictedFile) -> None:
    account, listed = None, None
    if file.fit:
        account = file_account(file.fit, file.source.name, file.result)
        listed, findings = account.listed, account.findings
    else:
        goal = state.project().goal
        rank = partial(_rank, file, goal.lowest_first)
        try:
            key = file.result, goal.lowest_first
            ranking = jobs.compute("ranking", key, rank, "Ranking the rows")
        except DataError as error:
            st.error(md(str(error)))
            return
        if ranking:
            listed, findings = jobs.remember(
                "saved_list", (ranking, goal), lambda: saved_model_list(ranking, goal)
            )
    if listed is None:
        st.info(md(str(no_open_rows(name=file.source.name, target=file.model.schema.target))))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if account:
            ask_amounts(account)
            link("decide", "More on Decide")
        else:
            if not file.model.schema.classes:
                ask_basis(has_classes=False)
            ask_budget(has_counts=listed.rows.counts is not None)
        st.space("stretch")
        shown.offer_list(listed)
    shown.show_headline(findings)
    of_model = shown.verdict_caveats(account) if account else []
    shown.show_warnings([*of_model, *findings, *caveats_of_check(file.check, listed)])
    shown.show_list(listed)
    shown.show_details(findings)


def _rank(file: PredictedFile, lowest_first: bool) -> Ranking | None:
    rows = open_rows(file.model, RowSource.of_file(file.source.name, file.result, file.model))
    return (
        Ranking.by_saved_model(rows, file.model, lowest_first=lowest_first) if len(rows) else None
    )
