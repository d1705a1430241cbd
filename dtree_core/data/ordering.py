"""Columns sorted once, and kept sorted as a tree divides its rows.

A column's order is a list of uint32 entries, lowest value first and blanks last. An entry is
`row << 1 | starts`, where `starts` is 1 if its value differs from the previous entry's. A scan
thus finds every possible cut, and every category's run of rows, without reading a value.
"""

import numpy as np

from dtree_core.compiled import frozen, inner, kernel
from dtree_core.work import in_threads

#: Below this many cells, starting threads costs more than it saves.
THREADED_CELLS = 100_000


def sort_columns(columns: np.ndarray) -> np.ndarray:
    """(n_features, n_rows) entries."""
    order = np.empty(columns.shape, dtype=np.uint32)

    def sort(feature: int) -> None:
        values = columns[feature]
        blank = np.isnan(values)
        if blank.any():  # NumPy's vectorised sort gives way to a far slower one on NaN.
            known = np.flatnonzero(~blank)
            rows = np.concatenate([known[np.argsort(values[known])], np.flatnonzero(blank)])
        else:
            rows = np.argsort(values)
        _write_entries(frozen(values, np.float64), rows, order[feature])

    in_threads(sort, range(len(columns)), worthwhile=columns.size >= THREADED_CELLS)
    return order


@kernel
def _write_entries(values: np.ndarray, rows: np.ndarray, entries: np.ndarray) -> None:
    previous = -np.inf
    for i in range(len(rows)):
        value = values[rows[i]]
        starts = (value != previous) & (previous == previous)
        entries[i] = rows[i] << 1 | starts
        previous = value


def filter_order(order: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The order of a subset of distinct rows, renumbered by their position in `rows`."""
    position = np.full(order.shape[1], -1, dtype=np.int32)
    position[rows] = np.arange(len(rows))
    filtered = np.empty((len(order), len(rows)), dtype=np.uint32)
    _filter(order, position, filtered)
    return filtered


@kernel
def _filter(order: np.ndarray, position: np.ndarray, filtered: np.ndarray) -> None:
    for feature in range(len(order)):
        source, target = order[feature], filtered[feature]
        n_kept = starts = 0
        for i in range(len(source)):
            if n_kept == len(target):
                break
            starts |= source[i] & 1
            row = position[source[i] >> 1]
            target[n_kept] = row << 1 | starts
            n_kept += row >= 0
            starts &= row < 0


@inner
def row_of(entry: int) -> int:
    """Unsigned, which spares each lookup numba's test for a negative index."""
    return np.uint64(entry) >> np.uint64(1)  # type: ignore[return-value]


@inner
def count_blanks(entries: np.ndarray, values: np.ndarray) -> int:
    n_known = len(entries)
    while n_known > 0 and np.isnan(values[row_of(entries[n_known - 1])]):
        n_known -= 1
    return len(entries) - n_known


@inner
def partition(entries: np.ndarray, goes_left: np.ndarray, spare: np.ndarray) -> None:
    """Move the left rows to the front, keeping both sides sorted.

    Each entry is written to both sides and only one side advances, because a branch here would
    be mispredicted half the time. A side inherits the `starts` bits of the entries that it skips.
    """
    one = np.uint64(1)
    n_left = n_right = left_starts = right_starts = np.uint64(0)
    for i in range(len(entries)):
        entry = np.uint64(entries[i])
        left = np.uint64(goes_left[entry >> one])
        right = left ^ one
        entries[n_left] = entry | left_starts
        spare[n_right] = entry | right_starts
        left_starts = (left_starts | entry) & right
        right_starts = (right_starts | entry) & left
        n_left += left
        n_right += right
    tail = entries[n_left:]
    for i in range(len(tail)):
        tail[i] = spare[i]
