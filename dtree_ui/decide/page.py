"""Show whom to act on, and what that earns."""

import streamlit as st

from dtree_core.decisions.budget import Budget
from dtree_core.decisions.costs import Costing
from dtree_core.decisions.plan import Plan, source_of_figures
from dtree_core.project.project import Project
from dtree_core.schema import Task
from dtree_core.text.notes import Severity, warnings_among
from dtree_core.training import diagnostics
from dtree_core.training.fit import Fit
from dtree_core.training.fitting import apply_decision
from dtree_ui.decide.goal import ask_amounts, ask_basis, set_percent
from dtree_ui.decide.segments import show_segments
from dtree_ui.reports.buttons import show_downloads
from dtree_ui.session import state
from dtree_ui.session.planning import current_plan
from dtree_ui.text import md
from dtree_ui.widgets.charts import gains as charts
from dtree_ui.widgets.charts.scores import confusion
from dtree_ui.widgets.charts.style import show_chart


def show_decide() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Decide", anchor=False)
        ask_basis(state.project().problem.task is Task.CLASSIFICATION)
    fit = state.current_fit()
    plan = current_plan(fit)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ask_amounts(plan.analysis)
        st.space("stretch")
        if plan.analysis.positive is not None:
            _offer_rule(plan, fit)
    _show_findings(plan)
    if isinstance(plan, Budget):
        _show_gains(plan)
    else:
        _show_costs(plan)
    if fit.experiment.test:
        st.caption(md(str(source_of_figures(plan.analysis))))
    show_downloads(plan)
    show_segments(plan, fit)


def _offer_rule(plan: Plan, fit: Fit) -> None:
    decision, current = plan.decision, fit.recipe.decision

    def use(project: Project) -> Project:
        assert decision
        return project.use_rule(apply_decision(fit, decision, plan.analysis.fold_outputs))

    if current:
        st.button("Remove the rule", on_click=state.train, args=(fit.recipe.with_decision(None),))
    is_used = decision is not None and decision == current
    if isinstance(plan, Budget) and (percent := plan.nearer_percent):
        st.button(f"Raise the budget to {percent}%", on_click=set_percent, args=(percent,))
    st.button(
        "Rule in use" if is_used else "Use this rule",
        type="secondary" if isinstance(plan, Budget) and plan.rule_falls_short else "primary",
        disabled=is_used or decision is None,
        help=md(f"Every page and export then uses the rule: {decision.title}.")
        if decision
        else "There is no rule to use: it would treat every row alike.",
        on_click=state.request_model,
        args=(use,),
    )


def _show_findings(plan: Plan) -> None:
    findings = [*plan.findings, *warnings_among([source_of_figures(plan.analysis)])]
    said = [str(each) for each in findings if each.severity is Severity.INFO]
    with st.container(gap="xxsmall"):
        if findings[0].severity is Severity.INFO:
            st.markdown(f"##### {md(said.pop(0))}", anchors=False)
        if said:
            st.text(" ".join(said))
    if warnings := warnings_among(findings):
        st.warning("  \n".join(md(str(each)) for each in warnings))


def _show_gains(budget: Budget) -> None:
    analysis = budget.analysis
    figures = [charts.gains(budget)] if analysis.has_gains else []
    if analysis.positive is None:
        figures.append(charts.segment_means(analysis))
    elif analysis.has_gains:
        figures.append(charts.lift(budget))
    for slot, figure in zip(st.columns(len(figures)) if figures else (), figures, strict=True):
        with slot:
            show_chart(figure, key=f"decide_{figures.index(figure)}")


def _show_costs(costing: Costing) -> None:
    rows = costing.analysis.rows
    left, right = st.columns([3, 2])
    with left:
        chart = charts.cost_by_cutoff if costing.has_cutoff else charts.against_single_answers
        show_chart(chart(costing), key="decide_outcome")
    with right:
        counts = diagnostics.confusion(rows, costing.reported_answers)
        figure = confusion(counts, rows.schema.class_names)
        show_chart(figure.update_layout(margin_t=30), key="decide_confusion")
