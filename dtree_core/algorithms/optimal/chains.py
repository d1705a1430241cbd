"""The tests that are searched, as chains.

A chain lists rows so that each of its tests passes a first stretch of them, as the entries of
`data.ordering` do. Rows that pass none of its tests are left out, so a rare level costs little.
A cut is a position in the entries: the chain's rows before it pass.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dtree_core.compiled import inlined, kernel
from dtree_core.data.dataset import Dataset
from dtree_core.data.ordering import row_of
from dtree_core.models.search_notes import MOST_GROUPED
from dtree_core.models.split import BLANK
from dtree_core.schema import Kind


class Test(NamedTuple):
    """It passes the known values from `low` to `high`, or else `levels`, which may list `BLANK`."""

    feature: int
    low: float = -np.inf
    high: float = np.inf
    levels: tuple[int, ...] | None = None

    def passes(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        values = columns[self.feature].take(rows)
        if self.levels is None:
            return (self.low <= values) & (values <= self.high)
        return np.isin(_codes(values), self.levels)


class Part(NamedTuple):
    """Some of the rows, and the chains that can divide them."""

    rows: np.ndarray
    entries: np.ndarray
    #: (n_chains, 3): where each starts and stops in `entries`, and its place among the `Source`s.
    chains: np.ndarray


class Source(NamedTuple):
    """What a chain is made of: a column, rising (1) or falling (-1), or (0) some of its levels."""

    feature: int
    direction: int
    #: None for the one level that the chain's rows have.
    levels: tuple[int, ...] | None = None

    def test(self, value: float) -> Test:
        """The test whose last passing row has this value."""
        if self.direction:
            ends = (-np.inf, value) if self.direction > 0 else (value, np.inf)
            return Test(self.feature, *ends)
        return Test(self.feature, levels=self.levels or (BLANK if np.isnan(value) else int(value),))


def chains_of(data: Dataset, weights: np.ndarray) -> tuple[Part, list[Source]]:
    """All the rows, with the chains in order of their best Gini gain."""
    pieces, sizes, sources = [np.empty(0, np.uint32)], [0], []
    for feature, order in enumerate(data.order()):
        is_nominal = data.schema.features[feature].kind is Kind.NOMINAL
        make = _level_chains if is_nominal else _number_chains
        for source, entries, lengths in make(feature, order, data.columns[feature], weights):
            pieces.append(entries)
            sizes += lengths
            sources += [source] * len(lengths)
    ends, entries = np.cumsum(sizes), np.concatenate(pieces)
    chains = np.column_stack([ends[:-1], ends[1:], np.arange(len(sources))])
    # Small whole numbers, so that sums of squares are exact whatever the order of the rows.
    coarse = np.ceil(weights / max(weights.sum() / 2**25, 1))
    promise = _purities(entries, chains, data.y, coarse, np.bincount(data.y, coarse))
    chains = chains[np.argsort(-promise, kind="stable")]
    return Part(np.arange(data.n_rows), entries, chains), sources


_Chains = Iterator[tuple[Source, np.ndarray, list[int]]]


def _number_chains(
    feature: int, order: np.ndarray, values: np.ndarray, weights: np.ndarray
) -> _Chains:
    """Blanks never pass, so the two directions put them on either side of each cut."""
    n_known = int(np.count_nonzero(~np.isnan(values)))
    rising = order[:n_known]
    falling = (rising >> 1 << 1 | np.roll(rising, -1) & 1)[::-1]
    if 0 < n_known < len(values):
        yield Source(feature, 1), rising, [n_known]
        yield Source(feature, -1), falling, [n_known]
    elif n_known and (cuts := 1 + np.flatnonzero(rising[1:] & 1)).size:
        lowest, highest = rising[: cuts[0]], rising[cuts[-1] :]
        if weights[lowest >> 1].sum() > weights[highest >> 1].sum():
            yield Source(feature, -1), falling[: -len(lowest)], [n_known - len(lowest)]
        else:
            yield Source(feature, 1), rising[: -len(highest)], [n_known - len(highest)]


def _level_chains(
    feature: int, order: np.ndarray, values: np.ndarray, weights: np.ndarray
) -> _Chains:
    codes = _codes(values)
    levels, counts = np.unique(codes, return_counts=True)
    if len(levels) > MOST_GROUPED:
        blanks_last = np.roll(counts, -int(levels[0] == BLANK))
        yield Source(feature, 0), order >> 1 << 1, blanks_last.tolist()
        return
    for size in range(1, len(levels)):
        for group in combinations(levels[1:].tolist(), size):
            inside = np.isin(codes, group)
            if weights[inside].sum() > weights[~inside].sum():
                inside, group = ~inside, tuple(np.setdiff1d(levels, group).tolist())
            entries = np.flatnonzero(inside).astype(np.uint32) << 1
            yield Source(feature, 0, group), entries, [len(entries)]


def _codes(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), BLANK, values).astype(np.int64)


@inlined
def is_cut(entries: np.ndarray, position: int, stop: int) -> bool:
    return position == stop or entries[np.uint64(position)] & 1 == 1


@kernel
def _purities(
    entries: np.ndarray, chains: np.ndarray, y: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    """For each chain, its best Gini gain plus a constant."""
    best, passed = np.zeros(len(chains)), np.zeros(len(totals))
    for chain in range(len(chains)):
        inside = outside = inside_squares = outside_squares = 0.0
        for k in range(len(totals)):
            passed[k] = 0
            outside += totals[k]
            outside_squares += totals[k] ** 2
        for i in range(chains[chain, 0], chains[chain, 1]):
            k, weight = y[row_of(entries[i])], weights[row_of(entries[i])]
            inside_squares += weight * (2 * passed[k] + weight)
            outside_squares -= weight * (2 * (totals[k] - passed[k]) - weight)
            passed[k] += weight
            inside, outside = inside + weight, outside - weight
            if outside > 0 and is_cut(entries, i + 1, chains[chain, 1]):
                best[chain] = max(best[chain], inside_squares / inside + outside_squares / outside)
    return best


def part_of(part: Part, chosen: np.ndarray, marks: np.ndarray) -> Part:
    """The rows under a mask. `marks` is room for a byte for each row of the table."""
    marks[part.rows] = chosen
    rows = part.rows[chosen]
    entries, chains = np.empty(len(part.entries) + 1, np.uint32), np.empty_like(part.chains)
    n_entries, n_chains = _keep(part.entries, part.chains, marks, len(rows), entries, chains)
    return Part(rows, entries[:n_entries], chains[:n_chains])


@kernel
def _keep(
    entries: np.ndarray,
    chains: np.ndarray,
    marks: np.ndarray,
    n_rows: int,
    kept: np.ndarray,
    kept_chains: np.ndarray,
) -> tuple[int, int]:
    one, n_kept, n_chains = np.uint64(1), np.uint64(0), 0
    for chain in range(len(chains)):
        start, starts = n_kept, np.uint64(0)
        source = entries[chains[chain, 0] : chains[chain, 1]]
        for i in range(len(source)):
            entry = np.uint64(source[i])
            keep = np.uint64(marks[entry >> one])
            kept[n_kept] = entry | starts
            starts = (starts | entry) & (keep ^ one)
            n_kept += keep
        if n_kept - start == n_rows:  # The last value's rows now pass no test.
            n_kept -= one
            while n_kept > start and not kept[n_kept] & 1:
                n_kept -= one
        if n_kept > start:
            kept_chains[n_chains, 0], kept_chains[n_chains, 1] = start, n_kept
            kept_chains[n_chains, 2] = chains[chain, 2]
            n_chains += 1
    return np.int64(n_kept), n_chains  # type: ignore[return-value]
