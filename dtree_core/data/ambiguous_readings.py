"""Warn when a column's text can be read in two ways, and nothing tells which."""

from dataclasses import replace

import pandas as pd

from dtree_core.data import notes
from dtree_core.data.kinds import content_of
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import as_dates, as_numbers
from dtree_core.schema import READINGS, Column, Kind, Reading, Schema
from dtree_core.text.notes import Note


def guessed_readings(values: pd.Series, column: Column) -> list[Note]:
    """Return a warning for texts such as `1,500` or `01/02/2024`, if the model learnt from none."""
    reading = column.reading
    if column.is_categorical or content_of(values) not in ("string", "mixed", "mixed-integer"):
        return []
    texts = pd.Series([v for v in values.unique() if isinstance(v, str)], dtype=TEXT)
    if column.kind is Kind.NUMERIC and (mark := unseen_thousands_mark(reading)):
        texts = texts[texts.str.contains(mark, regex=False)]
        read, other = as_numbers, replace(reading, decimal=mark)
        warning = (
            notes.comma_taken_for_thousands if mark == "," else notes.point_taken_for_thousands
        )
    elif column.kind is Kind.DATE and reading.day_first is None and not reading.time_of_day:
        texts = texts[~texts.str.match(r"\d{4}")]
        read, other, warning = (
            as_dates,
            replace(reading, day_first=True),
            notes.month_taken_to_be_first,
        )
    else:
        return []
    one, another = read(texts, reading), read(texts, other)
    unclear = texts[one.notna() & another.notna() & (one != another)]
    return [warning(column=column.name, example=text) for text in unclear[:1]]


def unseen_thousands_mark(reading: Reading) -> str:
    """Return the point or comma that is taken to separate thousands, if no training cell had it."""
    mark = "," if reading.decimal == "." else "."
    return "" if mark in reading.trimmings else mark


def lost_readings(frame: pd.DataFrame, schema: Schema) -> list[Note]:
    """Return a warning if a column was renamed, which loses how `read_table` read it."""
    readings, names = frame.attrs.get(READINGS, {}), {*schema.names, schema.target}
    gone = [n for n, read in readings.items() if n not in names and read.get("decimal") == ","]
    new = [c.name for c in schema.features if c.kind is Kind.NUMERIC and c.name not in readings]
    return [notes.decimal_comma_lost(old=gone[0], new=new[0])] if gone and new else []
