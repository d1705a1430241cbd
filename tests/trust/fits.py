"""Tables whose truth is known, and models of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtree_core.data.schema import Task
from dtree_core.evaluation.training import train
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.selection.study import Problem, make_study


def noise(n_rows=400, seed=0, columns="abcdef"):
    """The target `y` is a coin toss."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.random(n_rows) for name in columns})
    return frame.assign(y=random.random(n_rows) < 0.5)


def clean(n_rows=400):
    frame = noise(n_rows)
    return frame.assign(y=(frame["a"] > 0.3) & (frame["b"] > 0.3))


def study_of(frame, weights=None, **division):
    """`weights` has one for each row of the frame."""
    task = Task.REGRESSION if frame["y"].dtype.kind == "f" else Task.CLASSIFICATION
    study = make_study(frame, Problem("y", task, tuple(frame.columns), **division))
    if weights is None:
        return study
    weights = np.asarray(weights, dtype=float)
    return replace(
        study,
        train=study.train.reweighted(weights[study.train_rows]),
        test=study.test and study.test.reweighted(weights[study.test_rows]),
    )


def fit_of(table, algorithm=None, steps=(), **settings):
    """Of a frame or a study. With no algorithm, the default model."""
    study = study_of(table) if isinstance(table, pd.DataFrame) else table
    recipe = Recipe(algorithm, study.task, settings) if algorithm else default_recipe(study)
    return train(recipe.with_steps(steps), study)
