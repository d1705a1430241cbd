"""Work out which rows are acted on: by the model's own answers, or by a plan from Decide."""

from typing import Protocol, runtime_checkable

import numpy as np

from dtree_core.models.model import Predictions
from dtree_core.recipes.purposes import Purpose, purpose_of
from dtree_core.recipes.recipe import Recipe
from dtree_core.schema import Task
from dtree_core.text.notes import Note
from dtree_core.trust import notes


class _ByBudget(Protocol):
    @property
    def share(self) -> float: ...


@runtime_checkable
class _ByAnswers(Protocol):
    def answers(self, outputs: np.ndarray) -> np.ndarray: ...


#: What is needed here of `decisions.plan.Plan`, which is in a higher layer.
ActionPlan = _ByBudget | _ByAnswers


def acts_by_plan(recipe: Recipe) -> bool:
    """Return whether its model ranks classes, with no cut-off or costs of its own.

    Such a model's answers say little: with a rare class, they may all be the same.
    """
    is_ranking = recipe.task is Task.CLASSIFICATION and purpose_of(recipe) is Purpose.RANKING
    return is_ranking and recipe.decision is None


def acted_on(
    predictions: Predictions, weights: np.ndarray, positive: int, name: str, plan: ActionPlan | None
) -> tuple[np.ndarray, Note]:
    """Return each row's chance of being acted on, and a note of the rule. `name` is the class's."""
    if plan is None:
        return 1.0 * (predictions.answers == positive), notes.acted_on_by_answer(name=name)
    if isinstance(plan, _ByAnswers):
        return 1.0 * (plan.answers(predictions.outputs) == positive), notes.acted_on_by_plan()
    chances = within_budget(predictions.outputs[:, positive], weights, plan.share)
    return chances, notes.acted_on_by_budget(name=name, share=plan.share)


def within_budget(estimates: np.ndarray, weights: np.ndarray, share: float) -> np.ndarray:
    """Return each row's chance of being in the best share. Rows that tie have an equal chance."""
    tie = np.unique(-estimates, return_inverse=True)[1]
    sizes = np.bincount(tie, weights)
    ends = sizes.cumsum()
    taken = (share * ends[-1] - (ends - sizes)) / np.maximum(sizes, 1e-300 * ends[-1])
    return taken.clip(0, 1).round(9)[tie]
