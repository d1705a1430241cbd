"""The optimal tree: CPU seconds against ConTree, a large table, and accuracy against CART's."""

import os
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from benchmarks import tables
from benchmarks.timing import extra_memory, print_table
from dtree_core import CARTClassifier, OptimalTreeClassifier
from tests.references import cv_score, filled_indicators, reference_table

TIMED = (
    "titanic", "house_votes", "german_credit", "thyroid_sick", "soybean", "credit_approval",
    "chess_krkp", "page_blocks",
)  # fmt: skip
SCORED = ("iris", "penguins", "car", *TIMED)
#: Seconds on the clock after which ConTree is stopped.
PATIENCE = 60


def main() -> None:
    large()
    if not (folder := os.environ.get("DTREE_SHARED")):
        print("Set DTREE_SHARED for the reference tables.\n")
        return
    accuracy(Path(folder))
    for depth in (3, 4) if find_spec("pycontree") else ():
        against_contree(Path(folder), depth)


def _cpu_seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _large_fit() -> Callable[[], Any]:
    table = tables.classes()
    OptimalTreeClassifier().fit(table.X[:100], table.y[:100])
    return partial(OptimalTreeClassifier().fit, table.X, table.y)


def large() -> None:
    table, rows = tables.classes(), []
    _large_fit()
    for estimator in (
        CARTClassifier(max_depth=3),
        OptimalTreeClassifier(max_work=100_000),
        OptimalTreeClassifier(),
    ):
        seconds = _cpu_seconds(partial(estimator.fit, table.X, table.y))
        rows.append(
            {
                "100k × 20": repr(estimator),
                "seconds": f"{seconds:.2f}",
                "training": f"{estimator.score(table.X, table.y):.3f}",
                "test": f"{estimator.score(table.X_test, table.y_test):.3f}",
            }
        )
    print_table(rows)
    size = table.X.memory_usage().sum() / 2**20
    print(f"Extra memory: {extra_memory(_large_fit):.0f} MB, for a table of {size:.0f} MB\n")


def accuracy(shared: Path) -> None:
    """On the raw tables. Fold = row number mod 5."""
    estimators = {
        f"{name} {depth}": kind(max_depth=depth)
        for depth in (2, 3)
        for name, kind in (("CART", CARTClassifier), ("optimal", OptimalTreeClassifier))
    }
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of unseen levels.
        scores = {
            name: [cv_score(each, *reference_table(shared, name)) for each in estimators.values()]
            for name in SCORED
        }
    scores["mean"] = np.mean(list(scores.values()), axis=0)
    print_table(
        [
            {"table": name}
            | {key: f"{100 * s:.1f}" for key, s in zip(estimators, row, strict=True)}
            for name, row in scores.items()
        ]
    )


def against_contree(shared: Path, depth: int) -> None:
    rows, ratios = [], []
    for name in TIMED:
        frame, target = reference_table(shared, name)
        X, y = filled_indicators(frame).to_numpy(), np.unique(target, return_inverse=True)[1]
        ours = OptimalTreeClassifier(max_depth=depth, max_work=None).fit(X[:100], y[:100])
        theirs = import_module("pycontree").ConTree(max_depth=depth, time_limit=PATIENCE)
        own = _cpu_seconds(partial(ours.fit, X, y))
        start = time.perf_counter()
        other = _cpu_seconds(partial(theirs.fit, X, y))
        over = "over " * (time.perf_counter() - start >= PATIENCE)
        ratios.append(other / own)
        rows.append(
            {
                f"depth {depth}": name,
                "ours": f"{own:.3f}",
                "ConTree": f"{over}{other:.2f}",
                "ratio": f"{over}{other / own:.1f}",
                "errors": ", ".join(str(np.sum(m.predict(X) != y)) for m in (ours, theirs)),
            }
        )
    print_table(
        [*rows, {f"depth {depth}": "geometric mean", "ratio": f"{geometric_mean(ratios):.1f}"}]
    )
