"""How the time of C4.5 and C5.0 grows with rows and with depth, and ID3's memory."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from benchmarks import tables
from benchmarks.timing import extra_memory, in_turns, print_table
from dtree_core import C45Classifier, C50Classifier, ID3Classifier

DEPTHS = (125, 250, 500)


def main() -> None:
    fits = (_fit(C50Classifier(rules=True), n_rows) for n_rows in (10_000, 100_000))
    small, large = in_turns(*fits, rounds=3)
    print(
        f"C5.0's rules at 10k and 100k rows: {small:.2f} and {large:.2f} s, {large / small:.0f} ×"
    )
    print(f"Extra memory of ID3 for 200 classes at 50k × 10: {extra_memory(_many_classes):.0f} MB")
    print("\nChains. Twice the depth takes 4 times as long if time is quadratic, and 8 if cubic.")
    print_table(
        [_chains("C4.5", C45Classifier()), _chains("C5.0 rules", C50Classifier(rules=True))]
    )


def _fit(estimator: Any, n_rows: int) -> Callable[[], Any]:
    table = tables.classes(n_rows)
    estimator.fit(table.X[:500], table.y[:500])  # Compiles.
    return partial(estimator.fit, table.X, table.y)


def _many_classes() -> Callable[[], Any]:
    random = np.random.default_rng(0)
    X, y = random.normal(size=(50_000, 10)), random.integers(200, size=50_000)
    ID3Classifier().fit(X[:500], y[:500] % 4)
    return partial(ID3Classifier().fit, X, y)


def _chains(name: str, estimator: Any) -> dict[str, str]:
    """Two classes lie in stripes along one column, and each split parts one stripe off."""
    columns = (np.arange(60 * depth) for depth in DEPTHS)
    fits = [partial(estimator.fit, x[:, None] * 1.0, x // 60 % 2) for x in columns]
    seconds = in_turns(*fits, rounds=3)
    row = {f"depth {depth}": f"{each:.2f} s" for depth, each in zip(DEPTHS, seconds, strict=True)}
    return {"": name} | row | {"ratios": ", ".join(f"{b / a:.1f}" for a, b in pairwise(seconds))}
