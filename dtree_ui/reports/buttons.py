"""Offer the workbook and the report. Neither is made until it is asked for."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from dtree_core.reports.account import Account
from dtree_core.reports.notes import other_decision_in_use
from dtree_core.reports.summary import Summary
from dtree_core.reports.workbook import excel_size_warning, make_workbook
from dtree_ui.reports.report import make_report, model_report
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.downloads import offer_file
from dtree_ui.widgets.file_check import current_check


def offer_workbook(account: Account, **look: Any) -> None:
    summary = current_summary(account)
    about = "For Excel: a one-page summary, any list, the segments, the gains and the rules."
    _offer("Workbook", "workbook.xlsx", about, summary, partial(make_workbook, summary), **look)


def warn_of_other_decision(account: Account) -> None:
    """Warn if the model's cut-off or decision is not the one that the plan gives."""
    used, planned = account.analysis.fit.recipe.decision, account.plan.decision
    if used and planned and used.title != planned.title:
        st.warning(md(str(other_decision_in_use(used=used.title, planned=planned.title))))


def warn_of_missing_list(account: Account) -> None:
    """Warn if the plan was made for a file of new rows, and has fallen back on past rows."""
    space = state.workspace()
    if space.plan_rows != "file" or account.listed:
        return
    if space.lost_new_rows:
        st.warning(
            "Drop your file of new rows again on Decide. A project keeps only its own table, so "
            "until then this is a test on past rows."
        )
    elif space.to_predict:
        name = md(space.to_predict[0].name)
        st.warning(f"This is a test on past rows. Decide says why {name} gives no list.")


def warn_of_size(account: Account) -> None:
    if note := excel_size_warning(account.listed):
        st.warning(md(f"{note} Decide offers them as CSV."))


def offer_report(account: Account | None, **look: Any) -> None:
    """Offer the plan's report or, with no plan, that of the saved model that is open."""
    if account:
        summary = current_summary(account)
        about = "One HTML file, whose first printed page is the summary. It holds no row."
        _offer("Report", "report.html", about, summary, partial(make_report, summary), **look)
    elif opened := state.project().opened:
        name = state.project().snapshot.opened_name
        offer_file("Report", "report.html", partial(model_report, opened, name), **look)


def current_summary(account: Account) -> Summary:
    project, model = state.project(), account.analysis.fit.model.unnamed
    stability, learning = (jobs.finished(name, model) for name in ("stability", "learning"))
    return Summary(
        account, project.loaded.name, project.score, stability, learning, check=current_check()
    )


def key_of(summary: Summary) -> object:
    """Return a key that changes whenever a file made of the summary would."""
    return (
        summary.account,
        summary.score,
        not summary.stability,
        not summary.learning,
        summary.check,
    )


def _offer(
    label: str,
    name: str,
    about: str,
    summary: Summary,
    make: Callable[[], bytes | str],
    **look: Any,
) -> None:
    listed = summary.account.listed
    what, n_cells = f"the {label[0].lower()}{label[1:]}", summary.analysis.frame.size
    n_cells += listed.rows.source.frame.size if listed else 0
    offer_file(
        label, name, make, what=what, n_cells=n_cells, key=key_of(summary), help=about, **look
    )
