"""From a column of texts to numbers, dates or categories."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import notes
from dtree_core.io.read.conventions import FileConventions
from dtree_core.io.read.formats.cell_text import clock_text
from dtree_core.io.read.values.blanks import blank_levels, is_blank
from dtree_core.io.read.values.centuries import first_year_around, guess_first_year
from dtree_core.io.read.values.date_forms import (
    FIRST_YEAR,
    full_year,
    is_day_count,
    looks_like_date,
    short_year,
)
from dtree_core.io.read.values.dates import (
    commonest_offset,
    in_zone,
    month_or_day,
    parse_time,
    parse_with_offsets,
    with_zone,
)
from dtree_core.io.read.values.number_columns import (
    CODE,
    is_code,
    number_or_duration,
    proven_marks,
    trimmings_of,
)
from dtree_core.io.read.values.numbers import Number, parse_duration, parse_number, without_flags
from dtree_core.io.read.values.spellings import doubtful_spellings, merged_spellings, truth_as_digit
from dtree_core.schema import DAY, PERCENT, SECOND, SECONDS, Reading
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note
from dtree_core.work import interruptible

#: How many values are tried before the whole column is.
_TRIAL = 50
_SEASON = re.compile(r"\d\d(\d\d)[-/](\d\d)")
_COMMON_BLANKS = pa.array(["", " ", "NA", "N/A", "?", "NaN", "nan", "NULL", "null", "#N/A"])


@dataclass(frozen=True)
class Typed:
    values: Any
    reading: Reading = field(default_factory=Reading)
    notes: Sequence[Note] = ()


class _Distinct:
    """A column's distinct texts, so that each is parsed once."""

    def __init__(self, name: str, cells: pa.ChunkedArray) -> None:
        self.name = name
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


def type_column(
    name: str,
    cells: pa.ChunkedArray,
    kind: str | None,
    conventions: FileConventions,
    merge: bool | None,
) -> Typed:
    """Return a column's values, with how they were read.

    `kind` is the user's choice. Without one, a single odd value keeps the column as text.
    """
    typed = _typed(name, cells, kind, conventions, merge)
    if conventions.stores_durations and not typed.reading.unit and typed.values.dtype.kind in "if":
        found = [*typed.notes, notes.durations_in_seconds(columns=(name,))]
        return Typed(typed.values, replace(typed.reading, unit=SECONDS), found)
    return typed


def _typed(
    name: str,
    cells: pa.ChunkedArray,
    kind: str | None,
    conventions: FileConventions,
    merge: bool | None,
) -> Typed:
    if kind in (None, "numeric") and (clean := _clean_numbers(name, cells, conventions)):
        return clean
    if kind in (None, "numeric") and (flagged := _flagged_numbers(name, cells, kind, conventions)):
        return flagged
    column = _Distinct(name, cells)
    if kind == "text":
        return Typed(_texts(column, {text: text for text in column.n_rows if text}))
    if kind in (None, "numeric") and _holds_durations(column, kind, conventions.trained):
        return _numbers(column, conventions, takes_durations=True)
    if kind == "numeric":
        return _numbers(column, conventions)
    if kind == "date":
        trained = conventions.trained
        are_times = trained.time_of_day if trained else _mostly_times(column)
        return _times(column, conventions) if are_times else _dates(column, conventions)
    reason = None
    if kind is None:
        trial = column.filled[:_TRIAL]
        if not trial and len(blank_levels(column.n_rows)) == len(column.n_rows):
            return _numbers(column, conventions)
        if trial and 2 * sum(parse_number(text) is not None for text in trial) >= len(trial):
            if not (reason := _why_not_numbers(column)):
                return _numbers(column, conventions)
        elif (
            trial
            and 2 * sum(map(looks_like_date, trial)) >= len(trial)
            and not all(map(_is_season, trial))
        ):
            dates = _dates(column, conventions)
            odd = [text for text in dates.reading.blanks if not is_blank(text)]
            if odd:
                reason = notes.not_all_dates(columns=(name,), **sample_of(odd))
            elif text := month_or_day(column.filled):
                reason = notes.months_or_days(columns=(name,), text=text)
            else:
                return dates
        elif _mostly_times(column):
            times = _times(column, conventions)
            odd = [text for text in times.reading.blanks if not is_blank(text)]
            if not odd:
                return times
            if _are_strays(odd, column):
                reason = notes.not_all_times(columns=(name,), **sample_of(odd))
    return _categories(column, merge, reason)


def _mostly_times(column: _Distinct) -> bool:
    trial = column.filled[:_TRIAL]
    return 2 * sum(parse_time(text) is not None for text in trial) > len(trial)


def _times(column: _Distinct, conventions: FileConventions) -> Typed:
    """Return times of day. A stored duration is the time that long after midnight."""

    def written(text: str) -> str:
        number = parse_number(text) if conventions.stores_durations else None
        return clock_text(number.value(".")) if number else text

    parsed = ((text, parse_time(written(text))) for text in interruptible(column.filled))
    values = {text: time for text, time in parsed if time is not None}
    found = _lost_notes(column, values, notes.non_times_blanked)
    return Typed(
        column.spread(values, None, object),
        Reading(blanks=column.markers(values), time_of_day=True),
        [*found, notes.times_of_day_read(columns=(column.name,))],
    )


def _clean_numbers(name: str, cells: pa.ChunkedArray, conventions: FileConventions) -> Typed | None:
    """The fast path, in compiled code throughout, for a column that needs no judgement."""
    trial = [text for text in cells[:_TRIAL].to_pylist() if not is_blank(text)]
    numbers = [parse_number(text) for text in trial]
    if not all(number and not number.unit for number in numbers):
        return None
    decimal = conventions.decimal or "."
    point_is_safe = (
        conventions.decimal == "." if conventions.decimal else conventions.point_is_usual
    )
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
    found = _blank_notes(name, markers)
    if decimal == "," and fractional:
        found.append(notes.decimal_comma(columns=(name,)))
    reading = Reading(blanks=tuple(markers), decimal=decimal)
    return Typed(values if fractional else as_integers_if_whole(values), reading, found)


def _flagged_numbers(
    name: str, cells: pa.ChunkedArray, kind: str | None, conventions: FileConventions
) -> Typed | None:
    """Return the numbers of a column with Eurostat's flags, or None if it is not one.

    Elsewhere `12 b` may be an address and `5 m` a length, so only the user can make them numbers.
    """
    trained = conventions.trained
    if not (trained.has_flags if trained else conventions.is_eurostat or kind):
        return None
    encoded = cells.combine_chunks().dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    plain = [without_flags(text) for text in interruptible(texts)]
    pairs = [(text, bare) for text, bare in zip(texts, plain, strict=True) if text != bare]
    if not (pairs or conventions.is_eurostat):
        return None
    if not kind and not all(is_blank(text) or parse_number(text) for text in plain):
        return None
    column = _Distinct(name, pa.chunked_array([pa.array(plain, pa.string()).take(encoded.indices)]))
    if not kind and _why_not_numbers(column):
        return None
    typed = _numbers(column, conventions)
    blanks = (*typed.reading.blanks, *(text for text, bare in pairs if is_blank(bare)))
    found = [notes.flags_dropped(columns=(name,))] if pairs else []
    reading = replace(typed.reading, blanks=blanks, has_flags=True)
    return Typed(typed.values, reading, [*typed.notes, *found])


def _holds_durations(column: _Distinct, kind: str | None, trained: Reading | None) -> bool:
    """Return whether texts such as `2:00:00` are durations. Up to a day, they may be times."""
    if trained and trained.unit == SECONDS:
        return True
    trial = column.filled[:_TRIAL]
    if 2 * sum(parse_duration(text) is not None for text in trial) <= len(trial):
        return False
    every = [each.value(".") for each in map(parse_duration, column.filled) if each]
    return bool(kind) or (len(every) == len(column.filled) and max(every) * SECOND > DAY)


def _is_season(text: str) -> bool:
    """Return whether this is a year and the next, as `2010-11` is among its like."""
    found = _SEASON.fullmatch(text)
    return bool(found and (int(found[1]) + 1) % 100 == int(found[2]))


def _finite_floats(cells: pa.ChunkedArray) -> np.ndarray | None:
    """With NaN for the null cells, if all the others are finite numbers."""
    try:
        values = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return (
        values if np.count_nonzero(np.isfinite(values)) == len(values) - cells.null_count else None
    )


def as_integers_if_whole(values: np.ndarray) -> np.ndarray:
    whole = (values == np.rint(values)).all() and (np.abs(values) < 2**53).all()
    return values.astype(np.int64) if whole else values


def _blank_notes(name: str, markers: Sequence[str]) -> list[Note]:
    texts = tuple(sorted({marker.strip() for marker in markers}))
    return [notes.markers_read_as_blank(columns=(name,), markers=texts)] if texts else []


def _lost_notes(column: _Distinct, kept: Any, blanked: Callable[..., Note]) -> list[Note]:
    found = _blank_notes(column.name, [text for text in column.markers(kept) if is_blank(text)])
    if lost := [text for text in column.filled if text not in kept]:
        n_cells = sum(column.n_rows[text] for text in lost)
        found.append(blanked(columns=(column.name,), n_cells=n_cells, **sample_of(lost)))
    return found


def _why_not_numbers(column: _Distinct) -> Note | None:
    texts, names = column.filled, (column.name,)
    numbers = {text: parse_number(text) for text in interruptible(texts)}
    if odd := [text for text, number in numbers.items() if number is None]:
        why = notes.not_all_numbers if _are_strays(odd, column) else notes.numbers_among_texts
        return why(columns=names, **sample_of(odd))
    codes = [text for text in texts if is_code(text)]
    if codes and not any("." in text or "," in text for text in texts):
        return notes.digits_are_codes(columns=names, **sample_of(codes))
    by_unit = {number.unit: text for text, number in numbers.items() if number and number[0] != 0}
    if len(by_unit.keys() - {""}) > 1 or {"", "%"} <= by_unit.keys():
        return notes.mixed_units(columns=names, **sample_of(by_unit.values()))
    return None


def _are_strays(odd: Sequence[str], column: _Distinct) -> bool:
    """One cell, or a tenth at most of the cells or of the values. `2, 4, more` is a scale."""
    n_odd, n_filled = (sum(column.n_rows[text] for text in texts) for texts in (odd, column.filled))
    return n_odd == 1 or 10 * n_odd <= n_filled or 10 * len(odd) <= len(column.filled)


def _numbers(
    column: _Distinct, conventions: FileConventions, *, takes_durations: bool = False
) -> Typed:
    takes_truths = bool(conventions.trained and conventions.trained.takes_truths)

    def parse(text: str) -> Number | None:
        text = truth_as_digit(text) if takes_truths else text
        return number_or_duration(text) if takes_durations else parse_number(text)

    numbers = {text: number for text in interruptible(column.filled) if (number := parse(text))}
    marks = proven_marks(numbers.values())
    unsettled = (text for text, number in numbers.items() if number.is_ambiguous)
    ambiguous = max(unsettled, key=lambda text: "," in text, default=None)
    if conventions.decimal_is_chosen or len(marks) != 1:
        usual = "," if ambiguous and "," in ambiguous and conventions.is_european else "."
        decimal = conventions.decimal or conventions.trained_decimal or usual
    else:
        (decimal,) = marks
    takes_fractions = bool(conventions.trained and conventions.trained.takes_fractions)
    values = {text: number.value(decimal, takes_fractions) for text, number in numbers.items()}

    names = (column.name,)
    found = _lost_notes(column, values, notes.non_numbers_blanked)
    if len(marks) == 2:
        found.append(notes.both_decimal_marks(columns=names))
    elif marks == {","}:
        found.append(notes.decimal_comma(columns=names))
    usual_point = conventions.point_is_usual and decimal == "." and "." in (ambiguous or "")
    if ambiguous and len(marks) != 1 and not conventions.decimal_is_chosen and not usual_point:
        other = numbers[ambiguous].value("," if decimal == "." else ".")
        taken = values[ambiguous]
        found.append(
            notes.ambiguous_number(
                columns=names, text=ambiguous, taken=taken, other=other, decimal=decimal
            )
        )
    units = sorted({number.unit for number in numbers.values()} - {""})
    if units == [PERCENT]:
        found.append(notes.percentages_read(columns=names))
    elif units == [SECONDS]:
        found.append(notes.durations_in_seconds(columns=names))
    elif units:
        found.append(notes.units_dropped(columns=names, units=tuple(units)))
    reading = Reading(
        blanks=column.markers(values),
        decimal=decimal,
        trimmings=() if units == [SECONDS] else trimmings_of(numbers, decimal),
        unit=units[0] if units in ([PERCENT], [SECONDS]) else "",
    )
    return Typed(as_integers_if_whole(column.spread(values, np.nan, np.float64)), reading, found)


def _dates(column: _Distinct, conventions: FileConventions) -> Typed:
    texts = column.filled
    first_year, found = _first_year(column, conventions)
    parsed = {
        first: parse_with_offsets(texts, day_first=first, first_year=first_year or FIRST_YEAR)
        for first in (True, False)
    }
    read = {first: times for first, (times, _) in parsed.items()}
    n_lost = {first: int(np.isnat(moments).sum()) for first, moments in read.items()}
    differ = np.flatnonzero(read[True].view(np.int64) != read[False].view(np.int64))
    names = (column.name,)
    if conventions.day_first_is_chosen:
        day_first = conventions.day_first
    elif n_lost[True] != n_lost[False]:
        day_first = n_lost[True] < n_lost[False]
        found.append(notes.date_order_found(columns=names, day_first=day_first))
    elif len(differ):
        example = texts[differ[0]]
        usual = conventions.is_european or "." in example[:3]
        day_first = usual if conventions.day_first is None else conventions.day_first
        ambiguous = differ[~np.isnat(read[True][differ]) & ~np.isnat(read[False][differ])]
        if len(ambiguous):
            first = ambiguous[0]
            taken, other = (read[way][first].item().date() for way in (day_first, not day_first))
            found.append(
                notes.ambiguous_date(
                    columns=names, text=texts[first], taken=taken, other=other, day_first=day_first
                )
            )
        else:
            found.append(notes.date_order_found(columns=names, day_first=day_first))
    else:
        day_first = conventions.day_first
    if any(map(is_day_count, texts)):
        found.append(notes.day_counts_read(columns=names))
    times, offsets = parsed[bool(day_first)]
    zone = commonest_offset(offsets) if conventions.keeps_zones else None
    zone = conventions.trained.utc_offset if conventions.trained else zone
    if (offsets[~np.isnan(offsets)] != (zone or 0)).any():
        if conventions.trained and zone is None:
            found.append(notes.zones_unlike_training(columns=names))
        else:
            found.append(notes.zones_converted(columns=names, utc_offset=zone or 0))
    times = in_zone(times, offsets, zone)
    values = {text: time for text, time in zip(texts, times, strict=True) if not np.isnat(time)}
    if first_year is None and values:
        years = times[~np.isnat(times)].astype("datetime64[Y]").astype(int) + 1970
        first_year = first_year_around(int(years.min()), int(years.max()))
    return Typed(
        with_zone(column.spread(values, np.datetime64("NaT", "us"), "datetime64[us]"), zone),
        Reading(
            blanks=column.markers(values), day_first=day_first, first_year=first_year or FIRST_YEAR
        ),
        [*_lost_notes(column, values, notes.non_dates_blanked), *found],
    )


def _first_year(column: _Distinct, conventions: FileConventions) -> tuple[int | None, list[Note]]:
    """Return the year from which the column's two-digit years start, or None if it has none."""
    not_iso = (text for text in interruptible(column.filled) if not text[:4].isdigit())
    by_year = {year: text for text in not_iso if (year := short_year(text)) is not None}
    if not by_year:
        return None, []
    names, trained = (column.name,), conventions.trained
    chosen = conventions.first_years.get(column.name, trained.first_year if trained else None)
    first_year, in_doubt = (chosen, []) if chosen else guess_first_year(column.name, by_year)
    if not in_doubt:
        return first_year, [notes.two_digit_years(columns=names, first_year=first_year)]
    text, taken = by_year[in_doubt[0]], full_year(in_doubt[0], first_year)
    return first_year, [notes.ambiguous_century(columns=names, text=text, taken=taken)]


def _categories(column: _Distinct, merge: bool | None, reason: Note | None) -> Typed:
    """Return categories. `reason` says why a column that resembles numbers or dates is neither."""
    blanks = blank_levels(column.n_rows)
    n_rows = {text: n for text, n in column.n_rows.items() if text not in blanks}
    merged = {} if merge is False else merged_spellings(n_rows, in_doubt=bool(merge))
    level_of = {text: merged.get(text, text) for text in n_rows}
    spellings = {
        raw: level_of[text]
        for raw, text in zip(column.raw, column.texts, strict=True)
        if level_of.get(text, raw) != raw
    }
    markers = column.markers(level_of)
    names, found = (column.name,), _blank_notes(column.name, markers)
    if reason:
        found.append(reason)
    if merged:
        found.append(notes.spellings_merged(columns=names, **sample_of(merged.items())))
    if merge is None and (apart := doubtful_spellings(dict.fromkeys(level_of.values()))):
        found.append(notes.spellings_kept_apart(columns=names, **sample_of(apart)))
    if any(column.raw[i] != text for i, text in enumerate(column.texts) if text in level_of):
        found.append(notes.spaces_trimmed(columns=names))
    if any("\n" in text for text in level_of):
        found.append(notes.multiline_cells(columns=names))
    return Typed(_texts(column, level_of), Reading(spellings=spellings, blanks=markers), found)


def _texts(column: _Distinct, level_of: dict[str, str]) -> Any:
    levels = pd.array([level_of.get(text) for text in column.texts], dtype=TEXT)
    return levels.take(column.positions)
