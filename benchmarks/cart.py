"""CART against its peers, from DataFrame to fitted tree. A ratio is their time over ours."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import peers, tables
from benchmarks.tables import Table
from benchmarks.timing import extra_memory, in_turns, print_table, timed
from dtree_core import CARTClassifier, cost_complexity_curve


def main() -> None:
    small, large = tables.classes(), tables.classes(1_000_000)
    CARTClassifier(ccp_alpha="cv").fit(small.X[:100], small.y[:100])  # Compiles.
    seconds = {}
    for name, table in (("100k × 20", small), ("1M × 20", large), ("flights", tables.flights())):
        for depth in (8, None) if table else ():
            assert table
            seconds[name, depth] = _race(name, table, depth, "gini", peers.two_class_peers())
    others = {
        "100k × 20": (small, "entropy"),
        "100k × 20, 10 classes": (tables.classes(n_classes=10), "gini"),
        "100k × 20, regression": (tables.numbers(), "squared_error"),
        "10k × 500": (tables.classes(10_000, 500), "gini"),
    }
    for name, (table, criterion) in others.items():
        for depth in (8, None):
            _race(name, table, depth, criterion, {})

    curve, _ = timed(partial(cost_complexity_curve, CARTClassifier(), small.X, small.y))
    print(
        f"5-fold curve: {curve:.2f} s, {curve / seconds['100k × 20', None][1]:.2f} of a "
        "scikit-learn fit"
    )
    for scoring in ("roc_auc", "log_loss"):
        other = partial(cost_complexity_curve, CARTClassifier(), small.X, small.y, scoring=scoring)
        print(f"The same by {scoring}: {timed(other)[0] / curve:.2f} × the time")
    short, long = in_turns(*(partial(peers.ours, table, 8, "gini") for table in (small, large)))
    print(f"Ten times the rows at depth 8: {long / short:.1f} × the time")
    for depth in (8, None):
        fitted = (learner(small, depth, "gini") for learner in (peers.ours, peers.scikit_learn))
        ours, theirs = in_turns(*(partial(each.predict, large.X) for each in fitted))
        print(
            f"Predicting 1M rows at depth {depth or 'unlimited'}: {ours:.3f} s, "
            f"scikit-learn {theirs:.3f} s"
        )
    extra, size = extra_memory(_large_fit), large.X.memory_usage().sum() / 2**20
    print(f"Extra memory of a fit at 1M × 20: {extra:.0f} MB, {extra / size:.2f} × the table")
    for alpha in (0.0, "1se"):
        extra = extra_memory(partial(_fit_of_many_classes, alpha))
        print(f"The same for 200 classes at 50k × 10, with ccp_alpha={alpha!r}: {extra:.0f} MB")


def _fit_of_many_classes(alpha: float | str) -> Callable[[], Any]:
    random = np.random.default_rng(0)
    X, y = random.normal(size=(50_000, 10)), random.integers(200, size=50_000)
    CARTClassifier(ccp_alpha=alpha).fit(X[:5000], y[:5000] % 4)
    return partial(CARTClassifier(ccp_alpha=alpha).fit, X, y)


def _large_fit() -> Callable[[], Any]:
    table = tables.classes(1_000_000)
    CARTClassifier().fit(table.X[:100], table.y[:100])
    return partial(CARTClassifier().fit, table.X, table.y)


def _race(
    name: str, table: Table, depth: int | None, criterion: str, candidates: dict[str, peers.Learner]
) -> tuple[float, float]:
    """Print each learner's time, leaves and test score. Returns our time and scikit-learn's."""

    def one_thread(*arguments: Any) -> peers.Fitted:
        with patch.dict(os.environ, DTREE_THREADS="1"):
            return peers.ours(*arguments)

    learners = {
        "ours": peers.ours,
        "ours, one thread": one_thread,
        "scikit-learn": peers.scikit_learn,
    }
    rows, seconds = [], {}
    for label, learner in (learners | candidates).items():
        seconds[label], fitted = timed(partial(learner, table, depth, criterion))
        misses = fitted.predict(table.X_test) - table.y_test
        score = np.sqrt(np.mean(misses**2)) if table.is_regression else np.mean(misses == 0)
        rows.append(
            {
                f"{name}, {criterion}, depth {depth or 'unlimited'}": label,
                "seconds": f"{seconds[label]:.3f}",
                "ratio": f"{seconds[label] / seconds['ours']:.1f}",
                "leaves": f"{fitted.count_leaves():,}",
                "RMSE" if table.is_regression else "accuracy": f"{score:.4f}",
            }
        )
    print_table(rows)
    return seconds["ours"], seconds["scikit-learn"]
