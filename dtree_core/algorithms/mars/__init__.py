"""MARS (Friedman, 1991), as R's earth behaves: a sum of products of hinges."""

import numpy as np

from dtree_core.algorithms.mars.backward import LeastSquares
from dtree_core.algorithms.mars.design import design_of
from dtree_core.algorithms.mars.forward import ForwardPass, Settings
from dtree_core.algorithms.mars.logistic import fit_logistic
from dtree_core.data.dataset import Dataset
from dtree_core.models.mars import Mars, term_values

__all__ = ["MarsPath", "Settings"]


class MarsPath:
    """Both passes, run once. Any size can then be had without another search."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data = data = data.weighing()
        self.design, self._weights = design_of(data), data.weights / data.weights.mean()
        responses = np.arange(data.n_classes == 2, data.n_classes)
        self._targets = (data.y[:, None] == responses) * 1.0 if data.n_classes else data.y[:, None]
        self.terms = ForwardPass(data, self.design, self._targets, settings).run()
        self._values = np.column_stack(
            [term_values(term, data.columns, data.schema, self.design.fills) for term in self.terms]
        )
        root = np.sqrt(self._weights)[:, None]
        self._squares = LeastSquares(self._values * root, self._targets * root)
        self.subsets = self._squares.best_subsets()
        #: For each size from 1.
        self.gcv = [settings.gcv(rss, len(terms), data.n_rows) for rss, terms in self.subsets]

    def model(self, size: int | None = None) -> Mars:
        """With at most so many terms, the intercept included. By default, the size of least GCV."""
        size = min(size or 1 + int(np.argmin(self.gcv)), len(self.terms))
        subset = self.subsets[size - 1][1]
        coefficients = self._squares.fit(subset)[0]
        if self.data.n_classes:
            values = self._values[:, subset]
            coefficients = np.column_stack(
                [fit_logistic(values, t, self._weights) for t in self._targets.T]
            )
        return Mars(
            schema=self.data.schema,
            terms=tuple(self.terms[i] for i in subset),
            coefficients=coefficients,
            fills=self.design.fills,
            ranges=self.design.ranges,
            credit=self._credit(subset),
            gcv=self.gcv[size - 1],
        )

    def _credit(self, subset: list[int]) -> np.ndarray:
        """For each column, what the RSS would rise by without the terms that use it."""
        credit, rss = np.zeros(self.data.n_features), self._squares.fit(subset)[1][-1]
        for feature in {factor.feature for i in subset for factor in self.terms[i]}:
            others = [i for i in subset if all(f.feature != feature for f in self.terms[i])]
            credit[feature] = max(self._squares.fit(others)[1][-1] - rss, 0)
        return credit
