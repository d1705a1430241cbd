"""Find what a column of numbers shows as a whole, and read new texts in the same way."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa

from dtree_core.io.read.values.numbers import Number, parse_number, without_flags
from dtree_core.schema import Reading

#: Digits that stand for a thing, not an amount: 01000, or more than a float holds exactly.
CODE = r"^(0[0-9]+|[0-9]{16,})$"
_CODE = re.compile(CODE)
_STORED_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]{1,3})?")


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


def as_percent_texts(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a workbook's stored numbers as it shows them, with 0.06 as `6%`."""

    def shown(text: str) -> str:
        if not _STORED_NUMBER.fullmatch(text):
            return text
        digits = f"{Decimal(text).scaleb(2).normalize():f}"  # 0.07 * 100 is not exactly 7.
        # With three decimals, the point might be taken to group thousands.
        return f"{digits}0%" if digits[-4:-3] == "." else f"{digits}%"

    encoded = cells.combine_chunks().dictionary_encode()
    texts = pa.array(map(shown, encoded.dictionary.to_pylist()), pa.string())
    return pa.chunked_array([texts.take(encoded.indices)])


def as_numbers(series: pd.Series, reading: Reading) -> pd.Series:
    """Return texts as floats, NaN where unreadable. The decimal mark settles `1,234`."""
    positions, distinct = pd.factorize(series)
    texts = map(str, distinct)
    numbers = map(parse_number, map(without_flags, texts) if reading.has_flags else texts)
    values = [number.value(reading.decimal) if number else np.nan for number in numbers]
    return pd.Series(np.array([*values, np.nan])[positions], index=series.index, name=series.name)
