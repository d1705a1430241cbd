"""Growing a tree on some rows, and pruning it on the rest."""

from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Tree
from dtree_core.pruning.reduced_error import prune_reduced_error
from dtree_core.selection.folds import make_folds
from dtree_core.selection.paths import Grower
from dtree_core.selection.scores import Score

#: Reduced-error pruning holds out one of this many parts of the rows.
PRUNING_PARTS = 3


def grow_and_prune(grow: Grower, rows: Dataset, score: Score, seed: int) -> list[Tree]:
    """The tree as it was grown, and after reduced-error pruning."""
    parts = make_folds(rows, PRUNING_PARTS, seed)
    if not parts:
        return [grow(rows)] * 2  # A single row is a single leaf.
    grown, held = grow(rows.take(parts[0][0])), rows.take(parts[0][1], with_order=False)
    return [grown, prune_reduced_error(grown, held, score.row_shares(held), score.power)]
