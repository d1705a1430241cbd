"""Growing a tree on some rows, and pruning it on the rest."""

from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Tree
from dtree_core.pruning.reduced_error import prune_reduced_error
from dtree_core.selection.folds import make_folds
from dtree_core.selection.paths import Grower
from dtree_core.selection.scores import Score

#: Reduced-error pruning holds out one of this many parts of the rows.
PRUNING_PARTS = 3


def divide_for_pruning(rows: Dataset, seed: int) -> tuple[Dataset, Dataset | None]:
    """The rows to grow on, and those to prune on. A single row cannot be divided."""
    parts = make_folds(rows, PRUNING_PARTS, seed)
    if not parts:
        return rows, None
    return rows.take(parts[0][0]), rows.take(parts[0][1], with_order=False)


def grow_and_prune(grow: Grower, rows: Dataset, score: Score, seed: int) -> list[Tree]:
    """The tree as it was grown, and after reduced-error pruning."""
    growing, held = divide_for_pruning(rows, seed)
    grown = grow(growing)
    if held is None:
        return [grown, grown]
    return [grown, prune_reduced_error(grown, held, score.row_shares(held), score.power)]
