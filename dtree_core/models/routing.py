"""The one router. Predictions, paths and a node's rows all come from here."""

from typing import NamedTuple

import numpy as np

from dtree_core.compiled import inlined, inner, kernel
from dtree_core.models.split import BLANK
from dtree_core.work import in_threads


class Routes(NamedTuple):
    """A tree's shape and splits as flat arrays. Nodes are breadth first, so siblings adjoin."""

    #: (n_nodes + 1,) int32. A node's children are `child_start[node]:child_start[node + 1]`.
    child_start: np.ndarray
    #: (n_nodes,) int32, and -1 on a leaf.
    feature: np.ndarray
    #: (n_nodes,) bool: whether the node's keys are levels rather than upper ends of intervals.
    by_level: np.ndarray
    #: (n_nodes + 1,) int32. A node's part of `keys` and `branch_of`, as in `Split`.
    key_start: np.ndarray
    keys: np.ndarray
    branch_of: np.ndarray
    #: (n_nodes,) float64: the share of a blank at the node's parent that comes to this node.
    blank_share: np.ndarray


#: The rows that descend together, and those that one thread takes at a time.
_BLOCK, _PART = 256, 65_536
ROUTE_TYPES = (np.int32, np.int32, np.bool_, np.int32, np.float64, np.int32, np.float64)


@inner
def branch_taken(routes: Routes, node: int, value: float) -> int:
    if np.isnan(value):
        return BLANK
    low, high = routes.key_start[node], routes.key_start[node + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        above = value > routes.keys[middle]
        low, high = (middle + 1, high) if above else (low, middle)
    if routes.by_level[node] and routes.keys[low] != value:
        return BLANK
    return routes.branch_of[low]


@kernel
def route(routes: Routes, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every arrival at a leaf, as (row, leaf, share of the row), in order of row then branch.

    A row arrives once, whole, unless it meets a split that shares out its blank.
    """
    n_rows, n_nodes = columns.shape[1], len(routes.feature)
    waiting, waiting_share = np.empty(n_nodes, np.int32), np.empty(n_nodes)
    capacity = n_rows
    while True:
        rows, leaves = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
        shares = np.empty(capacity)
        needed = _walk(routes, columns, 0, n_rows, waiting, waiting_share, rows, leaves, shares)
        if needed <= capacity:
            return rows, leaves, shares
        capacity = needed


@kernel
def blend(routes: Routes, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the sum over its arrivals of share × the leaf's row of `values`.

    It holds one row's arrivals at a time: with many blanks, each row reaches most of the leaves.
    """
    n_nodes = len(routes.feature)
    waiting, waiting_share = np.empty(n_nodes, np.int32), np.empty(n_nodes)
    rows, leaves = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    shares, blended = np.empty(n_nodes), np.zeros((columns.shape[1], values.shape[1]))
    for row in range(len(blended)):
        n = _walk(routes, columns, row, row + 1, waiting, waiting_share, rows, leaves, shares)
        for i in range(n):
            leaf, share = leaves[i], shares[i]
            for k in range(values.shape[1]):
                blended[row, k] += share * values[leaf, k]
    return blended


@inner
def _walk(
    routes: Routes,
    columns: np.ndarray,
    start: int,
    stop: int,
    waiting: np.ndarray,
    waiting_share: np.ndarray,
    rows: np.ndarray,
    leaves: np.ndarray,
    shares: np.ndarray,
) -> int:
    """Record as many arrivals of these rows as fit, and return how many there are."""
    n_arrivals = 0
    for row in range(start, stop):
        node, share, n_waiting = 0, 1.0, 0
        while True:
            feature = routes.feature[node]
            if feature >= 0:
                first = routes.child_start[node]
                branch = branch_taken(routes, node, columns[feature, row])
                if branch != BLANK:
                    node = first + branch
                    continue
                for child in range(routes.child_start[node + 1] - 1, first - 1, -1):
                    if routes.blank_share[child] > 0:
                        waiting[n_waiting] = child
                        waiting_share[n_waiting] = share * routes.blank_share[child]
                        n_waiting += 1
            else:
                if n_arrivals < len(rows):
                    rows[n_arrivals], leaves[n_arrivals], shares[n_arrivals] = row, node, share
                n_arrivals += 1
            if n_waiting == 0:
                break
            n_waiting -= 1
            node, share = waiting[n_waiting], waiting_share[n_waiting]
    return n_arrivals


def route_whole(routes: Routes, columns: np.ndarray) -> np.ndarray:
    """Each row's leaf, in a tree that shares out no blank."""
    at = np.zeros(columns.shape[1], np.int32)
    if routes.feature[0] < 0:
        return at
    cuts = _plain_cuts(routes)

    def descend(start: int) -> None:
        _descend(
            routes, cuts, columns, start, at[start : start + _PART], np.empty(_BLOCK, np.uint64)
        )

    in_threads(descend, range(0, len(at), _PART))
    return at


def _plain_cuts(routes: Routes) -> np.ndarray:
    """For each node, the cut that parts its first child from its second, or else NaN."""
    nodes = np.flatnonzero((np.diff(routes.key_start) == 2) & ~routes.by_level)
    keys = routes.key_start[nodes]
    in_order = (routes.branch_of[keys] == 0) & (routes.branch_of[keys + 1] == 1)
    cuts = np.full(len(routes.feature), np.nan)
    cuts[nodes[in_order]] = routes.keys[keys[in_order]]
    return cuts


@kernel
def _descend(
    routes: Routes,
    cuts: np.ndarray,
    columns: np.ndarray,
    first_row: int,
    at: np.ndarray,
    moving: np.ndarray,
) -> None:
    """A block of rows descends one level at a time, so that their memory reads overlap."""
    for start in range(0, len(at), _BLOCK):
        n_moving = min(_BLOCK, len(at) - start)
        for i in range(n_moving):
            moving[i] = start + i
        while n_moving:
            n_left = 0
            for i in range(n_moving):
                row = moving[i]
                node = np.uint64(at[row])
                value = columns[np.uint64(routes.feature[node]), np.uint64(first_row) + row]
                if np.isnan(value - cuts[node]):
                    child = _next_node(routes, at[row], value)
                else:
                    child = routes.child_start[node] + (value > cuts[node])
                at[row], moving[n_left] = child, row
                n_left += routes.feature[np.uint64(child)] >= 0
            n_moving = n_left


@inlined
def _next_node(routes: Routes, node: int, value: float) -> int:
    first, branch = routes.child_start[node], branch_taken(routes, node, value)
    if branch != BLANK:
        return first + branch
    while routes.blank_share[first] == 0:
        first += 1
    return first
