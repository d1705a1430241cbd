"""The default tree against plain CART of at most 20 leaves. Fold = row number mod 5."""

import json
import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.model_selection import PredefinedSplit, cross_val_score

from benchmarks import tables
from benchmarks.timing import print_table
from dtree_core import CARTClassifier, CARTRegressor, default_estimator, read_table
from dtree_core.model_selection.experiment import FEWEST_ROWS_TO_SPLIT, Problem, make_experiment
from dtree_core.recipes.purposes import starting_recipe
from dtree_core.recipes.recipe import default_recipe
from dtree_core.schema import Task
from dtree_core.training.fitting import train
from tests.references import reference_table

#: What makes the default plain CART.
PLAIN = {"adjust_for_chance": False, "min_leaf_nodes": 3, "min_samples_leaf": 5, "scoring": None}
DRAWS = 3


def main() -> None:
    _towns()
    _times()
    if not (folder := os.environ.get("DTREE_SHARED")):
        print("Set DTREE_SHARED for the reference tables.\n")
        return
    shared = Path(folder)
    _rare_classes(shared)
    _random_columns(shared)
    print_table([_row("table", name, [(X, y)]) for name, X, y in _real_tables(shared)])


def _plain(estimator_is_classifier: bool) -> dict[str, Any]:
    return PLAIN | ({"criterion": "gini"} if estimator_is_classifier else {})


def _score(X: pd.DataFrame, y: pd.Series, *, plain: bool = False, auc: bool = False) -> float:
    """Accuracy, AUC or R², in points."""
    estimator: Any = default_estimator(X, y)
    if plain:
        cart = CARTClassifier if is_classifier(estimator) else CARTRegressor
        leaves, exclude = estimator.max_leaf_nodes, estimator.exclude
        estimator = cart(max_leaf_nodes=leaves, exclude=exclude, short_thresholds=True)
        estimator.set_params(ccp_alpha="cv" if leaves else 0.0, **_plain(cart is CARTClassifier))
    folds = PredefinedSplit(np.arange(len(y)) % 5)
    scoring = "roc_auc" if auc else None
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of unseen levels.
        return 100 * cross_val_score(estimator, X, y, cv=folds, scoring=scoring).mean()


def _row(heading: str, name: str, draws: list[Any], *, auc: bool = False) -> dict[str, str]:
    plain, default = (
        np.mean([_score(X, y, plain=each, auc=auc) for X, y in draws]) for each in (True, False)
    )
    figures = {"plain": plain, "default": default, "change": default - plain}
    return {heading: name} | {key: f"{value:.2f}" for key, value in figures.items()}


def _real_tables(shared: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for name, about in json.loads((shared / "reference/data/datasets.json").read_text()).items():
        if about["rows"] >= FEWEST_ROWS_TO_SPLIT:
            yield name, *reference_table(shared, name)
    frame = read_table(shared / "real-files/more/titanic.csv").frame
    X = frame.drop(columns=["Survived", "PassengerId", "Name"])
    yield "titanic.csv, with Ticket", X, frame["Survived"]


def _rare_classes(shared: Path) -> None:
    frozen = json.loads((shared / "reference/expected/rare_classes.json").read_text())["tables"]
    rows = []
    for name, ctree in frozen.items():
        X, y = reference_table(shared, name)
        row = _row("AUC", name, [(X.drop(columns=ctree["dropped"]), y)], auc=True)
        rows.append(row | {"ctree": f"{100 * ctree['auc']:.2f}"})
    means = pd.DataFrame(rows).set_index("AUC").astype(float).mean()
    print_table([*rows, {"AUC": "mean", **means.map("{:.2f}".format)}])


def _random_columns(shared: Path) -> None:
    rng, rows = np.random.default_rng(0), []
    for name in ("titanic", "german_credit", "penguins", "diabetes"):
        X, y = reference_table(shared, name)
        rows.append(_row("random levels", f"{name}, none", [(X, y)]))
        for n_levels in (2, 10, 40, 300, 5 * len(y)):
            columns = rng.integers(n_levels, size=(DRAWS, len(y))).astype(str)
            draws = [(X.assign(random=column), y) for column in columns]
            rows.append(_row("random levels", f"{name}, {n_levels:,}", draws))
    print_table(rows)


def _towns() -> None:
    """3,000 rows. A town moves the log odds by as much as the better of two numbers does."""
    rng, rows = np.random.default_rng(0), []
    for n_towns, skew in ((40, 0), (100, 0), (300, 0), (1000, 1)):
        sizes, draws = 1 / np.arange(1, n_towns + 1) ** skew, []
        for _ in range(DRAWS):
            town = rng.choice(n_towns, 3000, p=sizes / sizes.sum())
            X = pd.DataFrame(rng.normal(size=(3000, 2)), columns=["a", "b"])
            odds = X["a"] + X["b"] / 2 + rng.normal(size=n_towns)[town]
            draws.append((X.assign(town=town.astype(str)), odds > rng.logistic(size=3000)))
        without = np.mean([_score(X.drop(columns="town"), y) for X, y in draws])
        name = f"{n_towns:,}, of {'very unequal' if skew else 'equal'} sizes"
        rows.append(_row("real towns", name, draws) | {"without them": f"{without:.2f}"})
    print_table(rows)


def _times() -> None:
    rows = []
    for n_rows in (1000, 100_000):
        numbers, y, *_ = tables.classes(n_rows)
        levels = numbers.apply(lambda values: pd.qcut(values, 30, labels=False).astype(str))
        rare = y * (np.random.default_rng(0).random(n_rows) < 0.15)
        for name, X, target in (
            ("numbers", numbers, y),
            ("columns of 30 levels", levels, y),
            ("numbers, rare class", numbers, rare),
        ):
            experiment = make_experiment(
                X.assign(y=target), Problem("y", Task.CLASSIFICATION, tuple(X))
            )
            recipes = (
                default_recipe(experiment).with_settings(**_plain(True)),
                starting_recipe(experiment),
            )
            seconds = np.empty((5, 2))
            for turn, which in np.ndindex(seconds.shape):
                start = time.process_time()
                train(recipes[which], experiment)
                seconds[turn, which] = time.process_time() - start
            plain, own = np.median(seconds, axis=0)
            figures = {"plain": plain, "default": own, "ratio": own / plain}
            rows.append(
                {"CPU seconds to train": f"{n_rows:,} × 20 {name}"}
                | {key: f"{value:.2f}" for key, value in figures.items()}
            )
    print_table(rows)
