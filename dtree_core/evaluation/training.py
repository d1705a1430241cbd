"""Following a recipe on a study's training rows, and on each of its folds."""

import time

import numpy as np

from dtree_core.estimators.cart import chosen_alpha
from dtree_core.evaluation.fit import CrossValidation, Fit
from dtree_core.recipes.building import build, estimator_of
from dtree_core.recipes.recipe import Recipe
from dtree_core.selection.folds import Fold
from dtree_core.selection.scores import scores_for
from dtree_core.selection.study import Study
from dtree_core.work import in_threads, report

#: Up to this many cells, a size chosen by cross-validation is chosen again inside each fold.
MOST_CELLS_TO_NEST = 400_000


def train(recipe: Recipe, study: Study, *, known: Fit | None = None) -> Fit:
    """`known` is a fit on the same study. It saves work if the recipe only adds a step to it."""
    data = study.train.keep_order()
    if recipe.is_edited:
        adds_step = known and known.recipe == recipe.with_steps(recipe.steps[:-1])
        model = build(recipe, data, before=known.model if known and adds_step else None)
        return Fit(recipe, model, None, None, study)
    if recipe.chooses_size and data.columns.size > MOST_CELLS_TO_NEST:
        return _train_optimistically(recipe, study)
    # The folds go first, so that the time of the fit holds no compiling.
    cv = CrossValidation(
        _fold_scores(recipe, study),
        optimistic=recipe.is_pruned,
        nested=recipe.chooses_size and not recipe.is_pruned,
    )
    report("Fitting the model", 0.0)
    start = time.perf_counter()
    model = build(recipe, data)
    return Fit(recipe, model, cv, time.perf_counter() - start, study)


def _train_optimistically(recipe: Recipe, study: Study) -> Fit:
    """The folds that choose the tree's size also score it."""
    report("Fitting the model", 0.0)
    start = time.perf_counter()
    alpha, paths = chosen_alpha(estimator_of(recipe), study.train)
    fixed = recipe.with_settings(ccp_alpha=alpha).with_steps(recipe.steps)
    model = build(fixed, study.train) if recipe.steps else paths.whole.at(alpha)
    seconds = time.perf_counter() - start
    if recipe.steps:
        scores = _fold_scores(fixed, study)
    else:
        grid = np.array([alpha])
        scores = {
            s.key: paths.fold_scores(s, grid).ravel().tolist() for s in scores_for(study.task)
        }
    return Fit(recipe, model, CrossValidation(scores, optimistic=True), seconds, study)


def _fold_scores(recipe: Recipe, study: Study) -> dict[str, list[float]]:
    data, scores = study.train, scores_for(study.task)

    def score_fold(fold: Fold) -> list[float]:
        held = data.take(fold[1], with_order=False)
        predictions = build(recipe, data.take(fold[0])).predictions(held.columns)
        return [score.of(held, predictions) for score in scores]

    by_fold = in_threads(score_fold, study.folds, message="Cross-validating")
    return {score.key: [each[i] for each in by_fold] for i, score in enumerate(scores)}
