"""Compare the percentages and durations of a new file with the numbers that a model learnt from."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.io.read import notes
from dtree_core.io.read.columns.distinct import Typed
from dtree_core.io.read.values.number_columns import number_or_duration
from dtree_core.schema import PERCENT, SECONDS, Column
from dtree_core.text.notes import Note

#: The codes of the notes that `unit_notes` gives for a doubt.
UNIT_DOUBTS = (
    "hours_or_minutes",
    "durations_unlike_training",
    "fractions_or_percentages",
    "percentages_unlike_training",
)
_TWO_PART_DURATION = re.compile(r"\s*-?\d+:[0-5]\d\s*")


def unit_notes(
    column: Column, cells: pa.ChunkedArray, typed: Typed
) -> tuple[list[Note], Note | None]:
    """Return what was assumed of a numeric column's unit, and any doubt that nothing settles."""
    trained, names = column.reading, (column.name,)
    if trained.unit == SECONDS:
        text = next(filter(_TWO_PART_DURATION.fullmatch, typed.reading.blanks), None)
        return [], notes.hours_or_minutes(columns=names, text=text.strip()) if text else None
    if typed.reading.unit == SECONDS:
        return [], notes.durations_unlike_training(columns=names)
    if not (trained.is_percentage or typed.reading.is_percentage):
        return [], None
    has_sign = pc.match_substring_regex(cells, "[%％]").to_numpy()
    if trained.is_percentage:
        bare = typed.values[~has_sign]
        are_fractions = not (np.abs(bare) > 1).any() and (bare % 1 > 0).any()
        is_unclear = are_fractions and _fit_better(bare, 100, trained.typical_size)
        return [], notes.fractions_or_percentages(columns=names) if is_unclear else None
    taken = notes.percentages_for_plain_numbers(columns=names, as_fractions=trained.takes_fractions)
    factor = 100 if trained.takes_fractions else 0.01
    is_unclear = _fit_better(typed.values[has_sign], factor, trained.typical_size)
    return [taken], notes.percentages_unlike_training(columns=names) if is_unclear else None


def _fit_better(values: np.ndarray, factor: float, typical_size: float | None) -> bool:
    """Return whether the values, times this factor, would be nearer to the size of the model's."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if typical_size is None or not len(sizes):
        return False
    gap = np.median(np.log10(sizes)) - np.log10(typical_size)
    return bool(abs(gap + np.log10(factor)) < abs(gap))


def levels_by_amount(texts: Collection[str], column: Column) -> dict[str, str]:
    """Return the category with the same amount as each text: `0.05` for `5%`, `0:01:00` for `60`.

    One of the two must have a unit, since the codes `007` and `7` are not the same.
    """

    def amounts(each: Collection[str]) -> list[tuple[str, float, str]]:
        numbers = ((text, number_or_duration(text)) for text in each)
        return [
            (text, number.value(".", takes_fractions=True), number.unit)
            for text, number in numbers
            if number and number.unit in ("", PERCENT, SECONDS)
        ]

    if not any(PERCENT in text or ":" in text for text in (*texts, *column.levels)) or not texts:
        return {}
    known = {amount: (level, unit) for level, amount, unit in amounts(column.levels)}
    return {
        text: known[amount][0]
        for text, amount, unit in amounts(texts)
        if amount in known and (unit or known[amount][1])
    }
