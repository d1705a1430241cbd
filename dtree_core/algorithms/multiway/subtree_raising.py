"""Error-based pruning in which a child's subtree may take its parent's place.

To judge that, the subtree is fed all the parent's rows. Those of its own that have no blank would
go where they went before, so each node keeps their weights, and only the others are sent down.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.arrays import with_room
from dtree_core.algorithms.integers import unsigned
from dtree_core.algorithms.multiway.mutable_tree import (
    FEATURE,
    FIRST_CHILD,
    FIRST_LEVEL,
    N_CHILDREN,
    MutableTree,
    Shape,
    Table,
)
from dtree_core.algorithms.multiway.rows import (
    Division,
    Rows,
    add_up,
    clear,
    divide,
    move,
    new_division,
    plan_division,
    present_rows,
    total_of,
)
from dtree_core.algorithms.multiway.scans import TOLERANCE
from dtree_core.compiled import inner, kernel
from dtree_core.models.tree import Stop
from dtree_core.pruning.error_based import MARGIN, added_errors
from dtree_core.work import checkpoint, stop_flag

#: The columns of the stack of waiting nodes. The stack of rows is unused from `_FREE` on.
_NODE, _START, _STOP, _FREE, _MAY_REGROW, _IS_DIVIDED = range(6)
#: A raised test that held less of its parent's rows may keep nothing of what was grown below it.
REGROW_BELOW = 0.95
#: Once the stack holds the table so many times, branches that share no row take their parent's
#: stretch. A chain would otherwise keep a copy for each level.
_MOST_COPIES = 12


class Raising(IntEnum):
    """Which child may be raised."""

    NONE = 0
    #: C4.5's: the last, on a tie.
    HEAVIEST_CHILD = 1
    #: C5.0's: the first, on a tie, of those that hold a tenth of the rows and have another test.
    HEAVIEST_BRANCH = 2


class Bound(NamedTuple):
    """The arguments of `added_errors`, and the weight below which siblings count as one leaf."""

    confidence: float
    deviate: float
    ceiling: float = 1.0
    light: float = 0.0


class _Tally(NamedTuple):
    #: (n_nodes, n_classes) weights of all the rows, and of those that have no blank.
    counts: np.ndarray
    settled: np.ndarray
    #: By row.
    has_blank: np.ndarray
    #: By class, as scratch.
    fed: np.ndarray
    pool: np.ndarray


def prune(
    tree: MutableTree,
    bound: Bound,
    raising: Raising,
    regrow: Callable[[int, Rows], None] | None = None,
) -> None:
    """A raised subtree is pruned again. It is first regrown, if there is a way and a need."""
    data, division = tree.data, new_division(tree.table)
    rows, bound = present_rows(data.weights), Bound(*map(float, bound))
    has_blank, by_class = np.isnan(data.columns).any(axis=0), np.empty((2, data.n_classes))
    counts = settled = np.zeros((0, data.n_classes))
    any_blank, n_rows, n_waiting = has_blank.any(), len(rows.positions), 1
    waiting = np.array([[0, 0, n_rows, n_rows, regrow is not None, False]], np.int64)
    rows = rows.with_room(3 * n_rows)
    while n_waiting:
        rows, waiting = rows.with_room(n_rows), with_room(waiting, tree.used[0])
        counts = with_room(counts, tree.used[0])
        settled = with_room(settled, tree.used[0]) if any_blank else counts
        n_waiting, n_rows, regrows = _prune(
            tree.shape, tree.table, rows, waiting, n_waiting, bound, raising.value,
            _Tally(counts, settled, has_blank, *by_class), division, stop_flag(),
        )  # fmt: skip
        checkpoint()
        if regrow and regrows:
            node, start, stop = waiting[n_waiting - 1, :_FREE]
            regrow(node, Rows(rows.positions[start:stop].copy(), rows.weights[start:stop].copy()))


@kernel
def _prune(
    shape: Shape,
    table: Table,
    rows: Rows,
    waiting: np.ndarray,
    n_waiting: int,
    bound: Bound,
    raising: int,
    tally: _Tally,
    division: Division,
    cancelled: np.ndarray,
) -> tuple[int, int, bool]:
    """Each node is met twice: to divide its rows, and to be judged once its children have been.

    It returns the nodes that still wait, the rows to allow for, and whether to regrow the top node.
    """
    links, errors, counts = shape.links, shape.errors, tally.counts
    while n_waiting and not cancelled[0]:
        top = waiting[n_waiting - 1]
        node, start, stop, free = top[_NODE], top[_START], top[_STOP], top[_FREE]
        first, n_children = links[node, FIRST_CHILD], links[node, N_CHILDREN]
        if not top[_IS_DIVIDED]:
            _count(shape, table, node, rows, start, stop, tally)
            errors[node] = _leaf_estimate(counts[node], table.factors, bound)
            if n_children and start == stop:
                links[node, N_CHILDREN], shape.stop[node] = 0, Stop.EMPTY.value
            if not links[node, N_CHILDREN]:
                n_waiting -= 1
                continue
            clear(division.known[:n_children])
            end = free + plan_division(shape, table, node, rows, start, stop, division)
            if end > len(rows.positions):
                return n_waiting, end, False
            divide(rows, start, stop, division, n_children, free)
            top[_IS_DIVIDED], at = True, free
            if end - free == stop - start and free > _MOST_COPIES * len(table.y):
                move(rows, free, end, start)
                at, end = start, free
            for branch in range(n_children):
                child = waiting[n_waiting]
                _enter(child, first + branch, at, division.starts, branch, end)
                child[_MAY_REGROW], child[_IS_DIVIDED] = top[_MAY_REGROW], False
                n_waiting += 1
            continue

        as_tree, as_branch = 0.0, np.inf
        clear(tally.pool)
        for child in range(first, first + n_children):
            if not _pool_if_light(counts[child], tally.pool, bound.light):
                as_tree += errors[child]
        as_tree += _leaf_estimate(tally.pool, table.factors, bound)
        raised = _candidate(links, counts, node, raising)
        if raised >= 0 and links[raised, N_CHILDREN]:  # Raising a leaf is the same as making one.
            as_branch, needed = _fed_estimate(
                shape, table, rows, waiting[n_waiting - 1 :], raised, bound, tally, division
            )
            if needed:
                return n_waiting, needed, False

        if errors[node] <= min(as_tree, as_branch) + MARGIN + TOLERANCE:
            links[node, N_CHILDREN], shape.stop[node] = 0, Stop.PRUNED.value
            n_waiting -= 1
        elif as_branch <= as_tree + MARGIN + TOLERANCE:
            for column in range(links.shape[1]):
                links[node, column] = links[raised, column]
            shape.cuts[node], top[_IS_DIVIDED] = shape.cuts[raised], False
            if (
                top[_MAY_REGROW]
                and total_of(counts[raised]) / total_of(counts[node]) < REGROW_BELOW
            ):
                top[_MAY_REGROW] = False
                return n_waiting, 0, True
        else:
            errors[node] = as_tree
            n_waiting -= 1
    return n_waiting, 0, False


@inner
def _enter(
    place: np.ndarray, node: int, at: int, starts: np.ndarray, branch: int, free: int
) -> None:
    place[_NODE], place[_FREE] = node, free
    place[_START], place[_STOP] = at + starts[branch], at + starts[branch + 1]


@inner
def _count(
    shape: Shape, table: Table, node: int, rows: Rows, start: int, stop: int, tally: _Tally
) -> None:
    """Where no row has a blank, `settled` is the same array as `counts`."""
    counts, settled, size = tally.fed, tally.settled[node], 0.0
    clear(counts)
    clear(settled)
    positions, weights = rows.positions[start:stop], rows.weights[start:stop]
    for i in range(len(positions)):
        k = unsigned(table.y[positions[i]])
        counts[k] += weights[i]
        settled[k] += weights[i] * (not tally.has_blank[positions[i]])
    for k in range(len(counts)):
        tally.counts[node, k] = counts[k]
        size += counts[k] / table.factors[k]
    shape.sizes[node] = size


@inner
def _candidate(links: np.ndarray, counts: np.ndarray, node: int, raising: int) -> int:
    """The child that might be raised, or -1."""
    first, best = links[node, FIRST_CHILD], -1
    heaviest = 0.1 * total_of(counts[node]) if raising == Raising.HEAVIEST_BRANCH else 0.0
    for child in range(first, first + links[node, N_CHILDREN]):
        weight = total_of(counts[child])
        if raising == Raising.HEAVIEST_CHILD and weight > heaviest - TOLERANCE:
            best, heaviest = child, max(weight, heaviest)
        same_number = links[node, FIRST_LEVEL] < 0 and links[child, FEATURE] == links[node, FEATURE]
        is_branch = raising == Raising.HEAVIEST_BRANCH and links[child, N_CHILDREN] > 0
        if (
            is_branch
            and not same_number
            and (weight >= heaviest if best < 0 else weight > heaviest)
        ):
            best, heaviest = child, weight
    return best


@inner
def _leaf_estimate(counts: np.ndarray, factors: np.ndarray, bound: Bound) -> float:
    """The confidence interval counts rows without their classes' factors."""
    best, weight, n_rows = 0, 0.0, 0.0
    for k in range(len(counts)):
        weight += counts[k]
        n_rows += counts[k] / factors[k]
        if counts[k] > counts[best]:
            best = k
    wrong_rows = max(n_rows - counts[best] / factors[best], 0.0)
    added = added_errors(n_rows, wrong_rows, bound.confidence, bound.deviate, bound.ceiling)
    return weight - counts[best] + added * (factors[1 - best] if len(counts) == 2 else 1.0)


@inner
def _pool_if_light(counts: np.ndarray, pool: np.ndarray, light: float) -> bool:
    if total_of(counts) >= light:
        return False
    for k in range(len(counts)):
        pool[k] += counts[k]
    return True


@inner
def _fed_estimate(
    shape: Shape,
    table: Table,
    rows: Rows,
    waiting: np.ndarray,
    raised: int,
    bound: Bound,
    tally: _Tally,
    division: Division,
) -> tuple[float, int]:
    """A child's estimated errors if it had all the rows of the first node of `waiting`.

    If there is too little room for rows, the second figure is how many to allow for.
    """
    links, factors, counts, pool = shape.links, table.factors, tally.fed, tally.pool
    parent, start, stop = waiting[0, _NODE], waiting[0, _START], waiting[0, _STOP]
    free, own = waiting[0, _FREE], raised - links[parent, FIRST_CHILD]
    if free + stop - start > len(rows.positions):
        return 0.0, free + stop - start
    plan_division(shape, table, parent, rows, start, stop, division)
    end = free
    for i in range(start, stop):
        row = rows.positions[i]
        rows.positions[end], rows.weights[end] = row, rows.weights[i]
        end += tally.has_blank[row] | (division.branch_of[row] != own)
    waiting[1, _NODE], waiting[1, _START], waiting[1, _STOP] = raised, free, end
    waiting[1, _FREE] = end

    total, top = 0.0, 1
    while top:
        node, start, stop = waiting[top, _NODE], waiting[top, _START], waiting[top, _STOP]
        free, first, n_children = (
            waiting[top, _FREE],
            links[node, FIRST_CHILD],
            links[node, N_CHILDREN],
        )
        top -= 1
        for branch in range(n_children):
            division.known[branch] = 0.0
            for k in range(len(counts)):
                division.known[branch] += tally.settled[first + branch, k] / factors[k]
        end = free + plan_division(shape, table, node, rows, start, stop, division)
        if end > len(rows.positions):
            return 0.0, end
        divide(rows, start, stop, division, n_children, free)
        clear(pool)
        for branch in range(n_children):
            child = first + branch
            start, stop = free + division.starts[branch], free + division.starts[branch + 1]
            for k in range(len(counts)):
                counts[k] = tally.settled[child, k]
            add_up(table.y, rows, start, stop, counts)
            if total_of(counts) == 0 or _pool_if_light(counts, pool, bound.light):
                continue
            if start == stop:
                total += shape.errors[child]
            elif links[child, N_CHILDREN]:
                top += 1
                _enter(waiting[top], child, free, division.starts, branch, end)
            else:
                total += _leaf_estimate(counts, factors, bound)
        total += _leaf_estimate(pool, factors, bound)
    return total, 0
