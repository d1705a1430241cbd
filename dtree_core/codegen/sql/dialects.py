"""What differs between the databases."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from dtree_core.errors import DataError


def quoted_name(name: str) -> str:
    return '"' + storable(name).replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    return "'" + storable(text).replace("'", "''") + "'"


def storable(text: str) -> str:
    if "\0" in text:
        raise DataError(
            f"{text!r} holds a null character, which SQL cannot. Remove it and retrain."
        )
    return text


@dataclass(frozen=True, kw_only=True)
class Syntax:
    """How a database writes values and names, and how large a query it takes."""

    name: str
    #: A float that the database reads back exactly.
    number: Callable[[float], str]
    identifier: Callable[[str], str] = quoted_name
    text: Callable[[str], str] = quoted_text
    truths: tuple[str, str] = ("FALSE", "TRUE")
    #: The characters that no column's name may hold.
    not_in_names: str = ""
    greatest: str = "GREATEST"
    least: str = "LEAST"
    most_columns: int
    deepest: int
    ignores_case: bool = True


@dataclass(frozen=True, kw_only=True)
class Dialect(Syntax):
    """A database in which the query also reads text as the training file's was read."""

    #: A template, of a column and its text: as a number.
    parsed: str
    #: A template, of a column: whether it holds text.
    is_text: str
    #: A template, of a year and a month: the days from 1970 to the month's first.
    days: str
    #: A template, of a message: a condition that stops the query with it.
    error: str
    #: Ends a subquery so that its columns are computed once, and not again wherever they are used.
    fence: str
    #: A template, of a column: as text, which is in ISO form for a date or a time.
    date_text: str = "CAST({0} AS TEXT)"
    #: Whether a subquery's second column of one name is given another.
    renames_repeats: bool = True
    #: Whether a subquery for each row leaves the rows in their order.
    subquery_keeps_order: bool = True


def _plain(number: float) -> str:
    return repr(float(number))


def with_exponent(number: float) -> str:
    """Without one, DuckDB reads a decimal, whose conversion can be off in the last digit."""
    return _plain(number) if "e" in _plain(number) else f"{_plain(number)}e0"


def _for_sqlite(number: float) -> str:
    """SQLite misreads the last bit of a few decimals. Those are written as exact ratios."""
    with closing(sqlite3.connect(":memory:")) as database:
        if database.execute(f"SELECT {_plain(number)}").fetchone()[0] == number:
            return _plain(number)
    whole, divisor = float(number).as_integer_ratio()
    spare = max(whole.bit_length() - 53, 0)
    sign, power = ("*", spare) if spare else ("/", divisor.bit_length() - 1)
    steps = "".join(f" {sign} {2 ** min(power - done, 60)}" for done in range(0, power, 60))
    return f"({whole >> spare} * 1.0{steps})"


_NUMBER = "'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$'"
_DAYS = "(make_date({0}, {1}, 1) - DATE '1970-01-01')"

DIALECTS = {
    "sqlite": Dialect(
        name="SQLite",
        number=_for_sqlite,
        # The comparison converts its right side only if all of that is a number.
        parsed="CASE WHEN typeof({0}) <> 'text' THEN {0}"
        "\n    WHEN CAST({1} AS NUMERIC) = {1}\n    THEN CAST({1} AS REAL) END",
        is_text="typeof({0}) = 'text'",
        days="(julianday(printf('%04d-%02d-01', {0}, {1})) - 2440587.5)",
        error="json_extract('[]', {0})",
        greatest="max",
        least="min",
        fence="LIMIT -1 OFFSET 0",
        most_columns=2000,
        deepest=900,
    ),
    "postgresql": Dialect(
        name="PostgreSQL",
        number=_plain,
        parsed="CAST(CASE WHEN CAST(pg_typeof({0}) AS TEXT) = 'money'"
        "\n    THEN CAST(CAST(CAST(CAST({0} AS TEXT) AS MONEY) AS NUMERIC) AS TEXT)"
        "\n    WHEN CAST(pg_typeof({0}) AS TEXT) = 'boolean'"
        "\n    THEN CAST(CAST(CAST({0} AS TEXT) = 'true' AS INTEGER) AS TEXT)"
        "\n    WHEN CAST(pg_typeof({0}) AS TEXT) !~ 'text|char'"
        "\n    THEN NULLIF(CAST({0} AS TEXT), 'NaN')"
        "\n    WHEN {1} ~ " + _NUMBER + "\n    THEN {1} END AS DOUBLE PRECISION)",
        is_text="CAST(pg_typeof({0}) AS TEXT) ~ 'text|char'",
        days=_DAYS,
        # Without the subquery, the cast would fail while the query is planned.
        error="CAST((SELECT {0}) AS BOOLEAN)",
        date_text="(to_jsonb({0}) #>> ARRAY[]::TEXT[])",
        renames_repeats=False,
        fence="OFFSET 0",
        most_columns=1600,
        deepest=400,
        ignores_case=False,
    ),
    "duckdb": Dialect(
        name="DuckDB",
        number=with_exponent,
        parsed="CASE WHEN typeof({0}) <> 'VARCHAR' THEN NULLIF(TRY_CAST({0} AS DOUBLE), 'NaN')"
        "\n    WHEN {1} ~ " + _NUMBER + "\n    THEN TRY_CAST({1} AS DOUBLE) END",
        is_text="typeof({0}) = 'VARCHAR'",
        days=_DAYS,
        error="error({0})",
        fence="",
        most_columns=10_000,
        deepest=200,
        subquery_keeps_order=False,
    ),
}
