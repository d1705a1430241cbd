"""Short thresholds for the algorithms that cut at a value of the training rows.

The value is rounded up to the fewest decimals that stay below the column's next one: 47.4 for
47.312819, if 47.45 is next.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from dtree_core.algorithms.cart.thresholds import EXACT_POWER
from dtree_core.data.dataset import Dataset
from dtree_core.models.conditions import Condition
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.schema import Kind

M = TypeVar("M", bound=Model)
#: From a column's position and cuts of it, to the cuts that take their place.
Move = Callable[[int, np.ndarray], np.ndarray]


def with_rounded_thresholds(model: M, data: Dataset) -> M:
    """Return the model with its thresholds rounded to fewer digits.

    No threshold passes a value of its column, so every row of `data` goes where it went.
    """

    @cache
    def values_of(feature: int) -> np.ndarray:
        values = data.columns[feature]
        return np.append(np.sort(values[(data.weights > 0) & ~np.isnan(values)]), math.inf)

    def move(feature: int, cuts: np.ndarray) -> np.ndarray:
        if data.schema.features[feature].kind is not Kind.NUMERIC:
            return cuts
        values = values_of(feature)
        return rounded_up(cuts, values[np.searchsorted(values[:-1], cuts, side="right")])

    return _moved(model, move)


def rounded_up(cuts: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Return each cut rounded up to the fewest decimals that keep it under its value in `below`."""
    cuts = cuts.copy()
    pending = np.flatnonzero(cuts != np.floor(cuts))
    for places in range(EXACT_POWER + 1):
        scale, old = 10.0**places, cuts[pending]
        units = np.rint(old * scale)
        units += units / scale < old
        # Past 15 digits, the quotient need not be the float that the decimal parses to.
        fits = (units / scale < below[pending]) & (np.abs(units) < 1e15)
        cuts[pending[fits]] = units[fits] / scale
        if not len(pending := pending[~fits]):
            break
    return cuts


def _moved(model: Any, move: Move) -> Any:
    if isinstance(model, Ensemble):
        return replace(model, members=tuple(_moved(member, move) for member in model.members))
    return _moved_rules(model, move) if isinstance(model, RuleSet) else _moved_tree(model, move)


def _moved_tree(tree: Tree, move: Move) -> Tree:
    keys = tree.routes.keys.copy()
    features = np.repeat(tree.routes.feature, np.diff(tree.routes.key_start))
    for feature in np.unique(features).tolist():
        keys[features == feature] = move(feature, keys[features == feature])
    return replace(tree, routes=tree.routes._replace(keys=keys))


def _moved_rules(model: RuleSet, move: Move) -> RuleSet:
    ends: dict[int, list[float]] = {}
    for rule in model.rules:
        for each in rule.conditions:
            ends.setdefault(each.feature, []).extend((each.low, each.high))
    new = {feature: iter(move(feature, np.array(old)).tolist()) for feature, old in ends.items()}

    def moved(old: Condition) -> Condition:
        return replace(old, low=next(new[old.feature]), high=next(new[old.feature]))

    rules = (replace(rule, conditions=tuple(map(moved, rule.conditions))) for rule in model.rules)
    return replace(model, rules=tuple(rules))
