"""The best knot of one column under one parent term, in one sweep down the sorted rows."""

import numpy as np

from dtree_core.compiled import kernel


@kernel
def best_knot(
    order: np.ndarray,
    x: np.ndarray,
    parent: np.ndarray,
    basis: np.ndarray,
    n_terms: int,
    line: np.ndarray,
    line_norm: float,
    endspan: int,
    first: int,
    minspan: int,
    tolerance: float,
    most: float,
) -> tuple[float, int]:
    """The largest fall in RSS below `most` that a hinge adds, and its position in `order` (or -1).

    `x` is centred and in the order of `order`. `basis` holds an orthonormal column for each term,
    then the residuals. `line` holds their products with parent × x, and `line_norm` is the length
    of what the terms leave of it: 0 if it is nothing new. Otherwise it counts as a term already.

    For any vector v, hinge · v = Σ b·v·x − t·Σ b·v over the rows above the knot t, so running
    sums serve every knot.
    """
    width = basis.shape[1]
    plain, with_x = np.zeros(width), np.zeros(width)
    b2 = b2_x = b2_xx = 0.0
    best, best_position, countdown, top = 0.0, -1, first, -np.inf
    for i in range(len(order) - 2, endspan - 1, -1):
        row = order[i + 1]
        b = parent[row]
        if b == 0:
            continue
        bx, values = b * x[i + 1], basis[row]
        for k in range(width):
            plain[k] += b * values[k]
            with_x[k] += bx * values[k]
        b2, b2_x, b2_xx, top = b2 + b * b, b2_x + b * bx, b2_xx + bx * bx, max(top, x[i + 1])
        t = x[i]
        if b < 0 or top <= t:
            continue
        countdown -= 1
        if countdown > 0:
            continue
        countdown = minspan

        norm = b2_xx - 2 * t * b2_x + t * t * b2
        centred, along = norm - (with_x[0] - t * plain[0]) ** 2, b2_xx - t * b2_x
        for k in range(n_terms):
            product = with_x[k] - t * plain[k]
            norm -= product * product
            along -= product * line[k]
        along = along / line_norm if line_norm else 0.0
        norm -= along * along
        if norm <= tolerance * centred or centred <= 0:
            continue
        fall = 0.0
        for k in range(n_terms, width):
            explained = along * line[k] / line_norm if line_norm else 0.0
            fall += (with_x[k] - t * plain[k] - explained) ** 2 / norm
        if best * (1 + 1e-10) < fall < most:
            best, best_position = fall, i
    return best, best_position
