"""Rules from a tree's paths, each shortened for as long as that does it no harm.

Sets of rows are packed eight to a byte, since each condition is tried in many rules.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import xlogy

from dtree_core.data.dataset import Dataset
from dtree_core.data.schema import Kind
from dtree_core.impurity import entropy
from dtree_core.models.conditions import Condition, edge_condition
from dtree_core.models.rules import Rule
from dtree_core.models.tree import Tree
from dtree_core.work import checkpoint

#: What a bit of a rule's description costs, against a bit of the errors that it saves.
THEORY = 0.23


@dataclass(frozen=True, eq=False)
class Candidate:
    rule: Rule
    bits: float
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class _Step:
    condition: Condition
    passing: np.ndarray
    bits: float


def propose_rules(tree: Tree, data: Dataset) -> list[Candidate]:
    """One for each node, children first, less the repeats and those not worth their length."""
    proposer = _Proposer(data)
    found: dict[tuple[frozenset[Condition], int], Candidate] = {}
    path: list[_Step] = []
    waiting = [(child, False) for child in reversed(tree.children(0))]
    while waiting:
        node, finished = waiting.pop()
        if finished:
            checkpoint()
            candidate = proposer.shortened(path, int(np.argmax(tree.nodes.class_weights[node])))
            if candidate:
                found.setdefault(
                    (frozenset(candidate.rule.conditions), candidate.rule.answer), candidate
                )
            path.pop()
        elif tree.nodes.weight[node] >= 1 - 1e-6:
            known = replace(edge_condition(tree, node), blank_share=0.0, partial_levels=frozenset())
            path.append(proposer.step(known))
            waiting += [(node, True), *((child, False) for child in reversed(tree.children(node)))]
    return list(found.values())


class _Proposer:
    def __init__(self, data: Dataset) -> None:
        self.data, self.totals = data, data.class_weights()
        self._weighted = bool(np.any(data.weights != 1))
        self._everyone = _packed(np.ones(data.n_rows, dtype=bool))
        self._of_class = [_packed(data.y == k) for k in range(data.n_classes)]
        self._value_bits = [_value_bits(data, feature) for feature in range(data.n_features)]

    def step(self, condition: Condition) -> _Step:
        feature, levels = condition.feature, condition.levels
        column, bits = self.data.schema.features[feature], self._value_bits[feature]
        if column.kind is Kind.NOMINAL and levels and len(levels) > 1:
            bits = math.log2(math.comb(len(column.levels), len(levels)))
        passing = _packed(condition.passes(self.data.columns[feature]))
        return _Step(condition, passing, math.log2(self.data.n_features) + bits)

    def shortened(self, path: list[_Step], answer: int) -> Candidate | None:
        steps = list(path)
        while True:
            sets = self._leaving_out_each(steps)
            covered, correct = self._weigh(sets), self._weigh(sets & self._of_class[answer])
            errors = (covered - correct + 1) / (covered + 2)
            bits = sum(step.bits for step in steps) - math.lgamma(len(steps) + 1) / math.log(2)
            worthwhile = THEORY * bits <= self._gain(covered[-1], correct[-1], answer)
            least = errors[:-1].min()
            if len(steps) == 1 or (worthwhile and least > errors[-1] + 1e-12):
                break
            del steps[np.flatnonzero(errors[:-1] <= least + 1e-12)[-1]]
        prior = self.totals[answer] / self.totals.sum()
        if not worthwhile or 1 - errors[-1] < 0.95 * prior:
            return None
        rows = np.flatnonzero(np.unpackbits(sets[-1].view(np.uint8)))
        rule = Rule(self._tidied(steps, rows), answer, float(covered[-1]), float(correct[-1]))
        return Candidate(rule, bits + math.log2(len(steps)), rows.astype(np.int32))

    def _leaving_out_each(self, steps: list[_Step]) -> np.ndarray:
        """The rows that pass all the steps but one, for each step; then those that pass all."""
        padded = np.array([self._everyone, *(step.passing for step in steps), self._everyone])
        before, after = np.bitwise_and.accumulate(padded), np.bitwise_and.accumulate(padded[::-1])
        return np.vstack([before[:-2] & after[::-1][2:], before[-1]])

    def _weigh(self, sets: np.ndarray) -> np.ndarray:
        if self._weighted:
            return (
                np.unpackbits(sets.view(np.uint8), axis=1, count=self.data.n_rows)
                @ self.data.weights
            )
        return np.bitwise_count(sets).sum(axis=1).astype(np.float64)

    def _gain(self, covered: float, correct: float, answer: int) -> float:
        """In bits over all the rows: the rule's class against the rest."""
        total, own = self.totals.sum(), self.totals[answer]
        cells = [correct, covered - correct, own - correct, total - own - covered + correct]
        margins = [own, total - own, covered, total - covered]
        amounts = np.maximum([total, *cells, *margins], 0)
        terms = xlogy(amounts, amounts)
        return float(terms[:5].sum() - terms[5:].sum()) / math.log(2)

    def _tidied(self, steps: list[_Step], rows: np.ndarray) -> tuple[Condition, ...]:
        """One condition per column, with only the levels that the rule's rows have."""
        merged: dict[int, Condition] = {}
        for step in steps:
            condition, feature = step.condition, step.condition.feature
            if self.data.schema.features[feature].kind is Kind.NOMINAL:
                seen = np.unique(self.data.columns[feature, rows]).astype(int).tolist()
                condition = replace(condition, levels=frozenset(seen))
            merged[feature] = merged[feature] & condition if feature in merged else condition
        return tuple(merged.values())


def _packed(mask: np.ndarray) -> np.ndarray:
    return np.packbits(np.pad(mask, (0, -len(mask) % 64))).view(np.uint64)


def _value_bits(data: Dataset, feature: int) -> float:
    """The cost of naming one level, or one threshold."""
    values = data.columns[feature]
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    if data.schema.features[feature].kind is Kind.NOMINAL:
        return float(entropy(counts))
    return 1 + math.log2(max(len(counts) - 1, 1)) / 2
