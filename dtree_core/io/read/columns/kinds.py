"""Decide whether a column of texts holds numbers, dates, times or categories."""

import re
from dataclasses import replace

import pyarrow as pa

from dtree_core.io.read import notes
from dtree_core.io.read.columns.as_categories import read_categories, text_array
from dtree_core.io.read.columns.as_dates import read_dates, read_times
from dtree_core.io.read.columns.as_numbers import (
    read_clean_numbers,
    read_flagged_numbers,
    read_numbers,
    why_not_numbers,
)
from dtree_core.io.read.columns.distinct import TRIAL, DistinctTexts, Typed, are_strays
from dtree_core.io.read.conventions import FileConventions
from dtree_core.io.read.values.blanks import blank_levels, is_blank
from dtree_core.io.read.values.date_forms import looks_like_date
from dtree_core.io.read.values.dates import month_or_day, parse_time
from dtree_core.io.read.values.numbers import parse_duration, parse_number
from dtree_core.schema import DAY, SECOND, SECONDS, Reading
from dtree_core.text.lists import sample_of

_SEASON = re.compile(r"\d\d(\d\d)[-/](\d\d)")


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
    if kind in (None, "numeric") and (clean := read_clean_numbers(name, cells, conventions)):
        return clean
    if kind in (None, "numeric") and (
        flagged := read_flagged_numbers(name, cells, kind, conventions)
    ):
        return flagged
    column = DistinctTexts(name, cells)
    if kind == "text":
        return Typed(text_array(column, {text: text for text in column.n_rows if text}))
    if kind in (None, "numeric") and _holds_durations(column, kind, conventions.trained):
        return read_numbers(column, conventions, takes_durations=True)
    if kind == "numeric":
        return read_numbers(column, conventions)
    if kind == "date":
        trained = conventions.trained
        are_times = trained.time_of_day if trained else _mostly_times(column)
        return read_times(column, conventions) if are_times else read_dates(column, conventions)
    reason = None
    if kind is None:
        trial = column.filled[:TRIAL]
        if not trial and len(blank_levels(column.n_rows)) == len(column.n_rows):
            return read_numbers(column, conventions)
        if trial and 2 * sum(parse_number(text) is not None for text in trial) >= len(trial):
            if not (reason := why_not_numbers(column)):
                return read_numbers(column, conventions)
        elif (
            trial
            and 2 * sum(map(looks_like_date, trial)) >= len(trial)
            and not all(map(_is_season, trial))
        ):
            dates = read_dates(column, conventions)
            odd = [text for text in dates.reading.blanks if not is_blank(text)]
            if odd:
                reason = notes.not_all_dates(columns=(name,), **sample_of(odd))
            elif text := month_or_day(column.filled):
                reason = notes.months_or_days(columns=(name,), text=text)
            else:
                return dates
        elif _mostly_times(column):
            times = read_times(column, conventions)
            odd = [text for text in times.reading.blanks if not is_blank(text)]
            if not odd:
                return times
            if are_strays(odd, column):
                reason = notes.not_all_times(columns=(name,), **sample_of(odd))
    return read_categories(column, merge, reason)


def _mostly_times(column: DistinctTexts) -> bool:
    trial = column.filled[:TRIAL]
    return 2 * sum(parse_time(text) is not None for text in trial) > len(trial)


def _holds_durations(column: DistinctTexts, kind: str | None, trained: Reading | None) -> bool:
    """Return whether texts such as `2:00:00` are durations. Up to a day, they may be times."""
    if trained and trained.unit == SECONDS:
        return True
    trial = column.filled[:TRIAL]
    if 2 * sum(parse_duration(text) is not None for text in trial) <= len(trial):
        return False
    every = [each.value(".") for each in map(parse_duration, column.filled) if each]
    return bool(kind) or (len(every) == len(column.filled) and max(every) * SECOND > DAY)


def _is_season(text: str) -> bool:
    """Return whether this is a year and the next, as `2010-11` is among its like."""
    found = _SEASON.fullmatch(text)
    return bool(found and (int(found[1]) + 1) % 100 == int(found[2]))
