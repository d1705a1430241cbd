"""The Compare page: each contestant on five folds, then on the training rows."""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import tables
from benchmarks.released import in_release
from benchmarks.timing import print_table

#: From a table, the training of each contestant by its title.
Contest = Callable[[pd.DataFrame, str], dict[str, Callable[[], Any]]]


def main() -> None:
    for make in (tables.classes, tables.numbers):
        today = _seconds(_today, make, 20_000, time.process_time)
        released = in_release(partial(_seconds, _released, make, 20_000, time.process_time))
        large = _seconds(_today, make, 100_000, time.perf_counter)
        rows = {title: (today[title], released.get(title), large[title]) for title in today}
        shared = np.sum([row for row in rows.values() if row[1]], axis=0)
        rows["Those in the release"] = tuple(shared)
        rows["All"] = sum(today.values()), None, sum(large.values())
        print_table(
            [
                {
                    make.__name__: title,
                    "20k × 20, CPU seconds": f"{ours:.2f}",
                    "in the release": f"{theirs:.2f}" if theirs else "",
                    "ratio": f"{theirs / ours:.1f}" if theirs else "",
                    "100k × 20, seconds on the clock": f"{clock:.1f}",
                }
                for title, (ours, theirs, clock) in rows.items()
            ]
        )


def _seconds(
    contest: Contest, make: Callable[[int], tables.Table], n_rows: int, clock: Callable[[], float]
) -> dict[str, float]:
    table = make(n_rows)
    frame = table.X.assign(y=table.y)
    task = "REGRESSION" if table.is_regression else "CLASSIFICATION"
    for training in contest(frame[:200], task).values():  # Compiles.
        training()
    seconds = {}
    for title, training in contest(frame, task).items():
        start = clock()
        training()
        seconds[title] = clock() - start
    return seconds


def _today(frame: pd.DataFrame, task: str) -> dict[str, Callable[[], Any]]:
    """The release imports this file too, and has none of these modules."""
    from dtree_core.model_selection.experiment import Problem, make_experiment
    from dtree_core.recipes.recipe import recipes_to_compare
    from dtree_core.schema import Task
    from dtree_core.training.fitting import train

    experiment = make_experiment(frame, Problem("y", Task[task], tuple(frame)))
    return {
        recipe.title: partial(train, recipe, experiment)
        for recipe in recipes_to_compare(experiment)
    }


def _released(frame: pd.DataFrame, task: str) -> dict[str, Callable[[], Any]]:
    experiments, page = (
        import_module("dtree_core.evaluation.study"),
        import_module("dtree_ui.compare"),
    )
    kind = import_module("dtree_core.data.schema").Task[task]
    experiment = experiments.make_study(frame, experiments.Problem("y", kind, tuple(frame)))
    estimators = {
        page.title_of(estimator): estimator for estimator in page._contestants(experiment)
    }
    return {
        title: partial(page.train, each, experiment, title) for title, each in estimators.items()
    }
