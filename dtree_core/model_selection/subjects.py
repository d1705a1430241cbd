"""Find subjects that have several rows and no id, by the columns that stay the same for each.

Rows that agree in one or two columns are one subject's if they share the target, while the nearest
other values of those columns do not. A tree could then only learn the subjects by heart.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.kinds import kind_of
from dtree_core.data.profile import guess_task
from dtree_core.model_selection.event_times import is_named_as_time
from dtree_core.model_selection.roles import FEWEST_VALUES, copy_codes
from dtree_core.schema import Kind, Task

_ROWS_EXAMINED, _COLUMNS_EXAMINED, _COLUMNS_PAIRED, _SUBJECTS_COMPARED = 10_000, 100, 8, 300
#: So many subjects must repeat, and hold this share of the rows.
_FEWEST_SUBJECTS, _LEAST_SHARE = 30, 0.3
#: Chance must be expected to make the target differ within this many subjects.
_EXPECTED_DIFFERENCES = 12
#: As shares of the target's difference between any two subjects: the most within one subject, and
#: the least by which that between neighbours exceeds it.
_MOST_WITHIN, _LEAST_EXCESS = 0.2, 0.5


class Subjects(NamedTuple):
    columns: tuple[str, ...]
    #: The one of them whose values, as groups, keep each subject whole. None if they are too few.
    group: str | None


def repeated_subjects(frame: pd.DataFrame, features: Sequence[str], target: str) -> Subjects | None:
    """Return the features that tell repeated subjects apart, if there are any."""
    # Without attrs, which each column would copy.
    head = pd.DataFrame(frame, copy=False).head(_ROWS_EXAMINED)
    head = head[head[target].notna()]
    if len(features) < 2 or len(head) < 2 * _FEWEST_SUBJECTS:
        return None
    sample = _Sample(head, features[:_COLUMNS_EXAMINED], target)
    usable = (
        name
        for name in sample.codes
        if kind_of(head[name]) is not Kind.DATE and not is_named_as_time(name)
    )
    repeats = {name: sample.repeats([name]) for name in usable}
    within = {name: sample.difference(*rows) for name, rows in repeats.items() if len(rows[0])}
    likeliest = sorted(within, key=within.__getitem__)[:_COLUMNS_PAIRED]
    # A column that fixes the target alone is judged alone: a partner only hides its neighbours.
    partial = [name for name in likeliest if not sample.fixes_target(*repeats[name])]
    for key in (*combinations(likeliest, 1), *combinations(partial, 2)):
        # Categories have no neighbours, and a tree may rightly learn each of their combinations.
        if not sample.numbers.isdisjoint(key) and sample.identifies(key):
            n_values, finest = max((head[name].nunique(), name) for name in key)
            return Subjects(key, finest if n_values >= FEWEST_VALUES else None)
    return None


class _Sample:
    """Some rows as codes, in the order of the values. Duplicates have their own safeguard."""

    def __init__(self, frame: pd.DataFrame, features: Sequence[str], target: str) -> None:
        self.numbers = {name for name in features if kind_of(frame[name]) is Kind.NUMERIC}
        codes = {n: pd.factorize(frame[n], sort=n in self.numbers)[0] + 1 for n in features}
        rows = np.unique(copy_codes(codes.values()), return_index=True)[1]
        self.codes = {name: each[rows] for name, each in codes.items()}
        y = frame[target].iloc[rows]
        self._has_classes = guess_task(y) is Task.CLASSIFICATION
        self._y = pd.factorize(y)[0] if self._has_classes else y.rank().to_numpy(float) / len(y)

    def repeats(self, key: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the first and the last row of each value that repeats, or none if few do."""
        cells = np.zeros(len(self._y), dtype=np.int64)
        for name in key:
            cells = pd.factorize(cells * (_ROWS_EXAMINED + 1) + self.codes[name])[0]
        sizes = np.bincount(cells)
        repeated = np.flatnonzero(sizes > 1)
        if sizes[repeated].sum() < _LEAST_SHARE * len(cells):
            repeated = repeated[:0]
        order, ends = np.argsort(cells.astype(np.uint16), kind="stable"), np.cumsum(sizes)
        return order[(ends - sizes)[repeated]], order[ends[repeated] - 1]

    def difference(self, rows: np.ndarray, others: np.ndarray) -> float:
        """Return the mean difference in the target between these pairs of rows."""
        one, other = self._y[rows], self._y[others]
        return float(np.mean(one != other if self._has_classes else np.abs(one - other)))

    def fixes_target(self, firsts: np.ndarray, lasts: np.ndarray) -> bool:
        return self.difference(firsts, lasts) <= _MOST_WITHIN * self._between_any(firsts)

    def identifies(self, key: Sequence[str]) -> bool:
        firsts, lasts = self.repeats(key)
        if len(firsts) < _FEWEST_SUBJECTS or not self.fixes_target(firsts, lasts):
            return False
        # With nearly a class for each value, the target is another name for the column.
        if self._has_classes and 4 * len(np.unique(self._y[firsts])) > len(firsts):
            return False
        chance, within = self._between_any(firsts), self.difference(firsts, lasts)
        if chance * len(firsts) < _EXPECTED_DIFFERENCES:
            return False
        return self._between_neighbours(key, firsts) - within >= _LEAST_EXCESS * chance

    def _between_any(self, rows: np.ndarray) -> float:
        y, n_rows = self._y[rows], len(rows)
        if self._has_classes:
            return float(1 - np.sum((np.bincount(y) / n_rows) ** 2))
        return float(2 * np.sort(y) @ (2 * np.arange(n_rows) + 1 - n_rows) / n_rows**2)

    def _between_neighbours(self, key: Sequence[str], rows: np.ndarray) -> float:
        some = np.arange(0, len(rows), len(rows) // _SUBJECTS_COMPARED + 1)
        distances = np.zeros((len(some), len(rows)))
        for name in key:
            codes = self.codes[name][rows]
            steps = np.abs(codes[some, None] - codes)
            distances += steps / max(np.ptp(codes), 1) if name in self.numbers else steps > 0
        distances[np.arange(len(some)), some] = np.inf
        return self.difference(rows[some], rows[distances.argmin(axis=1)])
