"""A goal, worked out for one model: what it finds, the rule, and the rows to act on."""

from dataclasses import dataclass

import numpy as np

from dtree_core.data.encoding import encode_rows
from dtree_core.decisions import notes
from dtree_core.decisions.budget import Budget
from dtree_core.decisions.costs import Costing
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import Goal
from dtree_core.text.notes import Note

#: Each has its `analysis`, `findings`, `decision` and the share of each segment that is `acted` on.
Plan = Budget | Costing


def make_plan(analysis: GainsAnalysis, goal: Goal) -> Plan:
    if goal.basis == "budget" or analysis.positive is None:
        return Budget.of(analysis, goal)
    return Costing(analysis, goal)


def source_of_figures(analysis: GainsAnalysis) -> Note:
    rows = analysis.rows
    if analysis.fit.experiment.test is None:
        return notes.figures_from_training_rows()
    return notes.figures_from_test_rows(n_rows=rows.n_rows, weight=rows.schema.weight)


@dataclass(frozen=True, eq=False)
class ActionList:
    """The table's rows, ranked for action. All fields but `order` are in the table's own order."""

    #: Positions in the table, the first to act on first.
    order: np.ndarray
    #: Ranks from 0. A row that is shared among leaves has that of its largest share.
    segments: np.ndarray
    outputs: np.ndarray
    estimates: np.ndarray
    acted: np.ndarray
    #: Class codes under the plan's costs, or None for a budget.
    answers: np.ndarray | None


def action_list(plan: Plan) -> ActionList:
    """Return every row of the table ranked for action, with those to act on marked.

    Rows that the model cannot tell apart come in an order that the problem's seed draws.
    """
    analysis = plan.analysis
    segments, model = analysis.segments, analysis.fit.model
    columns, _ = encode_rows(analysis.frame, model.schema.features)
    outputs = model.outputs(columns)
    estimates = outputs[:, analysis.positive or 0]
    ranks = segments.arrivals(columns).largest().leaves
    draw = np.random.default_rng([1, analysis.fit.experiment.problem.seed]).random(len(ranks))
    order = np.lexsort((draw, ranks, -segments.sign * estimates))
    if isinstance(plan, Costing):
        answers = plan.answers(outputs)
        return ActionList(order, ranks, outputs, estimates, answers == plan.positive, answers)
    acted, spent = np.zeros(len(order), dtype=bool), np.cumsum(analysis.table_weights[order])
    acted[order] = spent <= plan.share * analysis.population * (1 + 1e-12)
    return ActionList(order, ranks, outputs, estimates, acted & (plan.share > 0), None)
