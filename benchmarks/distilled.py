"""The distilled tree between pruned CART and the yardstick: ROC AUC, fold = row number mod 5."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import tables
from benchmarks.timing import print_table
from dtree_core import CARTClassifier, DistilledTreeClassifier, read_table
from dtree_core.algorithms.distilled.black_box import BlackBox, fit_black_box, rounds_for, sample_of
from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_dataset
from dtree_core.estimators.base import fit_model
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.model_selection.scores import SCORES, has_rare_class
from dtree_core.models.model import Model, Predictions
from dtree_core.recipes.recipe import default_recipe
from dtree_core.schema import Task
from dtree_core.training.fitting import train
from tests.references import reference_folds, reference_table


def main() -> None:
    if folder := os.environ.get("DTREE_SHARED"):
        scores = {name: _scores(data) for name, data in _two_class_tables(Path(folder))}
        _print_scores(pd.DataFrame(scores).T.sort_index())
    else:
        print("Set DTREE_SHARED for the reference tables.\n")
    _time()


def _two_class_tables(shared: Path) -> Iterator[tuple[str, Dataset]]:
    """Yield every table of two classes and over 500 rows."""
    for name, about in json.loads((shared / "reference/data/datasets.json").read_text()).items():
        if about["rows"] > 500 and len(about.get("class_counts", ())) == 2:
            X, y = reference_table(shared, name)
            yield name, encode_dataset(X, y, Task.CLASSIFICATION)
    frame = read_table(shared / "real-files/telco-churn.csv").frame
    X = frame.drop(columns=["customerID", "Churn"])
    yield "telco-churn", encode_dataset(X, frame["Churn"], Task.CLASSIFICATION)


def _pruned_cart(data: Dataset) -> CARTClassifier:
    """Return the default from before there was a distilled tree, spelt out so that it stays put."""
    cart = CARTClassifier(
        max_leaf_nodes=20, min_leaf_nodes=3, min_samples_leaf=5, adjust_for_chance=True,
        ccp_alpha="cv", short_thresholds=True,
    )  # fmt: skip
    ranking = {"criterion": "entropy", "scoring": "roc_auc"}
    sizes = {"min_leaf_nodes": 6, "min_samples_leaf": 10}
    return cart.set_params(**ranking, **sizes) if has_rare_class(data) else cart


def _scores(data: Dataset) -> pd.Series:
    by_fold = []
    for fit, held in reference_folds(data.n_rows):
        rows, scored, random = data.take(fit), data.take(held), np.random.default_rng(0)
        models: dict[str, Model | BlackBox] = {
            "CART": fit_model(_pruned_cart(rows), rows),
            "distilled": fit_model(DistilledTreeClassifier(short_thresholds=True), rows),
            "yardstick": fit_black_box(sample_of(rows, random), random, rounds_for(rows)),
        }
        outputs = {name: model.outputs(scored.columns) for name, model in models.items()}
        by_fold.append(
            {
                name: SCORES["roc_auc"].of(scored, Predictions(each, each.argmax(axis=1)))
                for name, each in outputs.items()
            }
        )
    return pd.DataFrame(by_fold).mean()


def _print_scores(scores: pd.DataFrame) -> None:
    """Print the scores. Every third table by name was kept aside while the method was tuned."""
    aside = scores.iloc[2::3]
    tuned = scores.drop(aside.index)
    for heading, part in (("tuned on", tuned), ("kept aside", aside), ("all", scores)):
        mean = part.mean()
        closed = (mean["distilled"] - mean["CART"]) / (mean["yardstick"] - mean["CART"])
        worst = (part["distilled"] - part["CART"]).min()
        rows = [*part.iterrows()] * (part is not scores) + [("mean", mean)]
        print(f"Gap closed: {closed:.0%}. Least change from CART: {worst:+.4f}.")
        print_table([{heading: name, **row.map("{:.4f}".format)} for name, row in rows])


def _time() -> None:
    DistilledTreeClassifier().fit([[0], [1]], [0, 1])  # Loads the compiled code.
    rows = []
    for name, task, table in (
        ("two classes", Task.CLASSIFICATION, tables.classes()),
        ("numbers", Task.REGRESSION, tables.numbers()),
    ):
        experiment = make_experiment(table.X.assign(y=table.y), Problem("y", task, tuple(table.X)))
        recipe = default_recipe(experiment, "Distilled tree")
        clock, processor = time.perf_counter(), time.process_time()
        train(recipe, experiment)
        rows.append(
            {
                "Train with five folds": f"100,000 × 20, {name}",
                "seconds": f"{time.perf_counter() - clock:.2f}",
                "CPU seconds": f"{time.process_time() - processor:.2f}",
            }
        )
    print_table(rows)
