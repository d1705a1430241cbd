"""C5.0's boosting. It is not AdaBoost: wrong rows gain weight by addition."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dtree_core.algorithms.c50.trees import EMPTY, Settings, grow_tree
from dtree_core.data.dataset import Dataset
from dtree_core.models.ensemble import Ensemble, votes_of
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.work import report

FEWEST_MEMBERS = 3


def boost(
    data: Dataset, settings: Settings, trials: int, member_of: Callable[[Tree, Dataset], Model]
) -> Model:
    """Return an ensemble of boosted models.

    `member_of` makes a trial's model of its tree and rows. Too few members give the first.
    """
    members: list[Model] = []
    weights, votes = data.weights.copy(), np.zeros((data.n_rows, data.n_classes))
    for trial in range(trials):
        report(f"Boosting: trial {trial + 1} of {trials}" * (trials > 1), trial / trials)
        active = weights > 0
        rows = data.reweighted(weights.copy())
        tree = grow_tree(rows, settings)
        member = member_of(tree, rows)
        if trials == 1:
            return member
        cast = votes_of(member, data.columns)
        wrong = active & (cast.argmax(axis=1) != data.y)
        if trial and (tree.n_nodes == 1 or weights[wrong].sum() >= 0.49 * weights.sum()):
            break
        members.append(member)
        if trial == 0:
            n_leaves = np.count_nonzero(tree.figures.weight[tree.is_leaf] > EMPTY)
            settings = replace(settings, leaves_per_row=1.1 * n_leaves / data.weights.sum())
        votes += cast
        if trial + 1 > trials // 2:
            trails_by = votes.max(axis=1) - votes[np.arange(data.n_rows), data.y]
            weights[trails_by > trials - 1 - trial] = 0
        if weights[wrong].sum() < 0.1 or not weights[~wrong].any():
            break
        weights = _reweighted(weights, wrong & (weights > 0))
    if len(members) < FEWEST_MEMBERS:
        return members[0]
    return Ensemble(schema=data.schema, members=tuple(members))


def _reweighted(weights: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    active, right_weight = weights > 0, weights[~wrong].sum()
    shift = (right_weight - weights[wrong].sum()) / 4
    moved = np.where(wrong, weights + shift / wrong.sum(), weights * (1 - shift / right_weight))
    return np.maximum(moved * active.sum() / moved.sum(), 0.001) * active
