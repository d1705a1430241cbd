"""C4.5, release 8 (Quinlan, 1993 and 1996), as Weka's J48 behaves.

A threshold is a value that the training rows hold, and its gain is reduced by log2 of the number of
cuts, per row. Ordinal columns are cut as numbers are. Subtrees that do not lower the training
errors collapse before pruning.
"""

from dtree_core.algorithms.multiway.choice import Method, plain_choice
from dtree_core.algorithms.multiway.growth import Grower, Limits
from dtree_core.algorithms.multiway.mutable_tree import MutableTree
from dtree_core.algorithms.multiway.rows import present_rows
from dtree_core.algorithms.multiway.subtree_raising import Bound, Raising, prune
from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Tree
from dtree_core.pruning.error_based import normal_deviate


def grow_c45(
    data: Dataset, *, min_cases: float, confidence: float | None, subtree_raising: bool = True
) -> Tree:
    """Return a C4.5 tree, grown and then pruned by its estimated errors.

    With no confidence factor, the tree is left unpruned.
    """
    data = data.without_zero_weights()
    tree, limits = MutableTree(data, data.order()), Limits(min_cases, collapse_margin=0.001)
    Grower(tree, plain_choice(Method.C45, data), limits).grow(0, present_rows(data.weights))
    if confidence is not None:
        raising = Raising.HEAVIEST_CHILD if subtree_raising else Raising.NONE
        prune(tree, Bound(confidence, normal_deviate(confidence)), raising)
    return tree.finish()
