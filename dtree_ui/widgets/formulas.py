"""Write out a split's arithmetic with the real numbers."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from dtree_core.data.dataset import Dataset
from dtree_core.inspection.split_gains import Candidates, impurity_of
from dtree_core.models.impurity import CLASS_IMPURITIES, shown_impurity
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, counted

_INDEX_NAMES = {"gini": "Gini index", "entropy": "Weighted entropy", "squared_error": "Pooled RMSE"}
_GAIN_NAMES = {"entropy": "Information gain"}
_MOST_EXTRA_PLACES = 6


def figure_text(value: float, criterion: str) -> str:
    return f"{round(value, 4) + 0.0:g}" if criterion in CLASS_IMPURITIES else number_text(value, 4)


def gain_decimals(gains: Iterable[float]) -> int:
    """Return the decimals for a list of gains: four at most, unless the largest needs more."""
    largest = max(gains, default=0)
    power = math.floor(math.log10(largest)) if largest > 0 else 0
    return max(min(4, 3 - power), 1 - power, 0)


def node_lines(rows: Dataset, criterion: str) -> list[str]:
    """Return the lines that work out a node's impurity of classes, before any split."""
    value = figure_text(impurity_of(rows, criterion), criterion)
    return [f"Node: {counts_text(rows)}", f"\u2003{_impurity_formula(rows, criterion)} = {value}"]


def worked_lines(candidates: Candidates, candidate: int, criterion: str) -> list[str]:
    """Return the lines that work out each side's impurity, their weighted index and the gain."""
    scores = candidates.scores[criterion]
    weights = scores.weights[candidate]
    parent, index, *sides = shown_impurity(
        criterion,
        np.array([scores.parent, scores.index[candidate], *scores.impurities[candidate]]),
    )

    power = 2 if criterion == "squared_error" else 1
    gain = parent - index if scores.gains[candidate] else 0.0
    places = 4 if criterion in CLASS_IMPURITIES else _places_for_four_digits(parent)
    sides, mean_total = _adding_up(
        sides, index, places, lambda terms: np.average(terms**power, weights=weights) ** (1 / power)
    )
    (before, after), gain_total = _adding_up(
        [parent, index], gain, places, lambda terms: terms[0] - terms[1]
    )
    parts, lines = candidates.sides(candidate, criterion), []
    values = candidates.data.columns[candidates.feature]
    if np.isnan(values).any():
        blanks = _amount(candidates.data.take(np.isnan(values), with_order=False), "blank")
        is_left = scores.blanks_left[candidate]
        lines.append(f"{blanks} on the left." if is_left else f"{blanks} on the right.")
    for name, rows, value in zip(("Left", "Right"), parts, sides, strict=True):
        lines.append(f"{name}: {counts_text(rows)}")
        lines.append(f"\u2003{_impurity_formula(rows, criterion)} = {value}")
    squared = "²" * (power == 2)
    mean = " + ".join(
        f"{_weight_text(weight)}/{_weight_text(weights.sum())} × {value}{squared}"
        for weight, value in zip(weights, sides, strict=True)
    )
    name = _INDEX_NAMES.get(criterion, "Weighted error")
    fall = f"{before} − {after} = {gain_total}"
    return [
        *lines,
        f"{name}: {f'√({mean})' if squared else mean} = {mean_total}",
        f"{_GAIN_NAMES.get(criterion, 'Gain')}: {fall}",
    ]


def _places_for_four_digits(value: float) -> int:
    return max(3 - math.floor(math.log10(value)), 0) if value > 0 else 0


def _adding_up(
    terms: list[float], total: float, places: int, work_out: Callable[[np.ndarray], float]
) -> tuple[list[str], str]:
    """Return a total to these decimals, and its terms to as many more as it takes to give it."""

    def text(value: float, decimals: int) -> str:
        return np.format_float_positional(round(float(value), decimals) + 0.0, trim="-")

    for decimals in range(places, places + _MOST_EXTRA_PLACES):
        shown = [text(term, decimals) for term in terms]
        miss = work_out(np.array(shown, dtype=float)) - float(text(total, places))
        if abs(miss) * 10**places < 0.5001:
            break
    return shown, text(total, places)


def _weight_text(weight: float) -> str:
    return count_text(weight) if round(weight, 1) == round(weight, 9) else f"{weight:,.8g}"


def _amount(rows: Dataset, noun: str) -> str:
    if rows.schema.weight is None:
        return counted(rows.weights.sum(), noun)
    return f"{counted(rows.n_rows, noun)} weighing {count_text(rows.weights.sum())}"


def counts_text(rows: Dataset) -> str:
    if not rows.n_classes:
        return _amount(rows, "row")
    counts = zip(rows.schema.class_names, rows.class_weights(), strict=True)
    listed = ", ".join(f"{count_text(count)} of “{name}”" for name, count in counts if count)
    return listed if rows.schema.weight is None else f"{_amount(rows, 'row')}: {listed}"


def _impurity_formula(rows: Dataset, criterion: str) -> str:
    if criterion == "squared_error":
        return f"√(mean of (y − {number_text(np.average(rows.y, weights=rows.weights), 4)})²)"
    if criterion == "absolute_error":
        median = np.quantile(rows.y, 0.5, weights=rows.weights, method="inverted_cdf")
        return f"mean of |y − {number_text(median, 4)}|"
    weights = rows.class_weights()
    total = _weight_text(weights.sum())
    if criterion == "misclassification":
        return f"1 − {_weight_text(weights.max())}/{total}"
    shares = [f"{_weight_text(weight)}/{total}" for weight in weights[weights > 0]]
    terms = [f"({share})²" if criterion == "gini" else f"{share} log₂({share})" for share in shares]
    return ("1 − " if criterion == "gini" else "−") + " − ".join(terms)
