"""What the benchmarks share: their table, and how a fit is timed."""

import time
from collections.abc import Callable
from statistics import median
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

T = TypeVar("T")

REPEATS = 3


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The median seconds of a few runs, and the last result."""
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def classification_table(
    n_rows: int = 100_000, n_classes: int = 2
) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame, np.ndarray]:
    """X and y to fit on, then a fifth as many rows to score on."""
    X, y = make_classification(
        n_rows + n_rows // 5, 20, n_informative=10, n_classes=n_classes, flip_y=0.05, random_state=0
    )
    return pd.DataFrame(X[:n_rows]), y[:n_rows], pd.DataFrame(X[n_rows:]), y[n_rows:]


def print_table(rows: list[dict[str, str]]) -> None:
    print(pd.DataFrame(rows).to_string(index=False), end="\n\n", flush=True)
