"""The forward pass: add the pair of hinges that lowers the squared error most, again and again."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dtree_core.algorithms.mars.design import Design
from dtree_core.algorithms.mars.knots import best_knot
from dtree_core.data.dataset import Dataset
from dtree_core.models.mars import Term, term_values
from dtree_core.work import checkpoint, in_threads, interruptible, report

#: A step must explain this share of the variance, and none is taken once so little is left.
THRESHOLD = 0.001
#: Inputs are written out only so many cells at a time: a table can have thousands of indicators.
_BLOCK_CELLS = 400_000


@dataclass(frozen=True)
class Settings:
    degree: int
    #: None stands for earth's formula, in all three.
    max_terms: int | None
    minspan: int | None
    endspan: int | None

    def gcv(self, rss: float, n_terms: int, n_rows: int) -> float:
        cost = n_terms + (2 if self.degree == 1 else 3) * (n_terms - 1) / 2
        return rss / (n_rows * (1 - cost / n_rows) ** 2) if cost < n_rows else math.inf


class _Step(NamedTuple):
    fall: float
    terms: list[Term]


class ForwardPass:
    """Every vector is multiplied by the root of the rows' weights."""

    def __init__(
        self, data: Dataset, design: Design, targets: np.ndarray, settings: Settings
    ) -> None:
        self.data, self.design, self.settings = data, design, settings
        self.root_weights = np.sqrt(data.weights / data.weights.mean())
        self.centres = [np.median(self._values((f,))) for f in interruptible(design.inputs)]
        #: For the inputs that can have a knot, which indicators cannot: their rows in order.
        self.orders = {
            i: np.argsort(self._centred(i), kind="stable").astype(np.int32)
            for i, factor in enumerate(design.inputs)
            if factor.level is None
        }
        #: An orthonormal column for each of `n_terms`, then the residuals.
        self.basis, self.n_terms = np.multiply(targets, self.root_weights[:, None], order="C"), 0

    @property
    def residuals(self) -> np.ndarray:
        return self.basis[:, self.n_terms :]

    def run(self) -> list[Term]:
        settings, n_rows = self.settings, self.data.n_cases
        n_slots = settings.max_terms or min(200, max(20, 2 * len(self.centres))) + 1
        scale = np.sum(self.residuals**2)
        self._add(())
        terms: list[Term] = [()]
        #: Each step takes two slots, and leaves one empty if it adds a single term.
        slots: list[Term | None] = [()]
        total = rss = last_fall = float(np.sum(self.residuals**2))
        while len(slots) + 2 <= n_slots and rss > THRESHOLD * total and total > 1e-28 * scale:
            report("Adding terms", len(slots) / n_slots)
            parents = [t for t in slots[: len(terms)] if t is not None and len(t) < settings.degree]
            step = self._best_step(parents, len(slots), min(1.01 * rss, 10 * last_fall))
            gcv = settings.gcv(rss - step.fall, len(terms) + len(step.terms), n_rows)
            if step.fall < THRESHOLD * total or gcv > 11 * settings.gcv(total, 1, n_rows):
                break
            added = [term for term in step.terms if self._add(term)]
            terms += added
            slots += [*added, None, None][:2]
            rss, last_fall = float(np.sum(self.residuals**2)), step.fall
        return terms

    def _values(self, term: Term) -> np.ndarray:
        return term_values(term, self.data.columns, self.data.schema, self.design.fills)

    def _centred(self, i: int) -> np.ndarray:
        return self._values((self.design.inputs[i],)) - self.centres[i]

    def _add(self, term: Term) -> bool:
        """Take a term out of the residuals, unless the others already span it."""
        vector = self._values(term) * self.root_weights
        length, terms = np.linalg.norm(vector), slice(self.n_terms)
        for _ in range(2):  # The second pass removes the rounding of the first.
            vector -= self.basis[:, terms] @ (vector @ self.basis[:, terms])
        if np.linalg.norm(vector) <= 1e-9 * length:
            return False
        vector /= np.linalg.norm(vector)
        self.residuals[:] -= np.outer(vector, vector @ self.residuals)
        self._insert(vector)
        return True

    def _insert(self, vector: np.ndarray) -> None:
        """Widen the basis where it lies, since a copy would double the fit's memory.

        That may move it, so no view of it can be held across this call.
        """
        n_rows, width = self.basis.shape
        self.basis.resize((n_rows, width + 1), refcheck=False)
        narrow = self.basis.reshape(-1)[: n_rows * width].reshape(n_rows, width)
        size = max(_BLOCK_CELLS // 8 // width, 1)
        for start in reversed(range(0, n_rows, size)):  # Each row moves up, over rows already done.
            rows = slice(start, start + size)
            self.basis[rows] = np.insert(narrow[rows], self.n_terms, vector[rows], axis=1)
        self.n_terms += 1

    def _best_step(self, parents: list[Term], n_slots: int, most: float) -> _Step:
        best = _Step(0.0, [])
        for parent in parents:
            for step in self._steps_under(parent, n_slots, most):
                if step.fall > best.fall * (1 + 1e-10):
                    best = step
        return best

    def _lines(self, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For b × each input: its products with the basis, and with itself."""
        n_inputs, size = len(self.centres), max(_BLOCK_CELLS // len(b), 1)
        products, squares = np.empty((n_inputs, self.basis.shape[1])), np.empty(n_inputs)
        for start in range(0, n_inputs, size):
            checkpoint()
            block = range(start, min(start + size, n_inputs))
            lines = np.array([self._centred(i) * b for i in block])
            products[block], squares[block] = (
                lines @ self.basis,
                np.einsum("ij,ij->i", lines, lines),
            )
        return products, squares

    def _steps_under(self, parent: Term, n_slots: int, most: float) -> list[_Step]:
        b, basis, n_terms = self._values(parent) * self.root_weights, self.basis, self.n_terms
        products, squares = self._lines(b)
        left = squares - np.sum(products[:, :n_terms] ** 2, axis=1)
        # earth's bar of 0.01 is kept within what rounding and the column's own scale allow.
        new = left > np.maximum(
            np.minimum(0.01, 0.01 * (squares - products[:, 0] ** 2)), 1e-10 * squares
        )
        spans, used = self._spans(parent, b), {replace(f, sign=0, knot=0.0) for f in parent}

        def step(i: int) -> _Step:
            factor, norm = self.design.inputs[i], math.sqrt(left[i]) if new[i] else 0.0
            linear = float(np.sum(products[i, n_terms:] ** 2) / left[i]) if new[i] else 0.0
            fall, position = 0.0, -1
            if factor.level is None:
                tolerance = 0.01 if n_slots + new[i] < 15 else 1e-5
                order = self.orders[i]
                fall, position = best_knot(
                    order, self._centred(i)[order], b, basis, n_terms, products[i], norm, *spans,
                    tolerance, most - linear,
                )  # fmt: skip
            if position < 0:
                return _Step(linear, [(*parent, factor)])
            knot = self.data.columns[factor.feature, order[position]]
            knot = float(self.design.fills[factor.feature] if np.isnan(knot) else knot)
            hinges = [replace(factor, sign=sign, knot=knot) for sign in (1, -1)[: 1 + new[i]]]
            return _Step(linear + fall, [(*parent, hinge) for hinge in hinges])

        free = [i for i, factor in enumerate(self.design.inputs) if factor not in used]
        return in_threads(step, free, worthwhile=basis.size > 100_000)

    def _spans(self, parent: Term, b: np.ndarray) -> tuple[int, int, int]:
        """The rows kept free of knots at the bottom, those before the first, and between two."""
        n_rows, n_inputs = self.data.n_rows, len(self.centres)
        endspan = self.settings.endspan or int(7.32193 + math.log2(n_inputs)) * (3 if parent else 1)
        endspan = max(min(endspan, n_rows // 2 - 1), 1)
        n_positive = max(int(np.count_nonzero(b > 0)), 1)
        minspan = self.settings.minspan or int((2.9702 + math.log(n_inputs * n_positive)) / 1.7329)
        room = max(0, n_rows - 2 * endspan)
        spare = room if room <= minspan else room % minspan or minspan
        return endspan, endspan + spare // 2, minspan
