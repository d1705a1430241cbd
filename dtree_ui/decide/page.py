"""Show whom to act on, and what that earns."""

import streamlit as st

from dtree_core.decisions.budget import Budget
from dtree_core.decisions.cost_plan import CostPlan
from dtree_core.decisions.plan import Plan
from dtree_core.project.project import Project
from dtree_core.reports.account import Account
from dtree_core.schema import Task
from dtree_core.training import diagnostics
from dtree_core.training.fitting import apply_decision
from dtree_ui.decide.rows import ask_rows, offer_rows, show_file_state
from dtree_ui.decide.segments import show_segments
from dtree_ui.reports import account as shown
from dtree_ui.reports import buttons
from dtree_ui.session import state
from dtree_ui.session.planning import current_account
from dtree_ui.text import md
from dtree_ui.widgets.charts.gains import outcome_chart
from dtree_ui.widgets.charts.scores import confusion
from dtree_ui.widgets.charts.style import show_chart
from dtree_ui.widgets.controls import ask_view
from dtree_ui.widgets.goal import ask_amounts, ask_basis, set_percent
from dtree_ui.widgets.new_file import ask_file_options

CHART_HEIGHT = 500


def show_decide() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Decide", anchor=False)
        ask_basis(state.project().problem.task is Task.CLASSIFICATION)
    account = current_account(state.current_fit())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ask_rows(account)
        ask_amounts(account)
    with st.container():
        reading_notes = show_file_state(account)
        _show_account(account)
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons.offer_workbook(account)
        buttons.offer_report(account)
        if account.analysis.positive is not None:
            _offer_decision(account.plan)
    buttons.warn_of_other_decision(account)
    buttons.warn_of_size(account)
    _show_views(account)
    shown.show_details(account.findings)
    if reading_notes is not None:
        ask_file_options(reading_notes)


def _show_account(account: Account) -> None:
    listed = account.listed
    shown.show_headline(account.findings)
    of_cells = listed.rows.cell_warnings if listed else []
    shown.show_warnings([*shown.verdict_caveats(account), *account.findings, *of_cells])
    picture, side = st.columns([3, 1], gap="medium")
    if chart := outcome_chart(account):
        with picture:
            show_chart(chart.update_layout(height=CHART_HEIGHT), key="decide_outcome")
    with side, st.container(gap="xsmall"):
        shown.show_figures(account)
        if listed:
            shown.offer_list(listed, type="primary", width="stretch")
        else:
            offer_rows()


def _offer_decision(plan: Plan) -> None:
    fit = plan.analysis.fit
    decision, current = plan.decision, fit.recipe.decision

    def use(project: Project) -> Project:
        assert decision
        return project.use_rule(apply_decision(fit, decision, plan.analysis.fold_outputs))

    kind = "decision" if isinstance(plan, CostPlan) and not plan.has_cutoff else "cut-off"
    is_used = decision is not None and decision == current
    st.button(
        f"{kind.capitalize()} in use" if is_used else f"Use this {kind}",
        disabled=is_used or decision is None,
        help=md(f"The tree, the predictions and the SQL then answer by it: {decision.title}.")
        if decision
        else f"There is no {kind} to use: it would treat every row alike.",
        on_click=state.request_model,
        args=(use,),
    )
    if current:
        without = fit.recipe.with_decision(None)
        st.button(f"Remove the {current.kind}", on_click=state.train, args=(without,))
    if isinstance(plan, Budget):
        for note in plan.cutoff_notes:
            st.caption(md(str(note)), width="content")
        if percent := plan.nearer_percent:
            label = f"Raise the budget to {percent}%"
            st.button(label, type="tertiary", on_click=set_percent, args=(percent,))


def _show_views(account: Account) -> None:
    views = {"list": ("The list", _show_list)} if account.listed else {}
    views["segments"] = "Segments", show_segments
    if not isinstance(account.plan, Budget):
        views["mistakes"] = "Mistakes on past rows", _show_mistakes
    if len(views) == 1:
        st.subheader("Segments, best first", anchor=False)
        show_segments(account)
    else:
        ask_view("What to show of the plan", views, "_".join(["plan", *views]))(account)


def _show_list(account: Account) -> None:
    assert account.listed
    shown.show_list(account.listed)


def _show_mistakes(account: Account) -> None:
    assert not isinstance(account.plan, Budget)
    rows = account.analysis.rows
    counts = diagnostics.confusion(rows, account.plan.reported_answers)
    figure = confusion(counts, rows.schema.class_names)
    with st.columns(2)[0]:
        show_chart(figure.update_layout(margin_t=30), key="decide_confusion")
