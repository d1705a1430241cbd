"""Find what a column of numbers shows as a whole, and read new texts in the same way."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from dtree_core.io.read.values.numbers import Number, parse_duration, parse_number, without_flags
from dtree_core.io.read.values.spellings import truth_as_digit
from dtree_core.schema import SECONDS, Reading

#: Digits that stand for a thing, not an amount: 01000, or more than a float holds exactly.
CODE = r"^(0[0-9]+|[0-9]{16,})$"
_CODE = re.compile(CODE)


def is_code(text: str) -> bool:
    return bool(_CODE.match(text))


def proven_marks(numbers: Iterable[Number | None]) -> set[str]:
    return {mark for number in numbers if number and (mark := number.mark)}


def trimmings_of(numbers: Mapping[str, Number], decimal: str) -> tuple[str, ...]:
    """Return the units, longest first, then the marks that group thousands or enclose a debt."""
    units = sorted({number.unit for number in numbers.values()} - {""}, key=lambda u: (-len(u), u))
    grouping = {"," if decimal == "." else ".", *" '’()\u00a0\u202f\u2009"}
    if len(proven_marks(numbers.values())) == 2:
        grouping -= {",", "."}
    return (*units, *sorted(grouping.intersection("".join(numbers))))


def number_or_duration(text: str) -> Number | None:
    return parse_number(text) or parse_duration(text)


def as_numbers(series: pd.Series, reading: Reading) -> pd.Series:
    """Return texts as floats, NaN where unreadable. The decimal mark settles `1,234`."""
    positions, distinct = pd.factorize(series)
    texts = map(str, distinct)
    texts = map(truth_as_digit, texts) if reading.takes_truths else texts
    parse = number_or_duration if reading.unit == SECONDS else parse_number
    numbers = map(parse, map(without_flags, texts) if reading.has_flags else texts)
    values = [n.value(reading.decimal, reading.takes_fractions) if n else np.nan for n in numbers]
    return pd.Series(np.array([*values, np.nan])[positions], index=series.index, name=series.name)
