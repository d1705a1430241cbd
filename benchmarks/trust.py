"""The Trust page's evidence, for the dashboard's default model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks import tables
from benchmarks.timing import print_table, timed
from dtree_core import CARTClassifier, stability
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.model_selection.scores import SCORES, Score
from dtree_core.recipes.recipe import default_recipe
from dtree_core.schema import Task
from dtree_core.training.fit import Fit
from dtree_core.training.fitting import train
from dtree_core.trust.importance import importance_of
from dtree_core.trust.learning_curve import learning_curve
from dtree_core.trust.stability import stability_of
from dtree_core.trust.verdict import Verdict, verdict_of


def _fresh_verdict(fit: Fit, score: Score) -> Verdict:
    """Return the verdict of a copy, which has kept no earlier result."""
    return verdict_of(replace(fit, experiment=replace(fit.experiment)), score)


def main() -> None:
    rows, score = [], SCORES["accuracy"]
    for n_rows in (10_000, 100_000):
        X, y, *_ = tables.classes(n_rows * 4 // 3)  # A quarter of them are test rows.
        experiment = make_experiment(X.assign(y=y), Problem("y", Task.CLASSIFICATION, tuple(X)))
        fit = train(default_recipe(experiment), experiment)
        works: dict[str, Callable[[], object]] = {
            "the page's resamples": partial(stability_of, fit),
            "learning curve": partial(learning_curve, fit),
            "permutation importance": partial(importance_of, fit, score),
            "the verdict": partial(_fresh_verdict, fit, score),
        }
        if n_rows == 10_000:
            works["stability, unpruned"] = partial(
                stability, CARTClassifier(), X[:n_rows], y[:n_rows]
            )
        rows += [
            {"table": f"{n_rows:,} × 20", "work": name, "seconds": f"{timed(work)[0]:.2f}"}
            for name, work in works.items()
        ]
    print_table(rows)
