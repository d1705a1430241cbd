"""Tables whose truth is known, and models of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.schema import Task
from dtree_core.training.fitting import train


def noise(n_rows=400, seed=0, columns="abcdef"):
    """The target `y` is a coin toss."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.random(n_rows) for name in columns})
    return frame.assign(y=random.random(n_rows) < 0.5)


def clean(n_rows=400):
    frame = noise(n_rows)
    return frame.assign(y=(frame["a"] > 0.3) & (frame["b"] > 0.3))


def experiment_of(frame, weights=None, **division):
    """`weights` has one for each row of the frame."""
    task = Task.REGRESSION if frame["y"].dtype.kind == "f" else Task.CLASSIFICATION
    experiment = make_experiment(frame, Problem("y", task, tuple(frame.columns), **division))
    if weights is None:
        return experiment
    weights = np.asarray(weights, dtype=float)
    return replace(
        experiment,
        train=experiment.train.reweighted(weights[experiment.train_rows]),
        test=experiment.test and experiment.test.reweighted(weights[experiment.test_rows]),
    )


def fit_of(table, algorithm=None, steps=(), **settings):
    """Of a frame or an experiment. With no algorithm, the default model."""
    experiment = experiment_of(table) if isinstance(table, pd.DataFrame) else table
    recipe = (
        Recipe(algorithm, experiment.task, settings) if algorithm else default_recipe(experiment)
    )
    return train(recipe.with_steps(steps), experiment)
