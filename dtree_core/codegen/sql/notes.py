"""Word the notes that head a query: what it expects of the table, and what it adds."""

import re
from collections.abc import Iterable
from itertools import chain, islice

from dtree_core.codegen.sql.categories import texts_by_stored_value
from dtree_core.codegen.sql.dialects import Dialect
from dtree_core.codegen.sql.quoting import is_ordinary
from dtree_core.models.model import Model
from dtree_core.models.node_statistics import has_weighted_probabilities
from dtree_core.models.tree import Tree
from dtree_core.schema import Column
from dtree_core.text.notes import Note, Severity, note
from dtree_core.text.phrases import zone_name


@note(Severity.WARNING)
def categories_stored_alike(*, column: str, first: str, second: str) -> str:
    return (
        f"In {column!r}, the categories {first!r} and {second!r} are one value to a database that "
        "does not hold them as text. Store the column as text, or their rows may get wrong answers."
    )


@note(Severity.INFO)
def columns_must_be_typed(*, reads_text: bool) -> str:
    if reads_text:
        return (
            "Numbers must be numbers or plain numerals, and dates ISO text such as 2024-12-31. "
            "A row with anything else gets NULL."
        )
    return "The table must hold numbers as numbers, dates as dates and blanks as NULL."


@note(Severity.INFO)
def column_has_unit(*, column: str, unit: str) -> str:
    if unit == "%":
        return f"{column!r} must hold the number of percent: 5 for 5%, and not 0.05."
    return f"{column!r} must hold numbers in {'seconds' if unit == 's' else unit}."


@note(Severity.INFO)
def column_has_zone(*, column: str, utc_offset: int, is_converted: bool) -> str:
    zone = zone_name(utc_offset)
    if is_converted:
        return f"Times in {column!r} are converted to {zone}. Those with no zone must be in it."
    return f"{column!r} must hold times as they are in {zone}, in a type that has no zone."


@note(Severity.INFO)
def header_was_changed(*, column: str) -> str:
    return f"The table must have the name {column!r} for the column whose header was changed to it."


@note(Severity.INFO)
def working_columns_stay() -> str:
    return "The columns whose names start with dtree_ are working figures, and can be dropped."


@note(Severity.INFO)
def detail_renamed(*, wanted: str, name: str) -> str:
    return f"{wanted!r} is taken or cannot be a column's name, so that column is {name!r}."


@note(Severity.INFO)
def shared_rows_have_no_node() -> str:
    return "A row that a missing value shares among several leaves has no node."


@note(Severity.INFO)
def probabilities_are_votes() -> str:
    return "The probabilities are shares of a vote, which reach 1 when its trials agree."


@note(Severity.INFO)
def probabilities_are_weighted() -> str:
    return "The probabilities are weighted: they count the training rows' weights."


@note(Severity.WARNING)
def quoting_differs(*, text: str) -> str:
    return (
        f"Warehouses differ in how they quote {text!r}. For BigQuery, Snowflake or SQL Server, "
        "choose that database instead of standard SQL."
    )


def detail_notes(model: Model, names: dict[str, str]) -> list[Note]:
    """Return the notes on the added columns. `names` maps each wanted name to the one given."""
    found = [detail_renamed(wanted=old, name=new) for old, new in names.items() if old != new]
    if isinstance(model, Tree) and model.splits_fractionally:
        found.append(shared_rows_have_no_node())
    if model.votes:
        found.append(probabilities_are_votes())
    elif has_weighted_probabilities(model):
        found.append(probabilities_are_weighted())
    return found


def quoting_warnings(names: Iterable[str], texts: Iterable[str]) -> list[Note]:
    """Return a warning about the first name or text that some warehouse would read otherwise."""
    unusual = chain(
        (name for name in names if not is_ordinary(name)),
        (text for text in texts if not text.isascii() or re.search(r"['\\\r\n]", text)),
    )
    return [quoting_differs(text=text) for text in islice(unusual, 1)]


def column_notes(columns: Iterable[Column], dialect: Dialect) -> list[Note]:
    """Return what the query expects of each of these columns of the table."""
    found = []
    for column in columns:
        if alike := [texts for texts in texts_by_stored_value(column).values() if len(texts) > 1]:
            first, second, *_ = alike[0]
            found.append(categories_stored_alike(column=column.name, first=first, second=second))
        if unit := "%" if "%" in column.reading.trimmings else column.reading.unit:
            found.append(column_has_unit(column=column.name, unit=unit))
        if (offset := column.reading.utc_offset) is not None:
            is_converted = bool(dialect.in_zone)
            found.append(
                column_has_zone(column=column.name, utc_offset=offset, is_converted=is_converted)
            )
        if column.reading.headers:
            found.append(header_was_changed(column=column.name))
    return found
