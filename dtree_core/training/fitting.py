"""Following a recipe on an experiment's training rows, and on each of its folds."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from dtree_core.estimators.cart import chosen_alpha
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.folds import Fold
from dtree_core.model_selection.scores import Score
from dtree_core.models.model import Model, Predictions
from dtree_core.models.monotone import bounded
from dtree_core.models.node_statistics import as_trained, measure
from dtree_core.models.tree import Tree
from dtree_core.recipes.building import build, estimator_of
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Decision, common_rule
from dtree_core.training.fit import CrossValidation, Fit, has_large_outputs
from dtree_core.work import clock, in_threads, report

#: Up to this many cells, a size chosen by cross-validation is chosen again inside each fold.
MOST_CELLS_TO_NEST = 400_000


def train(recipe: Recipe, experiment: Experiment, *, known: Fit | None = None) -> Fit:
    """Return the recipe's model, fitted on the training rows and cross-validated.

    A `known` fit on the same experiment saves work if the recipe only adds a step to it.
    """
    data = experiment.train.keep_order()
    if recipe.is_edited:
        earlier = recipe.with_steps(recipe.steps[:-1]).with_decision(None)
        model = build(
            recipe, data, before=known.model if known and known.recipe == earlier else None
        )
        return Fit(recipe, model, None, None, experiment)
    if _is_too_large_to_nest(recipe, experiment):
        return _train_optimistically(recipe, experiment)
    # The folds go first, so that the time of the fit holds no compiling.
    outputs = _fold_outputs(recipe, experiment)
    report("Fitting the model", 0.0)
    start = clock()
    model = build(recipe, data)
    seconds = clock() - start
    cv = _cross_validation(recipe, model, experiment, outputs)
    return Fit(recipe, model, cv, seconds, experiment, outputs)


def fold_outputs(fit: Fit) -> list[np.ndarray]:
    """Return the outputs for each fold's held-out rows, from a model that did not learn from them.

    Other rows cannot repeat an edit by hand, so an edited tree keeps its splits and is recounted.
    """
    if fit.held_outputs is not None:
        return fit.held_outputs
    recipe, experiment, tree = fit.recipe, fit.experiment, fit.model
    if recipe.is_edited and isinstance(tree, Tree):
        weighted = as_trained(tree, experiment.train)
        trees = (
            bounded(replace(tree, figures=measure(tree, weighted.take(f))))
            for f, _ in experiment.folds
        )
        held = (experiment.train.columns[:, rows] for _, rows in experiment.folds)
        return [each.outputs(columns) for each, columns in zip(trees, held, strict=True)]
    if _is_too_large_to_nest(recipe, experiment):
        recipe = _with_alpha(recipe, chosen_alpha(estimator_of(recipe), experiment.train)[0])
    return _fold_outputs(recipe, experiment)


def apply_decision(fit: Fit, decision: Decision, outputs: list[np.ndarray]) -> Fit:
    """Return the fit that `train` would give under this rule, from `fold_outputs` and no refit."""
    recipe, model = fit.recipe.with_decision(decision), decision.applied_to(fit.model)
    cv = fit.cv and _cross_validation(recipe, model, fit.experiment, outputs)
    return Fit(recipe, model, cv, fit.seconds, fit.experiment, outputs)


def with_rule_for_score(fit: Fit, score: Score) -> Fit:
    """Return the fit as this score compares it.

    Under a cost, a fit that has no rule for the same costs takes the `common_rule`.
    """
    rule = common_rule(score)
    if rule is None or score in fit.recipe.scores:
        return fit
    return apply_decision(fit, rule, fold_outputs(fit))


def folds_chose_size(recipe: Recipe, experiment: Experiment) -> bool:
    """Return whether the folds that score the model had a say in its size."""
    return recipe.is_pruned or _is_too_large_to_nest(recipe, experiment)


def _is_too_large_to_nest(recipe: Recipe, experiment: Experiment) -> bool:
    return recipe.chooses_size and experiment.train.columns.size > MOST_CELLS_TO_NEST


def _with_alpha(recipe: Recipe, alpha: float) -> Recipe:
    return structs.replace(recipe, settings=recipe.settings | {"ccp_alpha": alpha})


def _train_optimistically(recipe: Recipe, experiment: Experiment) -> Fit:
    """Return a fit whose size is chosen by the same folds that score it."""
    report("Fitting the model", 0.0)
    start = clock()
    alpha, paths = chosen_alpha(estimator_of(recipe), experiment.train)
    fixed, goes_on = _with_alpha(recipe, alpha), recipe.steps or recipe.decision
    model = build(fixed, experiment.train) if goes_on else paths.whole.at(alpha)
    seconds = clock() - start
    if goes_on:
        outputs = _fold_outputs(fixed, experiment)
    else:
        outputs = [
            path.at(alpha).outputs(experiment.train.columns.take(held, axis=1))
            for path, (_, held) in zip(paths.by_fold, experiment.folds, strict=True)
        ]
    cv = _cross_validation(recipe, model, experiment, outputs)
    return Fit(recipe, model, cv, seconds, experiment, outputs)


def _fold_outputs(recipe: Recipe, experiment: Experiment) -> list[np.ndarray]:
    data = experiment.train.keep_order()

    def outputs(fold: Fold) -> np.ndarray:
        return build(recipe, data.take(fold[0])).outputs(data.columns.take(fold[1], axis=1))

    return in_threads(
        outputs,
        experiment.folds,
        message="Cross-validating",
        worthwhile=data.is_large and not has_large_outputs(data),
        threads_each=recipe.spec.threads_a_fold if data.is_large else 1,
    )


def _cross_validation(
    recipe: Recipe, model: Model, experiment: Experiment, outputs: list[np.ndarray]
) -> CrossValidation:
    """Return the folds' scores, each under the decision rule of `model`."""
    targets = experiment.train.only([])
    folds = [
        (targets.take(held), Predictions(each, model.decide(each)))
        for (_, held), each in zip(experiment.folds, outputs, strict=True)
    ]
    optimistic = bool(recipe.decision and recipe.decision.may_be_tuned) or folds_chose_size(
        recipe, experiment
    )
    return CrossValidation(
        {score.key: [score.of(*fold) for fold in folds] for score in recipe.scores_on(targets)},
        optimistic=optimistic,
        nested=recipe.chooses_size and not optimistic,
    )
