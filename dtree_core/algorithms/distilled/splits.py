"""The student's divisions of bins, as splits of the table's own values."""

import numpy as np

from dtree_core.algorithms.cart.thresholds import cuts_between
from dtree_core.algorithms.distilled.bins import BLANK_BIN, N_BINS, Bins
from dtree_core.algorithms.distilled.student import Examples, Node
from dtree_core.data.dataset import Dataset
from dtree_core.models.split import Split
from dtree_core.models.tree import Stop


def real_splits(
    root: Node, examples: Examples, bins: Bins, data: Dataset, *, short: bool
) -> tuple[list[Split | None], np.ndarray]:
    """Return each node's split and `Stop`, breadth first. A cut lies midway between real rows."""
    nodes, reaching = [root], {root: np.arange(data.n_rows)}
    splits: list[Split | None] = []
    for node in nodes:
        rows = reaching.pop(node)
        if not (node.children and node.division):
            splits.append(None)
            continue
        feature, goes_left, _ = node.division
        values = data.columns[feature, rows]
        codes = bins.column_codes(feature, values)
        seen = np.bincount(examples.codes[feature, node.rows], minlength=N_BINS) > 0
        known = (codes != BLANK_BIN) & (seen[codes] if bins.nominal[feature] else True)
        # The first branch is that of the lowest value or the first level, as in CART.
        is_turned = not goes_left[codes[known][np.argmin(values[known])]] if known.any() else False
        goes_left = goes_left ^ is_turned
        left = goes_left[codes]
        heavier_left = np.sum((data.weights[rows] * np.where(left, 1, -1))[known]) > 0
        blanks_left = bool(goes_left[BLANK_BIN] if seen[BLANK_BIN] else heavier_left)
        left[~known] = blanks_left
        shape: dict = {"branch_of": (0,)}  # Known against blank.
        if bins.nominal[feature]:
            # Made rows bring levels that no real row has here. Those count as blank, as in CART.
            levels = np.unique(values[known]).astype(np.intp)
            branches = 1 - goes_left[bins.keys[feature][levels]]
            shape = {"levels": tuple(levels.tolist()), "branch_of": tuple(branches.tolist())}
        elif len(high := values[known & ~left]):
            low, kind = values[known & left], data.schema.features[feature].kind
            cuts = cuts_between(low.max(keepdims=True), high.min(keepdims=True), kind, short=short)
            shape = {"cuts": tuple(cuts.tolist()), "branch_of": (0, 1)}
        shares = (float(blanks_left), float(not blanks_left))
        splits.append(Split(feature=feature, blank_shares=shares, **shape))
        children = node.children[::-1] if is_turned else node.children
        reaching.update(zip(children, (rows[left], rows[~left]), strict=True))
        nodes.extend(children)
    return splits, np.array([Stop.NOT_A_LEAF if node.children else node.stop for node in nodes])
