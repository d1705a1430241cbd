"""ID3 (Quinlan, 1986): the highest information gain, and one branch per level."""

from dataclasses import replace

import numpy as np

from dtree_core.algorithms.binning import Binned, bin_columns
from dtree_core.algorithms.multiway.growth import Grower, GrowthRules, ScannedNode
from dtree_core.algorithms.multiway.mutable_tree import FEATURE, MutableTree, Test, run
from dtree_core.data.dataset import Dataset
from dtree_core.data.schema import Column, Kind
from dtree_core.models.measuring import measured_tree
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree, routes_of

LEAST_GAIN = 1e-6


def grow_id3(data: Dataset, *, max_bins: int, max_depth: int | None = None) -> Tree:
    data = data.without_zero_weights()
    binned = bin_columns(data, max_bins)
    tree = MutableTree(_as_levels(data, binned))
    growth_rules = GrowthRules(_highest_gain, max_depth=np.inf if max_depth is None else max_depth)
    run(Grower(tree, growth_rules).grow(0, tree.all_rows()))
    order = tree.breadth_first()
    routes = routes_of([_split(tree, node, binned) for node in order])
    return measured_tree(routes, data, "entropy", stop=tree.stop[order])


def _as_levels(data: Dataset, binned: Binned) -> Dataset:
    """Every column as categories, with the blank as a last one where it occurs."""
    n_codes = np.maximum(binned.n_levels, binned.codes.max(axis=1) + 1)
    features = tuple(Column("", Kind.NOMINAL, ("",) * n) for n in n_codes)
    return Dataset(replace(data.schema, features=features), binned.codes, data.y, data.weights)


def _highest_gain(scanned: ScannedNode) -> Test | None:
    gains = scanned.scan.gain
    best = int(np.argmax(gains >= gains.max() - 1e-12))
    return scanned.plain_test(best) if gains[best] >= LEAST_GAIN else None


def _split(tree: MutableTree, node: int, binned: Binned) -> Split | None:
    """Where training had no blank, later ones follow the heaviest branch."""
    branch_of = tree.branch_of(node)
    if not tree.children(node) or branch_of is None:
        return None
    feature = int(tree.links[node, FEATURE])
    n_levels = binned.n_levels[feature]
    heaviest = np.argmax(tree.counts[tree.children(node)].sum(axis=1))
    blank_branch = branch_of[n_levels] if len(branch_of) > n_levels else heaviest
    return binned.split(feature, branch_of[:n_levels], int(blank_branch))
