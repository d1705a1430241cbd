"""Turn a goal into the plan for one model: its cut-off, and its findings on past rows."""

from dtree_core.decisions import notes
from dtree_core.decisions.budget import Budget
from dtree_core.decisions.cost_plan import CostPlan
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import RATES, Goal
from dtree_core.decisions.rate_plan import RatePlan
from dtree_core.text.notes import Note

#: Each has its `analysis`, `findings`, `decision` and the share of each segment that is `acted` on.
Plan = Budget | CostPlan | RatePlan


def make_plan(analysis: GainsAnalysis, goal: Goal, population: float | None = None) -> Plan:
    """Return the goal's plan. A budget in rows is a share of `population`, or of the table."""
    if goal.basis == "budget" or analysis.positive is None:
        return Budget(analysis, goal.share_of(population or analysis.population))
    return (RatePlan if goal.basis in RATES else CostPlan)(analysis, goal)


def source_of_figures(analysis: GainsAnalysis) -> Note:
    rows = analysis.rows
    if analysis.fit.experiment.test is None:
        return notes.figures_from_training_rows()
    return notes.figures_from_test_rows(n_rows=rows.n_rows, weight=rows.schema.weight)
