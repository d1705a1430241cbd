"""A tree under construction, in arrays that kernels can walk and that grow as needed."""

from collections.abc import Generator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.arrays import with_room
from dtree_core.compiled import inner, kernel
from dtree_core.data.dataset import Dataset
from dtree_core.models.measuring import measured_tree
from dtree_core.models.split import BLANK, Split
from dtree_core.models.tree import Stop, Tree, routes_of
from dtree_core.work import checkpoint

#: The columns of `links`. A leaf has no children, and a threshold has -1 for its levels.
FEATURE, FIRST_CHILD, N_CHILDREN, FIRST_LEVEL = range(4)

Shape = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]

#: A function that would call itself yields the call instead, and `run` makes it.
Steps = Generator["Steps", None, None]


class Rows(NamedTuple):
    """The rows at a node, and how much of each is there."""

    positions: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Test:
    """A threshold, or else a branch for each level of the column."""

    feature: int
    cut: float = np.nan
    branch_of: np.ndarray | None = None

    @property
    def n_branches(self) -> int:
        return 2 if self.branch_of is None else int(self.branch_of.max()) + 1


def run(first: Steps) -> None:
    stack = [first]
    while stack:
        if call := next(stack[-1], None):
            stack.append(call)
        else:
            stack.pop()
            checkpoint()


class MutableTree:
    def __init__(self, data: Dataset, class_factors: np.ndarray | None = None) -> None:
        """`class_factors` are already in the rows' weights. Blanks are shared out without them."""
        self.data = data
        self.factors = np.ones(data.n_classes) if class_factors is None else class_factors
        self.n_nodes, self._n_levels = 1, 0
        self.links = np.zeros((64, 4), dtype=np.int64)
        self.cuts = np.zeros(64)
        self.level_branches = np.zeros(64, dtype=np.int64)
        self.counts = np.zeros((64, data.n_classes))
        #: Of each subtree: its training errors while growing, and their estimate while pruning.
        self.errors = np.zeros(64)
        self.stop = np.zeros(64, dtype=np.uint8)

    def all_rows(self) -> Rows:
        index = np.flatnonzero(self.data.weights > 0)
        return Rows(index, self.data.weights[index])

    def children(self, node: int) -> range:
        _, first, n_children, _ = self.links[node].tolist()
        return range(first, first + n_children)

    def count(self, node: int, rows: Rows) -> np.ndarray:
        self.counts[node] = np.bincount(
            self.data.y[rows.positions], rows.weights, self.data.n_classes
        )
        return self.counts[node]

    def close(self, node: int, reason: Stop) -> None:
        self.links[node, N_CHILDREN], self.stop[node] = 0, reason

    def open(self, node: int, test: Test) -> None:
        """Give a node a test and new leaves."""
        first_level = -1
        if test.branch_of is not None:
            first_level, self._n_levels = self._n_levels, self._n_levels + len(test.branch_of)
            self.level_branches = with_room(self.level_branches, self._n_levels)
            self.level_branches[first_level : self._n_levels] = test.branch_of
        self.links[node] = test.feature, self.n_nodes, test.n_branches, first_level
        self.cuts[node], self.stop[node] = test.cut, Stop.NOT_A_LEAF
        self.n_nodes += test.n_branches
        if self.n_nodes > len(self.links):
            for name in ("links", "cuts", "counts", "errors", "stop"):
                setattr(self, name, with_room(getattr(self, name), self.n_nodes))

    def lift(self, child: int, node: int) -> None:
        """Put a child's subtree in its parent's place."""
        self.links[node], self.cuts[node] = self.links[child], self.cuts[child]

    def shape(self) -> Shape:
        """The first arguments of the kernels that send rows down."""
        data = self.data
        return self.links, self.cuts, self.level_branches, data.columns, data.y, self.factors

    def divide(self, node: int, rows: Rows) -> list[Rows]:
        starts, index, weights, _ = divide(*self.shape(), node, *rows)
        return parts_of(starts, index, weights)

    def breadth_first(self) -> list[int]:
        order = [0]
        for node in order:
            order.extend(self.children(node))
        return order

    def branch_of(self, node: int) -> np.ndarray | None:
        feature, _, _, first = self.links[node]
        n_levels = len(self.data.schema.features[feature].levels)
        return None if first < 0 else self.level_branches[first : first + n_levels]

    def finish(self, data: Dataset) -> Tree:
        """With the figures of `data`, and each threshold lowered to a value that it holds."""
        order = self.breadth_first()
        sizes = (self.counts / self.factors).sum(axis=1)
        ordered: dict[int, np.ndarray] = {}

        def split(node: int) -> Split | None:
            if not (children := self.children(node)):
                return None
            feature, weights = int(self.links[node, FEATURE]), sizes[children.start : children.stop]
            shares = tuple((weights / weights.sum()).tolist())
            if (branch_of := self.branch_of(node)) is not None:
                levels, branches = tuple(range(len(branch_of))), tuple(branch_of.tolist())
                return Split(
                    feature=feature, levels=levels, branch_of=branches, blank_shares=shares
                )
            if feature not in ordered:
                ordered[feature] = np.sort(data.columns[feature])
            cut = ordered[feature][np.searchsorted(ordered[feature], self.cuts[node], "right") - 1]
            return Split(feature=feature, cuts=(float(cut),), branch_of=(0, 1), blank_shares=shares)

        stop = np.where(sizes[order] > 0, self.stop[order], Stop.EMPTY)
        routes = routes_of([split(node) for node in order])
        return measured_tree(routes, data, "entropy", stop=stop)


def parts_of(starts: np.ndarray, index: np.ndarray, weights: np.ndarray) -> list[Rows]:
    ends = starts.tolist()
    return [Rows(index[a:b], weights[a:b]) for a, b in pairwise(ends)]


@inner
def _branch(value: float, cut: float, first_level: int, level_branches: np.ndarray) -> int:
    if np.isnan(value):
        return BLANK
    return int(value > cut) if first_level < 0 else level_branches[first_level + int(value)]


@kernel
def divide(
    links: np.ndarray,
    cuts: np.ndarray,
    level_branches: np.ndarray,
    columns: np.ndarray,
    y: np.ndarray,
    factors: np.ndarray,
    node: int,
    index: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Where each branch's rows start, those rows and their weights, and each given row's branch.

    A blank enters every branch that has known rows, in proportion to their weight.
    """
    values, n_branches = columns[links[node, FEATURE]], links[node, N_CHILDREN]
    branches = np.empty(len(index), np.int64)
    known, starts = np.zeros(n_branches), np.zeros(n_branches + 1, np.int64)
    n_blanks, total = 0, 0.0
    for i in range(len(index)):
        branch = _branch(values[index[i]], cuts[node], links[node, FIRST_LEVEL], level_branches)
        branches[i] = branch
        if branch == BLANK:
            n_blanks += 1
        else:
            known[branch] += weights[i] / factors[y[index[i]]]
            starts[branch + 1] += 1
    for branch in range(n_branches):
        total += known[branch]
    if total == 0:  # Only after raising can a node hold blanks alone.
        known[:] = 1.0
        total = float(n_branches)
    filled = np.empty(n_branches, np.int64)
    for branch in range(n_branches):
        filled[branch] = starts[branch]
        starts[branch + 1] += starts[branch] + n_blanks * (known[branch] > 0)

    rows, shares = np.empty(starts[-1], np.int64), np.empty(starts[-1])
    for i in range(len(index)):
        blank = branches[i] == BLANK
        for branch in range(0 if blank else branches[i], n_branches if blank else branches[i] + 1):
            if known[branch] > 0 or not blank:
                rows[filled[branch]] = index[i]
                shares[filled[branch]] = weights[i] * known[branch] / total if blank else weights[i]
                filled[branch] += 1
    return starts, rows, shares, branches
