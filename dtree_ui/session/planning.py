"""The current model's plan, for the pages that show it or hand it over."""

from functools import partial

from dtree_core.evaluation.deciding.costs import Costing
from dtree_core.evaluation.deciding.evidence import Evidence
from dtree_core.evaluation.deciding.plan import Plan, make_plan
from dtree_core.evaluation.fit import Fit
from dtree_ui.session import jobs, state


def current_plan(fit: Fit) -> Plan:
    """Using a rule changes no probability, so the evidence outlasts it."""
    project = state.project()
    goal = project.goal
    key = fit.recipe.with_decision(None), goal.lowest_first

    def gather() -> Evidence:
        evidence = Evidence(fit, project.loaded.table.frame, goal.lowest_first)
        return evidence.worked_out()

    first = jobs.compute("evidence", key, gather, "Ranking the rows")
    evidence = jobs.remember("evidence", (first, fit), partial(first.of, fit))
    plan = make_plan(evidence, goal)
    if isinstance(plan, Costing) and plan.has_cutoff:
        work = partial(evidence.worked_out, with_folds=True)
        jobs.compute("out_of_fold", evidence, work, "Cross-validating")
    return plan
