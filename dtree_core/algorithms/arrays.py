"""Arrays that grow with their model, and arrays too large to copy whole."""

import numpy as np

_BLOCK_ROWS = 4096


def row_blocks(n_rows: int) -> list[slice]:
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, n_rows, _BLOCK_ROWS)]


def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """Return the array if it has `size` rows, or else a copy padded with zeros to twice that."""
    if size <= len(array):
        return array
    larger = np.zeros((2 * size, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
