"""Write the usual formulas from a few choices."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from dtree_core.data.prepare.formulas import quoted_name, quoted_text
from dtree_core.errors import DataError
from dtree_core.io.read.values.numbers import parse_number

MOST_CUTS = 19


def number_of(text: str, decimal: str = ".") -> float:
    """Return a typed number, read like a cell of a column that has this decimal mark."""
    number = parse_number(text.strip())
    if number is None or not np.isfinite(value := number.value(decimal)):
        raise DataError(f"“{text[:40]}” is not a number.")
    return value


def literal(value: float | str) -> str:
    """Return a number, a category or an ISO date as a formula writes it."""
    return quoted_text(value) if isinstance(value, str) else repr(float(value)).removesuffix(".0")


def among(column: str, values: Sequence[float | str], *, negated: bool = False) -> str:
    return f"{quoted_name(column)} {'NOT ' * negated}IN ({', '.join(map(literal, values))})"


def compared(column: str, operator: str, value: float | str) -> str:
    return f"{quoted_name(column)} {operator} {literal(value)}"


def has_value(column: str) -> str:
    return f"{quoted_name(column)} IS NOT NULL"


def ratio(numerator: str, denominator: str) -> str:
    return f"{quoted_name(numerator)} / {quoted_name(denominator)}"


def difference(column: str, other: str) -> str:
    return f"{quoted_name(column)} - {quoted_name(other)}"


def call(function: str, *columns: str) -> str:
    return f"{function}({', '.join(map(quoted_name, columns))})"


def bands(column: str, cuts: Sequence[float]) -> str:
    """Return the formula for bands that each start at a cut. A blank stays blank."""
    texts, name = list(map(literal, sorted(set(cuts)))), quoted_name(column)
    if not 0 < len(texts) <= MOST_CUTS:
        raise DataError(f"Bands need 1 to {MOST_CUTS} cuts.")
    labels = [f"under {texts[0]}", *(f"{low} to under {high}" for low, high in pairwise(texts))]
    lower = (f"if({name} < {cut}, '{label}', " for cut, label in zip(texts, labels, strict=True))
    highest = f"if({name} >= {texts[-1]}, '{texts[-1]} or more', NULL)"
    return "".join(lower) + highest + ")" * len(texts)


def usual_cuts(values: pd.Series) -> list[float]:
    """Return the quartiles to three significant digits, less any with no row below it."""
    quartiles = values.quantile([0.25, 0.5, 0.75]).dropna()
    return sorted(cut for cut in {float(f"{q:.3g}") for q in quartiles} if cut > values.min())


def rare_categories(values: pd.Series, fewest_rows: float) -> list[str]:
    """Return the categories that some rows have, but fewer than this many."""
    counts = values.value_counts()
    return sorted(map(str, counts.index[(counts > 0) & (counts < fewest_rows)]))
