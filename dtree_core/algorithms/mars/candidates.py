"""The terms that could be added under one parent, and what each would take off the RSS.

That follows from a candidate's products with the basis. Those with earlier terms never change, so
their sums are kept from step to step, and a step reads the rows only for the terms that are new.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.mars.basis import Basis
from dtree_core.algorithms.mars.inputs import Indicators, Numbers
from dtree_core.algorithms.mars.knots import best_knots, place_knots, sweep
from dtree_core.work import checkpoint


class Spans(NamedTuple):
    #: The rows kept free of knots at the bottom, those before the first, and those between two.
    end: int
    first: int
    between: int


class Offers(NamedTuple):
    """The best step with each input."""

    falls: np.ndarray
    #: The row whose value is the knot, or -1 for the line alone.
    knot_rows: np.ndarray
    #: Whether the terms do not yet span the line, parent × input.
    is_new: np.ndarray


class _Remainders:
    """What the terms leave of each of an array of candidates."""

    def __init__(self, squares: np.ndarray, basis: Basis) -> None:
        #: Squared lengths: of what the intercept leaves, and of what all the terms leave.
        self.centred, self.left = squares, squares.copy()
        self.by_residuals = np.empty((basis.n_responses, *squares.shape))
        #: The residuals are read once, when they are already free of so many terms.
        self._n_earlier = len(basis.taken)

    def note(self, basis: Basis, vector: int, products: np.ndarray) -> None:
        """Take in the products with each of the basis's vectors, in their order."""
        term = vector - basis.n_responses
        if term < 0:
            self.by_residuals[vector] = products
            return
        self.left -= products * products
        if term == 0:
            self.centred = self.left.copy()
        if term >= self._n_earlier:
            self.by_residuals -= np.multiply.outer(basis.taken[term], products)


class _Lines(_Remainders):
    def __init__(self, squares: np.ndarray, basis: Basis) -> None:
        super().__init__(squares, basis)
        self._rounding = 1e-10 * squares

    def shares_and_falls(self) -> tuple[np.ndarray, np.ndarray]:
        """Return 1 over what is left of each line, and its fall in RSS.

        Both are 0 if it is not new.
        """
        # earth's bar of 0.01 is kept within what rounding and the column's own scale allow.
        is_new = self.left > np.maximum(np.minimum(0.01, 0.01 * self.centred), self._rounding)
        shares = is_new / np.where(is_new, self.left, 1)
        return shares, np.where(is_new, np.sum(self.by_residuals**2, axis=0) * shares, 0)


class IndicatorCandidates:
    """The parent times each indicator."""

    def __init__(self, indicators: Indicators, parent: np.ndarray, basis: Basis) -> None:
        self._values, self._parent, self._basis, self._n_read = indicators.values, parent, basis, 0
        self._lines = _Lines(self._values.power(2) @ parent**2, basis)

    def offers(self, n_slots: int, most: float) -> Offers:
        basis = self._basis
        for vector in _unread(basis, self._n_read, 1):
            self._lines.note(basis, vector, self._values @ (self._parent * basis.vectors[vector]))
        self._n_read = len(basis.vectors)
        shares, falls = self._lines.shares_and_falls()
        return Offers(falls, np.full(len(falls), -1), shares > 0)


class HingeCandidates:
    """The parent times each of some numbers, and times a hinge at each of their knots."""

    def __init__(self, numbers: Numbers, parent: np.ndarray, basis: Basis, spans: Spans) -> None:
        self._numbers, self._parent, self._basis, self._n_read = numbers, parent, basis, 0
        shape = len(numbers.inputs), most_knots(parent, spans)
        self._places, self._by_line = np.zeros(shape, np.uint32), np.zeros(shape)
        line_squares, hinge_squares = np.empty(shape[0]), np.zeros(shape)
        place_knots(
            numbers.orders, numbers.values, parent, *spans, self._places, line_squares,
            hinge_squares, self._by_line,
        )  # fmt: skip
        self._lines, self._hinges = _Lines(line_squares, basis), _Remainders(hinge_squares, basis)

    def offers(self, n_slots: int, most: float) -> Offers:
        """Return the best step with each input.

        A step's fall must stay below `most`, unless it is by the line alone.
        """
        self._read_new_vectors()
        hinges, (shares, linear) = self._hinges, self._lines.shares_and_falls()
        tolerances = np.where(n_slots + (shares > 0) < 15, 0.01, 1e-5)
        falls, places = np.empty(len(linear)), np.empty(len(linear), np.int64)
        best_knots(
            self._places, hinges.centred, hinges.left, self._by_line, hinges.by_residuals, shares,
            self._lines.by_residuals, tolerances, most - linear, falls, places,
        )  # fmt: skip
        rows = self._numbers.orders[np.arange(len(places)), places].astype(np.int64)
        return Offers(linear + falls, np.where(places > 0, rows, -1), shares > 0)

    def _read_new_vectors(self) -> None:
        basis, numbers, places = self._basis, self._numbers, self._places
        pairs = np.empty(2 * len(self._parent))
        lines, hinges = np.empty((2, len(places))), np.zeros((2, *places.shape))
        for start in _unread(basis, self._n_read, 2):
            two = basis.vectors[start : start + 2]
            sweep(
                numbers.orders, numbers.values, places, self._parent, two[0], two[-1], pairs,
                lines, hinges,
            )  # fmt: skip
            for k in range(len(two)):
                self._lines.note(basis, start + k, lines[k])
                self._hinges.note(basis, start + k, hinges[k])
                if start + k >= basis.n_responses:
                    self._by_line -= hinges[k] * lines[k, :, None]
        self._n_read = len(basis.vectors)


def most_knots(parent: np.ndarray, spans: Spans) -> int:
    return int(np.count_nonzero(parent > 0)) // spans.between + 1


def _unread(basis: Basis, n_read: int, step: int) -> Iterator[int]:
    for vector in range(n_read, len(basis.vectors), step):
        checkpoint()
        yield vector
