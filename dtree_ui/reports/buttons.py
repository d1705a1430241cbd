"""Offer the workbook and the report. Neither is made until it is asked for."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dtree_core.decisions.plan import Plan
from dtree_core.reports.action_list import rows_csv
from dtree_core.reports.notes import other_rule_in_use
from dtree_core.reports.summary import Summary
from dtree_core.reports.workbook import make_workbook, too_large
from dtree_ui.reports.report import make_report, model_report
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.downloads import offer_file
from dtree_ui.widgets.file_check import current_check


def show_downloads(plan: Plan) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Hand over**", width="content")
        offer_workbook(plan)
        offer_report(plan)
        if st.button("SQL, on Export", type="tertiary", icon=":material/arrow_forward:"):
            st.session_state["export_form"], st.session_state["sql_details"] = "sql", True
            st.switch_page("pages/export.py")
        if plan.decision and not plan.analysis.fit.recipe.decision:
            st.caption("The SQL follows this rule once it is in use.", width="content")
    warn_of_other_rule(plan)
    warn_of_size(plan)


def offer_workbook(plan: Plan) -> None:
    summary, loaded = _summary(plan), state.project().loaded
    about = "For Excel: a one-page summary, the segments, the gains, the rules and the list."
    _offer("Workbook", "workbook.xlsx", about, summary, partial(make_workbook, summary, loaded))
    if too_large(plan.analysis):
        about = "Every row, sorted for action."
        _offer("List (CSV)", "list.csv", about, summary, partial(rows_csv, summary, loaded))


def warn_of_other_rule(plan: Plan) -> None:
    """Warn if the model's decision rule is not the one that the plan gives."""
    used, planned = plan.analysis.fit.recipe.decision, plan.decision
    if used and planned and used.title != planned.title:
        st.warning(md(str(other_rule_in_use(used=used.title, planned=planned.title))))


def warn_of_size(plan: Plan) -> None:
    if note := too_large(plan.analysis):
        st.warning(md(str(note)))


def offer_report(plan: Plan | None) -> None:
    """Offer the plan's report or, with no plan, that of the saved model that is open."""
    if plan:
        summary = _summary(plan)
        about = "One HTML file, whose first printed page is the summary. It holds no row."
        _offer("Report", "report.html", about, summary, partial(make_report, summary))
    elif opened := state.project().opened:
        name = state.project().snapshot.opened_name
        offer_file("Report", "report.html", partial(model_report, opened, name))


def _summary(plan: Plan) -> Summary:
    project, model = state.project(), plan.analysis.fit.model
    stability, learning = (jobs.finished(name, model) for name in ("stability", "learning"))
    return Summary(
        plan, project.source.name, project.score, stability, learning, check=current_check()
    )


def _offer(
    label: str, name: str, about: str, summary: Summary, make: Callable[[], bytes | str]
) -> None:
    project = state.project()
    key = (
        project.fit,
        project.goal,
        summary.score,
        not summary.stability,
        not summary.learning,
        summary.check,
    )
    what, n_cells = f"the {label[0].lower()}{label[1:]}", summary.analysis.frame.size
    offer_file(label, name, make, what=what, n_cells=n_cells, key=key, help=about)
