"""The backward pass: the best subset of the terms for each size."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from dtree_core.work import checkpoint


class LeastSquares:
    """One QR of all the terms, after which any subset costs nothing per row."""

    def __init__(self, blocks: Iterable[np.ndarray], n_terms: int) -> None:
        """Factorise the terms, one block of rows at a time.

        Each block is some weighted rows: the terms' values, then the responses.
        """
        r: Any = np.empty(0)
        for block in blocks:
            checkpoint()
            r = np.linalg.qr(np.vstack([r, block]) if len(r) else block, mode="r")
        self.lengths = np.linalg.norm(r[:, :n_terms], axis=0)
        self._r, self._z = r[:n_terms, :n_terms] / self.lengths, r[:n_terms, n_terms:]
        self._least = float(np.sum(r[n_terms:, n_terms:] ** 2))

    def fit(self, subset: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the coefficients, each leading part's RSS, and what dropping each term adds."""
        q, r = np.linalg.qr(self._r[:, subset], mode="complete")
        z, size = q.T @ self._z, len(subset)
        unexplained = np.append(np.cumsum(np.sum(z**2, axis=1)[::-1])[::-1], 0)
        inverse = solve_triangular(r[:size], np.eye(size))
        coefficients = inverse @ z[:size]
        rises = np.sum(coefficients**2, axis=1) / np.sum(inverse**2, axis=1)
        rss = self._least + unexplained[1 : size + 1]
        return coefficients / self.lengths[subset, None], rss, rises

    def best_subsets(self) -> list[tuple[float, list[int]]]:
        """Return each size's least RSS while terms are dropped, and its subset, from size 1."""
        subset = list(range(len(self.lengths)))
        best: list[tuple[float, list[int]]] = [(np.inf, [])] * len(subset)
        single = self._z.shape[1] == 1
        while subset:
            _, rss, rises = self.fit(subset)
            for size in range(1 if single else len(subset), len(subset) + 1):
                if rss[size - 1] < best[size - 1][0] * (1 - 1e-12):
                    best[size - 1] = (float(rss[size - 1]), subset[:size])
            del subset[1 + int(np.argmin(rises[1:])) if len(subset) > 1 else 0]
        return best
