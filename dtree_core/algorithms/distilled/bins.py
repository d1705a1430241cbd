"""Columns as one byte a cell, which is how the black box and the tree that imitates it see them."""

from dataclasses import dataclass

import numpy as np

from dtree_core.algorithms.binning import quantile_cuts
from dtree_core.data.dataset import Dataset
from dtree_core.schema import Kind
from dtree_core.work import checkpoint

#: The code of a blank. Every other bin's is lower.
BLANK_BIN = 255
N_BINS = BLANK_BIN + 1


@dataclass(frozen=True, eq=False)
class Bins:
    #: (n_features,) bool.
    nominal: np.ndarray
    #: For a nominal column, each level's bin. For another, each bin's upper end but the last's.
    keys: list[np.ndarray]

    def codes(self, columns: np.ndarray) -> np.ndarray:
        """Return the bin of each cell, as (n_features, n_rows) bytes."""
        codes = np.empty(columns.shape, dtype=np.uint8)
        for feature, values in enumerate(columns):
            codes[feature] = self.column_codes(feature, values)
        return codes

    def column_codes(self, feature: int, values: np.ndarray) -> np.ndarray:
        codes, known = np.full(len(values), BLANK_BIN, dtype=np.uint8), ~np.isnan(values)
        if self.nominal[feature]:
            codes[known] = self.keys[feature][values[known].astype(np.intp)]
        else:
            codes[known] = np.searchsorted(self.keys[feature], values[known])
        return codes


def bins_of(data: Dataset) -> Bins:
    """Return bins of about equal size for ordered columns, and a bin for each common level."""
    nominal = np.array([column.kind is Kind.NOMINAL for column in data.schema.features], dtype=bool)
    keys = []
    for column, values in zip(data.schema.features, data.columns, strict=True):
        checkpoint()
        known = values[~np.isnan(values)]
        if column.kind is Kind.NOMINAL:
            keys.append(_level_bins(known.astype(np.intp), len(column.levels)))
        else:
            keys.append(_cuts(known))
    return Bins(nominal, keys)


def _cuts(known: np.ndarray) -> np.ndarray:
    """Return cuts that lie midway between neighbouring values, so that new rows divide fairly."""
    distinct = np.unique(known)
    low = quantile_cuts(known, BLANK_BIN)
    high = distinct[np.searchsorted(distinct, low) + 1]
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)


def _level_bins(known: np.ndarray, n_levels: int) -> np.ndarray:
    """Return each level's bin. Rare levels share the last, and an unseen one counts as blank."""
    sizes = np.bincount(known, minlength=n_levels)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    n_own = min(int(np.sum(sizes >= np.clip(len(known) // 100, 1, 5))), BLANK_BIN - 1)
    return np.where(sizes > 0, np.minimum(ranks, n_own), BLANK_BIN).astype(np.uint8)
