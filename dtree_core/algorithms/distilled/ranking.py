"""A last pass for two classes, which makes the leaves' real rates rank rows as the teacher does.

The finished tree answers with real rates, and in a small leaf those are noisy. So here a tree is
judged by the ROC AUC that its real rates would have if the teacher's probabilities were true.
"""

from functools import partial

import numpy as np

from dtree_core.algorithms.distilled.divisions import TARGETS, WEIGHT, best_division, bin_totals
from dtree_core.algorithms.distilled.student import Examples, Node, sides
from dtree_core.models.tree import Stop
from dtree_core.work import checkpoint

#: A row's amounts end with the teacher's weight of the second class, and, if the row is real, its
#: weight and its own weight of that class.
_EXPECTED, _REAL_WEIGHT, _OBSERVED = TARGETS, TARGETS + 1, TARGETS + 2
#: A split must put right this share of the pairs of rows that are ranked wrongly.
_LEAST_GAIN = 0.0005
#: A tree with this ROC AUC on its real rows has little noise in its rates. The teacher's caution is
#: then the larger error, and the pass would do harm.
_NEARLY_PERFECT = 0.98
#: The pass takes time as the cube of the leaves, so a larger tree goes without.
_MOST_LEAVES = 64


def rank_better(
    root: Node, examples: Examples, weights: np.ndarray, chances: np.ndarray, max_leaves: int
) -> None:
    """Replace the splits that do not help the ranking with those that help it most.

    `weights` and `chances` are the examples' own weights and the teacher's probabilities.
    """
    real, observed = np.zeros((2, len(weights)))
    real[: len(examples.y)] = weights[: len(examples.y)]
    observed[: len(examples.y)] = real[: len(examples.y)] * examples.y
    amounts = np.column_stack([real > 0, weights, weights * chances, real, observed])
    ranking = _Ranking(root, examples, amounts)
    if len(root.leaves()) > _MOST_LEAVES or ranking.real_auc(root) >= _NEARLY_PERFECT:
        return
    ranking.cut_back(root)
    ranking.grow(root, max_leaves)
    ranking.cut_back(root)
    for leaf in root.leaves():
        leaf.stop = examples.why_unsplittable(leaf.rows) or (
            Stop.MAX_LEAVES if len(root.leaves()) == max_leaves else Stop.SMALL_GAIN
        )


class _Ranking:
    def __init__(self, root: Node, examples: Examples, amounts: np.ndarray) -> None:
        self.examples, self.amounts = examples, amounts
        self.totals = {node: self._sum(node.rows) for node in root.walk()}
        whole = self.totals[root]
        self.prior = whole[_OBSERVED] / whole[_REAL_WEIGHT]
        n_pairs = whole[_EXPECTED] * (whole[WEIGHT] - whole[_EXPECTED])
        self.charge = _LEAST_GAIN * (n_pairs - self._right_pairs(root.leaves()))

    def real_auc(self, root: Node) -> float:
        totals = self._stacked(root.leaves())
        positive = totals[:, _OBSERVED]
        negative = totals[:, _REAL_WEIGHT] - positive
        n_pairs = positive.sum() * negative.sum()
        return _pairs_among(self._parts(totals)[0], positive, negative) / n_pairs

    def cut_back(self, root: Node) -> None:
        """Remove the least useful branch, until each pays the charge for its leaves."""
        while root.children:
            checkpoint()
            leaves = root.leaves()
            now, losses = self._right_pairs(leaves), {}
            for node in (node for node in root.walk() if node.children):
                below = set(node.leaves())
                without = self._right_pairs([node, *(n for n in leaves if n not in below)])
                losses[node] = (now - without) / (len(below) - 1)
            weakest = min(losses, key=losses.__getitem__)
            if losses[weakest] > self.charge:
                return
            weakest.children = []

    def grow(self, root: Node, max_leaves: int) -> None:
        """Split the leaf that puts most pairs right, until there are so many or none pays."""
        leaves = root.leaves()
        # A split changes what the others would gain, but little, so only the best is sought again.
        gains = dict.fromkeys(leaves, np.inf)
        fresh: set[Node] = set()
        while len(leaves) < max_leaves:
            node = max(gains, key=gains.__getitem__)
            if gains[node] <= self.charge:
                return
            if node not in fresh:
                gains[node] = self._examine(node, [leaf for leaf in leaves if leaf is not node])
                fresh.add(node)
                continue
            node.children = [Node(rows) for rows in sides(node.division, node.rows, self.examples)]
            self.totals |= {child: self._sum(child.rows) for child in node.children}
            del gains[node]
            gains |= dict.fromkeys(node.children, np.inf)
            leaves, fresh = list(gains), set()

    def _examine(self, leaf: Node, others: list[Node]) -> float:
        """Find a leaf's best split, and return the weight of the pairs that it puts right."""
        checkpoint()
        examples = self.examples
        if examples.why_unsplittable(leaf.rows):
            return -np.inf
        against = partial(_pairs_with, *self._parts(self._stacked(others)))

        def right_pairs(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            one, other = self._parts(left), self._parts(right)
            lead = np.sign(one[0] - other[0]) * (one[1] * other[2] - one[2] * other[1])
            return against(*one) + against(*other) + lead / 2

        totals = bin_totals(examples.codes, leaf.rows, self.amounts.take(leaf.rows, axis=0))
        leaf.division = best_division(totals, examples.nominal, examples.min_rows, right_pairs, 1)
        unsplit = against(*self._parts(self._stacked([leaf])))[0]
        return leaf.division.merit - unsplit if leaf.division else -np.inf

    def _sum(self, rows: np.ndarray) -> np.ndarray:
        return np.einsum("ij->j", self.amounts.take(rows, axis=0))

    def _stacked(self, leaves: list[Node]) -> np.ndarray:
        return np.array([self.totals[leaf] for leaf in leaves]).reshape(-1, _OBSERVED + 1)

    def _parts(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each leaf's smoothed real rate, and the teacher's weight of each class there."""
        rates = (totals[:, _OBSERVED] + self.prior) / (totals[:, _REAL_WEIGHT] + 1)
        return rates, totals[:, _EXPECTED], totals[:, WEIGHT] - totals[:, _EXPECTED]

    def _right_pairs(self, leaves: list[Node]) -> float:
        return _pairs_among(*self._parts(self._stacked(leaves)))


def _pairs_among(rates: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> float:
    """Return the weight of the pairs that these leaves rank rightly. One within a leaf is half."""
    order = np.argsort(rates, kind="stable")
    positive, negative = positive[order], negative[order]
    return float(np.sum(positive * (np.cumsum(negative) - negative / 2)))


def _pairs_with(
    rates: np.ndarray, positive: np.ndarray, negative: np.ndarray, *new: np.ndarray
) -> np.ndarray:
    """Return the weight of the rightly ranked pairs that each new leaf makes with these leaves."""
    order = np.argsort(rates, kind="stable")
    lower, higher = (np.append(0, np.cumsum(each[order])) for each in (negative, positive))
    places = np.searchsorted(rates[order], new[0])
    return new[1] * lower[places] + new[2] * (higher[-1] - higher[places])
