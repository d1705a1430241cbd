"""Arrays that grow with the tree that they hold."""

import numpy as np


def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array if it has `size` rows, or else a copy padded with zeros to twice that."""
    if size <= len(array):
        return array
    larger = np.zeros((2 * size, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
