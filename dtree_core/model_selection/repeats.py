"""Find rows that belong together: those of one id, and duplicates."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.kinds import kind_of
from dtree_core.data.profile import is_named_as_id, is_whole, name_words
from dtree_core.model_selection.event_times import is_named_as_time
from dtree_core.model_selection.roles import FEWEST_VALUES
from dtree_core.schema import Kind

#: An id has at least this many values. Without an id's name, each has this many rows on average.
FEWEST_IDS, ROWS_PER_ID = 20, 1.5
#: Repeats matter from this share of the rows.
LEAST_REPEATS = 0.02
#: From this share, rows were entered twice, however many others are nearly alike.
_DOUBLED = 0.45
_WHO = {
    *("patient", "subject", "participant", "respondent", "person", "customer", "client", "user"),
    *("household", "student", "member", "employee", "account", "sujet", "élève", "ménage"),
}
_WHO_ID = {f"{who}id" for who in _WHO} | {"pid", "uid", "subjid", "usubjid", "mrn"}
_ROWS_EXAMINED, _PAIRS_EXAMINED = 10_000, 500
#: A column is fixed by an id only if chance would have made it differ in this many pairs of rows.
_EXPECTED_DIFFERENCES = 10


class RepeatedId(NamedTuple):
    column: str
    n_ids: int


def is_named_as_subject(name: str) -> bool:
    return is_named_as_id(name) or name_words(name)[0] in _WHO | _WHO_ID


def repeated_id(frame: pd.DataFrame, target: str, taken: Collection[str]) -> RepeatedId | None:
    """Return the id column whose values repeat, if there is one outside `taken`.

    A person's id comes before any other, and an id by name before one by its values alone.
    """
    frame = pd.DataFrame(frame, copy=False)  # Without attrs, which each column would copy.
    head, named, unnamed = frame.head(_ROWS_EXAMINED), [], []
    for name in (name for name in frame if name != target and name not in taken):
        if kind_of(head[name]) is not Kind.NOMINAL and not is_whole(head[name].dropna()):
            continue
        first, *rest = name_words(name)
        has_id_name = is_named_as_id(name) or first in _WHO_ID
        is_person = first in _WHO | _WHO_ID and set(rest) <= {"id", "no", "number", "code", "name"}
        n_ids, n_known = frame[name].nunique(), frame[name].count()
        if n_ids < (FEWEST_VALUES if is_person and has_id_name else FEWEST_IDS):
            continue
        if is_person or has_id_name:
            if n_known - n_ids >= max(3, LEAST_REPEATS * len(frame)):
                named.append((is_person, n_ids, name))
        elif n_known >= ROWS_PER_ID * n_ids and not is_named_as_time(name):
            unnamed.append((n_ids, name))
    if named:
        _, n_ids, name = max(named)
        return RepeatedId(name, n_ids)
    if unnamed:
        sample = _Sample(head)
        for n_ids, name in sorted(unnamed, reverse=True):
            if sample.identifies(name, target):
                return RepeatedId(name, n_ids)
    return None


class _Sample:
    """A table's first rows, with each column as codes in the order of its values."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._names = list(frame)
        self._is_number = np.array([kind_of(frame[name]) is Kind.NUMERIC for name in frame])
        pairs = zip(frame, self._is_number, strict=True)
        self._codes = np.array([pd.factorize(frame[n], sort=s)[0] for n, s in pairs], np.int32)
        shares = (np.bincount(codes + 1) / len(frame) for codes in self._codes)
        self._chance_to_differ = np.array([1 - each @ each for each in shares])

    def identifies(self, name: str, target: str) -> bool:
        """Return whether a column's value fixes the target, or two measurements.

        A band or a multiple of a number is fixed by it too, and does not count.
        """
        place = self._names.index(name)
        ids = self._codes[place]
        known = np.flatnonzero(ids >= 0)
        firsts = known[np.unique(ids[known], return_index=True)[1]]
        repeats = known[known != firsts[ids[known]]]
        repeats = repeats[:: len(repeats) // _PAIRS_EXAMINED + 1]
        is_fixed = np.all(self._codes[:, repeats] == self._codes[:, firsts[ids[repeats]]], axis=1)
        is_fixed &= self._chance_to_differ * len(repeats) >= _EXPECTED_DIFFERENCES
        n_measurements = 0
        for other in np.flatnonzero(is_fixed):
            own = self._codes[other, firsts]
            steps = np.diff(own)
            is_erratic = min(np.mean(steps > 0), np.mean(steps < 0)) >= 0.1
            if other == place or (self._is_number[place] and not is_erratic):
                continue
            if self._names[other] == target:
                return True
            n_measurements += bool(self._is_number[other] and own.max() >= len(firsts) / 4)
        return n_measurements >= 2


def n_duplicates(frame: pd.DataFrame, features: Sequence[str], target: str) -> int:
    """Return how many rows repeat another in the features and the target.

    It is 0 if they may be different cases that look alike. Such cases differ in their target now
    and then, are as common once the columns are shuffled, or often differ in just one column.
    """
    frame, n_rows = pd.DataFrame(frame, copy=False), len(frame)
    least, columns = max(3, LEAST_REPEATS * n_rows), []
    rows = np.zeros(n_rows, dtype=np.int64)
    for name in features:
        columns.append(pd.factorize(frame[name], use_na_sentinel=False)[0])
        rows = _combined(rows, columns[-1])
        if _n_repeats(rows) < least:
            return 0
    n_copies = _n_repeats(_combined(rows, pd.factorize(frame[target], use_na_sentinel=False)[0]))
    if n_copies < max(least, 0.98 * _n_repeats(rows)):
        return 0
    random, shuffled = np.random.default_rng(0), np.zeros(n_rows, dtype=np.int64)
    for codes in columns:
        shuffled = _combined(shuffled, random.permutation(codes))
    if _n_repeats(shuffled) > n_copies / 10:
        return 0
    is_doubled = n_copies >= _DOUBLED * n_rows
    return n_copies if is_doubled or _n_near_repeats(columns) < n_copies / 2 else 0


def _n_near_repeats(columns: list[np.ndarray]) -> int:
    """Return how many more rows repeat another when a column is ignored, summed over columns."""
    factors = np.random.default_rng(0).integers(2**62, size=len(columns))
    hashes = sum(codes * factor for codes, factor in zip(columns, factors, strict=True))
    without = (hashes - codes * factor for codes, factor in zip(columns, factors, strict=True))
    n_distinct = len(pd.unique(hashes))
    return sum(n_distinct - len(pd.unique(each)) for each in without)


def _combined(codes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return pd.factorize(codes * len(codes) + others)[0]


def _n_repeats(codes: np.ndarray) -> int:
    return len(codes) - 1 - int(codes.max(initial=-1))
