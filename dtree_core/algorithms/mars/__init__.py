"""MARS (Friedman, 1991), as R's earth behaves: a sum of products of hinges.

It tries every parent, where earth tries only the promising ones. The least variation of a new term
is relative to the column's scale, so units change nothing. Dates count in days. A column's
importance is the rise in squared error without its terms.
"""

from collections.abc import Sequence

import numpy as np

from dtree_core.algorithms.arrays import row_blocks
from dtree_core.algorithms.mars.backward import LeastSquares
from dtree_core.algorithms.mars.design import design_of
from dtree_core.algorithms.mars.forward import ForwardPass, Settings
from dtree_core.algorithms.mars.logistic import fit_logistic
from dtree_core.blas import one_blas_thread
from dtree_core.data.dataset import Dataset
from dtree_core.models.mars import Mars, term_values

__all__ = ["MarsPath", "Settings"]


class MarsPath:
    """The result of the forward and backward passes, from which a model of any size can be had."""

    @one_blas_thread()
    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data = data = data.without_zero_weights()
        self.design, self._weights = design_of(data), data.weights / data.weights.mean()
        responses = np.arange(data.n_classes == 2, data.n_classes)
        self._targets = data.y[:, None] == responses if data.n_classes else data.y[:, None]
        self.terms = ForwardPass(data, self.design, self._targets, settings).run()
        blocks = map(self._weighted, row_blocks(data.n_rows))
        self._squares = LeastSquares(blocks, len(self.terms))
        self.subsets = self._squares.best_subsets()
        n, scale = data.n_cases, data.n_cases / data.n_rows
        #: For each size from 1.
        self.gcv = [settings.gcv(rss * scale, len(terms), n) for rss, terms in self.subsets]

    @one_blas_thread()
    def model(self, size: int | None = None) -> Mars:
        """Return the model with at most `size` terms, the intercept included.

        By default it is the size of least GCV.
        """
        size = min(size or 1 + int(np.argmin(self.gcv)), len(self.terms))
        subset = self.subsets[size - 1][1]
        coefficients = self._squares.fit(subset)[0]
        if self.data.n_classes:
            coefficients = fit_logistic(self._values(subset), self._targets, self._weights)
        return Mars(
            schema=self.data.schema,
            terms=tuple(self.terms[i] for i in subset),
            coefficients=coefficients,
            fills=self.design.fills,
            ranges=self.design.ranges,
            credit=self._credit(subset),
            gcv=self.gcv[size - 1],
        )

    def _values(self, subset: Sequence[int], rows: slice = slice(None)) -> np.ndarray:
        """Return these terms' values on these rows, of shape (n_rows, len(subset))."""
        columns, fills = self.data.columns[:, rows], self.design.fills
        values = np.empty((len(subset), columns.shape[1]))
        for i, row in zip(subset, values, strict=True):
            row[:] = term_values(self.terms[i], columns, self.data.schema, fills)
        return values.T

    def _weighted(self, rows: slice) -> np.ndarray:
        values = np.hstack([self._values(range(len(self.terms)), rows), self._targets[rows]])
        return values * np.sqrt(self._weights[rows, None])

    def _credit(self, subset: list[int]) -> np.ndarray:
        """Return, for each column, what the RSS would rise by without the terms that use it."""
        credit, rss = np.zeros(self.data.n_features), self._squares.fit(subset)[1][-1]
        for feature in {factor.feature for i in subset for factor in self.terms[i]}:
            others = [i for i in subset if all(f.feature != feature for f in self.terms[i])]
            credit[feature] = max(self._squares.fit(others)[1][-1] - rss, 0)
        return credit
