"""Compile every kernel, by running each algorithm and each page's work on a tiny table."""

import numpy as np
import pandas as pd

from dtree_core.data.ordering import sort_columns
from dtree_core.inspection.split_gains import candidates_of
from dtree_core.model_selection.experiment import Experiment, Problem, make_experiment
from dtree_core.models.tree import checked_tree
from dtree_core.pruning.error_based import prune_error_based
from dtree_core.recipes.building import build
from dtree_core.recipes.purposes import Purpose, recipe_for
from dtree_core.recipes.recipe import default_recipe, recipes_to_compare
from dtree_core.schema import Task
from dtree_core.training.pruning_curves import Pruning
from dtree_ui.examples import DEFAULT_EXAMPLE
from dtree_ui.examples.trained import trained

#: How many recipes have been compiled by the end of the second part, the third, and so on.
_N_RECIPES = (6, 12, 18, None)


def warm_up(part: int) -> None:
    """Compile one of five parts, which are in the order that a visitor is likely to need them.

    Compiling keeps its memory, so each part is meant for a process of its own.
    """
    classes, numbers = (
        _experiment("class", Task.CLASSIFICATION),
        _experiment("number", Task.REGRESSION),
    )
    trials = [
        (recipe, experiment)
        for experiment in (classes, numbers)
        for recipe in recipes_to_compare(experiment)
    ]
    if part == 0:
        # A click on a node needs routing even for an example, which comes trained.
        _route_example()
        sort_columns(np.arange(5000.0)[None])  # A short column is sorted without a kernel.
        _use_default(classes)
        _use_default(numbers)
        build(recipe_for(Purpose.RANKING, classes), classes.train)  # The start with a rare class.
        return
    by_medians = default_recipe(numbers).with_settings(criterion="absolute_error")
    monotone = default_recipe(numbers).with_settings(monotonic_cst={"x": 1})
    trials += [(by_medians, numbers), (monotone, numbers)]
    for recipe, experiment in trials[: _N_RECIPES[part - 1]]:
        build(recipe, experiment.train).predictions(experiment.train.columns)


def _use_default(experiment: Experiment) -> None:
    cart, rows = default_recipe(experiment), experiment.train
    tree = checked_tree(build(cart, rows.keep_order()))
    tree.predictions(rows.columns)
    candidates_of(rows, 0)
    curve = Pruning(cart, "cost_complexity", experiment)
    for score in cart.scores:
        curve.curve(score).table(score, rows, None)
    if rows.n_classes:
        prune_error_based(tree)


def _route_example() -> None:
    fit = trained(DEFAULT_EXAMPLE).fit
    assert fit
    fit.model.predictions(fit.experiment.train.columns)


def _experiment(target: str, task: Task) -> Experiment:
    random = np.random.default_rng(0)
    x, y, level = random.random(120), random.random(120), random.integers(6, size=120)
    number = x + y + level % 2
    frame = pd.DataFrame({"x": x, "y": y, "level": level.astype(str), "number": number})
    frame["class"], frame.loc[::10, "x"] = number > 1.5, np.nan
    return make_experiment(frame, Problem(target, task, ("x", "y", "level")))
