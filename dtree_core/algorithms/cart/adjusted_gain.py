"""How much of a nominal column's gain at a node would be seen again on new rows.

With many levels, some division of them fits any target well. So levels with few rows are pooled,
and the gain is multiplied by the share of the spread between the groups' means that is left
after charging twice what chance puts there, as Mallows' Cp does. `docs/algorithms.md` has the
formulas. Classes count as one 0/1 target each, whatever the criterion.
"""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.cart.scans import (
    TOLERANCE,
    VARIANCE,
    Summary,
    Target,
    clear,
    value_of,
    weight_of,
)
from dtree_core.algorithms.cart.subsets import Groups, room_for_groups
from dtree_core.compiled import frozen, inner
from dtree_core.data.ordering import row_of

#: A group's sums over its rows, with weight w, repeats c and deviation d from the node's mean:
#: Σc, Σw, Σw²/c and Σw²d²/c. From `SUMS` on comes Σwd, for the target or for each class.
COUNT, WEIGHT, WEIGHT_SQUARES, SQUARES, SUMS = range(5)


class Chance(NamedTuple):
    """The buffers for adjusting one column's gain at one node."""

    #: How many rows each row stands for. Empty if gains are not adjusted.
    repeats: np.ndarray
    #: (n_groups, SUMS + n_sums), and the same sums for the pool.
    tallies: np.ndarray
    pool: np.ndarray
    #: The node's entries, with the pooled levels last and as one.
    entries: np.ndarray
    #: For searches whose result may yet lose to the best so far.
    groups: Groups


def room_for_chance(repeats: np.ndarray, n_levels: int, n_sums: int) -> Chance:
    return Chance(
        repeats=frozen(repeats, np.float64),
        tallies=np.empty((n_levels + 1, SUMS + n_sums)),
        pool=np.empty(SUMS + n_sums),
        entries=np.empty(len(repeats), dtype=np.uint32),
        groups=room_for_groups(n_levels, n_sums),
    )


@inner
def _tally(
    entries: np.ndarray, target: Target, node: Summary, totals: np.ndarray, chance: Chance
) -> int:
    n_classes, purity = 0 if target.criterion == VARIANCE else len(totals), 0.0
    for k in range(n_classes):
        purity += (totals[k] / node.weight) ** 2
    tallies, group = chance.tallies, -1
    for i in range(len(entries)):
        if entries[i] & 1 or i == 0:
            group += 1
            clear(tallies[group])
        row = row_of(entries[i])
        weight, repeats = weight_of(target, row), chance.repeats[row]
        if target.criterion == VARIANCE:
            deviation = value_of(target, entries[i]) - node.mean - node.residue
            square = deviation * deviation
            tallies[group, SUMS] += weight * deviation
        else:
            square = 1 - 2 * totals[target.labels[row]] / node.weight + purity
            tallies[group, SUMS + target.labels[row]] += weight
        tallies[group, COUNT] += repeats
        tallies[group, WEIGHT] += weight
        tallies[group, WEIGHT_SQUARES] += weight * weight / repeats
        tallies[group, SQUARES] += weight * weight / repeats * square
    for each in range(group + 1):
        for k in range(n_classes):
            tallies[each, SUMS + k] -= tallies[each, WEIGHT] * totals[k] / node.weight
    return group + 1


@inner
def _spread_and_noise(tally: np.ndarray, node: Summary) -> tuple[float, float]:
    """A group's part of the spread between means, and of what chance would put there.

    Products of different rows' deviations hold no noise, so they measure the real part.
    """
    weight, square = tally[WEIGHT], 0.0
    for k in range(SUMS, len(tally)):
        square += tally[k] ** 2
    pairs = weight * weight - tally[WEIGHT_SQUARES]
    real = weight * (square - tally[SQUARES]) / pairs if pairs > TOLERANCE * weight**2 else 0.0
    return square / weight, max(square / weight - real, 0.0) * (1 - weight / node.weight)


@inner
def _judge(chance: Chance, n_groups: int, fewest: float, node: Summary) -> tuple[float, float, int]:
    """With the groups of fewer rows pooled: the spread, its charge, and how many groups stay."""
    spread = noise = 0.0
    n_kept = 0
    clear(chance.pool)
    for group in range(n_groups):
        tally = chance.tallies[group]
        if tally[COUNT] < fewest:
            for k in range(len(tally)):
                chance.pool[k] += tally[k]
        else:
            own_spread, own_noise = _spread_and_noise(tally, node)
            spread, noise, n_kept = spread + own_spread, noise + own_noise, n_kept + 1
    if n_kept < n_groups:
        own_spread, own_noise = _spread_and_noise(chance.pool, node)
        spread, noise, n_kept = spread + own_spread, noise + own_noise, n_kept + 1
    # One difference between means is free, as it is for a column of two levels.
    return spread, 2 * noise * (n_kept - 2) / max(n_kept - 1, 1), n_kept


@inner
def share_and_pooling(
    entries: np.ndarray, target: Target, node: Summary, totals: np.ndarray, chance: Chance
) -> tuple[float, float]:
    """Return the share of a column's gain that counts, and the size below which levels pool.

    That is the fewest rows that keep a level out of the pool: 2, 4, 8 and so on, whichever leaves
    the most spread, or 0 if that joins no levels.
    """
    n_groups = _tally(entries, target, node, totals, chance)
    if n_groups <= 2:
        return 1.0, 0.0
    most_left, share, fewest = 0.0, 0.0, 0.0
    limit, n_kept = 2.0, n_groups
    while n_kept > 2:
        spread, charge, n_kept = _judge(chance, n_groups, limit, node)
        if n_kept > 1 and spread - charge > most_left + TOLERANCE * spread:
            most_left, share = spread - charge, 1 - charge / spread
            fewest = limit if n_kept < n_groups else 0.0
        limit *= 2
    return share, fewest


@inner
def pool(entries: np.ndarray, fewest: float, chance: Chance) -> None:
    """Fill `chance.entries`, for the column that was last tallied."""
    front, back, group = 0, len(entries), -1
    for i in range(len(entries)):
        group += entries[i] & 1 == 1 or i == 0
        if chance.tallies[group, COUNT] < fewest:
            back -= 1
            chance.entries[back] = entries[i] & ~np.uint32(1)
        else:
            chance.entries[front] = entries[i]
            front += 1
    chance.entries[back] |= 1


@inner
def unpool(entries: np.ndarray, fewest: float, chance: Chance, groups: Groups) -> None:
    """Turn the division of the pooled groups into one of the column's own, in `groups`."""
    n_groups = n_kept = 0
    for i in range(len(entries)):
        if entries[i] & 1 or i == 0:
            n_kept += chance.tallies[n_groups, COUNT] >= fewest
            n_groups += 1
    sides, place = chance.groups.with_first, 0
    first = sides[0 if chance.tallies[0, COUNT] >= fewest else n_kept]
    for group in range(n_groups):
        is_kept = chance.tallies[group, COUNT] >= fewest
        groups.with_first[group] = sides[place if is_kept else n_kept] == first
        place += is_kept
