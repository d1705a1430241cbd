"""How a plan was reached, as labelled lines."""

import numpy as np

from dtree_core.data.phrases import counted, joined, share_text
from dtree_core.evaluation.deciding.budget import Budget
from dtree_core.evaluation.deciding.plan import Plan
from dtree_core.models.wording import size_text
from dtree_core.selection.study import Study

_MOST_COSTS = 12
_ROLES = {"group": "Rows kept together by", "time": "Rows ordered by", "weight": "Weighted by"}


def method_lines(plan: Plan, source_name: str) -> dict[str, str]:
    evidence = plan.evidence
    fit, problem = evidence.fit, evidence.fit.study.problem
    target = f"{problem.target}, from {counted(len(fit.model.schema.features), 'column')}"
    lines = {"Table": f"{source_name}, {counted(len(evidence.frame), 'row')}", "Target": target}
    if evidence.positive is not None:
        lines["Class of interest"] = evidence.class_name
    lines |= {_ROLES[role]: column for role, column in problem.roles.items()}
    lines["Rows"] = _division(fit.study)
    lines["Model"] = f"{fit.title} ({size_text(fit.model)})"
    return lines | _goal(plan)


def _division(study: Study) -> str:
    said = [f"{study.train.n_rows:,} for training"]
    if study.test:
        how = "the latest" if study.problem.time else f"seed {study.problem.seed}"
        said.append(f"{study.test.n_rows:,} for testing ({how})")
    if study.n_dropped:
        said.append(f"{study.n_dropped:,} with no target")
    if study.n_weightless:
        said.append(f"{study.n_weightless:,} with a weight of 0")
    together = study.problem.copies_together and study.problem.group is None
    return joined(said, "and") + ", with duplicate rows kept together" * together


def _goal(plan: Plan) -> dict[str, str]:
    if isinstance(plan, Budget):
        whole = "rows" if plan.evidence.rows.schema.weight is None else "total weight"
        return {"Budget": f"{share_text(plan.share, 1)} of the {whole}"}
    goal, names = plan.goal, plan.evidence.rows.schema.class_names
    if goal.basis == "action":
        cost, gain = goal.action_cost, goal.success_gain
        return {"Costs": f"An action costs {cost:,.12g}, and a success earns {gain:,.12g}"}
    is_usual = plan.costs == 1 - np.eye(len(names))
    said = [
        f"treating “{names[actual]}” as “{names[answer]}” costs {plan.costs[answer, actual]:,.12g}"
        for answer, actual in np.argwhere(~is_usual)
    ]
    if is_usual[~np.eye(len(names), dtype=bool)].any():
        said.append(f"{'any other' if said else 'each'} mistake costs 1")
    text = joined(said, "and", most=_MOST_COSTS)
    return {"Costs": text[0].upper() + text[1:]}
