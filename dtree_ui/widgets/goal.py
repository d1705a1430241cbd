"""Ask for the budget, the wanted rate or the costs, which the project keeps."""

from functools import partial
from typing import Any

import streamlit as st

from dtree_core.decisions.goal import AMOUNTS, FALSE_ALARM, MISS, RATES, TOTAL_WEIGHT
from dtree_core.project.project import Project
from dtree_core.recipes.settings import Number
from dtree_core.reports.account import Account
from dtree_ui.session import state
from dtree_ui.widgets.costs import edit_costs
from dtree_ui.widgets.inputs import ask_number, bound

_BASES = {
    "budget": "A budget",
    "sensitivity": "Share caught",
    "precision": "Precision",
    "mistakes": "Costs of mistakes",
    "action": "Cost and gain",
}
_ORDERS = {False: "Highest first", True: "Lowest first"}
_WIDTH = 170


def ask_basis(has_classes: bool) -> None:
    """Ask what to decide by or, for a number, which end comes first."""
    name = "basis" if has_classes else "lowest_first"
    labels: dict[Any, str] = _BASES if has_classes else _ORDERS
    st.segmented_control(
        "Decide by",
        list(labels),
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(f"goal_{name}", getattr(state.project().goal, name), partial(_set, name)),
    )


def ask_budget(*, has_counts: bool) -> None:
    """Ask for a share, or for a number of rows or the total of their counts."""
    rows = state.project().goal.rows
    _ask("percent", disabled=rows is not None)
    amount = TOTAL_WEIGHT if has_counts else AMOUNTS["rows"]
    ask_number(amount, "goal_rows", rows, partial(_set, "rows"), width=_WIDTH)


def ask_amounts(account: Account) -> None:
    """Ask for the size of the budget, the wanted rate, or the costs."""
    analysis, listed = account.analysis, account.listed
    goal, positive = state.project().goal, analysis.positive
    if goal.basis == "budget" or positive is None:
        ask_budget(has_counts=listed.rows.counts is not None if listed else analysis.has_counts)
    elif goal.basis in RATES:
        _ask(goal.basis)
    elif goal.basis == "action":
        for name in ("action_cost", "success_gain", "cutoff"):
            _ask(name)
    elif analysis.rows.n_classes == 2:
        _ask_mistake(MISS, "miss", 1 - positive, positive)
        _ask_mistake(FALSE_ALARM, "false_alarm", positive, 1 - positive)
        _ask("cutoff")
    else:
        names = analysis.rows.schema.class_names
        costs = goal.mistake_costs(len(names))
        edit_costs("goal_costs", costs, names, lambda new: _set("mistakes", _frozen(new)))


def _ask(name: str, **options: Any) -> None:
    value = getattr(state.project().goal, name)
    ask_number(AMOUNTS[name], f"goal_{name}", value, partial(_set, name), width=_WIDTH, **options)


def _ask_mistake(amount: Number, name: str, predicted: int, actual: int) -> None:
    def with_cost(cost: Any, project: Project) -> Project:
        costs = project.goal.mistake_costs(2)
        costs[predicted, actual] = amount.checked(cost)
        return project.with_goal(mistakes=_frozen(costs.tolist()))

    def take(cost: Any) -> None:
        state.request(f"goal {name}", partial(with_cost, cost), "Deciding")

    value = state.project().goal.mistake_costs(2)[predicted, actual]
    ask_number(amount, f"goal_{name}", float(value), take, width=_WIDTH)


def set_percent(percent: int) -> None:
    """Set the budget to this percentage of the rows."""
    change = partial(Project.with_goal, percent=percent, rows=None)
    state.request("goal percent", change, "Deciding")


def _set(name: str, value: Any) -> None:
    state.request(f"goal {name}", partial(Project.with_goal, **{name: value}), "Deciding")


def _frozen(costs: list[list[float]]) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, costs))
