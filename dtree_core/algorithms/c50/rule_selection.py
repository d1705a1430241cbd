"""The set of rules that describes the rows in the fewest bits."""

import numpy as np
from scipy.special import gammaln

from dtree_core.algorithms.c50.rules import THEORY, Candidate, propose_rules
from dtree_core.compiled import kernel
from dtree_core.data.dataset import Dataset
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree, starts_of
from dtree_core.work import checkpoint


def rules_from(tree: Tree, data: Dataset, min_cases: float) -> RuleSet:
    candidates = propose_rules(tree, data)
    active = _seed(candidates, data, min_cases)
    if candidates:
        leaves = tree.nodes.class_weights[tree.is_leaf]
        _climb(candidates, active, data, float(leaves.sum() - leaves.max(axis=1).sum()))
    chosen = [candidate for candidate, kept in zip(candidates, active, strict=True) if kept]
    uncovered = data.weights.copy()
    for candidate in chosen:
        uncovered[candidate.rows] = 0
    totals, left = data.class_weights(), np.bincount(data.y, uncovered, data.n_classes)
    return RuleSet(
        schema=data.schema,
        rules=tuple(sorted((c.rule for c in chosen), key=lambda r: (r.answer, -r.confidence))),
        default=int(np.argmax((left + 1) / (left.sum() + 2) + totals / totals.sum())),
        prior=totals / totals.sum(),
    )


def _seed(candidates: list[Candidate], data: Dataset, min_cases: float) -> np.ndarray:
    """For each class, its most confident rules, while they cover more than they get wrong."""
    active = np.zeros(len(candidates), dtype=bool)
    by_confidence = sorted(range(len(candidates)), key=lambda i: -candidates[i].rule.vote)
    for k, remaining in enumerate(data.class_weights()):
        false_positives, covered = 0.0, np.zeros(data.n_rows, dtype=bool)
        for i in by_confidence:
            rule, rows = candidates[i].rule, candidates[i].rows
            if remaining <= false_positives:
                break
            if rule.answer != k or rule.correct < min_cases:
                continue
            new = rows[~covered[rows]]
            right = data.weights[new] @ (data.y[new] == k)
            wrong = data.weights[new].sum() - right
            if right - wrong > min_cases + 1e-6:
                active[i] = covered[new] = True
                remaining, false_positives = remaining - right, false_positives + wrong
    return active


def _climb(
    candidates: list[Candidate], active: np.ndarray, data: Dataset, tree_errors: float
) -> None:
    """Add or drop one rule at a time, for as long as that shortens the description."""
    n_classes, total = data.n_classes, data.weights.sum()
    rate = (tree_errors + n_classes - 1) / (total + n_classes)
    bits_per_error = np.log2((1 - rate) / rate * (n_classes - 1))
    bits = np.array([c.bits for c in candidates])
    answers = np.array([c.rule.answer for c in candidates])
    votes = np.array([c.rule.vote for c in candidates])
    starts, covering = _rules_by_row(candidates, data.n_rows)
    tally = np.zeros((data.n_rows, n_classes), dtype=np.int64)
    for i in np.flatnonzero(active):
        tally[candidates[i].rows, answers[i]] += votes[i]

    def theory(length: np.ndarray, n_rules: np.ndarray) -> np.ndarray:
        return THEORY * np.maximum(length - gammaln(n_rules + 1) / np.log(2), 0)

    def errors_among(rows: np.ndarray) -> np.ndarray:
        changes = np.where(active, -votes, votes)
        return _added_errors(rows, starts, covering, answers, changes, tally, data.y, data.weights)

    errors = errors_among(np.arange(data.n_rows, dtype=np.int32))
    while True:
        checkpoint()
        signs, length, n_rules = np.where(active, -1, 1), bits[active].sum(), active.sum()
        changes = theory(length + signs * bits, n_rules + signs) - theory(length, n_rules)
        changes += bits_per_error * errors
        tied = np.flatnonzero(changes <= changes.min() + 1e-9)
        best = tied[active[tied]][-1] if active[tied].any() else tied[0]
        if changes[best] > (1e-9 if active[best] else -1e-6):
            return
        rows = candidates[best].rows  # No other row's votes change.
        errors -= errors_among(rows)
        tally[rows, answers[best]] += signs[best] * votes[best]
        active[best] ^= True
        errors += errors_among(rows)


def _rules_by_row(candidates: list[Candidate], n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The rules that cover each row in turn, and where each row's start."""
    counts = np.zeros(n_rows, dtype=np.int64)
    for candidate in candidates:
        counts[candidate.rows] += 1
    starts = starts_of(counts)
    covering, filled = np.empty(starts[-1], dtype=np.int32), starts[:-1].copy()
    for number, candidate in enumerate(candidates):
        covering[filled[candidate.rows]] = number
        filled[candidate.rows] += 1
    return starts, covering


@kernel
def _added_errors(
    rows: np.ndarray,
    starts: np.ndarray,
    covering: np.ndarray,
    answers: np.ndarray,
    changes: np.ndarray,
    tally: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """For each rule, the weight of these rows that its change of vote makes wrong, less right.

    A row with no vote is wrong, and a tie goes to the first class.
    """
    n_classes = tally.shape[1]
    # A class's standing orders it by votes, then by position.
    standing, added = np.empty(n_classes, np.int64), np.zeros(len(answers))
    for row in rows:
        best_other = runner_up = n_classes - 1  # What no votes at all amount to.
        for k in range(n_classes):
            standing[k] = tally[row, k] * n_classes + n_classes - 1 - k
            if k != y[row]:
                runner_up = max(runner_up, min(standing[k], best_other))
                best_other = max(best_other, standing[k])
        was_right = standing[y[row]] > best_other
        for i in range(starts[row], starts[row + 1]):
            rule = covering[i]
            k, change = answers[rule], changes[rule] * n_classes
            own, against = standing[y[row]], best_other
            if k == y[row]:
                own += change
            else:
                against = max(
                    runner_up if standing[k] == best_other else best_other, standing[k] + change
                )
            added[rule] += weights[row] * (int(was_right) - int(own > against))
    return added
