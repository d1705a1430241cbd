"""Growing the branches of one tree on several threads.

Branches hold separate stretches of the sorted columns, so they can grow at the same time, and in
any order. A thread takes the largest branch that waits. It grows a small one to its leaves, and
splits a large one once, which leaves two more for whoever is free.
"""

from collections.abc import Callable
from threading import Condition
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.arrays import with_room
from dtree_core.algorithms.cart.adjusted_gain import room_for_chance
from dtree_core.algorithms.cart.constraints import constraints_for
from dtree_core.algorithms.cart.growth import KEY, NODE, Limits, Work, grow
from dtree_core.algorithms.cart.medians import in_target_order, room_for_medians
from dtree_core.algorithms.cart.scans import VARIANCE, Target
from dtree_core.algorithms.cart.subsets import room_for_groups
from dtree_core.data.dataset import Dataset
from dtree_core.data.ordering import THREADED_CELLS, mark_rows, rows_of
from dtree_core.schema import Kind
from dtree_core.work import checkpoint, in_threads, n_threads, stop_flag

#: A branch is small if it has less than this part of one thread's share of the rows.
_SMALL = 1 / 4


class Branch(NamedTuple):
    n_rows: int
    start: int
    depth: int


class Part(NamedTuple):
    """Some of a tree's nodes, their keys, and the branches below them that have yet to grow."""

    nodes: np.ndarray
    keys: np.ndarray
    rest: list[Branch]


def grow_nodes(
    data: Dataset,
    criterion: str,
    target: Target,
    limits: Limits,
    repeats: np.ndarray,
    monotone: tuple[int, ...] = (),
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the nodes breadth first, their keys, and the rows that the nodes are stretches of."""
    features, order = data.schema.features, data.order()
    if target.marked:
        mark_rows(order, data.y)
    nominal = np.array([column.kind is Kind.NOMINAL for column in features])
    has_blanks = np.isnan(data.columns[np.arange(len(features)), rows_of(order[:, -1])])
    n_sums = 1 if target.criterion == VARIANCE else data.n_classes
    n_levels = min(max(len(column.levels) for column in features), data.n_rows)
    by_target = in_target_order(data.y) if criterion == "absolute_error" else None
    constraints = None
    if monotone or criterion in ("absolute_error", "poisson"):
        directions = np.array(monotone or [0] * len(features))
        constraints = constraints_for(data.y, directions, poisson=criterion == "poisson")
    # Under a limit on the leaves, each split depends on the gains in all the other branches.
    threads = n_threads() if order.size >= THREADED_CELLS and not limits.max_leaves else 1
    small = max(_SMALL * data.n_rows / threads, THREADED_CELLS / len(features))

    def grow_branch(branch: Branch) -> Part:
        work = Work(
            columns=data.columns,
            nominal=nominal,
            has_blanks=has_blanks,
            order=order,
            totals=np.empty(n_sums),
            left=np.empty(n_sums),
            goes_left=np.empty(data.n_rows, dtype=np.uint8),
            spare=np.empty(branch.n_rows, dtype=np.uint32),
            stop=stop_flag(),
            chance=room_for_chance(repeats, n_levels if len(repeats) else 0, n_sums),
        )
        groups = room_for_groups(n_levels, n_sums)
        medians = None if by_target is None else room_for_medians(by_target)
        once = threads > 1 and branch.n_rows > small
        nodes, keys, queue = _room_for(branch, limits, once)
        counts = np.array([1, 0, 0, 0], dtype=np.int64)
        while not grow(
            work, target, limits, groups, medians, constraints, nodes, keys, queue, counts, once
        ):
            keys = with_room(keys, len(keys) + 1)
        checkpoint()
        rest = nodes[counts[1] : counts[0]][["start", "stop", "depth"]].tolist()
        branches = [Branch(stop - start, start, depth) for start, stop, depth in rest]
        return Part(nodes[: counts[1]], keys[: counts[2]], branches)

    parts = _share_out(grow_branch, Branch(data.n_rows, 0, 0), threads)
    return *_joined(parts), rows_of(order[0])


def _room_for(branch: Branch, limits: Limits, once: bool) -> tuple[np.ndarray, ...]:
    """Allocate nodes, keys and a queue for the most leaves.

    What stays untouched takes no memory.
    """
    depth = 1 if once else min(limits.max_depth - branch.depth, 31)
    n_leaves = min(branch.n_rows, 2**depth, limits.max_leaves or branch.n_rows)
    nodes = np.zeros(2 * n_leaves, NODE)
    nodes[0].start, nodes[0].stop = branch.start, branch.start + branch.n_rows
    nodes[0].depth = branch.depth
    return nodes, np.zeros(2 * n_leaves + 1024, KEY), np.empty(n_leaves, np.int64)


def _share_out(grow_branch: Callable[[Branch], Part], root: Branch, threads: int) -> list[Part]:
    waiting, growing, parts, turn = [root], set[Branch](), [], Condition()

    def take_branches(_: int) -> None:
        while True:
            with turn:
                turn.wait_for(lambda: waiting or not growing)
                if not waiting:
                    return
                waiting.remove(branch := max(waiting))
                growing.add(branch)
            rest = []
            try:
                parts.append(part := grow_branch(branch))
                rest = part.rest
            finally:  # After a cancel too, or the other threads would wait for ever.
                with turn:
                    waiting.extend(rest)
                    growing.remove(branch)
                    turn.notify_all()

    in_threads(take_branches, range(threads))
    return parts


def _joined(parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
    n_keys = 0
    for part in parts:
        part.nodes["first_key"] += n_keys
        n_keys += len(part.keys)
    # As bytes, since NumPy copies records field by field.
    nodes = np.concatenate([part.nodes.view(np.uint8) for part in parts]).view(NODE)
    keys = np.concatenate([part.keys.view(np.uint8) for part in parts]).view(KEY)
    # Nodes of one depth hold stretches of rows that run from left to right.
    return nodes.take(np.argsort(nodes["depth"].astype(np.int64) << 32 | nodes["start"])), keys
