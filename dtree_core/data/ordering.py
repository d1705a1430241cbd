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
    """(n_features, n_rows) entries.

    Sorting integers is several times as fast as `argsort`, so each row's number is packed under
    the leading bits of its value. Values that share those bits are then put right.
    """
    order = np.empty(columns.shape, dtype=np.uint32)
    row_mask = np.uint64(2 ** columns.shape[1].bit_length() - 1)

    def sort(feature: int) -> None:
        values = frozen(columns[feature], np.float64)
        keys = np.empty(len(values), dtype=np.uint64)
        _pack(values, values.view(np.uint64), row_mask, keys)
        keys.sort()
        if not _write_entries(values, keys, row_mask, order[feature]):
            _write_entries(values, np.argsort(values).astype(np.uint64), row_mask, order[feature])

    in_threads(sort, range(len(columns)), worthwhile=columns.size >= THREADED_CELLS)
    return order


@kernel
def _pack(values: np.ndarray, bits: np.ndarray, row_mask: np.uint64, keys: np.ndarray) -> None:
    """Flipping a float's sign bit, or every bit of a negative one, makes it sort as an integer."""
    sign, every = np.uint64(1 << 63), ~np.uint64(0)
    for row in range(len(values)):
        key = ~bits[row] if values[row] < 0 else bits[row] | sign
        keys[row] = (every if np.isnan(values[row]) else key) & ~row_mask | np.uint64(row)


@kernel
def _write_entries(
    values: np.ndarray, keys: np.ndarray, row_mask: np.uint64, entries: np.ndarray
) -> bool:
    """False if the keys leave too much out of order to mend by insertion."""
    moves_left = 2 * len(keys)
    for i in range(len(keys)):
        row, slot, starts = keys[i] & row_mask, i, True
        while slot and keys[slot - 1] ^ keys[i] <= row_mask:
            before = values[entries[slot - 1] >> 1]
            if not before > values[row]:
                starts = before < values[row] or (np.isnan(values[row]) and not np.isnan(before))
                break
            entries[slot] = entries[slot - 1]
            slot, moves_left = slot - 1, moves_left - 1
        if moves_left < 0:
            return False
        entries[slot] = row << np.uint64(1) | np.uint64(starts)
    return True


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
