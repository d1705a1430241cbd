"""A binary tree on bins that fits the teacher's answers by weighted least squares."""

from dataclasses import dataclass, field

import numpy as np

from dtree_core.algorithms.distilled.divisions import (
    TARGETS,
    WEIGHT,
    Division,
    best_division,
    bin_totals,
    fall_in_squares,
)
from dtree_core.lazy import cached_property
from dtree_core.models.tree import Stop
from dtree_core.work import checkpoint

#: A split must explain this share of the variance of the teacher's answers.
_LEAST_GAIN = 1e-4
#: The tree first grows to this multiple of its leaves.
_OVERGROWTH = 1.5


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that the student learns from: the real ones first, and then the made ones."""

    #: (n_features, n_rows) bins, and which of the columns are nominal.
    codes: np.ndarray
    nominal: np.ndarray
    #: (n_rows, n_targets), from the teacher.
    targets: np.ndarray
    weights: np.ndarray
    #: The real rows' own classes or values.
    y: np.ndarray
    #: The fewest real rows in a leaf.
    min_rows: int

    @cached_property
    def amounts(self) -> np.ndarray:
        is_real = np.arange(len(self.weights)) < len(self.y)
        return np.column_stack([is_real, self.weights, self.weights[:, None] * self.targets])

    @cached_property
    def least_gain(self) -> float:
        centred = self.targets - np.average(self.targets, axis=0, weights=self.weights)
        return _LEAST_GAIN * float(np.sum(self.weights[:, None] * centred**2))

    def n_real(self, rows: np.ndarray) -> int:
        return int(np.searchsorted(rows, len(self.y)))

    def why_unsplittable(self, rows: np.ndarray) -> Stop | None:
        n_real = self.n_real(rows)
        if np.ptp(self.y[rows[:n_real]]) == 0:
            return Stop.PURE
        return Stop.TOO_FEW_ROWS if n_real < 2 * self.min_rows else None


@dataclass(eq=False)
class Node:
    #: Ascending positions among the examples.
    rows: np.ndarray
    #: Its split. On a leaf it is the best that could be made, once `stop` says why it was not.
    division: Division | None = None
    children: list["Node"] = field(default_factory=list)
    stop: Stop | None = None

    def walk(self) -> list["Node"]:
        """Return this node and all below it, breadth first."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return nodes

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]


def fit_student(examples: Examples, max_leaves: int) -> Node:
    """Return the root of a tree of at most so many leaves.

    It grows too many leaves, refits the splits, and takes the least useful away again. So
    a split that only pays through those below it can win over one that pays at once.
    """
    root = Node(np.arange(len(examples.weights)))
    _grow(root, examples, int(_OVERGROWTH * max_leaves))
    _refit_splits(root, examples)
    _cut_back(root, examples, max_leaves)
    _refit_splits(root, examples)
    _grow(root, examples, max_leaves)
    return root


def _grow(root: Node, examples: Examples, max_leaves: int) -> None:
    """Split the leaf that gains most, until there are so many or none gains."""
    leaves = root.leaves()
    while True:
        for leaf in leaves:
            leaf.stop = leaf.stop or _examine(leaf, examples)
        merits = {n: n.division.merit for n in leaves if n.division and n.stop is Stop.MAX_LEAVES}
        if len(leaves) >= max_leaves or not merits:
            return
        node = max(merits, key=merits.__getitem__)
        node.children = [Node(rows) for rows in sides(node.division, node.rows, examples)]
        leaves = [leaf for leaf in leaves if leaf is not node] + node.children


def _examine(leaf: Node, examples: Examples) -> Stop:
    """Find a leaf's best split, and return why it is a leaf for now."""
    checkpoint()
    if reason := examples.why_unsplittable(leaf.rows):
        return reason
    totals = bin_totals(examples.codes, leaf.rows, examples.amounts.take(leaf.rows, axis=0))
    leaf.division = best_division(
        totals, examples.nominal, examples.min_rows, fall_in_squares, examples.targets.shape[1]
    )
    if leaf.division is None:
        return Stop.NO_SPLIT
    return Stop.MAX_LEAVES if leaf.division.merit > examples.least_gain > 0 else Stop.SMALL_GAIN


def sides(division: Division | None, rows: np.ndarray, examples: Examples) -> list[np.ndarray]:
    assert division
    left = division.goes_left.take(examples.codes[division.feature].take(rows))
    return [rows.compress(left), rows.compress(~left)]


def _routed(top: Node, rows: np.ndarray, examples: Examples) -> dict[Node, np.ndarray]:
    """Return the rows that would reach each node of a branch, if these entered it."""
    reaching = {top: rows}
    for node in top.walk():
        if node.children:
            parts = sides(node.division, reaching[node], examples)
            reaching.update(zip(node.children, parts, strict=True))
    return reaching


def _totals(rows: np.ndarray, examples: Examples) -> np.ndarray:
    return np.einsum("ij->j", examples.amounts.take(rows, axis=0))


def _refit_splits(root: Node, examples: Examples) -> None:
    """Give each node the split that best suits the two branches that it already has.

    This is a pass of tree alternating optimisation (Carreira-Perpiñán and Tavallali 2018).
    """
    for node in root.walk():
        if not any(child.children for child in node.children):
            continue
        checkpoint()
        left, right = (_errors(child, node.rows, examples) for child in node.children)
        amounts = examples.amounts.take(node.rows, axis=0)[:, : TARGETS + 1]
        amounts[:, TARGETS] = amounts[:, WEIGHT] * (left - right)
        totals = bin_totals(examples.codes, node.rows, amounts)
        found = best_division(totals, examples.nominal, examples.min_rows, _preference, 1)
        old = node.division
        assert old
        if not found or found.merit <= _lean(totals, old) + examples.least_gain:
            continue
        children = node.children if _lean(totals, found) > 0 else node.children[::-1]
        reaching = _routed(Node(node.rows, found, children), node.rows, examples)
        if min(map(examples.n_real, reaching.values())) >= examples.min_rows:
            node.division, node.children = found, children
            for below in node.walk()[1:]:
                below.rows, below.stop = reaching[below], None


def _errors(top: Node, rows: np.ndarray, examples: Examples) -> np.ndarray:
    """Return each row's squared error, if it entered this branch."""
    answers = np.empty_like(examples.targets)
    for node, reaching in _routed(top, rows, examples).items():
        if not node.children:
            totals = _totals(node.rows, examples)
            answers[reaching] = totals[TARGETS:] / totals[WEIGHT]
    return np.sum((answers.take(rows, axis=0) - examples.targets.take(rows, axis=0)) ** 2, axis=1)


def _preference(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.abs(right[:, TARGETS] - left[:, TARGETS])


def _lean(totals: np.ndarray, division: Division) -> float:
    """Return how much less error the rows have than if the two branches changed places."""
    return float(np.sum(totals[division.feature, :, TARGETS] * (1 - 2 * division.goes_left)))


def _cut_back(root: Node, examples: Examples, max_leaves: int) -> None:
    """Leave the subtree of at most so many leaves that has the least error."""
    # For each node: the most that 1, 2, … leaves explain, and how many of them are on its left.
    explained: dict[Node, np.ndarray] = {}
    on_left: dict[Node, np.ndarray] = {}
    for node in reversed(root.walk()):
        totals = _totals(node.rows, examples)
        best = np.array([np.sum(totals[TARGETS:] ** 2) / totals[WEIGHT]])
        on_left[node] = np.zeros(max_leaves, dtype=np.intp)
        if node.children and not examples.why_unsplittable(node.rows):
            left, right = (explained[child] for child in node.children)
            best = np.append(best, np.full(len(left) + len(right) - 1, -np.inf))[:max_leaves]
            for n_left, merit in enumerate(left, 1):
                merits = merit + right[: len(best) - n_left] - examples.least_gain
                better = np.flatnonzero(merits > best[n_left : n_left + len(merits)])
                best[n_left + better], on_left[node][n_left + better] = merits[better], n_left
        explained[node] = best
    pending = [(root, int(np.argmax(explained[root])) + 1)]
    for node, n_leaves in pending:
        if n_leaves > 1:
            n_left = int(on_left[node][n_leaves - 1])
            pending.extend(zip(node.children, (n_left, n_leaves - n_left), strict=True))
        elif node.children:
            node.children, node.stop = [], None
