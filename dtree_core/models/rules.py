"""A set of rules that may overlap, and so vote."""

from dataclasses import dataclass

import numpy as np

from dtree_core.models.conditions import Condition
from dtree_core.models.model import Model
from dtree_core.work import checkpoint

#: What a rule that is sure casts.
MOST_VOTES = 1000


@dataclass(frozen=True)
class Rule:
    #: A blank fails every one of them.
    conditions: tuple[Condition, ...]
    answer: int
    #: The weight of the training rows that it covers, and of those that it gets right.
    covered: float
    correct: float

    @property
    def confidence(self) -> float:
        return (self.correct + 1) / (self.covered + 2)

    @property
    def vote(self) -> int:
        """Return the confidence in thousandths, so that sums of votes are exact."""
        return max(int(MOST_VOTES * self.confidence + 0.5), 1)

    def fires(self, columns: np.ndarray) -> np.ndarray:
        """Return the positions of the rows that it covers."""
        checkpoint()
        first, *others = self.conditions
        rows = np.flatnonzero(first.passes(columns[first.feature]))
        for condition in others:
            rows = rows.compress(condition.passes(columns[condition.feature].take(rows)))
        return rows


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RuleSet(Model):
    """A model of rules that vote.

    A class's probability is its share of the votes of the rules that fire.
    """

    unit = ("rule", "rules")
    votes = True

    rules: tuple[Rule, ...]
    #: The class of a row that no rule covers.
    default: int
    #: Each class's share of the training rows.
    prior: np.ndarray

    @property
    def counts_weights(self) -> bool:
        """Return whether a rule's `covered` is plainly a weight, and so no number of rows."""
        return self.schema.weight is not None or any(rule.covered % 1 for rule in self.rules)

    @property
    def size(self) -> int:
        return len(self.rules)

    def outputs(self, columns: np.ndarray) -> np.ndarray:
        votes = np.zeros((columns.shape[1], len(self.prior)))
        for rule in self.rules:
            votes[rule.fires(columns), rule.answer] += rule.vote
        votes[~votes.any(axis=1), self.default] = 1
        return votes / votes.sum(axis=1, keepdims=True)

    def importances(self) -> np.ndarray:
        """Return each rule's correct rows, shared among the columns that it tests."""
        credit = np.zeros(len(self.schema.features))
        for rule in self.rules:
            credit[[c.feature for c in rule.conditions]] += rule.correct / len(rule.conditions)
        return credit / (credit.sum() or 1.0)
