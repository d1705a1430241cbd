"""How a file writes numbers and dates. Its clear columns settle its ambiguous ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from dtree_core.io.read.layout.grid import Grid
from dtree_core.io.read.values.blanks import is_blank
from dtree_core.io.read.values.date_forms import looks_like_date
from dtree_core.io.read.values.dates import parse_dates
from dtree_core.io.read.values.number_columns import proven_marks
from dtree_core.io.read.values.numbers import parse_number, without_flags
from dtree_core.schema import Reading

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class FileConventions:
    #: None where the file shows neither way, or both.
    decimal: str | None
    day_first: bool | None
    decimal_is_chosen: bool
    day_first_is_chosen: bool
    #: It has decimal commas, or the semicolons that Excel writes in most of Europe.
    is_european: bool
    point_is_usual: bool
    #: Whether it is a workbook whose numbers are all stored as numbers.
    has_true_numbers: bool = False
    #: Whether the column being read is stored as durations, whose cells are numbers of seconds.
    stores_durations: bool = False
    #: As in `Grid`.
    times_are_seconds: bool = False
    #: For rows to predict: the mark that the model's training file had.
    trained_decimal: str | None = None
    #: For rows to predict: the column's reading in training, which settles its century and zone.
    trained: Reading | None = None
    #: Whether it marks blanks or heads its first column as Eurostat does.
    is_eurostat: bool = False
    #: The user's choice of the year from which each column's two-digit years start.
    first_years: Mapping[str, int] = field(default_factory=dict)
    #: Whether a column of times keeps its own zone, and is not converted to UTC.
    keeps_zones: bool = True


def find_conventions(
    columns: Iterable[pa.ChunkedArray], grid: Grid, decimal: str | None, day_first: bool | None
) -> FileConventions:
    day_first = grid.day_first if day_first is None else day_first
    marks: set[str] = set()
    orders: set[bool] = set()
    is_eurostat = any("\\time" in name.lower() or name == "OBS_VALUE" for name in grid.names)
    for cells in columns:
        sample = cells[:_SAMPLE_ROWS].unique().to_pylist()
        is_eurostat |= any(":" in text and without_flags(text).strip() == ":" for text in sample)
        texts = [text for text in sample if not is_blank(text)]
        if texts and parse_number(texts[0]):
            numbers = [parse_number(text) for text in texts]
            marks |= proven_marks(numbers) if all(numbers) else set()
        elif texts and all(map(looks_like_date, texts)):
            fits = [
                first
                for first in (True, False)
                if not np.isnat(parse_dates(texts, day_first=first)).any()
            ]
            orders.update(fits if len(fits) == 1 else ())
    mark = decimal or ("." if grid.typed else marks.pop() if len(marks) == 1 else None)
    return FileConventions(
        decimal=mark,
        day_first=orders.pop() if day_first is None and len(orders) == 1 else day_first,
        decimal_is_chosen=decimal is not None,
        day_first_is_chosen=day_first is not None,
        is_european=grid.separator == ";" or mark == ",",
        point_is_usual=grid.point_is_usual,
        has_true_numbers=bool(grid.sheets) and grid.point_is_usual,
        times_are_seconds=grid.times_are_seconds,
        is_eurostat=is_eurostat,
    )
