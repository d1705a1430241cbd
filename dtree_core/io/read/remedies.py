"""Build the change of options that answers each of the reader's warnings."""

from collections.abc import Mapping
from typing import Any

from dtree_core.io.read.values.centuries import first_year_from
from dtree_core.io.read.values.date_forms import FIRST_YEAR
from dtree_core.text.notes import Remedy

Values = Mapping[str, Any]
#: A float holds no more digits than this exactly.
_EXACT_DIGITS = 15


def rest_as_numbers(values: Values) -> Remedy:
    return _kind("Read the rest as numbers", values, "numeric")


def rest_as_dates(values: Values) -> Remedy:
    return _kind("Read the rest as dates", values, "date")


def rest_as_times(values: Values) -> Remedy:
    return _kind("Read the rest as times", values, "date")


def as_dates(values: Values) -> Remedy:
    return _kind("Read as dates", values, "date")


def as_categories(values: Values) -> Remedy:
    return _kind("Read as categories", values, "nominal")


def codes_as_numbers(values: Values) -> Remedy | None:
    if any(len(code.lstrip("0")) > _EXACT_DIGITS for code in values["examples"]):
        return None
    return _kind("Read as numbers", values, "numeric")


def other_decimal_mark(values: Values) -> Remedy:
    if values["decimal"] == ".":
        return Remedy("Use the decimal comma", "decimal", ",")
    return Remedy("Use the decimal point", "decimal", ".")


def other_date_order(values: Values) -> Remedy:
    if values["day_first"]:
        return Remedy("Read the month first", "day_first", False)
    return Remedy("Read the day first", "day_first", True)


def other_century(values: Values) -> Remedy:
    taken = values["taken"]
    other = taken + 100 if taken < 2000 else taken - 100
    first_year = FIRST_YEAR if other >= 2000 else first_year_from(other)
    return Remedy(
        f"Read it as {other}", "first_years", dict.fromkeys(values["columns"], first_year)
    )


def first_line_as_header(values: Values) -> Remedy:
    return Remedy("Use it as the header", "header_line", values["line"])


def skip_hidden_rows(_: Values) -> Remedy:
    return Remedy("Leave out hidden rows", "skip_hidden_rows", True)


def keep_subtotals(_: Values) -> Remedy:
    return Remedy("Keep these rows", "skip_subtotals", False)


def keep_remarks(_: Values) -> Remedy:
    return Remedy("Keep these rows", "skip_remarks", False)


def merge_every_spelling(values: Values) -> Remedy:
    return Remedy("Merge them", "merge_spellings", True)


def _kind(label: str, values: Values, kind: str) -> Remedy:
    return Remedy(label, "kinds", dict.fromkeys(values["columns"], kind))
