"""Cells for a spreadsheet: CSV that opens without running anything, and classes with a type.

Text that starts with `=`, `+`, `-` or `@` gets an apostrophe. A number does not, nor do signs
alone, nor does text of only digits, spaces and `+-().`, such as a telephone number.
"""

import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.work import report

_ROWS_AT_ONCE, _MOST_DIGITS = 10_000, 15
_EXACT_NUMBER = re.compile(r"(?!-0$)-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")

#: What a spreadsheet takes for a formula. Signs with nothing after them, as in `+/-`, are text.
_FORMULA = re.compile(r"\s*[=+\-@][\s=+\-@/]*[^\s=+\-@/]")
#: With no letter, as in a telephone number, it can call no function and name no cell.
_HARMLESS = re.compile(r"[0-9 \u00a0\u202f+\-().]+")
#: The start of a formula in compiled code, where `\s` is narrower, and the commonest numbers.
_SUSPECT, _PLAIN_NUMBER = r"^[\pZ\pC]*[=+\-@]", r"^[+-][0-9]+([.,][0-9]+)?$"


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with a byte-order mark, which is how Excel knows it."""
    columns = [_as_text(values) for _, values in pd.DataFrame(table, copy=False).items()]
    header = [guarded(str(name)) for name in table.columns]
    texts, written = pd.concat(columns, axis=1), io.StringIO(newline="")
    for start in range(0, len(texts) or 1, _ROWS_AT_ONCE):
        report("Writing the rows", start / (len(texts) or 1))
        part = texts.iloc[start : start + _ROWS_AT_ONCE]
        part.to_csv(written, header=header if start == 0 else False, index=False)
    return written.getvalue().encode("utf-8-sig")


def count_formulas(table: pd.DataFrame) -> int:
    """How many cells `to_csv` guards, the names included."""
    count = sum(is_formula(str(name)) for name in table.columns)
    for _, values in table.items():
        if _holds_text(values):
            times = values.value_counts()
            count += int(times[are_formulas(pa.array(times.index.astype(TEXT)))].sum())
    return count


def typed_label(text: str) -> str | bool | int | float:
    """Return the number or truth value that a class's name spells exactly, or else the name.

    A code such as 007 stays text, as does a number with more digits than a spreadsheet keeps.
    """
    if text in ("TRUE", "FALSE"):
        return text == "TRUE"
    if not _EXACT_NUMBER.fullmatch(text) or sum(map(str.isdigit, text)) > _MOST_DIGITS:
        return text
    return float(text) if "." in text else int(text)


def guarded(text: str) -> str:
    return f"'{text}" if is_formula(text) else text


def is_formula(text: str) -> bool:
    """An amount such as -1 234,50 € is none. With letters, as in -EUR5, it would name a cell."""
    if not _FORMULA.match(text) or _HARMLESS.fullmatch(text):
        return False
    number = parse_number(text)
    return number is None or any(map(str.isalpha, number.unit))


def are_formulas(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    # Most cells are plain numbers, which trimming rules out far sooner than a pattern does.
    suspects = texts.filter(pc.not_equal(pc.ascii_ltrim(texts, "0123456789+-."), ""))
    suspects = suspects.filter(pc.match_substring_regex(suspects, _SUSPECT))
    suspects = suspects.filter(pc.invert(pc.match_substring_regex(suspects, _PLAIN_NUMBER)))
    if formulas := list(filter(is_formula, suspects.unique().to_pylist())):
        return np.asarray(pc.is_in(texts, pa.array(formulas, texts.type)))
    return np.zeros(len(texts), dtype=bool)


def _holds_text(values: pd.Series) -> bool:
    return values.dtype.kind not in "biufmM"


def _as_text(values: pd.Series) -> pd.Series:
    if not _holds_text(values):
        return values
    texts = values.astype(TEXT)
    return texts.mask(are_formulas(pa.array(texts)), "'" + texts)
