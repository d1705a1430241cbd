"""CART's growth loop. A node is a stretch `start:stop` of every column's sorted entries.

A column that is constant in a node is of no use below it, and is no longer divided: its stretch
may hold other nodes' rows. The first column always holds the node's own.
"""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.cart.adjusted_gain import Chance, pool, share_and_pooling, unpool
from dtree_core.algorithms.cart.constraints import (
    Bounds,
    Constraints,
    best_allowed_cut,
    best_poisson_subset,
    bounds_at,
    hand_down,
    mean_of,
    with_poisson_risk,
)
from dtree_core.algorithms.cart.medians import (
    Medians,
    best_median_cut,
    best_median_subset,
    median_of,
    rank_node,
)
from dtree_core.algorithms.cart.scans import (
    MISCLASSIFICATION,
    TOLERANCE,
    Summary,
    Target,
    best_cut,
    summarise,
    weight_of,
)
from dtree_core.algorithms.cart.subsets import Groups, best_subset
from dtree_core.compiled import inner, kernel
from dtree_core.data.ordering import last_run, partition, row_of
from dtree_core.models.tree import Stop

# As `np.record`, whose fields are attributes in plain Python too.
NODE = np.dtype(
    (
        np.record,
        [
            ("gain", np.float64),
            ("adjusted_gain", np.float64),  # What the column was chosen by.
            ("start", np.int32),
            ("stop", np.int32),
            ("depth", np.int32),
            ("feature", np.int32),
            ("cut", np.int32),  # Known rows on the left, in a split by intervals.
            ("n_blanks", np.int32),
            ("first_key", np.int32),
            ("n_keys", np.int32),
            ("by_level", np.bool_),
            ("blanks_left", np.bool_),
            ("reason", np.uint8),
        ],
    ),
    align=True,
)

#: A level and its branch, or the two values on either side of a cut, or one key for "known".
KEY = np.dtype((np.record, [("value", np.float64), ("branch", np.int32)]), align=True)


class Limits(NamedTuple):
    max_depth: int
    min_split: int
    min_leaf: int
    #: 0 for no limit. With a limit, the split with the highest gain is always made next.
    max_leaves: int
    min_gain: float


class Work(NamedTuple):
    """The arrays that growing a branch reads or overwrites."""

    columns: np.ndarray
    nominal: np.ndarray
    has_blanks: np.ndarray
    order: np.ndarray
    totals: np.ndarray
    left: np.ndarray
    goes_left: np.ndarray
    spare: np.ndarray
    stop: np.ndarray
    chance: Chance


@kernel
def grow(
    work: Work,
    target: Target,
    limits: Limits,
    groups: Groups,
    medians: Medians | None,
    constraints: Constraints | None,
    nodes: np.ndarray,
    keys: np.ndarray,
    queue: np.ndarray,
    counts: np.ndarray,
    once: bool,
) -> bool:
    """Grow from the nodes made so far. False means: call again with more room in `keys`.

    `queue` holds the nodes whose split is found but not yet made. `counts` holds how many nodes
    are made and examined, and how much of `keys` and `queue` is in use. Absolute error needs
    `medians` and `constraints`; Poisson deviance and monotone columns need the latter. What lies
    under a lone test for None is not even compiled without them. With `once`, only the first node
    is split, and its children are left unexamined.
    """
    n_nodes, n_examined, n_keys, n_queued = counts[0], counts[1], counts[2], counts[3]
    best_first = limits.max_leaves > 0
    finished = False
    while n_keys + len(groups.key) + 2 <= len(keys):
        if n_examined < (1 if once else n_nodes):
            node = nodes[n_examined]
            node.reason = _examine(
                work, target, limits, groups, medians, constraints, node, keys[n_keys:]
            )
            if node.reason == Stop.MAX_LEAVES.value:
                node.first_key = n_keys
                n_keys += node.n_keys
                _push(queue, n_queued, n_examined, nodes, best_first)
                n_queued += 1
            n_examined += 1
        elif n_queued and not work.stop[0] and (n_nodes + 1) // 2 != limits.max_leaves:
            n_queued -= 1
            node = nodes[_pop(queue, n_queued, nodes, best_first)]
            middle = node.start + _divide(work, target, limits, node, keys[node.first_key :])
            if medians is not None:
                partition(medians.by_target[node.start : node.stop], work.goes_left, work.spare)
            if constraints is not None:
                _bound_children(work, target, medians, constraints, node, middle)
            node.reason = Stop.NOT_A_LEAF.value
            left, right = nodes[n_nodes], nodes[n_nodes + 1]
            left.start, left.stop, right.start, right.stop = node.start, middle, middle, node.stop
            left.depth = right.depth = node.depth + 1
            n_nodes += 2
        else:
            finished = True
            break
    counts[0], counts[1], counts[2], counts[3] = n_nodes, n_examined, n_keys, n_queued
    return finished


@inner
def _examine(
    work: Work,
    target: Target,
    limits: Limits,
    groups: Groups,
    medians: Medians | None,
    constraints: Constraints | None,
    node: np.record,
    keys: np.ndarray,
) -> int:
    """Find a node's best split, and return why it is a leaf for now."""
    summary = summarise(work.order[0][node.start : node.stop], target, work.totals)
    if summary.pure:
        return Stop.PURE.value
    if node.depth >= limits.max_depth:
        return Stop.MAX_DEPTH.value
    if node.stop - node.start < limits.min_split:
        return Stop.TOO_FEW_ROWS.value

    if medians is not None:
        summary = rank_node(medians.by_target[node.start : node.stop], target, summary, medians)
    if constraints is not None:  # noqa: SIM102
        if constraints.poisson:
            summary = with_poisson_risk(work.order[0][node.start : node.stop], target, summary)
    tolerance = TOLERANCE * summary.risk
    bar, best = -1.0 - summary.risk, -1
    could_split = could_gain = False
    for feature in range(len(work.order)):
        entries, values = work.order[feature][node.start : node.stop], work.columns[feature]
        n_last = last_run(entries)
        if n_last == len(entries):
            continue
        ends_blank = work.has_blanks[feature] and np.isnan(values[row_of(entries[-1])])
        n_blanks = n_last if ends_blank else 0
        cut, blanks_left = 0, False
        min_leaf, totals, left = limits.min_leaf, work.totals, work.left
        if work.nominal[feature]:
            chance, has_blanks = work.chance, n_blanks > 0
            room = chance.groups if len(chance.repeats) else groups
            gain, found = _search_levels(
                entries, has_blanks, min_leaf, target, summary, bar, work, room, medians,
                constraints, node,
            )  # fmt: skip
            adjusted = gain
            if found and len(chance.repeats):  # Adjusting only lowers a gain: losers are spared it.
                could_split, could_gain = True, could_gain or gain > tolerance
                share, fewest = share_and_pooling(entries, target, summary, totals, chance)
                adjusted = gain * share
                found = share > 0 and adjusted > bar
                if found and fewest:
                    pool(entries, fewest, chance)
                    gain, found = _search_levels(
                        chance.entries[: len(entries)], has_blanks, min_leaf, target, summary,
                        bar / share, work, room, medians, constraints, node,
                    )  # fmt: skip
                    adjusted = min(adjusted, gain * share)
                if found:
                    unpool(entries, fewest, chance, groups)
        else:
            if constraints is None:
                gain, cut, blanks_left = best_cut(
                    entries, n_blanks, min_leaf, target, summary, bar, totals, left
                )
            else:
                gain, cut, blanks_left = _search_cuts(
                    entries, n_blanks, min_leaf, target, summary, bar, work, medians,
                    constraints.poisson, bounds_at(constraints, feature, node.start),
                )  # fmt: skip
            adjusted, found = gain, cut > 0
        if found:
            best, bar, node.adjusted_gain = feature, adjusted + tolerance, adjusted
            node.gain, node.cut, node.n_blanks, node.blanks_left = gain, cut, n_blanks, blanks_left

    if best < 0:
        return Stop.CHANCE_GAIN.value if could_split else Stop.NO_SPLIT.value
    if node.gain <= tolerance:
        node.gain = 0.0
    # Splits with no gain are made, so that XOR is learnt. Under misclassification error most
    # splits have none, and making them would peel off the rows one at a time.
    if target.criterion == MISCLASSIFICATION and node.gain == 0:
        return Stop.CHANCE_GAIN.value if could_gain else Stop.NO_GAIN.value
    if limits.min_gain > 0 and node.gain + tolerance < limits.min_gain:
        return Stop.SMALL_GAIN.value
    node.feature, node.by_level = best, work.nominal[best]
    _write_keys(work.order[best][node.start : node.stop], work.columns[best], groups, node, keys)
    return Stop.MAX_LEAVES.value


@inner
def _search_cuts(
    entries: np.ndarray,
    n_blanks: int,
    min_leaf: int,
    target: Target,
    summary: Summary,
    bar: float,
    work: Work,
    medians: Medians | None,
    poisson: bool,
    bounds: Bounds,
) -> tuple[float, int, bool]:
    if medians is not None:
        return best_median_cut(entries, n_blanks, min_leaf, target, summary, bar, medians, bounds)
    totals, left = work.totals, work.left
    if poisson or bounds.direction:
        return best_allowed_cut(
            entries, n_blanks, min_leaf, target, summary, bar, totals, left, poisson, bounds
        )
    return best_cut(entries, n_blanks, min_leaf, target, summary, bar, totals, left)


@inner
def _bound_children(
    work: Work,
    target: Target,
    medians: Medians | None,
    constraints: Constraints,
    node: np.record,
    middle: int,
) -> None:
    """Bound the children of a node whose rows have just been divided."""
    is_cut = not node.by_level and node.n_keys == 2
    direction, midpoint = constraints.directions[node.feature] if is_cut else 0, 0.0
    if direction:
        left, right = slice(node.start, middle), slice(middle, node.stop)
        if medians is None:
            rows = work.order[0]
            midpoint = (mean_of(rows[left], target) + mean_of(rows[right], target)) / 2
        else:
            rows = medians.by_target
            midpoint = (median_of(rows[left], target) + median_of(rows[right], target)) / 2
    hand_down(constraints, node.start, middle, direction, midpoint)


@inner
def _search_levels(
    entries: np.ndarray,
    has_blanks: bool,
    min_leaf: int,
    target: Target,
    summary: Summary,
    bar: float,
    work: Work,
    groups: Groups,
    medians: Medians | None,
    constraints: Constraints | None,
    node: np.record,
) -> tuple[float, bool]:
    if constraints is not None:  # noqa: SIM102
        if constraints.poisson:
            return best_poisson_subset(entries, min_leaf, target, summary, bar, groups)
    if medians is None:
        return best_subset(
            entries, has_blanks, min_leaf, target, summary, bar, work.totals, work.left, groups
        )
    by_target = medians.by_target[node.start : node.stop]
    return best_median_subset(entries, by_target, min_leaf, target, summary, bar, groups, medians)


@inner
def _write_keys(
    entries: np.ndarray, values: np.ndarray, groups: Groups, node: np.record, keys: np.ndarray
) -> None:
    n_known = len(entries) - node.n_blanks
    if node.by_level:
        n_levels = 0
        for i in range(n_known):
            if entries[i] & 1 or i == 0:
                keys[n_levels].value = values[row_of(entries[i])]
                keys[n_levels].branch = 1 - groups.with_first[n_levels]
                n_levels += 1
        node.n_keys = n_levels
        node.blanks_left = n_known < len(entries) and groups.with_first[n_levels] == 1
        return
    if node.cut == n_known:
        node.n_keys = 1
        keys[0].value, keys[0].branch = np.inf, 0
        return
    node.n_keys = 2
    for branch in range(2):
        keys[branch].value = values[row_of(entries[node.cut - 1 + branch])]
        keys[branch].branch = branch


@inner
def _divide(work: Work, target: Target, limits: Limits, node: np.record, keys: np.ndarray) -> int:
    """Make a node's split, and return the number of rows on its left."""
    entries = work.order[node.feature][node.start : node.stop]
    n_known = len(entries) - node.n_blanks
    in_order = not node.by_level and not (node.n_blanks and node.blanks_left)
    n_left, left_excess, level = 0, 0.0, 0
    for i in range(len(entries)):
        if i >= n_known:
            left = node.blanks_left
        elif node.by_level:
            level += i > 0 and entries[i] & 1 == 1
            left = keys[level].branch == 0
        else:
            left = i < node.cut
        row = row_of(entries[i])
        work.goes_left[row] = left
        n_left += left
        left_excess += weight_of(target, row) if left else -weight_of(target, row)
    if n_known == len(entries):  # No blank was seen here: later ones follow the heavier side.
        node.blanks_left = left_excess > TOLERANCE * target.least_weight

    # Children that cannot split need only their rows, which the first column gives.
    last = (
        node.depth + 1 >= limits.max_depth or max(n_left, len(entries) - n_left) < limits.min_split
    )
    for feature in range(1 if last else len(work.order)):
        column = work.order[feature][node.start : node.stop]
        is_divided = feature == node.feature and in_order
        if not is_divided and (feature == 0 or last_run(column) < len(column)):
            partition(column, work.goes_left, work.spare)
    return n_left


@inner
def _precedes(nodes: np.ndarray, one: int, other: int) -> bool:
    difference = nodes[one].gain - nodes[other].gain
    tied = abs(difference) <= TOLERANCE * abs(nodes[one].gain)
    return one < other if tied else difference > 0


@inner
def _push(queue: np.ndarray, size: int, node: int, nodes: np.ndarray, as_heap: bool) -> None:
    """The queue is a heap by gain, or else a stack, which keeps a branch's rows in the cache."""
    slot = size
    while as_heap and slot > 0 and _precedes(nodes, node, queue[(slot - 1) // 2]):
        queue[slot] = queue[(slot - 1) // 2]
        slot = (slot - 1) // 2
    queue[slot] = node


@inner
def _pop(queue: np.ndarray, new_size: int, nodes: np.ndarray, as_heap: bool) -> int:
    last = queue[new_size]
    if not as_heap:
        return last
    top, slot = queue[0], 0
    while 2 * slot + 1 < new_size:
        child = 2 * slot + 1
        if child + 1 < new_size and _precedes(nodes, queue[child + 1], queue[child]):
            child += 1
        if not _precedes(nodes, queue[child], last):
            break
        queue[slot], slot = queue[child], child
    queue[slot] = last
    return top
