"""The Compare page: each contestant on five folds, then on the training rows."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from benchmarks import tables
from benchmarks.timing import print_table
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.recipes.recipe import recipes_to_compare
from dtree_core.schema import Task
from dtree_core.training.fitting import train


def main() -> None:
    for make in (tables.classes, tables.numbers):
        small = _seconds(make(20_000), time.process_time)
        large = _seconds(make(100_000), time.perf_counter)
        rows = {title: (small[title], large[title]) for title in small}
        rows["All"] = sum(small.values()), sum(large.values())
        print_table(
            [
                {
                    make.__name__: title,
                    "20k × 20, CPU seconds": f"{processor:.2f}",
                    "100k × 20, seconds on the clock": f"{clock:.1f}",
                }
                for title, (processor, clock) in rows.items()
            ]
        )


def _seconds(table: tables.Table, clock: Callable[[], float]) -> dict[str, float]:
    frame = table.X.assign(y=table.y)
    task = Task.REGRESSION if table.is_regression else Task.CLASSIFICATION
    for training in _trainings(frame[:200], task).values():  # Compiles.
        training()
    seconds = {}
    for title, training in _trainings(frame, task).items():
        start = clock()
        training()
        seconds[title] = clock() - start
    return seconds


def _trainings(frame: pd.DataFrame, task: Task) -> dict[str, Callable[[], Any]]:
    """Return the training of each contestant, by its title."""
    experiment = make_experiment(frame, Problem("y", task, tuple(frame)))
    return {
        recipe.title: partial(train, recipe, experiment)
        for recipe in recipes_to_compare(experiment)
    }
