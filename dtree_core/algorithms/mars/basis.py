"""An orthonormal basis of the terms so far, and the residuals that they leave."""

import numpy as np


class Basis:
    """An orthonormal basis of the terms, with the residuals.

    Every vector is multiplied by the root of the rows' weights.
    """

    def __init__(self, targets: np.ndarray) -> None:
        """Start with no terms.

        `targets` is (n_responses, n_rows), in C order. It becomes the first of `vectors`.
        """
        self.n_responses = len(targets)
        #: The residuals of each response, then a unit vector for each term.
        self.vectors = targets
        #: For each term, (n_responses,): how much of its vector it took out of the residuals.
        self.taken: list[np.ndarray] = []

    @property
    def rss(self) -> float:
        residuals = self.vectors[: self.n_responses]
        return float(np.vdot(residuals, residuals))

    def add(self, vector: np.ndarray) -> bool:
        """Take a term out of the residuals, unless the others span it. It is overwritten."""
        length, terms = np.linalg.norm(vector), slice(self.n_responses, None)
        for _ in range(2):  # The second pass removes the rounding of the first.
            vector -= (self.vectors[terms] @ vector) @ self.vectors[terms]
        if np.linalg.norm(vector) <= 1e-9 * length:
            return False
        vector /= np.linalg.norm(vector)
        self.taken.append(self.vectors[: self.n_responses] @ vector)
        for response, amount in enumerate(self.taken[-1]):
            self.vectors[response] -= amount * vector
        # A copy would double the fit's memory. This may move them, so no view can be held here.
        self.vectors.resize((len(self.vectors) + 1, len(vector)), refcheck=False)
        self.vectors[-1] = vector
        return True
