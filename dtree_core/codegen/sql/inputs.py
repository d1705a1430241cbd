"""The model's columns, from however the table `given` names and stores them.

A header that the reader tidied is found in either form. A repeated or empty one is found under the
reader's name (`a (2)`), pandas' (`a.1`) or DuckDB's (`a_1`). In PostgreSQL, a number may also be
`money` or `boolean`. NaN and a day that does not exist are blank.
"""

from dtree_core.codegen.sql.dates import date_steps
from dtree_core.codegen.sql.dialects import Dialect, quoted_name, quoted_text
from dtree_core.codegen.sql.stored_categories import texts_by_stored_value
from dtree_core.schema import CLOCK_DAY, Column, Kind

_ABSENT = "'dtree_absent'"


def has_column(table: str, name: str) -> str:
    """A condition. A name that the table lacks is looked up in the query around it."""
    quoted = quoted_name(name)
    return (
        f"(SELECT COALESCE((SELECT CAST({quoted} AS TEXT) FROM {table} LIMIT 1), '') <> {_ABSENT}"
        f" FROM (SELECT {_ABSENT} AS {quoted}) AS absent)"
    )


def headers_of(column: Column) -> list[str]:
    """The names to look for, if there is a choice. SQL has no empty name."""
    return [header for header in column.reading.headers if header and "\0" not in header]


def input_steps(columns: list[Column], table: str, dialect: Dialect) -> list[list[str]]:
    """Lists to select, each from the one before. In the end each column is there, by its name."""
    steps: list[list[str]] = [[]]
    for position, column in enumerate(columns):
        value, name = _found(column, table, dialect), quoted_name(column.name)
        if column.kind is not Kind.DATE:
            steps[0].append(f"{value} AS {name}")
            continue
        prefix = f"date{position}_"
        parts = date_steps(value, bool(column.reading.day_first), dialect, prefix)
        parts[-1] = {name: parts[-1][f"{prefix}moment"]}
        steps += [[] for _ in parts[len(steps) :]]
        for step, defined in zip(steps, parts, strict=True):
            step += [f"{sql} AS {alias}" for alias, sql in defined.items()]
    return steps


def _found(column: Column, table: str, dialect: Dialect) -> str:
    if not (headers := headers_of(column)):
        # Qualified, because SQLite takes an unknown name in double quotes for a text.
        return _read(f"given.{quoted_name(column.name)}", column, dialect)
    whens = "".join(
        f"\n    WHEN {has_column(table, header)}"
        f"\n    THEN {_read(quoted_name(header), column, dialect)}"
        for header in headers
    )
    stop = dialect.error.format(quoted_text(f"The table has no column {column.name}"))
    return f"CASE{whens}\n    WHEN {stop} THEN NULL END"


def _read(cell: str, column: Column, dialect: Dialect) -> str:
    """A number, a category's text, or a date's text."""
    if column.is_categorical:
        return _category(cell, column, dialect)
    reading = column.reading
    if reading.time_of_day:
        return f"('{CLOCK_DAY}' || NULLIF(TRIM(CAST({cell} AS TEXT)), ''))"
    if column.kind is Kind.DATE:
        text = f"TRIM({dialect.date_text.format(cell)})"
        markers = ", ".join(quoted_text(marker.strip()) for marker in reading.blanks)
        return f"CASE WHEN {text} NOT IN ({markers}) THEN {text} END" if markers else text
    text = f"TRIM(CAST({cell} AS TEXT))"
    for mark in reading.trimmings:
        text = f"REPLACE({text}, {quoted_text(mark)}, {quoted_text('-' if mark == '(' else '')})"
    if reading.decimal == ",":
        text = f"REPLACE({text}, ',', '.')"
    return dialect.parsed.format(cell, text)


def _category(cell: str, column: Column, dialect: Dialect) -> str:
    text = f"CAST({cell} AS TEXT)"
    if not (texts := texts_by_stored_value(column)):
        return text
    shortest = (
        f"CASE WHEN {text} <> REPLACE({text}, '.', '') AND {text} = REPLACE({text}, 'e', '')"
        f" THEN RTRIM(RTRIM({text}, '0'), '.') ELSE {text} END"
    )
    whens = "".join(
        f" WHEN {quoted_text(stored)} THEN {quoted_text(meant[0])}"
        for stored, meant in texts.items()
        if len(meant) == 1 and meant != [stored]
    )
    matched = f"CASE {shortest}\n   {whens}\n    ELSE {shortest} END" if whens else shortest
    return f"CASE WHEN {dialect.is_text.format(cell)} THEN {text}\n    ELSE {matched} END"
