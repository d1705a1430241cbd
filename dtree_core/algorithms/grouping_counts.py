"""In how many ways levels can be grouped: the price that C5.0 and CHAID charge for choosing."""

import numpy as np

from dtree_core.compiled import inner, kernel


@kernel
def log_stirling(n_levels: int, most_groups: int) -> np.ndarray:
    """ln S(n_levels, r) for r from 0 to `most_groups`: the partitions into r groups."""
    row = np.empty(most_groups + 1)
    fill_log_stirling(n_levels, row)
    return row


@inner
def fill_log_stirling(n_levels: int, row: np.ndarray) -> None:
    for r in range(len(row)):
        row[r] = -np.inf if r else 0.0
    for n in range(1, n_levels + 1):
        for r in range(min(n, len(row) - 1), 0, -1):
            row[r] = np.logaddexp(np.log(r) + row[r], row[r - 1])
        row[0] = -np.inf
