"""Branch and bound over the tests above the last two levels, within a budget of steps."""

import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.optimal.bounds import ENDLESS, End, Prices, open_cuts, whole_weights
from dtree_core.algorithms.optimal.chains import Part, Test, chains_of, part_of
from dtree_core.algorithms.optimal.shallow import room_for, solve_shallow
from dtree_core.data.dataset import Dataset
from dtree_core.work import checkpoint, report, stop_flag

#: A step is about one entry of one sweep. Python's share of a subproblem counts as this many.
_OVERHEAD = 15_000
#: About how many steps for each entry it takes to find a good tree of depth 2, and of depth 3.
_STEPS_TO_EXPLORE = (50, 5_000)
_FEWEST_SAMPLED = 500
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Branch(NamedTuple):
    """A test, and what follows for the rows that pass it and those that fail. None is a leaf."""

    test: Test
    inside: "Branch | None"
    outside: "Branch | None"


class Found(NamedTuple):
    cost: int
    tree: Branch | None


class Searcher:
    def __init__(self, data: Dataset, min_leaf: int, budget: int | None) -> None:
        self.data, self.budget = data, budget
        self.weights, self.prices = whole_weights(data.weights, min_leaf)
        self.whole, self.sources = chains_of(data, self.weights)
        self.room = room_for(data.y, self.weights, len(self.whole.entries), stop_flag())
        self.marks = np.empty(data.n_rows, np.uint8)
        self.steps, self.limit = 0, min(budget or ENDLESS, ENDLESS)
        #: False once any part of the search at hand has been left undone.
        self.finished = True

    def run(self, greedy: Branch | None, depth: int) -> Branch | None:
        """Return the best tree found within the budget: `greedy`, unless another costs less."""
        starts = [self._trimmed(greedy, self.whole.rows)]
        needed = _STEPS_TO_EXPLORE[depth > 2] * max(len(self.whole.entries), 1)
        share = self.limit / 2 / needed
        if depth > 1 and share < 0.5:
            starts.append(self._trimmed(self._on_sample(greedy, depth, share), self.whole.rows))
        return self._improved(self.whole, starts, depth).tree

    def _on_sample(self, greedy: Branch | None, depth: int, share: float) -> Branch | None:
        """Return the best tree that half the budget finds on a sample of the rows.

        On a large table, half the budget goes much further on evenly spread rows.
        """
        share = max(share, min(0.5, _FEWEST_SAMPLED / self.data.n_rows))
        sample = part_of(self.whole, self.whole.rows * _GOLDEN_RATIO % 1 < share, self.marks)
        prices = self.prices
        min_leaf = int(np.ceil(prices.min_leaf * share))
        self.prices = prices._replace(min_leaf=min_leaf, small_leaf=0)  # Nothing is being proven.
        with self._spending(0.5):
            found = self._improved(sample, [self._trimmed(greedy, sample.rows)], depth)
        self.prices = prices
        return found.tree

    @contextmanager
    def _spending(self, share: float) -> Iterator[None]:
        """Allow a share of the steps that are left, for work on which no proof depends."""
        limit, finished = self.limit, self.finished
        self.limit = self.steps + int((limit - self.steps) * share)
        yield
        self.limit, self.finished = limit, finished

    def _trimmed(self, tree: Branch | None, rows: np.ndarray) -> Found:
        """Return a tree and its cost on these rows, without useless or too small splits."""
        leaf = Found(self._leaf_cost(rows), None)
        if tree is None:
            return leaf
        passes = tree.test.passes(self.data.columns, rows)
        n_inside = np.count_nonzero(passes)
        if min(n_inside, len(rows) - n_inside) < self.prices.min_leaf:
            return self._trimmed(tree.inside if 2 * n_inside > len(rows) else tree.outside, rows)
        sides = self._trimmed(tree.inside, rows[passes]), self._trimmed(tree.outside, rows[~passes])
        return _cheaper(leaf, self._joined(tree.test, *sides))

    def _improved(self, part: Part, starts: list[Found], depth: int) -> Found:
        """Return the cheapest tree that is found from these starting trees.

        It tries their own branches first, which is cheap and gains much, and then every other tree.
        """
        by_cost = attrgetter("cost")
        rebuilt = [self._rebuilt(part, start, depth) for start in sorted(starts, key=by_cost)]
        best = min(rebuilt, key=by_cost)
        return _cheaper(best, self._solve(part, depth, best.cost))

    def _rebuilt(self, part: Part, start: Found, depth: int) -> Found:
        """Return the same first test, with better branches."""
        if not (start.tree and depth > 2 and self._may_go_on()):
            return start
        test, *branches = start.tree
        passes, sides = test.passes(self.data.columns, part.rows), list[Found]()
        for branch, chosen in zip(branches, (passes, ~passes), strict=True):
            with self._spending(0.7 if sides else 0.8 * np.count_nonzero(chosen) / len(chosen)):
                held = self._trimmed(branch, part.rows[chosen])
                sides.append(self._improved(self._part(part, chosen), [held], depth - 1))
        return _cheaper(start, self._joined(test, *sides))

    def _solve(self, part: Part, depth: int, upper: int) -> Found:
        """Return the best tree if it costs less than `upper`.

        If none does, only the cost `upper`.
        """
        best = Found(min(self._leaf_cost(part.rows), upper), None)
        depth = min(depth, (best.cost - 1) // self.prices.split)
        if depth < 1 or len(part.rows) < 2 * self.prices.min_leaf or not len(part.chains):
            return best
        if not self._may_go_on():
            return best
        if depth > 2:
            return self._solve_deep(part, depth, best)
        if self.prices.min_leaf > 1 and depth > 1:
            # Without the minimum leaf size it is much quicker, and often settles the matter.
            free = self.prices._replace(min_leaf=1, small_leaf=0)
            found = self._solve_shallow(part, depth, best, free)
            if found is best or self._trimmed(found.tree, part.rows) == found:
                return found
        return self._solve_shallow(part, depth, best, self.prices)

    def _solve_shallow(self, part: Part, depth: int, best: Found, prices: Prices) -> Found:
        cost, steps, finished = solve_shallow(
            part, depth, best.cost, self.limit - self.steps, prices, self.room
        )
        checkpoint()
        self.steps += steps
        self.finished &= finished
        if cost == best.cost:
            return best
        root, *sides = (int(cut) for cut in self.room.best)
        inside, outside = (Branch(self._test(part, c), None, None) if c else None for c in sides)
        return Found(cost, Branch(self._test(part, root), inside, outside))

    def _solve_deep(self, part: Part, depth: int, best: Found) -> Found:
        """Bisect each chain's cuts, taking first the gaps that are wide and have cheap ends."""
        prices, found = self.prices, self.room.found
        shallower = self._solve(part, depth - 1, ENDLESS)
        best = _cheaper(best, shallower)
        whole = int(self.weights[part.rows].sum()) * prices.error
        slack = min((2 ** (depth - 1) - 1) * prices.small_leaf, ENDLESS)
        undivided = shallower.cost
        gaps = [
            (-ENDLESS, chain, End(start, 0, 0, undivided), End(stop + 1, whole, undivided, 0))
            for chain, (start, stop, _) in enumerate(part.chains.tolist())
        ]
        while gaps:
            _, chain, low, high = heapq.heappop(gaps)
            start, stop, _ = part.chains[chain].tolist()
            bar = best.cost - prices.split
            n_open = open_cuts(
                part.entries, self.weights, start, stop, len(part.rows), low, high, bar, slack,
                prices, found,
            )  # fmt: skip
            if not n_open:
                continue
            if not self._may_go_on():
                break
            cut, passed = found[n_open // 2].tolist()
            # To know that a cut costs this much more than the bar rules out the whole gap.
            reach = max(passed - int(found[0, 1]), int(found[n_open - 1, 1]) - passed)
            floors = (
                max(low.inside - slack, high.inside - (high.passed - passed), 0),
                max(high.outside - slack, low.outside - (passed - low.passed), 0),
            )
            test = self._test(part, cut)
            inside, outside = self._sides(part, test, depth - 1, bar + reach, floors)
            best = _cheaper(best, self._joined(test, inside, outside))
            if n_open > 1:
                here = End(cut, passed, inside.cost, outside.cost)
                for one, other in ((low, here), (here, high)):
                    ends = one.inside + one.outside + other.inside + other.outside
                    promise = ends - (other.passed - one.passed) // 4
                    heapq.heappush(gaps, (promise, chain, one, other))
        return best

    def _sides(
        self, part: Part, test: Test, depth: int, bar: int, floors: tuple[int, int]
    ) -> list[Found]:
        """Return the best tree on each side of a test, or lower bounds that add up to `bar`."""
        passes = test.passes(self.data.columns, part.rows)
        sides = [Found(floor, None) for floor in floors]
        larger = int(2 * self.weights[part.rows[passes]].sum() < self.weights[part.rows].sum())
        for side in (larger, 1 - larger):
            upper = bar - sides[1 - side].cost
            if sides[side].cost < upper:
                sides[side] = self._solve(self._part(part, passes != side), depth, upper)
        return sides

    def _may_go_on(self) -> bool:
        report("Searching for the best tree", min(self.steps / (self.budget or ENDLESS), 1))
        self.finished &= self.steps < self.limit
        return self.steps < self.limit

    def _part(self, part: Part, chosen: np.ndarray) -> Part:
        self.steps += _OVERHEAD + len(part.entries) + 4 * len(part.rows)
        return part_of(part, chosen, self.marks)

    def _test(self, part: Part, cut: int) -> Test:
        starts, stops, places = part.chains.T
        source = self.sources[places[((starts < cut) & (cut <= stops)).argmax()]]
        return source.test(float(self.data.columns[source.feature, part.entries[cut - 1] >> 1]))

    def _leaf_cost(self, rows: np.ndarray) -> int:
        totals = np.zeros(self.data.n_classes, self.weights.dtype)
        np.add.at(totals, self.data.y[rows], self.weights[rows])
        return int(totals.sum() - totals.max()) * self.prices.error

    def _joined(self, test: Test, inside: Found, outside: Found) -> Found:
        cost = inside.cost + outside.cost + self.prices.split
        return Found(cost, Branch(test, inside.tree, outside.tree))


def _cheaper(held: Found, other: Found) -> Found:
    return other if other.cost < held.cost else held
