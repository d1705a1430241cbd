"""The rows at the nodes that wait, and how a node's test shares them out."""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.arrays import with_room
from dtree_core.algorithms.integers import signed, unsigned
from dtree_core.algorithms.multiway.mutable_tree import (
    FEATURE,
    FIRST_LEVEL,
    N_CHILDREN,
    Shape,
    Table,
)
from dtree_core.compiled import inner
from dtree_core.models.split import BLANK


class Rows(NamedTuple):
    """A stack, of which each node has a stretch: its rows, and how much of each is there."""

    positions: np.ndarray
    weights: np.ndarray

    def with_room(self, size: int) -> "Rows":
        return Rows(with_room(self.positions, size), with_room(self.weights, size))


def present_rows(weights: np.ndarray) -> Rows:
    """Those that weigh anything."""
    positions = np.flatnonzero(weights > 0)
    return Rows(positions.astype(np.uint32), weights[positions])


class Division(NamedTuple):
    """Where the rows of one node go."""

    #: The branch of each of the table's rows that is at the node, or `BLANK`.
    branch_of: np.ndarray
    #: By branch: the weight of its rows that are not blank, where its rows start, and scratch.
    known: np.ndarray
    starts: np.ndarray
    filled: np.ndarray


def new_division(table: Table) -> Division:
    size = max(table.n_levels.max(initial=0), 2) + 1
    branch_of = np.empty(len(table.y), np.int32)
    return Division(branch_of, np.zeros(size), np.zeros(size, np.int64), np.zeros(size, np.int64))


@inner
def plan_division(
    shape: Shape, table: Table, node: int, rows: Rows, start: int, stop: int, division: Division
) -> int:
    """Find each row's branch, and return how many rows the branches will have in all.

    A blank enters every branch that has known rows. `division.known` is added to, and only if
    there are blanks: the caller first clears it, or enters rows that are not on the stack.
    """
    branch_of, known, starts, filled = division
    values, cut = table.columns[shape.links[node, FEATURE]], shape.cuts[node]
    n_branches, first_level = shape.links[node, N_CHILDREN], shape.links[node, FIRST_LEVEL]
    positions, weights = rows.positions[start:stop], rows.weights[start:stop]
    n_levels = table.n_levels[shape.links[node, FEATURE]]
    n_listed = shape.level_branches[first_level] if first_level >= 0 else 0
    listing = shape.level_branches[first_level + 1 :]
    for branch in range(n_branches):
        filled[branch] = 0
    n_blanks = 0
    for row in positions:
        value = values[row]
        if np.isnan(value):
            branch_of[row] = BLANK
            n_blanks += 1
        else:
            if first_level < 0:
                own = np.int32(value > cut)
            elif n_listed == n_levels:
                own = listing[int(value)]
            else:
                own = np.int32(_listed_branch(listing, n_listed, int(value), n_branches - 1))
            branch_of[row] = own
            filled[own] += 1
    any_known = False
    if n_blanks:
        for i in range(len(positions)):
            row = positions[i]
            if branch_of[row] != BLANK:
                known[branch_of[row]] += weights[i] / table.factors[table.y[row]]
        for branch in range(n_branches):
            any_known |= known[branch] > 0
    for branch in range(n_branches):
        if not any_known:  # Only after raising can a node hold blanks alone.
            known[branch] = 1.0
        starts[branch + 1] = starts[branch] + filled[branch] + n_blanks * (known[branch] > 0)
    return starts[n_branches]


@inner
def _listed_branch(listing: np.ndarray, n_listed: int, level: int, otherwise: int) -> int:
    """Return a level's branch in a partial listing (see `Shape`), by bisection."""
    low, high = signed(0), n_listed - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if level > listing[n_listed + middle] else (low, middle)
    return listing[low] if listing[n_listed + low] == level else otherwise


@inner
def divide(rows: Rows, start: int, stop: int, division: Division, n_branches: int, at: int) -> None:
    """Write each branch's rows from `at` on. A blank's shares follow the known weights."""
    branch_of, known, starts, filled = division
    positions, weights = rows.positions[start:stop], rows.weights[start:stop]
    total = 0.0
    for branch in range(n_branches):
        filled[branch] = at + starts[branch]
        total += known[branch]
    for i in range(len(positions)):
        row, own = positions[i], branch_of[positions[i]]
        if own != BLANK:
            slot = unsigned(filled[unsigned(own)])
            rows.positions[slot], rows.weights[slot] = row, weights[i]
            filled[unsigned(own)] += 1
            continue
        for branch in range(n_branches):
            if known[branch] > 0:
                rows.positions[filled[branch]] = row
                rows.weights[filled[branch]] = weights[i] * known[branch] / total
                filled[branch] += 1


@inner
def move(rows: Rows, start: int, stop: int, to: int) -> None:
    """Copy a stretch to a lower place."""
    positions, weights = rows.positions[to:], rows.weights[to:]
    for i in range(unsigned(stop - start)):
        positions[i] = rows.positions[unsigned(start) + unsigned(i)]
        weights[i] = rows.weights[unsigned(start) + unsigned(i)]


@inner
def add_up(y: np.ndarray, rows: Rows, start: int, stop: int, counts: np.ndarray) -> None:
    """Add these rows to the weights by class."""
    positions, weights = rows.positions[start:stop], rows.weights[start:stop]
    for i in range(len(positions)):
        counts[unsigned(y[positions[i]])] += weights[i]


@inner
def clear(array: np.ndarray) -> None:
    for i in range(len(array)):
        array[i] = 0


@inner
def total_of(amounts: np.ndarray) -> float:
    total = 0.0
    for amount in amounts:
        total += amount
    return total
