"""The curve of each pruning method: what every value of its control makes of a recipe's model.

Leaf size and confidence factor grow a new tree, so they can only come first, and reduced error
cannot follow an edit. A decision rule is applied after pruning. Reduced error and merging judge
answers by the rule in force when they were done, and a later rule does not change what they cut.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dtree_core.estimators.mars import path_of
from dtree_core.lazy import cached_property
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.folds import Fold
from dtree_core.model_selection.paths import FoldPaths, alpha_path, grow_paths
from dtree_core.model_selection.scores import AnswerScore, Score
from dtree_core.recipes.building import build, estimator_of, holdout_stages, tree_to_prune
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Prune
from dtree_core.training import curves, grid_curves
from dtree_core.training.curves import Curve

REFITTED_CONFIDENCES = (0.001, 0.01, 0.05, 0.1, 0.25, 0.5)
SEARCHED_DEPTHS = (1, 2, 3)

_CURVES = {
    "cost_complexity": curves.by_alpha,
    "depth": curves.by_depth,
    "leaves": curves.by_leaves,
}


@dataclass(frozen=True, eq=False)
class Pruning:
    """A method that is about to be applied to a recipe. Its models all keep the recipe's rule."""

    recipe: Recipe
    method: str
    experiment: Experiment

    @property
    def source(self) -> Recipe:
        """Return the recipe of the trees that are cut.

        It is equal for two methods that cut the same trees, and so can share `paths`.
        """
        return self.recipe if self.recipe.steps else self.recipe.unpruned(self.method)

    @property
    def folds(self) -> list[Fold]:
        """Return the folds, or none after an edit by hand, which other rows cannot repeat."""
        return [] if self.recipe.is_edited else self.experiment.folds

    @cached_property
    def paths(self) -> FoldPaths:
        grow = partial(tree_to_prune, self.recipe, self.method)
        return grow_paths(grow, self.experiment.train, self.folds, alpha_path)

    @property
    def values(self) -> list[float]:
        """Return the grid of a method that refits for each value."""
        if self.method == "confidence":
            return sorted({*REFITTED_CONFIDENCES, self.recipe.setting("confidence")})
        if self.method == "leaf_size":
            largest = max(self.experiment.train.n_rows // 4, 2)
            return np.unique(np.geomspace(1, largest, 9).round().astype(int)).tolist()
        if self.method == "depth" and self.recipe.spec.regrows_for_depth and not self.recipe.steps:
            return sorted({*SEARCHED_DEPTHS, self.recipe.setting("max_depth")})
        return []

    def result(self, value: float, score: Score) -> Recipe:
        return self.recipe.then(self._step(value, score))

    def _step(self, value: float, score: Score) -> Prune:
        if not METHODS[self.method].holds_out:
            return Prune(self.method, value)
        judged = self.recipe.decision if isinstance(score, AnswerScore) else None
        return Prune(self.method, value, score.key, judged)

    def curve(self, score: Score, sharing: "Pruning | None" = None) -> Curve:
        """Return the curve of the method's control.

        `sharing` has the same `source`, and may have grown its trees already.
        """
        recipe, data, folds = self.recipe, self.experiment.train, self.folds
        grow, decision = partial(tree_to_prune, recipe, self.method), recipe.decision
        if self.method in _CURVES and not self.values:
            return _CURVES[self.method]((sharing or self).paths).with_decision(decision)
        if self.method == "error_based":
            return grid_curves.by_confidence((sharing or self).paths, decision)
        if self.method == "terms":
            estimator = estimator_of(self.source)
            return grid_curves.by_terms(partial(path_of, estimator), data, folds, decision)
        if self.method == "reduced_error":
            stages = partial(holdout_stages, recipe, self._step(True, score))
            return grid_curves.by_refitting(
                "pruned",
                [False, True],
                stages,
                data,
                folds,
                source=lambda trees: trees[0],
                decision=decision,
            )
        recipes = [self.result(value, score) for value in self.values]
        is_cut = self.method == "confidence" and recipe.makes_tree
        return grid_curves.by_refitting(
            str(recipe.spec.pruning[self.method]),
            self.values,
            lambda rows: [build(each, rows) for each in recipes],
            data.keep_order(),
            folds,
            source=(lambda _: grow(data)) if is_cut else None,
            decision=decision,
        )
