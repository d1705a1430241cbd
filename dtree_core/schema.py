"""What a model knows about its table: the columns, their kinds and levels, and the classes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from dtree_core.errors import DataError
from dtree_core.lazy import cached_property
from dtree_core.prepare_steps import PrepareStep
from dtree_core.text.phrases import joined

#: Key in `DataFrame.attrs` under which `read_table` leaves `{column name: asdict(Reading)}`.
READINGS = "dtree_readings"

#: Dates are encoded as microseconds since 1970, on the clock of their column's zone.
SECOND = 1_000_000
DAY = 86_400 * SECOND
#: A time of day is encoded as that time on this date.
CLOCK_DAY = "1970-01-01T"
#: Saved models of versions 1 and 2 may hold a long code from SPSS or Parquet in this form.
_WITH_EXPONENT = re.compile(r"-?\d(\.\d+)?e\+1[0-5]")
#: The unit of percentages. 6% is the number 6, from any kind of file.
PERCENT = "%"
#: The unit of durations, so that files of any format agree.
SECONDS = "s"
_SAMPLE_SIZE = 5_000


class Kind(StrEnum):
    NUMERIC = "numeric"
    DATE = "date"
    ORDINAL = "ordinal"
    NOMINAL = "nominal"


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"


@dataclass(frozen=True)
class Reading:
    """How a column's text was read, so that the same text reads the same way when predicting."""

    #: Text as it stood in the file, to the level that it was merged into.
    spellings: Mapping[str, str] = field(default_factory=dict)
    #: Texts that stood for a blank.
    blanks: tuple[str, ...] = ()
    decimal: str = "."
    #: None where the file showed no order, as with ISO dates.
    day_first: bool | None = None
    #: What stood among a number's digits without changing it: units, spaces, thousands marks.
    trimmings: tuple[str, ...] = ()
    #: Where the reader changed the header: each name that a table may have for this column, its
    #: own included. The first that a table has is the one.
    headers: tuple[str, ...] = field(default=(), compare=False)
    #: Whether a column of dates holds times of day alone.
    time_of_day: bool = False
    #: Two-digit years are the hundred from this one.
    first_year: int = 1969
    #: The column's zone, in minutes east of UTC. Times in other zones are converted to it, or to
    #: UTC where it is None. A time without a zone is taken as it stands.
    utc_offset: int | None = None
    #: Whether any of its dates has a time, so that a cut at midnight is shown as one.
    has_times: bool = False
    #: Whether letters after a number, as in Eurostat's `5.1 e`, are dropped.
    has_flags: bool = False
    #: What the numbers count.
    unit: str = ""
    #: Of the numbers that a model learnt from. It tells 0.06 from 6 for 6%.
    typical_size: float | None = field(default=None, compare=False)

    @property
    def is_percentage(self) -> bool:
        """Return whether 6% was read as 6. Saved models 1 and 2 show it by their trimmings."""
        return self.unit == PERCENT or PERCENT in self.trimmings

    @property
    def takes_fractions(self) -> bool:
        """Return whether a new 6% is 0.06, as it is among plain numbers that are mostly up to 1."""
        return not self.is_percentage and self.typical_size is not None and self.typical_size <= 1

    @property
    def takes_truths(self) -> bool:
        """Return whether a new TRUE is 1, as it is among plain numbers that are mostly 0 or 1."""
        return self.typical_size == 1 and not self.unit


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    #: A category's code is its position here. Ordinal levels are in their own order.
    levels: tuple[str, ...] = ()
    #: Whether the table that the model learnt from had a blank in this column.
    has_blanks: bool = False
    reading: Reading = field(default_factory=Reading)

    @property
    def is_categorical(self) -> bool:
        return self.kind in (Kind.ORDINAL, Kind.NOMINAL)

    @cached_property
    def codes(self) -> dict[str, int]:
        """Every text that stands for a level: itself, its spellings, and `True` or `1` for TRUE."""
        codes = {level: code for code, level in enumerate(self.levels)}
        for text, level in self.reading.spellings.items():
            if level in codes:
                codes.setdefault(text, codes[level])
        for text in [text for text in codes if text.lower() in ("true", "false")]:
            for form in (text.capitalize(), text.lower(), str(int(text.lower() == "true"))):
                codes.setdefault(form, codes[text])
        for text in filter(_WITH_EXPONENT.fullmatch, self.levels):
            codes.setdefault(level_text(float(text)), codes[text])
        if codes.keys() == {"0", "1"}:
            codes |= {"False": codes["0"], "True": codes["1"]}
        return codes


@dataclass(frozen=True)
class Schema:
    features: tuple[Column, ...]
    target: str
    #: The target's own values, sorted by the names that they first had. Empty for regression.
    classes: tuple[Any, ...] = ()
    #: The code of the class of interest: the rarer of two, unless another was chosen.
    positive: int | None = field(default=None, compare=False)
    #: The column that gave the rows their weights, if one did.
    weight: str | None = field(default=None, compare=False)
    #: The steps that make the features, the target and the weight from a user's table, and the
    #: columns of that table which they start from. Without steps, those are the features.
    steps: tuple[PrepareStep, ...] = ()
    raw_columns: tuple[Column, ...] = ()
    #: Whether `weight` is an exposure. The encoded target, and so each answer, is then a rate: the
    #: target's count for one unit of it.
    weight_is_exposure: bool = False

    @property
    def exposure(self) -> str | None:
        return self.weight if self.weight_is_exposure else None

    @property
    def answer_name(self) -> str:
        """Return what an answer is: the target or, with an exposure, `Claims per unit of Years`."""
        return f"{self.target} per unit of {self.exposure}" if self.exposure else self.target

    #: The `Reading.unit` and the `Reading.typical_size` of the target.
    target_unit: str = field(default="", compare=False)
    target_size: float | None = field(default=None, compare=False)

    @property
    def inputs(self) -> tuple[Column, ...]:
        """Return the columns that the model reads from a user's table, before it prepares them."""
        return self.raw_columns if self.steps else self.features

    @property
    def outcome_columns(self) -> tuple[Column, ...]:
        """Return the target, and then the weight if there is one."""
        kind = Kind.NOMINAL if self.classes else Kind.NUMERIC
        reading = Reading(unit=self.target_unit, typical_size=self.target_size)
        target = Column(self.target, kind, tuple(self.class_names), reading=reading)
        return (target, Column(self.weight, Kind.NUMERIC)) if self.weight else (target,)

    @property
    def task(self) -> Task:
        return Task.CLASSIFICATION if self.classes else Task.REGRESSION

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.features]

    @property
    def class_names(self) -> list[str]:
        return [level_text(label) for label in self.classes]

    def code_of(self, label: Any) -> int:
        """A class's position, from its value or its name."""
        if label in self.classes:
            return self.classes.index(label)
        if (name := level_text(label)) in self.class_names:
            return self.class_names.index(name)
        raise DataError(
            f"{name[:40]!r} is not a class of {self.target!r}. Choose "
            f"{joined([repr(each) for each in self.class_names], most=6)}."
        )


def typical_size_of(values: np.ndarray) -> float | None:
    """Return the median absolute value to one significant digit, zeros and blanks aside."""
    for rows in values[:: len(values) // _SAMPLE_SIZE + 1], values:
        sizes = np.abs(rows[np.isfinite(rows) & (rows != 0)])
        if 2 * len(sizes) > len(rows):  # A sample says too little of a column of mostly zeros.
            break
    if not len(sizes):
        return None
    sample = np.sort(sizes[:: len(sizes) // _SAMPLE_SIZE + 1])
    return float(f"{min(sample[(len(sample) - 1) // 2], 1e300):.0e}")


def level_text(value: object) -> str:
    """A category as text. 2 and 2.0 are one level: a blank turns pandas' integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)
