"""Read a column of texts as dates or times of day."""

import numpy as np

from dtree_core.io.read import notes
from dtree_core.io.read.columns.distinct import DistinctTexts, Typed, lost_notes
from dtree_core.io.read.conventions import FileConventions
from dtree_core.io.read.formats.cell_text import clock_text
from dtree_core.io.read.values.centuries import first_year_around, guess_first_year
from dtree_core.io.read.values.date_forms import FIRST_YEAR, full_year, is_day_count, short_year
from dtree_core.io.read.values.dates import (
    commonest_offset,
    in_zone,
    parse_time,
    parse_with_offsets,
    with_zone,
)
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.schema import Reading
from dtree_core.text.notes import Note
from dtree_core.work import interruptible


def read_times(column: DistinctTexts, conventions: FileConventions) -> Typed:
    """Return times of day. A stored duration is the time that long after midnight."""

    def written(text: str) -> str:
        number = parse_number(text) if conventions.stores_durations else None
        return clock_text(number.value(".")) if number else text

    parsed = ((text, parse_time(written(text))) for text in interruptible(column.filled))
    values = {text: time for text, time in parsed if time is not None}
    found = lost_notes(column, values, notes.non_times_blanked)
    return Typed(
        column.spread(values, None, object),
        Reading(blanks=column.markers(values), time_of_day=True),
        [*found, notes.times_of_day_read(columns=(column.name,))],
    )


def read_dates(column: DistinctTexts, conventions: FileConventions) -> Typed:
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
        [*lost_notes(column, values, notes.non_dates_blanked), *found],
    )


def _first_year(
    column: DistinctTexts, conventions: FileConventions
) -> tuple[int | None, list[Note]]:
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
