"""Work out the current model's plan, for the pages that show or export it."""

from functools import partial

from dtree_core.decisions.costs import Costing
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.plan import Plan, make_plan
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state


def current_plan(fit: Fit) -> Plan:
    """Return the fit's plan for the project's goal.

    A decision rule changes no probability, so the gains are not worked out again for a new one.
    """
    project = state.project()
    goal = project.goal
    key = fit.recipe.with_decision(None), goal.lowest_first

    def gather() -> GainsAnalysis:
        analysis = GainsAnalysis(fit, project.loaded.table.frame, goal.lowest_first)
        return analysis.precompute()

    first = jobs.compute("evidence", key, gather, "Ranking the rows")
    analysis = jobs.remember("evidence", (first, fit), partial(first.of, fit))
    plan = make_plan(analysis, goal)
    if isinstance(plan, Costing) and plan.has_cutoff:
        work = partial(analysis.precompute, with_folds=True)
        jobs.compute("out_of_fold", analysis, work, "Cross-validating")
    return plan
