"""Refit an estimator or a recipe on resamples of the rows.

A resample is a random half of the rows. A figure varies between halves as much as it would between
fresh tables of the full size, just as with the bootstrap (Buja and Stuetzle, 2006). But no row
comes twice, so none can sit on both sides of a fold, or count twice in a significance test.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.estimators.base import Estimator, fit_model
from dtree_core.model_selection.folds import make_folds
from dtree_core.model_selection.paths import alpha_path
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree, checked_tree
from dtree_core.pruning.cost_complexity import alpha_steps
from dtree_core.recipes.building import build, estimator_of
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Edit, Prune
from dtree_core.work import in_threads

T = TypeVar("T")
Learner = Callable[[Dataset], Model]

_LIMITS_IN_ROWS = ("min_samples_leaf", "min_samples_split", "min_cases")


def before_edits(recipe: Recipe) -> Recipe:
    """Return the recipe up to its first edit by hand, which other rows cannot repeat."""
    return recipe.with_steps(tuple(takewhile(lambda s: not isinstance(s, Edit), recipe.steps)))


def can_be_halved(data: Dataset) -> bool:
    return bool(make_folds(replace(data, times=None), 2))


def map_half_samples(
    work: Callable[[Dataset], T], data: Dataset, n_resamples: int, random_state: Any
) -> list[T]:
    """Return the result of `work` on each resample of half the rows.

    Resamples come in pairs, which share out the rows between them.

    Each keeps groups whole and classes in proportion, and its rows keep their times.
    """
    if not can_be_halved(data):
        raise DataError("Resampling needs at least two rows or groups that have weight.")
    untimed = replace(data.keep_order(), times=None)
    seeds = check_random_state(random_state).randint(2**31 - 1, size=(n_resamples + 1) // 2)

    def resample(number: int) -> T:
        rows = make_folds(untimed, 2, seeds[number // 2])[number % 2][1]
        return work(data.take(rows))

    return in_threads(
        resample, range(n_resamples), message="Refitting on resamples", worthwhile=data.is_large
    )


def estimator_for_halves(
    estimator: Estimator, data: Dataset, whole: Model | None = None
) -> Learner:
    """Return a function that fits the estimator on half of the rows.

    Limits that count rows are halved, and a size that cross-validation chose is held.

    `whole` is the estimator's model of all the rows, for a caller that has it.
    """
    settings = estimator.get_params()
    halved = clone(estimator).set_params(**_halved_limits(settings))
    if not isinstance(settings.get("ccp_alpha"), str):
        return partial(fit_model, halved)
    size = (whole or fit_model(estimator, data)).size
    halved.set_params(ccp_alpha=0.0)
    return lambda rows: _pruned_to(checked_tree(fit_model(halved, rows)), size)


def recipe_for_halves(recipe: Recipe, data: Dataset, whole: Model) -> Learner:
    """Return a function like that of `estimator_for_halves`, with the recipe's prunings.

    The recipe must have no edits.
    """
    if recipe.needs_only_settings:
        return estimator_for_halves(estimator_of(recipe), data, whole)
    steps = tuple(
        Prune(step.method, _halved(int(step.value)))
        if isinstance(step, Prune) and step.method == "leaf_size"
        else step
        for step in recipe.steps
    )
    halved = recipe.with_settings(**_halved_limits(recipe.all_settings))
    if not recipe.chooses_size:
        return partial(build, halved.with_steps(steps))
    grow = estimator_for_halves(estimator_of(recipe), data)

    def learn(rows: Dataset) -> Model:
        model = grow(rows)
        for n_steps in range(1, len(steps) + 1):
            model = build(halved.with_steps(steps[:n_steps]), rows, before=model)
        return model

    return learn


def _halved_limits(settings: Mapping[str, Any]) -> dict[str, int]:
    limits = {name: settings.get(name) for name in _LIMITS_IN_ROWS}
    return {name: _halved(int(n)) for name, n in limits.items() if isinstance(n, Integral)}


def _halved(n_rows: int) -> int:
    return min(n_rows, max(2, math.ceil(n_rows / 2)))


def _pruned_to(tree: Tree, n_leaves: int) -> Tree:
    """Return the cost-complexity subtree that is nearest in size."""
    path = alpha_path(tree)
    alphas = alpha_steps(path.closing)
    return path.at(alphas[np.argmin(np.abs(path.n_leaves(alphas) - n_leaves))])
