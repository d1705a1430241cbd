"""A MARS model: a sum of terms, each a product of hinges and indicators."""

from dataclasses import dataclass

import numpy as np

from dtree_core.models.model import Model
from dtree_core.models.notes import outside_training_range
from dtree_core.models.split import BLANK
from dtree_core.schema import DAY, Column, Kind, Schema
from dtree_core.text.notes import Note
from dtree_core.work import checkpoint

#: Log-odds are held within this, so that no probability underflows.
MOST_LOG_ODDS = 35.0


@dataclass(frozen=True)
class Factor:
    """`max(0, sign × (x − knot))`; with no sign, x itself; with a level, 1 for that level."""

    feature: int
    sign: int = 0
    knot: float = 0.0
    #: A code, or `BLANK`.
    level: int | None = None


#: No factors make the intercept.
Term = tuple[Factor, ...]


def unit_of(column: Column) -> int:
    """Return the size of a column's unit: a day for dates, and otherwise 1."""
    return DAY if column.kind is Kind.DATE else 1


def term_values(term: Term, columns: np.ndarray, schema: Schema, fills: np.ndarray) -> np.ndarray:
    product = np.ones(columns.shape[1])
    for factor in term:
        values = columns[factor.feature]
        if factor.level is not None:
            product *= np.isnan(values) if factor.level == BLANK else values == factor.level
            continue
        values = np.where(np.isnan(values), fills[factor.feature], values)
        if factor.sign:
            values = np.maximum(factor.sign * (values - factor.knot), 0)
        product *= values / unit_of(schema.features[factor.feature])
    return product


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Mars(Model):
    """A fitted MARS model.

    For classes the sums are log-odds: of the second of two, or else of each against the rest.
    """

    unit = ("term", "terms")

    terms: tuple[Term, ...]
    #: (n_terms, n_sums).
    coefficients: np.ndarray
    #: For each column of numbers or dates: what a blank stands for, and the training range.
    fills: np.ndarray
    ranges: np.ndarray
    credit: np.ndarray
    gcv: float

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def used(self) -> list[int]:
        return sorted({factor.feature for term in self.terms for factor in term})

    def values(self, term: Term, columns: np.ndarray) -> np.ndarray:
        return term_values(term, columns, self.schema, self.fills)

    def sums(self, columns: np.ndarray) -> np.ndarray:
        sums = np.zeros((columns.shape[1], self.coefficients.shape[1]))
        for term, coefficients in zip(self.terms, self.coefficients, strict=True):
            checkpoint()
            sums += self.values(term, columns)[:, None] * coefficients
        return sums

    def outputs(self, columns: np.ndarray) -> np.ndarray:
        sums = self.sums(columns)
        if not self.schema.classes:
            return sums
        chances = 1 / (1 + np.exp(-sums.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)))
        if len(self.schema.classes) == 2:
            return np.column_stack([1 - chances, chances])
        return chances / chances.sum(axis=1, keepdims=True)

    def importances(self) -> np.ndarray:
        return self.credit / (self.credit.sum() or 1.0)

    def outside(self, columns: np.ndarray) -> dict[int, int]:
        """Return how many rows lie beyond the training range of each column in use, if any do."""
        numbers = [f for f in self.used if not self.schema.features[f].is_categorical]
        low, high = self.ranges.T
        counts = {f: int(np.sum((columns[f] < low[f]) | (columns[f] > high[f]))) for f in numbers}
        return {feature: count for feature, count in counts.items() if count}

    def warnings(self, columns: np.ndarray) -> list[Note]:
        return [
            outside_training_range(column=self.schema.names[feature], n_rows=n)
            for feature, n in self.outside(columns).items()
        ]
