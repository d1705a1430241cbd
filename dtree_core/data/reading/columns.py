"""From a column of texts to numbers, dates or categories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.data.phrases import counted
from dtree_core.data.reading.blanks import blank_levels, is_blank
from dtree_core.data.reading.dates import has_short_year, is_day_count, looks_like_date, parse_dates
from dtree_core.data.reading.habits import Habits
from dtree_core.data.reading.numbers import CODE, is_code, parse_number, proven_marks, trimmings_of
from dtree_core.data.reading.spellings import merged_spellings
from dtree_core.data.reading.wording import GUESSED, LOST, listed
from dtree_core.data.schema import Reading
from dtree_core.work import interruptible

#: How many values are tried before the whole column is.
_TRIAL = 50
_COMMA_NOTE = "the comma is the decimal mark."
_COMMON_BLANKS = pa.array(["", " ", "NA", "N/A", "?", "NaN", "nan", "NULL", "null", "#N/A"])


@dataclass(frozen=True)
class Typed:
    values: Any
    reading: Reading = field(default_factory=Reading)
    #: Each note completes "In <column>, ", so that columns can share one.
    notes: Sequence[str] = ()


class _Distinct:
    """A column's distinct texts, so that each is parsed once."""

    def __init__(self, cells: pa.ChunkedArray) -> None:
        encoded = cells.combine_chunks().dictionary_encode()
        self.positions = encoded.indices.to_numpy()
        self.raw: list[str] = encoded.dictionary.to_pylist()
        self.texts = [text.strip() for text in self.raw]
        self.n_rows: Counter[str] = Counter()
        for text, n_rows in zip(self.texts, np.bincount(self.positions).tolist(), strict=True):
            self.n_rows[text] += n_rows
        #: Trimmed, and without what would be a blank among numbers.
        self.filled = [text for text in self.n_rows if not is_blank(text)]

    def spread(self, value_of: dict[str, Any], blank: Any, dtype: Any) -> np.ndarray:
        values = [value_of.get(text, blank) for text in self.texts]
        return np.array(values, dtype=dtype)[self.positions]

    def markers(self, kept: Any) -> tuple[str, ...]:
        """The texts, as written, that became blanks."""
        return tuple(r for r, t in zip(self.raw, self.texts, strict=True) if t and t not in kept)


def type_column(cells: pa.ChunkedArray, kind: str | None, habits: Habits, merge: bool) -> Typed:
    """`kind` is the user's choice. Without one, a single odd value keeps the column as text."""
    if kind in (None, "numeric") and (clean := _clean_numbers(cells, habits)):
        return clean
    column = _Distinct(cells)
    if kind == "text":
        return Typed(_texts(column, {text: text for text in column.n_rows if text}))
    if kind == "numeric":
        return _numbers(column, habits)
    if kind == "date":
        return _dates(column, habits)
    doubt = ""
    if kind is None:
        trial = column.filled[:_TRIAL]
        if not trial and len(blank_levels(column.n_rows)) == len(column.n_rows):
            return _numbers(column, habits)
        if trial and 2 * sum(parse_number(text) is not None for text in trial) >= len(trial):
            if not (doubt := _why_not_numbers(column.filled)):
                return _numbers(column, habits)
        elif trial and 2 * sum(map(looks_like_date, trial)) >= len(trial):
            dates = _dates(column, habits)
            odd = [text for text in dates.reading.blanks if not is_blank(text)]
            if not odd:
                return dates
            doubt = f"not every value is a date of the same form ({listed(odd)})"
    return _categories(column, merge, doubt)


def _clean_numbers(cells: pa.ChunkedArray, habits: Habits) -> Typed | None:
    """The fast path, in compiled code throughout, for a column that needs no judgement."""
    trial = [text for text in cells[:_TRIAL].to_pylist() if not is_blank(text)]
    numbers = [parse_number(text) for text in trial]
    if not all(number and not number.unit for number in numbers):
        return None
    decimal = habits.decimal or "."
    point_is_safe = habits.decimal == "." if habits.decimal else habits.point_is_usual
    if not point_is_safe and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    if decimal == ",":
        if "," not in proven_marks(numbers) and pc.any(pc.match_substring(cells, ",")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    markers: list[str] = []
    if (values := _finite_floats(cells)) is None:
        blank = pc.is_in(cells, _COMMON_BLANKS)
        markers = [text for text in cells.filter(blank).unique().to_pylist() if text.strip()]
        if (values := _finite_floats(pc.if_else(blank, None, cells))) is None:
            return None
    fractional = any((part > np.floor(part)).any() for part in (values[:_TRIAL], values))
    if not fractional and pc.any(pc.match_substring_regex(cells, CODE)).as_py():
        return None
    notes = _blank_notes(markers)
    if decimal == "," and fractional:
        notes.append(_COMMA_NOTE)
    reading = Reading(blanks=tuple(markers), decimal=decimal)
    return Typed(values if fractional else _narrowed(values), reading, notes)


def _finite_floats(cells: pa.ChunkedArray) -> np.ndarray | None:
    """With NaN for the null cells, if all the others are finite numbers."""
    try:
        values = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return (
        values if np.count_nonzero(np.isfinite(values)) == len(values) - cells.null_count else None
    )


def _narrowed(values: np.ndarray) -> np.ndarray:
    whole = (values == np.rint(values)).all() and (np.abs(values) < 2**53).all()
    return values.astype(np.int64) if whole else values


def _blank_notes(markers: Sequence[str]) -> list[str]:
    texts = sorted({marker.strip() for marker in markers})
    verb = "was" if len(texts) == 1 else "were"
    return [(f"{listed(texts, 5)} {verb} read as blank.")] if texts else []


def _lost_notes(column: _Distinct, kept: Any, noun: str) -> list[str]:
    notes = _blank_notes([text for text in column.markers(kept) if is_blank(text)])
    if lost := [text for text in column.filled if text not in kept]:
        cells = counted(sum(column.n_rows[text] for text in lost), "cell")
        notes.append(f"{cells} held no {noun} and {LOST}: {listed(lost)}.")
    return notes


def _why_not_numbers(texts: list[str]) -> str:
    numbers = {text: parse_number(text) for text in interruptible(texts)}
    if odd := [text for text, number in numbers.items() if number is None]:
        return f"not every value is a number ({listed(odd)})"
    codes = [text for text in texts if is_code(text)]
    if codes and not any("." in text or "," in text for text in texts):
        return f"the digits look like codes ({listed(codes, 1)})"
    by_unit = {number.unit: text for text, number in numbers.items() if number and number[0] != 0}
    if len(by_unit.keys() - {""}) > 1 or {"", "%"} <= by_unit.keys():
        return f"the numbers are in different units ({listed(by_unit.values())})"
    return ""


def _numbers(column: _Distinct, habits: Habits) -> Typed:
    numbers = {
        text: number for text in interruptible(column.filled) if (number := parse_number(text))
    }
    marks = proven_marks(numbers.values())
    doubts = (text for text, number in numbers.items() if number.is_ambiguous)
    ambiguous = max(doubts, key=lambda text: "," in text, default=None)
    if habits.decimal_is_chosen or len(marks) != 1:
        usual = "," if ambiguous and "," in ambiguous and habits.continental else "."
        decimal = habits.decimal or habits.trained_decimal or usual
    else:
        (decimal,) = marks
    values = {text: number.value(decimal) for text, number in numbers.items()}

    notes = _lost_notes(column, values, "number")
    if len(marks) == 2:
        notes.append("both the point and the comma serve as the decimal mark.")
    elif marks == {","}:
        notes.append(_COMMA_NOTE)
    usual_point = habits.point_is_usual and decimal == "." and "." in (ambiguous or "")
    if ambiguous and len(marks) != 1 and not habits.decimal_is_chosen and not usual_point:
        other = numbers[ambiguous].value("," if decimal == "." else ".")
        notes.append(
            f"{ambiguous!r} was read as {values[ambiguous]:g}, not {other:g}. "
            f"{GUESSED}, choose the decimal mark."
        )
    if units := sorted({number.unit for number in numbers.values()} - {""}):
        notes.append(f"the sign {listed(units)} was dropped and the number kept as written.")
    reading = Reading(
        blanks=column.markers(values), decimal=decimal, trimmings=trimmings_of(numbers, decimal)
    )
    return Typed(_narrowed(column.spread(values, np.nan, np.float64)), reading, notes)


def _dates(column: _Distinct, habits: Habits) -> Typed:
    texts = column.filled
    read = {first: parse_dates(texts, day_first=first) for first in (True, False)}
    n_lost = {first: int(np.isnat(moments).sum()) for first, moments in read.items()}
    differ = np.flatnonzero(read[True].view(np.int64) != read[False].view(np.int64))
    notes = []
    if habits.day_first_is_chosen:
        day_first = habits.day_first
    elif n_lost[True] != n_lost[False]:
        day_first = n_lost[True] < n_lost[False]
        notes.append(f"dates have the {'day' if day_first else 'month'} first.")
    elif len(differ):
        example = texts[differ[0]]
        usual = habits.continental or "." in example[:3]
        day_first = usual if habits.day_first is None else habits.day_first
        taken, other = (pd.Timestamp(read[way][differ[0]]) for way in (day_first, not day_first))
        notes.append(
            f"{example!r} was read as {taken.day} {taken.month_name()}, not {other.day} "
            f"{other.month_name()}. {GUESSED}, choose whether the day comes first."
        )
    else:
        day_first = habits.day_first
    if any(map(is_day_count, texts)):
        notes.append("five-digit numbers were read as a spreadsheet's count of days.")
    if any(map(has_short_year, texts[:_TRIAL])):
        notes.append("two-digit years were read as 1969 to 2068.")
    values = {t: m for t, m in zip(texts, read[bool(day_first)], strict=True) if not np.isnat(m)}
    return Typed(
        column.spread(values, np.datetime64("NaT", "us"), "datetime64[us]"),
        Reading(blanks=column.markers(values), day_first=day_first),
        [*_lost_notes(column, values, "date"), *notes],
    )


def _categories(column: _Distinct, merge: bool, doubt: str) -> Typed:
    blanks = blank_levels(column.n_rows)
    n_rows = {text: n for text, n in column.n_rows.items() if text not in blanks}
    merged = merged_spellings(n_rows) if merge else {}
    level_of = {text: merged.get(text, text) for text in n_rows}
    spellings = {
        raw: level_of[text]
        for raw, text in zip(column.raw, column.texts, strict=True)
        if level_of.get(text, raw) != raw
    }
    markers = column.markers(level_of)
    notes = _blank_notes(markers)
    if doubt:
        notes.append(f"{doubt}, so the values were kept as categories.")
    if merged:
        pairs = ", ".join(f"{listed([a])} into {listed([b])}" for a, b in list(merged.items())[:3])
        more = f" and {len(merged) - 3:,} more" if len(merged) > 3 else ""
        notes.append(f"spellings were merged: {pairs}{more}.")
    if any(column.raw[i] != text for i, text in enumerate(column.texts) if text in level_of):
        notes.append("spaces around the text were removed.")
    if any("\n" in text for text in level_of):
        notes.append("some cells run over several lines.")
    return Typed(_texts(column, level_of), Reading(spellings=spellings, blanks=markers), notes)


def _texts(column: _Distinct, level_of: dict[str, str]) -> Any:
    levels = pd.array([level_of.get(text) for text in column.texts], dtype="str")
    return levels.take(column.positions)
