"""In how many ways levels can be grouped: the price that C5.0 and CHAID charge for choosing."""

import numpy as np

from dtree_core.compiled import kernel


@kernel
def log_stirling(n_levels: int, most_groups: int) -> np.ndarray:
    """ln S(n_levels, r) for r from 0 to `most_groups`: the partitions into r groups."""
    row = np.full(most_groups + 1, -np.inf)
    row[0] = 0.0
    for n in range(1, n_levels + 1):
        for r in range(min(n, most_groups), 0, -1):
            row[r] = np.logaddexp(np.log(r) + row[r], row[r - 1])
        row[0] = -np.inf
    return row
