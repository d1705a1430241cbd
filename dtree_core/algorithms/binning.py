"""Numbers and dates as ordered bins, for the algorithms that only know categories."""

from dataclasses import dataclass

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.models.split import Split
from dtree_core.schema import Kind


@dataclass(frozen=True, eq=False)
class Binned:
    #: (n_features, n_rows) int32. A column's blanks have the code `n_levels`.
    codes: np.ndarray
    n_levels: np.ndarray
    #: Each bin's upper end but the last's, or None for a column of unordered categories.
    cuts: list[np.ndarray | None]

    def split(self, feature: int, branch_of: np.ndarray, blank_branch: int) -> Split:
        """Return the split that sends a column's codes to these branches.

        `branch_of` has a branch for each code but the blank's, or -1 to go with the blanks.

        Bins may not be -1, and those of one branch must adjoin.
        """
        n_branches = max(int(branch_of.max(initial=0)), blank_branch) + 1
        shares = tuple(float(branch == blank_branch) for branch in range(n_branches))
        cuts = self.cuts[feature]
        if cuts is None:
            levels = np.flatnonzero(branch_of >= 0)
            branches = tuple(branch_of[levels].tolist())
            return Split(
                feature=feature,
                levels=tuple(levels.tolist()),
                branch_of=branches,
                blank_shares=shares,
            )
        changes = np.diff(branch_of) != 0
        branches = tuple(branch_of[np.append(True, changes)].tolist())
        return Split(
            feature=feature,
            cuts=tuple(cuts[changes].tolist()),
            branch_of=branches,
            blank_shares=shares,
        )


def bin_columns(data: Dataset, n_bins: int) -> Binned:
    codes = np.empty(data.columns.shape, dtype=np.int32)
    n_levels = np.empty(data.n_features, dtype=np.int64)
    all_cuts: list[np.ndarray | None] = []
    for feature, (column, values) in enumerate(
        zip(data.schema.features, data.columns, strict=True)
    ):
        blank = np.isnan(values)
        cuts = None
        if not column.is_categorical:
            weights = None if data.schema.weight is None else data.weights[~blank]
            cuts = quantile_cuts(values[~blank], n_bins, weights)
        elif column.kind is Kind.ORDINAL:
            cuts = np.arange(len(column.levels) - 1.0)
        n_levels[feature] = len(column.levels) if cuts is None else len(cuts) + 1
        known = values if cuts is None else np.searchsorted(cuts, values)
        codes[feature] = np.where(blank, n_levels[feature], known)
        all_cuts.append(cuts)
    return Binned(codes, n_levels, all_cuts)


def quantile_cuts(known: np.ndarray, n_bins: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the cuts that divide the values into bins of about equal weight.

    Bins include their upper end. With few distinct values, each is a bin.
    """
    ordered = np.sort(known)
    below_top = ordered[:-1][ordered[:-1] < ordered[1:]]
    if len(below_top) < n_bins:
        return below_top
    ranks = -(-np.arange(1, n_bins) * len(ordered) // n_bins)
    if weights is not None:
        reached = np.cumsum(weights[np.argsort(known)])
        ranks = 1 + np.searchsorted(reached / reached[-1], np.arange(1, n_bins) / n_bins - 1e-12)
    cuts = np.unique(ordered[ranks - 1])
    return cuts[cuts < ordered[-1]]
