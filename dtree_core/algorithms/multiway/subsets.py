"""C5.0's grouping of a column's levels into branches."""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.grouping_counts import fill_log_stirling
from dtree_core.algorithms.integers import signed
from dtree_core.algorithms.multiway.entropy import information, n_log_n
from dtree_core.algorithms.multiway.rows import clear, total_of
from dtree_core.algorithms.multiway.scans import TOLERANCE, Node, add_level
from dtree_core.compiled import inner

#: Joining costs the cube of the number of groups. More levels than this start in as many groups,
#: by their share of the node's heaviest class.
MOST_GROUPS = 48
SAME_SHARE, CLEARLY_BETTER = 0.001, 1e-4


class Groups(NamedTuple):
    """One row for each group that levels start in. One that has joined another weighs nothing."""

    #: The weights by label, their sum and their `information`.
    counts: np.ndarray
    sizes: np.ndarray
    information: np.ndarray
    #: The information that joining it with each later group would add.
    losses: np.ndarray
    #: The group that it is now part of, and its branch in the best grouping so far.
    part_of: np.ndarray
    branches: np.ndarray
    #: Not by group: what it costs to choose a grouping into each number of branches.
    prices: np.ndarray


def new_groups(n_classes: int) -> Groups:
    n = MOST_GROUPS
    return Groups(
        np.empty((n, n_classes)), np.empty(n), np.empty(n), np.empty((n, n)),
        np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n + 1),
    )  # fmt: skip


@inner
def best_subsets(
    entries: np.ndarray,
    node: Node,
    weight: float,
    min_cases: float,
    groups: Groups,
    branch_of: np.ndarray,
) -> tuple[float, float, int]:
    """The gain in bits per row, the split information and the branches of the best grouping.

    `branch_of` has a place for each level that the rows have, in order, and is given its branch.
    The gain is -1 if no grouping is allowed.
    """
    n_slots = min(len(branch_of), MOST_GROUPS)
    sizes, part_of, prices = groups.sizes[:n_slots], groups.part_of, groups.prices
    _start_groups(entries, node, groups, branch_of)
    n_groups = signed(0)
    for group in range(n_slots):
        counts = groups.counts[group, : len(node.known)]
        sizes[group], groups.information[group] = total_of(counts), information(counts)
        part_of[group] = group
        n_groups += sizes[group] > 0
        for other in range(group, n_slots):
            groups.losses[group, other] = np.nan
    fill_log_stirling(len(branch_of), prices[: n_groups + 1])
    known, before, at_start = total_of(sizes), information(node.known), n_groups

    best_score, best_gain, best_information, n_branches = -np.inf, -1.0, 1.0, 0
    while n_groups >= 2:
        gain, spread, n_heavy = before, n_log_n(weight) - n_log_n(weight - known), 0
        for group in range(n_slots):
            gain -= groups.information[group]
            spread -= n_log_n(sizes[group])
            n_heavy += sizes[group] > 0 and sizes[group] >= min_cases - TOLERANCE
        price = prices[n_groups] / np.log(2)
        score = (gain - price) / spread
        # A branch per level always competes; a grouping needs two heavy branches.
        if (n_heavy >= 2 or n_groups == at_start) and score >= best_score:
            best_score, best_information = score, spread / weight
            best_gain, n_branches = gain / weight - price / known, 0
            for group in range(n_slots):
                if sizes[group] > 0:
                    groups.branches[group] = n_branches
                    n_branches += 1
                else:
                    groups.branches[group] = groups.branches[part_of[group]]
        if n_groups == 2:
            break
        if n_groups == at_start:
            n_groups -= _join_alike(groups, n_slots, len(node.known))
            if n_groups < at_start:
                continue
        heavy = min_cases - TOLERANCE if n_heavy == 2 else np.inf
        _join_closest(groups, n_slots, node.left, weight, heavy)
        n_groups -= 1
    for level in range(len(branch_of)):
        branch_of[level] = groups.branches[branch_of[level]]
    return best_gain, best_information, n_branches


@inner
def _start_groups(entries: np.ndarray, node: Node, groups: Groups, group_of: np.ndarray) -> None:
    counts, heaviest, start = node.left, 0, signed(0)
    for label in range(len(counts)):
        if node.known[label] > node.known[heaviest]:
            heaviest = label
        for group in range(min(len(group_of), MOST_GROUPS)):
            groups.counts[group, label] = 0.0
    for level in range(len(group_of)):
        clear(counts)
        start = add_level(entries, start, node, counts)
        group = level
        if len(group_of) > MOST_GROUPS:
            group = int(np.rint(counts[heaviest] / total_of(counts) * (MOST_GROUPS - 1)))
        group_of[level] = group
        for label in range(len(counts)):
            groups.counts[group, label] += counts[label]


@inner
def _join_alike(groups: Groups, n_slots: int, n_labels: int) -> int:
    """Join the groups whose classes have the same shares, and return how many joins that took."""
    counts, sizes, n_joins = groups.counts, groups.sizes, 0
    for one in range(n_slots):
        for other in range(one + 1, n_slots):
            alike = sizes[one] > 0 and sizes[other] > 0
            for label in range(n_labels if alike else 0):
                gap = counts[one, label] / sizes[one] - counts[other, label] / sizes[other]
                alike &= abs(gap) <= SAME_SHARE
            if alike:
                _join(groups, n_slots, n_labels, one, other)
                n_joins += 1
    return n_joins


@inner
def _join_closest(
    groups: Groups, n_slots: int, joined: np.ndarray, weight: float, heavy: float
) -> None:
    """Join the pair that loses the least gain, but never two that are both `heavy`."""
    counts, sizes, losses = groups.counts, groups.sizes, groups.losses
    least, first, second = np.inf, signed(0), signed(0)
    for one in range(n_slots):
        for other in range(one + 1, n_slots if sizes[one] > 0 else 0):
            if not 0 < min(sizes[one], sizes[other]) < heavy:
                continue
            if np.isnan(losses[one, other]):
                for label in range(len(joined)):
                    joined[label] = counts[one, label] + counts[other, label]
                loss = information(joined) - groups.information[one] - groups.information[other]
                losses[one, other] = loss / weight
            if losses[one, other] < least - CLEARLY_BETTER:
                least, first, second = losses[one, other], one, other
    _join(groups, n_slots, len(joined), first, second)


@inner
def _join(groups: Groups, n_slots: int, n_labels: int, one: int, other: int) -> None:
    """Add a later group to an earlier one."""
    for label in range(n_labels):
        groups.counts[one, label] += groups.counts[other, label]
    groups.sizes[one] += groups.sizes[other]
    groups.information[one] = information(groups.counts[one, :n_labels])
    groups.sizes[other] = groups.information[other] = 0.0
    groups.part_of[other] = one
    for group in range(n_slots):
        groups.losses[one, group] = groups.losses[group, one] = np.nan
