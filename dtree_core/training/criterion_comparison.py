"""Trees grown under each criterion, on the same folds: where they part, and whether it matters."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.folds import Fold
from dtree_core.model_selection.paths import depth_path
from dtree_core.model_selection.scores import Score
from dtree_core.models.impurity import criteria_for
from dtree_core.models.tree import Tree
from dtree_core.recipes.building import estimator_of
from dtree_core.recipes.recipe import Recipe
from dtree_core.training.curves import NestedCurve, unpruned_paths

#: The comparison goes no deeper. Beyond it, all the criteria fit noise.
DEEPEST = 12


def depth_curves(cart: Recipe, data: Dataset, folds: list[Fold]) -> dict[str, NestedCurve]:
    """Return each criterion's curve over the same depths, with other size controls set aside."""
    limited = cart.as_settings.with_settings(max_depth=DEEPEST, max_leaf_nodes=None)
    estimators = {
        name: estimator_of(limited.with_settings(criterion=name))
        for name in criteria_for(data.task)
    }
    paths = {
        name: unpruned_paths(estimator, data, folds).along(depth_path)
        for name, estimator in estimators.items()
    }
    depths = np.arange(1, max(1, *(each.whole.tree.depth for each in paths.values())) + 1)
    return {name: NestedCurve("max_depth", depths, p, is_limit=True) for name, p in paths.items()}


def first_difference(trees: list[Tree]) -> int | None:
    """Return the position of the highest node that the trees do not all split alike, or None."""
    for node in range(min(tree.n_nodes for tree in trees)):
        if len({None if tree.is_leaf[node] else tree.split(node) for tree in trees}) > 1:
            return node
    return None


def agreement(trees: dict[str, Tree], data: Dataset) -> dict[str, float]:
    """Return each tree's share of rows that get the same answer as from the first tree.

    In regression, that is an answer within a tenth of the target's standard deviation.
    """
    answers = {name: tree.answers(data.columns) for name, tree in trees.items()}
    first = next(iter(answers.values()))
    slack = 0 if data.n_classes else data.deviation() / 10
    return {
        name: float(np.average(np.abs(first - each) <= slack, weights=data.weights))
        for name, each in answers.items()
    }


@dataclass(frozen=True)
class Gap:
    """How far one model's cross-validated score is ahead of another's."""

    leader: str
    trailer: str
    size: float
    #: Half the 95% interval of the gap. It is infinite with one fold.
    noise: float

    @property
    def exceeds_noise(self) -> bool:
        return self.size > self.noise


def clearest_gap(fold_scores: dict[str, np.ndarray], score: Score) -> Gap:
    """Return the widest gap that exceeds its noise or, failing that, the widest.

    Folds are paired. They share most of their training rows, so the variance of the differences
    is widened as Nadeau and Bengio (2003) propose.
    """
    sign = 1 if score.higher_is_better else -1
    best_first = sorted(fold_scores, key=lambda name: -sign * fold_scores[name].mean())
    gaps = []
    for leader, trailer in combinations(best_first, 2):
        differences = sign * (fold_scores[leader] - fold_scores[trailer])
        noise = np.inf
        if (k := len(differences)) > 1:
            error = np.sqrt(differences.var(ddof=1) * (1 / k + 1 / (k - 1)))
            noise = float(stats.t.ppf(0.975, k - 1) * error)
        gaps.append(Gap(leader, trailer, round(float(differences.mean()), 12), noise))
    return max(gaps, key=lambda gap: (gap.exceeds_noise, gap.size))
