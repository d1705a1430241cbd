"""The best tree of depth 1 or 2, which is where a search spends its time.

One sweep of the chains finds the best stump on both sides of `WIDTH` root cuts, one in each lane.
Their costs rule out the cuts around them, and the next sweep tries some of those that are left.
"""

from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.optimal.bounds import End, Prices, open_cuts, open_range
from dtree_core.algorithms.optimal.chains import Part
from dtree_core.algorithms.optimal.simd import WIDTH, if_above, larger, load, masked, spread, store
from dtree_core.compiled import inlined, inner, kernel
from dtree_core.data.ordering import row_of

#: The rows of `Room.sides`, each followed by the same for the rows that fail the lane's test.
_WEIGHT, _LEAF_RIGHT, _STUMP_RIGHT, _STUMP_CUT = 0, 2, 4, 6
_BLOCK = 256


class Room(NamedTuple):
    """The buffers that the solver reads and overwrites."""

    y: np.ndarray
    weights: np.ndarray
    #: For each row: its class among those present, and a bit for each lane's test that it passes.
    labels: np.ndarray
    bits: np.ndarray
    #: (_BLOCK, 3) the label, weight and bits of the entries that a sweep is about to reach.
    fetched: np.ndarray
    #: For each entry: whether a stump that cuts after it could be the best.
    worth: np.ndarray
    #: For each class, its label. For each label, its weight: in all, and so far in the chain.
    label_of: np.ndarray
    totals: np.ndarray
    swept: np.ndarray
    #: (n_classes, WIDTH): the same two weights, of the rows that pass each lane's test.
    lane_totals: np.ndarray
    lane_swept: np.ndarray
    #: (_BLOCK, WIDTH) with two classes, each lane's margin at the cuts of a block of entries.
    leads: np.ndarray
    #: (8, WIDTH) what a sweep found on each side of each lane's test.
    sides: np.ndarray
    #: (WIDTH, 4) each lane's chain, cut, weight passed and gap.
    probes: np.ndarray
    found: np.ndarray
    #: The cuts of the best tree's root, its inside and its outside; 0 for a leaf.
    best: np.ndarray
    stop: np.ndarray


def room_for(y: np.ndarray, weights: np.ndarray, n_entries: int, stop: np.ndarray) -> Room:
    n_rows, n_classes, kind = len(y), y.max() + 1, weights.dtype
    return Room(
        y=y,
        weights=weights,
        labels=np.empty(n_rows, np.uint32),
        bits=np.empty(n_rows, np.uint32),
        fetched=np.empty((_BLOCK, 3), kind),
        worth=np.empty(n_entries, np.bool_),
        label_of=np.empty(n_classes, np.int64),
        totals=np.empty(n_classes, kind),
        swept=np.empty(n_classes, kind),
        lane_totals=_aligned(n_classes, kind),
        lane_swept=_aligned(n_classes, kind),
        leads=_aligned(_BLOCK, kind),
        sides=_aligned(8, kind),
        probes=np.empty((WIDTH, 4), np.int64),
        found=np.empty((n_rows, 2), np.int64),
        best=np.zeros(3, np.int64),
        stop=stop,
    )


def _aligned(n_rows: int, kind: np.dtype) -> np.ndarray:
    """Lanes that straddle two lines of the cache are much slower to store."""
    spare = np.empty((n_rows + 1) * WIDTH, kind)
    first = -spare.ctypes.data % 64 // kind.itemsize
    return spare[first : first + n_rows * WIDTH].reshape(n_rows, WIDTH)


@kernel
def solve_shallow(
    part: Part, depth: int, upper: int, allowed: int, prices: Prices, room: Room
) -> tuple[int, int, bool]:
    """Return the least cost, the steps taken, and whether the search finished.

    The cost is `upper` if none is below it.
    """
    entries, chains, probes, found = part.entries, part.chains, room.probes, room.found
    n_labels, whole = _label(part.rows, room)
    whole *= prices.error
    sweep_steps = len(entries) + 2 * len(part.rows) + 4 * len(chains)
    sweep_steps += _mark_worthwhile(part, prices.min_leaf, room) * (2 + n_labels) // 2
    slack, n_rows = prices.small_leaf, len(part.rows)
    # Gaps of untried cuts. The side that holds every row costs -1 until the first sweep is done.
    gaps = [
        (chain, End(chains[chain, 0], 0, 0, -1), End(chains[chain, 1] + 1, whole, -1, 0))
        for chain in range(len(chains) if depth > 1 else 0)
    ]
    n_done = steps = stump = 0
    while not steps or n_done < len(gaps):
        if steps >= allowed or room.stop[0]:
            return upper, steps, False
        n_lanes, n_free = 0, WIDTH - (steps == 0)  # An empty lane has every row outside.
        while n_done < len(gaps) and n_lanes < n_free:
            chain, low, high = gaps[n_done]
            low = End(low.cut, low.passed, low.inside, stump if low.outside < 0 else low.outside)
            high = End(high.cut, high.passed, stump if high.inside < 0 else high.inside, high[3])
            n_open = open_cuts(
                entries, room.weights, chains[chain, 0], chains[chain, 1], n_rows, low, high,
                upper - prices.split, slack, prices, found,
            )  # fmt: skip
            n_tried = min(n_open, max(1, (n_free - n_lanes) // (len(gaps) - n_done)))
            for i in range(n_tried):
                chosen = (i + 1) * (n_open + 1) // (n_tried + 1) - 1
                probes[n_lanes, 0], probes[n_lanes, 3] = chain, n_done if n_tried < n_open else -1
                probes[n_lanes, 1], probes[n_lanes, 2] = found[chosen, 0], found[chosen, 1]
                n_lanes += 1
            n_done += 1
        if steps and not n_lanes:
            break
        _set_bits(part, n_lanes, room)
        _sweep(part, n_labels, prices.min_leaf, room)
        if not steps:
            stump, cut = _side(room.sides, WIDTH - 1, 1, prices)
            if stump < upper:
                upper, room.best[0], room.best[1], room.best[2] = stump, cut, 0, 0
        steps += sweep_steps
        before = End(0, 0, 0, 0)
        for lane in range(n_lanes):
            inside, inside_cut = _side(room.sides, lane, 0, prices)
            outside, outside_cut = _side(room.sides, lane, 1, prices)
            here, gap = End(probes[lane, 1], probes[lane, 2], inside, outside), probes[lane, 3]
            if inside + outside + prices.split < upper:
                upper = inside + outside + prices.split
                room.best[0], room.best[1], room.best[2] = here.cut, inside_cut, outside_cut
            if gap >= 0:
                chain, low, high = gaps[gap]
                low = before if lane and probes[lane - 1, 3] == gap else low
                if _is_open(low, here, upper - prices.split, slack):
                    gaps.append((chain, low, here))
                is_last = lane + 1 == n_lanes or probes[lane + 1, 3] != gap
                if is_last and _is_open(here, high, upper - prices.split, slack):
                    gaps.append((chain, here, high))
            before = here
    return upper, steps, True


@inner
def _is_open(low: End, high: End, bar: int, slack: int) -> bool:
    least, most = open_range(low, high, bar, slack)
    return least < most


@inner
def _side(sides: np.ndarray, lane: int, side: int, prices: Prices) -> tuple[int, int]:
    """The cost of the best stump or leaf on one side of a lane's test, and its cut or 0."""
    weight = np.int64(sides[_WEIGHT + side, lane])
    leaf = (weight - sides[_LEAF_RIGHT + side, lane]) * prices.error
    stump = (weight - sides[_STUMP_RIGHT + side, lane]) * prices.error + prices.split
    return min(leaf, stump), np.int64(sides[_STUMP_CUT + side, lane]) * (stump < leaf)


@inner
def _label(rows: np.ndarray, room: Room) -> tuple[int, int]:
    """Number the classes that are present. Returns how many there are, and the rows' weight."""
    n_labels = weight = 0
    for k in range(len(room.totals)):
        room.label_of[k], room.totals[k] = -1, 0
    for i in range(len(rows)):
        row = rows[i]
        if room.label_of[room.y[row]] < 0:
            room.label_of[room.y[row]] = n_labels
            n_labels += 1
        room.labels[row] = room.label_of[room.y[row]]
        room.totals[room.labels[row]] += room.weights[row]
        weight += int(room.weights[row])
    return n_labels, weight


@inner
def _mark_worthwhile(part: Part, min_leaf: int, room: Room) -> int:
    """Without a minimum leaf size, no stump need cut between two values of one and the same class.

    Returns how many cuts are left.
    """
    n_marked = 0
    for chain in range(len(part.chains)):
        start, stop = part.chains[chain, 0], part.chains[chain, 1]
        entries, worth = part.entries[start:stop], room.worth[start:stop]
        last_cut, previous, mixed = len(entries) - 1, room.labels[row_of(entries[0])], False
        for i in range(1, len(entries)):
            label, starts = room.labels[row_of(entries[i])], entries[i] & 1 == 1
            differs = label != previous
            worth[i - 1] = starts & (differs | mixed | (min_leaf > 1))
            if differs & (not starts):
                worth[last_cut] = True
            last_cut = i - 1 if starts else last_cut
            mixed, previous = (mixed | differs) & (not starts), label
        worth[len(entries) - 1] = True
        for i in range(len(entries)):
            n_marked += int(worth[i])
    return n_marked


@inner
def _set_bits(part: Part, n_lanes: int, room: Room) -> None:
    """Lanes that cut one chain in rising order share one pass over it."""
    probes, bits = room.probes, 0
    for i in range(len(part.rows)):
        room.bits[np.uint64(part.rows[i])] = 0
    for lane in range(n_lanes - 1, -1, -1):
        chain, cut = probes[lane, 0], probes[lane, 1]
        follows = lane > 0 and probes[lane - 1, 0] == chain and probes[lane - 1, 1] < cut
        entries = part.entries[probes[lane - 1, 1] if follows else part.chains[chain, 0] : cut]
        bits |= 1 << lane
        for i in range(len(entries)):
            room.bits[row_of(entries[i])] |= bits
        bits *= follows


@inlined
def _fetch(entries: np.ndarray, room: Room) -> None:
    """In a loop with no branch to mispredict, the rows' reads from memory overlap."""
    for i in range(len(entries)):
        row = row_of(entries[i])
        room.fetched[i, 0], room.fetched[i, 1] = room.labels[row], room.weights[row]
        room.fetched[i, 2] = np.int32(room.bits[row])


@inner
def _sweep(part: Part, n_labels: int, min_leaf: int, room: Room) -> None:
    """Fill `room.sides`. "In" and "out" are a lane's sides; "before" and "after" are a stump's."""
    sides, lane_totals, lane_swept = room.sides, room.lane_totals, room.lane_swept
    labels, bits, weights = room.labels, room.bits, room.weights
    totals, swept, fetched = room.totals, room.swept, room.fetched
    zero, one, fewest = spread(sides, 0), spread(sides, 1), spread(sides, min_leaf)
    n_in = zero
    for k in range(n_labels):
        store(lane_totals, k, zero)
    for i in range(len(part.rows)):
        row = np.uint64(part.rows[i])
        added = masked(spread(sides, weights[row]), bits[row])
        store(lane_totals, labels[row], load(lane_totals, labels[row]) + added)
        n_in = n_in + masked(one, bits[row])
    n_out = spread(sides, len(part.rows)) - n_in
    weight_in = weight_out = best_in = best_out = cut_in = cut_out = zero
    for k in range(n_labels):
        inside = load(lane_totals, k)
        outside = spread(sides, totals[k]) - inside
        weight_in, weight_out = weight_in + inside, weight_out + outside
        best_in, best_out = larger(best_in, inside), larger(best_out, outside)
    store(sides, _WEIGHT, weight_in)
    store(sides, _WEIGHT + 1, weight_out)
    store(sides, _LEAF_RIGHT, best_in)
    store(sides, _LEAF_RIGHT + 1, best_out)
    if n_labels == 2 and min_leaf == 1:
        _sweep_two_classes(part, room)
        return

    for chain in range(len(part.chains)):
        start, stop = part.chains[chain, 0], part.chains[chain, 1]
        entries, worth = part.entries[start:stop], room.worth[start:stop]
        n_in_before = zero
        for k in range(n_labels):
            store(lane_swept, k, zero)
            swept[k] = 0
        for i in range(len(entries)):
            slot = i & (_BLOCK - 1)
            if not slot:
                _fetch(entries[i : i + _BLOCK], room)
            label, weight = int(np.uint32(fetched[slot, 0])), fetched[slot, 1]
            added = masked(spread(sides, weight), fetched[slot, 2])
            store(lane_swept, label, load(lane_swept, label) + added)
            swept[label] += weight
            if min_leaf > 1:
                n_in_before = n_in_before + masked(one, fetched[slot, 2])
            if not worth[i]:
                continue
            in_before = in_after = out_before = out_after = zero
            for k in range(n_labels):
                before = load(lane_swept, k)
                after = load(lane_totals, k) - before
                in_before, in_after = larger(in_before, before), larger(in_after, after)
                out_before = larger(out_before, spread(sides, swept[k]) - before)
                out_after = larger(out_after, spread(sides, totals[k] - swept[k]) - after)
            right_in, right_out = in_before + in_after, out_before + out_after
            if min_leaf > 1:
                n_out_before = spread(sides, i + 1) - n_in_before
                smaller_in = n_in - larger(n_in_before, n_in - n_in_before)
                smaller_out = n_out - larger(n_out_before, n_out - n_out_before)
                right_in = if_above(fewest, smaller_in, zero, right_in)
                right_out = if_above(fewest, smaller_out, zero, right_out)
            cut = spread(sides, start + i + 1)
            cut_in = if_above(right_in, best_in, cut, cut_in)
            cut_out = if_above(right_out, best_out, cut, cut_out)
            best_in, best_out = larger(best_in, right_in), larger(best_out, right_out)
    store(sides, _STUMP_RIGHT, best_in)
    store(sides, _STUMP_RIGHT + 1, best_out)
    store(sides, _STUMP_CUT, cut_in)
    store(sides, _STUMP_CUT + 1, cut_out)


@inner
def _sweep_two_classes(part: Part, room: Room) -> None:
    """The stumps of `_sweep`, from one running sum for each side.

    A side's margin is the weight that is right less the weight that is wrong, if the first class is
    the answer before a cut and the second after it. The opposite answers have the opposite margin.
    """
    sides, margins, noted = room.sides, room.leads, room.fetched
    labels, bits, weights = room.labels, room.bits, room.weights
    zero = spread(sides, 0)
    first_margin = room.totals[1] - room.totals[0]
    first_margin_in = load(room.lane_totals, 1) - load(room.lane_totals, 0)
    first_margin_out = spread(sides, first_margin) - first_margin_in
    best_in = larger(first_margin_in, zero - first_margin_in)
    best_out = larger(first_margin_out, zero - first_margin_out)
    cut_in = cut_out = zero
    for chain in range(len(part.chains)):
        margin, margin_in, stop = first_margin, first_margin_in, part.chains[chain, 1]
        for start in range(part.chains[chain, 0], stop, _BLOCK):
            entries, worth = part.entries[start : min(start + _BLOCK, stop)], room.worth[start:]
            n_cuts = np.uint64(0)
            for i in range(len(entries)):  # Each is noted, and only one that is worth it stays.
                row = row_of(entries[i])
                change = weights[row] * (2 - 4 * np.int64(labels[row]))
                margin = margin + change
                margin_in = margin_in + masked(spread(sides, change), bits[row])
                store(margins, int(n_cuts), margin_in)
                noted[n_cuts, 0], noted[n_cuts, 1] = margin, start + i + 1
                n_cuts += np.uint64(worth[i])
            for i in range(n_cuts):
                inside, cut = load(margins, i), spread(sides, noted[i, 1])
                outside = spread(sides, noted[i, 0]) - inside
                inside, outside = larger(inside, zero - inside), larger(outside, zero - outside)
                cut_in = if_above(inside, best_in, cut, cut_in)
                cut_out = if_above(outside, best_out, cut, cut_out)
                best_in, best_out = larger(best_in, inside), larger(best_out, outside)
    store(sides, _STUMP_CUT, cut_in)
    store(sides, _STUMP_CUT + 1, cut_out)
    store(sides, _STUMP_RIGHT, best_in + load(sides, _WEIGHT))
    store(sides, _STUMP_RIGHT + 1, best_out + load(sides, _WEIGHT + 1))
    for side in range(_STUMP_RIGHT, _STUMP_RIGHT + 2):
        for lane in range(WIDTH):
            sides[side, lane] >>= 1
