"""A goal, worked out for one model: what it finds, the rule, and the rows to act on."""

from dataclasses import dataclass

import numpy as np

from dtree_core.data.encoding import encode_rows
from dtree_core.evaluation.deciding import notes
from dtree_core.evaluation.deciding.budget import Budget
from dtree_core.evaluation.deciding.costs import Costing
from dtree_core.evaluation.deciding.evidence import Evidence
from dtree_core.evaluation.deciding.goal import Goal
from dtree_core.notes import Note

#: Each has its `evidence`, `findings`, `decision` and the share of each segment that is `acted` on.
Plan = Budget | Costing


def make_plan(evidence: Evidence, goal: Goal) -> Plan:
    if goal.basis == "budget" or evidence.positive is None:
        return Budget.of(evidence, goal)
    return Costing(evidence, goal)


def source_of_figures(evidence: Evidence) -> Note:
    rows = evidence.rows
    if evidence.fit.study.test is None:
        return notes.figures_from_training_rows()
    return notes.figures_from_test_rows(n_rows=rows.n_rows, weight=rows.schema.weight)


@dataclass(frozen=True, eq=False)
class ActionList:
    """Every row of the table. All but `order` are in the table's own order."""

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
    """Rows that the model cannot tell apart come in an order that the problem's seed draws."""
    evidence = plan.evidence
    segments, model = evidence.segments, evidence.fit.model
    columns, _ = encode_rows(evidence.frame, model.schema.features)
    outputs = model.outputs(columns)
    estimates = outputs[:, evidence.positive or 0]
    ranks = segments.arrivals(columns).largest().leaves
    draw = np.random.default_rng([1, evidence.fit.study.problem.seed]).random(len(ranks))
    order = np.lexsort((draw, ranks, -segments.sign * estimates))
    if isinstance(plan, Costing):
        answers = plan.answers(outputs)
        return ActionList(order, ranks, outputs, estimates, answers == plan.positive, answers)
    acted, spent = np.zeros(len(order), dtype=bool), np.cumsum(evidence.table_weights[order])
    acted[order] = spent <= plan.share * evidence.population * (1 + 1e-12)
    return ActionList(order, ranks, outputs, estimates, acted & (plan.share > 0), None)
