"""A tree's nested subtrees, all scored at once: one tree per fold serves every size."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.lazy import cached_property
from dtree_core.model_selection import roc_auc
from dtree_core.model_selection.folds import Fold
from dtree_core.model_selection.losses import node_class_weights
from dtree_core.model_selection.scores import RocAuc, Score, best_and_smallest, mean_and_se
from dtree_core.models.tree import Tree
from dtree_core.pruning.cost_complexity import alpha_steps, closing_alphas, typical_alphas
from dtree_core.work import checkpoint, in_threads

Grower = Callable[[Dataset], Tree]


@dataclass(frozen=True, eq=False)
class Path:
    """A tree, and the strictness of a size control from which each node no longer splits."""

    tree: Tree
    #: Never higher on a child than on its parent.
    closing: np.ndarray

    def at(self, strictness: float) -> Tree:
        return self.tree.collapse(self.closing <= strictness)

    def _spans(self, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the points of the grid from which each node is a leaf, and is gone."""
        enters = np.where(self.tree.is_leaf, 0, np.searchsorted(grid, self.closing))
        return enters, np.append(len(grid), enters[self.tree.parent[1:]])

    def totals(self, amounts: np.ndarray, grid: np.ndarray) -> np.ndarray:
        """Return the sum of `amounts` over the leaves, at each strictness of an ascending grid."""
        size, (enters, leaves) = len(grid), self._spans(grid)
        amounts = np.where(enters < leaves, amounts, 0)
        changes = np.bincount(enters, amounts, size + 1) - np.bincount(leaves, amounts, size + 1)
        totals = np.cumsum(changes[:size])
        # A running sum leaves dust where the true total is nothing, and a root would magnify it.
        counted = (amounts != 0).astype(np.float64)
        alive = np.bincount(enters, counted, size + 1) - np.bincount(leaves, counted, size + 1)
        return np.where(np.cumsum(alive[:size]) > 0, totals, 0.0)

    def n_leaves(self, grid: np.ndarray) -> np.ndarray:
        return self.totals(np.ones(self.tree.n_nodes), grid).astype(np.int64)

    def impurities(self, grid: np.ndarray) -> np.ndarray:
        nodes = self.tree.figures
        return self.totals(nodes.weight * nodes.impurity / nodes.weight[0], grid)

    def scores(self, data: Dataset, score: Score, grid: np.ndarray) -> np.ndarray:
        checkpoint()
        tree = self.tree
        arrivals = tree.arrivals(data.columns)
        if len(arrivals.rows) > data.n_rows:  # Shared-out rows blend leaves: losses do not add.
            return score.of_each(data, map(self.at, grid))
        if isinstance(score, RocAuc):
            return self._areas(node_class_weights(tree, arrivals, data), grid)
        return score.from_loss(self.totals(score.node_losses(tree, arrivals, data), grid))

    def _areas(self, weights: np.ndarray, grid: np.ndarray) -> np.ndarray:
        spans, totals = self._spans(grid), weights.sum(axis=1)
        value = self.tree.figures.held["value"][:]  # Filled out for now, and not for every fold.
        areas = [
            roc_auc.areas_along(
                value[:, k], weights[:, k], totals - weights[:, k], *spans, len(grid)
            )
            for k in roc_auc.ranked_classes(weights[0])
        ]
        return np.mean(areas, axis=0).clip(0, 1) if areas else np.full(len(grid), 0.5)


def alpha_path(tree: Tree) -> Path:
    """Return the tree's path whose strictness is `ccp_alpha`."""
    return Path(tree, closing_alphas(tree))


def depth_path(tree: Tree) -> Path:
    """Return the tree's path whose strictness is minus `max_depth`."""
    return Path(tree, -tree.node_depth.astype(np.float64))


def leaves_path(tree: Tree, most: int) -> Path:
    """Return the tree's path whose strictness is minus `max_leaf_nodes`, up to `most`.

    It retraces growing best first.
    """
    closing = np.full(tree.n_nodes, -np.inf)
    waiting: list[tuple[float, int, int]] = []
    opened, n_made, n_leaves = range(1), 0, 1
    while n_leaves < most:
        for node in opened:
            n_made += 1
            if not tree.is_leaf[node]:  # Rounded, so that the older of two tied nodes goes first.
                heapq.heappush(waiting, (-float(f"{tree.gains[node]:.9e}"), n_made, node))
        if not waiting:
            break
        node = heapq.heappop(waiting)[-1]
        opened = tree.children(node)
        n_leaves += len(opened) - 1
        closing[node] = 1 - n_leaves
    return Path(tree, closing)


@dataclass(frozen=True, eq=False)
class FoldPaths:
    """The path of the tree grown on all the rows, and that of each fold's tree."""

    data: Dataset
    folds: list[Fold]
    whole: Path
    by_fold: list[Path]

    def along(self, path_of: Callable[[Tree], Path]) -> "FoldPaths":
        """Return the same trees under another size control."""
        by_fold = [path_of(path.tree) for path in self.by_fold]
        return FoldPaths(self.data, self.folds, path_of(self.whole.tree), by_fold)

    def with_decision(self, with_rule: Callable[[Tree], Tree]) -> "FoldPaths":
        """Return the same subtrees, with another decision rule."""
        whole, *by_fold = (Path(with_rule(p.tree), p.closing) for p in (self.whole, *self.by_fold))
        return FoldPaths(self.data, self.folds, whole, by_fold)

    def fold_scores(self, score: Score, grid: np.ndarray) -> np.ndarray:
        """Return the scores on the held-out rows, of shape (n_folds, len(grid))."""
        pairs = zip(self.by_fold, self.folds, strict=True)
        return np.array(
            [
                path.scores(self.data.take(held, with_order=False), score, grid)
                for path, (_, held) in pairs
            ]
        ).reshape(len(self.folds), len(grid))

    @cached_property
    def alphas(self) -> np.ndarray:
        """Return a typical alpha for each subtree of alpha paths.

        The last leaves every fold a root.
        """
        alphas = typical_alphas(alpha_steps(self.whole.closing))
        if len(alphas) > 1:
            alphas[-1] = max([alphas[-1], *(2 * path.closing[0] for path in self.by_fold)])
        return alphas


def grow_paths(
    grow: Grower, data: Dataset, folds: list[Fold], path_of: Callable[[Tree], Path]
) -> FoldPaths:
    data.keep_order()
    whole, *by_fold = in_threads(
        lambda rows: path_of(grow(data if rows is None else data.take(rows))),
        [None, *(fit for fit, _ in folds)],
        message="Growing a tree on each fold",
        worthwhile=data.is_large,
    )
    return FoldPaths(data, folds, whole, by_fold)


def choose_alpha(paths: FoldPaths, score: Score, *, one_se: bool, min_leaves: int = 1) -> float:
    """Return the alpha of the best subtree, or of the smallest within a standard error of it."""
    sizes = paths.whole.n_leaves(paths.alphas)
    allowed = sizes >= min(min_leaves, sizes[0])
    alphas = paths.alphas[allowed]
    if not paths.folds:
        return 0.0
    means, errors = mean_and_se(paths.fold_scores(score, alphas))
    best, smallest = best_and_smallest(means, errors, sizes[allowed], score)
    return float(alphas[smallest if one_se else best])
