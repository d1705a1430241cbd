"""Scores in plain words."""

import math

from dtree_core.model_selection.scores import Cost, Score
from dtree_core.models.impurity import CRITERION_NAMES
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import share_text


def score_text(value: float, score: Score) -> str:
    return share_text(value, 1) if score.is_share else _figure(value, score)


def score_with_sign(value: float, score: Score) -> str:
    """Return a score as text, with "(a gain)" after a negative cost."""
    return score_text(value, score) + " (a gain)" * (isinstance(score, Cost) and value < 0)


def _figure(value: float, score: Score) -> str:
    return number_text(value, 4) if score.has_units else f"{value:.3f}"


def decimals(score: Score) -> int | None:
    """Return the decimals for a column of scores, or None where only the figures can tell."""
    if isinstance(score, Cost):
        smallest = min((abs(cost) for line in score.costs for cost in line if cost), default=1)
        return min(max(4 - math.floor(math.log10(smallest)), 0), 12)
    return None if score.has_units else 3


def gap_text(value: float, score: Score) -> str:
    """Return the difference between two scores as text."""
    if not score.is_share:
        return number_text(value, 2)
    return "under 0.1 points" if 1e-12 < value < 0.0005 else f"{100 * value:.1f} points"


def in_sentence(label: str) -> str:
    """Return a score's or criterion's name as it is written in the middle of a sentence."""
    if label.isupper() or label == CRITERION_NAMES["gini"]:
        return label
    return label.lower().replace("poisson", "Poisson")
