"""Read a column of texts as numbers."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.io.read import notes
from dtree_core.io.read.columns.distinct import (
    TRIAL,
    DistinctTexts,
    Typed,
    are_strays,
    blank_notes,
    lost_notes,
)
from dtree_core.io.read.conventions import FileConventions
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.number_columns import (
    CODE,
    is_code,
    number_or_duration,
    proven_marks,
    trimmings_of,
)
from dtree_core.io.read.values.numbers import Number, parse_number, without_flags
from dtree_core.io.read.values.spellings import truth_as_digit
from dtree_core.schema import PERCENT, SECONDS, Reading
from dtree_core.text.lists import sample_of
from dtree_core.text.notes import Note
from dtree_core.work import interruptible

_COMMON_BLANKS = pa.array(["", " ", "NA", "N/A", "?", "NaN", "nan", "NULL", "null", "#N/A"])


def read_clean_numbers(
    name: str, cells: pa.ChunkedArray, conventions: FileConventions
) -> Typed | None:
    """The fast path, in compiled code throughout, for a column that needs no judgement."""
    trial = [text for text in cells[:TRIAL].to_pylist() if not is_blank(text)]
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
    fractional = any((part > np.floor(part)).any() for part in (values[:TRIAL], values))
    if not fractional and pc.any(pc.match_substring_regex(cells, CODE)).as_py():
        return None
    found = blank_notes(name, markers)
    if decimal == "," and fractional:
        found.append(notes.decimal_comma(columns=(name,)))
    reading = Reading(blanks=tuple(markers), decimal=decimal)
    return Typed(values if fractional else as_integers_if_whole(values), reading, found)


def read_flagged_numbers(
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
    column = DistinctTexts(
        name, pa.chunked_array([pa.array(plain, pa.string()).take(encoded.indices)])
    )
    if not kind and why_not_numbers(column):
        return None
    typed = read_numbers(column, conventions)
    blanks = (*typed.reading.blanks, *(text for text, bare in pairs if is_blank(bare)))
    found = [notes.flags_dropped(columns=(name,))] if pairs else []
    reading = replace(typed.reading, blanks=blanks, has_flags=True)
    return Typed(typed.values, reading, [*typed.notes, *found])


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


def why_not_numbers(column: DistinctTexts) -> Note | None:
    texts, names = column.filled, (column.name,)
    numbers = {text: parse_number(text) for text in interruptible(texts)}
    if odd := [text for text, number in numbers.items() if number is None]:
        why = notes.not_all_numbers if are_strays(odd, column) else notes.numbers_among_texts
        return why(columns=names, **sample_of(odd))
    codes = [text for text in texts if is_code(text)]
    if codes and not any("." in text or "," in text for text in texts):
        return notes.digits_are_codes(columns=names, **sample_of(codes))
    by_unit = {number.unit: text for text, number in numbers.items() if number and number[0] != 0}
    if len(by_unit.keys() - {""}) > 1 or {"", "%"} <= by_unit.keys():
        return notes.mixed_units(columns=names, **sample_of(by_unit.values()))
    return None


def read_numbers(
    column: DistinctTexts, conventions: FileConventions, *, takes_durations: bool = False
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
    found = lost_notes(column, values, notes.non_numbers_blanked)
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
