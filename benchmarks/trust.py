"""The Trust page's evidence, for the dashboard's default model."""

from collections.abc import Callable
from functools import partial

from benchmarks import tables
from benchmarks.timing import print_table, timed
from dtree_core import CARTClassifier, stability
from dtree_core.data.schema import Task
from dtree_core.evaluation.training import train
from dtree_core.evaluation.trust.importance import importance_of
from dtree_core.evaluation.trust.learning import learning_curve
from dtree_core.evaluation.trust.stability import stability_of
from dtree_core.evaluation.trust.verdict import checks_of
from dtree_core.recipes.recipe import default_recipe
from dtree_core.selection.scores import SCORES
from dtree_core.selection.study import Problem, make_study


def main() -> None:
    rows, score = [], SCORES["accuracy"]
    for n_rows in (10_000, 100_000):
        X, y, *_ = tables.classes(n_rows * 4 // 3)  # A quarter of them are test rows.
        study = make_study(X.assign(y=y), Problem("y", Task.CLASSIFICATION, tuple(X)))
        fit = train(default_recipe(study), study)
        works: dict[str, Callable[[], object]] = {
            "the page's resamples": partial(stability_of, fit),
            "learning curve": partial(learning_curve, fit),
            "permutation importance": partial(importance_of, fit, score),
            "checks on Train": partial(checks_of, fit, score),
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
