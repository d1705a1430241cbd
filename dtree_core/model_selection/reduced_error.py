"""Reduced-error pruning (Quinlan, 1987): cut each branch that does not help on held-out rows."""

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.folds import make_folds
from dtree_core.model_selection.scores import Score
from dtree_core.models.tree import Tree
from dtree_core.pruning.bottom_up import collapse_where_cheaper

#: Reduced-error pruning holds out one of this many parts of the rows.
PRUNING_PARTS = 3


def divide_for_pruning(rows: Dataset, seed: int) -> tuple[Dataset, Dataset | None]:
    """Return the rows to grow on, and those to prune on. A single row cannot be divided."""
    parts = make_folds(rows, PRUNING_PARTS - (rows.times is not None), seed)
    if not parts:
        return rows, None
    growing, held = parts[0] if rows.times is None else parts[-1]
    return rows.take(growing), rows.take(held, with_order=False)


def prune_reduced_error(tree: Tree, held: Dataset, score: Score) -> Tree:
    """Return the smallest subtree with the least loss on rows that the tree was not grown on."""
    losses = score.node_losses(tree, tree.arrivals(held.columns), held)
    return collapse_where_cheaper(tree, losses, score.rounding)
