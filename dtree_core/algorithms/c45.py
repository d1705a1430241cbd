"""C4.5, release 8 (Quinlan, 1993 and 1996), as Weka's J48 behaves."""

from functools import partial

import numpy as np

from dtree_core.algorithms.multiway.growth import Grower, GrowthRules, ScannedNode, worth_averaging
from dtree_core.algorithms.multiway.mutable_tree import MutableTree, Test, run
from dtree_core.algorithms.multiway.raising import Pruner
from dtree_core.algorithms.multiway.scans import TOLERANCE
from dtree_core.data.dataset import Dataset
from dtree_core.models.tree import Tree
from dtree_core.pruning.error_based import normal_deviate


def grow_c45(
    data: Dataset, *, min_cases: float, confidence: float | None, subtree_raising: bool = True
) -> Tree:
    """With no confidence factor, the tree is left unpruned."""
    data = data.without_zero_weights()
    tree = MutableTree(data)
    growth_rules = GrowthRules(
        partial(_highest_ratio, averaged=worth_averaging(data)),
        min_cases=min_cases,
        collapses=lambda below, own: below >= own - 0.001,
    )
    run(Grower(tree, growth_rules).grow(0, tree.all_rows()))
    if confidence is not None:
        bound = (float(confidence), normal_deviate(confidence), 1.0, 0.0)
        candidate = _heaviest_child if subtree_raising else lambda tree, node: None
        run(Pruner(tree, bound, candidate).prune(0, tree.all_rows()))
    return tree.finish(data)


def _highest_ratio(scanned: ScannedNode, averaged: np.ndarray) -> Test | None:
    """The best gain ratio, among the columns whose gain is at least average."""
    scan = scanned.scan
    # A threshold pays for having been chosen among many.
    gains = scan.gain - np.log2(np.maximum(scan.n_cuts, 1)) / scanned.weight
    usable = np.where(scan.n_cuts > 0, gains >= TOLERANCE, scan.gain > -1)
    counted = gains[usable & averaged]
    if not len(counted):
        return None
    best, best_ratio = None, 0.0
    for feature in np.flatnonzero(
        usable & (gains >= counted.sum() / len(counted) - 0.001)
    ).tolist():
        ratio = gains[feature] / scan.split_information[feature]
        if ratio > best_ratio + TOLERANCE:
            best, best_ratio = feature, ratio
    return None if best is None else scanned.plain_test(best)


def _heaviest_child(tree: MutableTree, node: int) -> int | None:
    """The last, on a tie."""
    children = tree.children(node)
    weights = tree.counts[children.start : children.stop].sum(axis=1)
    return children[int(np.flatnonzero(weights > weights.max() - TOLERANCE)[-1])]
