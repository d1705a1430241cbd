"""What a query cannot settle by itself."""

import re
from collections.abc import Iterable
from itertools import chain, islice

from dtree_core.codegen.sql.plain import is_ordinary
from dtree_core.codegen.sql.stored_categories import texts_by_stored_value
from dtree_core.models.model import Model
from dtree_core.models.node_statistics import has_weighted_probabilities
from dtree_core.models.tree import Tree
from dtree_core.schema import Column
from dtree_core.text.notes import Note, Severity, note


@note(Severity.WARNING)
def categories_stored_alike(*, column: str, first: str, second: str) -> str:
    return (
        f"In {column!r}, the categories {first!r} and {second!r} are one value to a database that "
        "does not hold them as text. Store the column as text, or their rows may get wrong answers."
    )


@note(Severity.INFO)
def columns_taken_as_stored() -> str:
    return (
        "This query reads no text as a number or a date. The table must hold numbers as numbers, "
        "dates as dates or timestamps in UTC, categories as text and blanks as NULL."
    )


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
    """`names` has the name that each added column got, by the one that was wanted."""
    found = [detail_renamed(wanted=old, name=new) for old, new in names.items() if old != new]
    if isinstance(model, Tree) and model.splits_fractionally:
        found.append(shared_rows_have_no_node())
    if model.votes:
        found.append(probabilities_are_votes())
    elif has_weighted_probabilities(model):
        found.append(probabilities_are_weighted())
    return found


def quoting_warnings(names: Iterable[str], texts: Iterable[str]) -> list[Note]:
    """For the first name or text of a standard query that some warehouse would read otherwise."""
    unusual = chain(
        (name for name in names if not is_ordinary(name)),
        (text for text in texts if not text.isascii() or re.search(r"['\\\r\n]", text)),
    )
    return [quoting_differs(text=text) for text in islice(unusual, 1)]


def storage_warnings(columns: Iterable[Column]) -> list[Note]:
    found = []
    for column in columns:
        if alike := [texts for texts in texts_by_stored_value(column).values() if len(texts) > 1]:
            first, second, *_ = alike[0]
            found.append(categories_stored_alike(column=column.name, first=first, second=second))
    return found
