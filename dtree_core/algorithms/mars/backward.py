"""The backward pass: the best subset of the terms for each size."""

import numpy as np
from scipy.linalg import solve_triangular


class LeastSquares:
    """One QR of all the terms, after which any subset costs nothing per row."""

    def __init__(self, terms: np.ndarray, targets: np.ndarray) -> None:
        """(n_rows, n_terms) and (n_rows, n_responses), both already weighted."""
        self.lengths = np.linalg.norm(terms, axis=0)
        q, self._r = np.linalg.qr(terms / self.lengths)
        self._z = q.T @ targets
        self._least = float(np.sum((targets - q @ self._z) ** 2))

    def fit(self, subset: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The coefficients, the RSS of each leading part, and what dropping each term would add."""
        q, r = np.linalg.qr(self._r[:, subset], mode="complete")
        z, size = q.T @ self._z, len(subset)
        unexplained = np.append(np.cumsum(np.sum(z**2, axis=1)[::-1])[::-1], 0)
        inverse = solve_triangular(r[:size], np.eye(size))
        coefficients = inverse @ z[:size]
        rises = np.sum(coefficients**2, axis=1) / np.sum(inverse**2, axis=1)
        rss = self._least + unexplained[1 : size + 1]
        return coefficients / self.lengths[subset, None], rss, rises

    def best_subsets(self) -> list[tuple[float, list[int]]]:
        """For each size from 1: the least RSS seen while dropping terms, and its subset."""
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
