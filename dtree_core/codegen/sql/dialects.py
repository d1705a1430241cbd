"""Describe what differs between the databases. A template takes its arguments as {0}, {1}…."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from dtree_core.codegen.sql import quoting
from dtree_core.data.prepare.expressions import Type


class Layout(Enum):
    """How a query defines working columns, and keeps them out of its result."""

    #: Subqueries in FROM add them to the table, and `Dialect.all_but` leaves them out.
    NESTED = auto()
    #: `Dialect.lateral` joins them to each row.
    LATERAL = auto()
    #: Each added column is a subquery, which defines them for itself.
    SCALAR = auto()


@dataclass(frozen=True, kw_only=True)
class Dialect:
    name: str
    number: Callable[[float], str] = quoting.with_exponent
    identifier: Callable[[str], str] = quoting.quoted_name
    text: Callable[[str], str] = quoting.quoted_text
    truths: tuple[str, str] = ("FALSE", "TRUE")
    greatest: str = "GREATEST"
    least: str = "LEAST"

    types: Mapping[Type, str]
    #: Templates that take a column as its type, and fail on a column of another type.
    readers: Mapping[Type, str]
    #: Templates of a date or a time, from its ISO text.
    literals: Mapping[Type, str]
    #: Templates of a date or a time, as microseconds since 1970 or since midnight.
    microseconds: Mapping[Type, str]
    #: Templates of the formulas' functions that differ.
    functions: Mapping[str, str]
    #: A template of whether a cell is a number, where one query can serve columns of any type.
    is_number: str = ""
    #: A template of a cell, minutes east of UTC and the cell as read: its time on that clock if
    #: it has a zone, and as it stands if it has none.
    in_zone: str = ""
    #: Follows a text so that comparisons tell capitals and accents apart.
    collation: str = ""
    #: Whether LOWER may leave alone the letters outside ASCII.
    lowers_only_ascii: bool = False

    layout: Layout = Layout.NESTED
    all_but: str = "t.*"
    lateral: str = ""
    #: Ends a subquery so that its columns are computed once, and not wherever they are used.
    fence: str = ""

    not_in_names: str = ""
    reserved_prefixes: tuple[str, ...] = ()
    longest_name: int = 10_000
    ignores_case: bool = True
    most_columns: int = 1600
    deepest: int = 200
    most_characters: int = 30_000_000
    #: The most names and constants, or 0 for no limit.
    most_terms: int = 0

    def cast(self, sql: str, to: Type) -> str:
        return f"CAST({sql} AS {self.types[to]})"


def _by_type(number: str, text: str, date: str, time: str) -> dict[Type, str]:
    return {Type.NUMBER: number, Type.TEXT: text, Type.DATE: date, Type.TIME: time}


def _moments(date: str, time: str = "") -> dict[Type, str]:
    return {Type.DATE: date, Type.TIME: time or date}


_FUNCTIONS = {
    "ln": "LN({0})",
    "year": "EXTRACT(YEAR FROM {0})",
    "month": "EXTRACT(MONTH FROM {0})",
    "weekday": "EXTRACT(ISODOW FROM {0})",
    "hour": "EXTRACT(HOUR FROM {0})",
    "days_between": "CAST({1} AS DATE) - CAST({0} AS DATE)",
}
#: No way of quoting suits every warehouse, so ordinary names are bare.
STANDARD = Dialect(
    name="Standard SQL",
    identifier=quoting.bare_if_ordinary,
    truths=("0", "1"),
    types=_by_type("DOUBLE PRECISION", "VARCHAR(4000)", "TIMESTAMP", "TIME"),
    readers=_by_type("{0}", "{0}", "{0}", "{0}"),
    literals=_moments("TIMESTAMP '{0}'", "TIME '{0}'"),
    microseconds=_moments("(EXTRACT(EPOCH FROM {0}) * 1e6)"),
    functions=_FUNCTIONS,
    lowers_only_ascii=True,
)
_QUOTED = replace(
    STANDARD, identifier=quoting.quoted_name, truths=("FALSE", "TRUE"), lowers_only_ascii=False
)

#: Dates and times are Julian days, which SQLite holds to the millisecond.
SQLITE = Dialect(
    name="SQLite",
    number=quoting.sqlite_number,
    greatest="max",
    least="min",
    types=_by_type("REAL", "TEXT", "REAL", "REAL"),
    readers=_by_type("CAST(NULLIF({0}, '') AS REAL)", "{0}", "julianday({0})", "julianday({0})"),
    literals=_moments("julianday('{0}')"),
    microseconds=_moments(
        "(ROUND(({0} - julianday('1970-01-01')) * 864e5) * 1e3)",
        "(ROUND(({0} - julianday('00:00')) * 864e5) * 1e3)",
    ),
    functions={
        "ln": "LN({0})",
        "year": "strftime('%Y', {0})",
        "month": "strftime('%m', {0})",
        "weekday": "(strftime('%w', {0}) + 6) % 7 + 1",
        "hour": "strftime('%H', {0})",
        "days_between": "julianday(date({1})) - julianday(date({0}))",
    },
    in_zone="julianday({0}, ({1} * ({0} GLOB '*[Zz]' OR {0} GLOB '*:*[-+]*')) || ' minutes')",
    is_number="typeof({0}) IN ('integer', 'real')",
    lowers_only_ascii=True,
    layout=Layout.SCALAR,
    fence="LIMIT -1 OFFSET 0",
    most_columns=2000,
    deepest=900,
)

# The plus sign and COALESCE refuse a column of another type. By way of its text, a 32-bit 0.3 stays
# 0.3. By way of the epoch, a time with a zone is in UTC, whatever the session's zone.
_STRICT_NUMBER = "NULLIF((+{0})::TEXT::FLOAT8, 'NaN')"
_STRICT_DATE, _STRICT_TIME = "COALESCE({0}, NULL::DATE)", "COALESCE({0}, NULL::TIME)"
_POSTGRESQL = replace(
    _QUOTED,
    name="PostgreSQL",
    number=quoting.decimal,
    types=_by_type("FLOAT8", "TEXT", "TIMESTAMP", "TIME"),
    readers=_by_type(
        _STRICT_NUMBER,
        "{0}::TEXT",
        f"TO_TIMESTAMP(EXTRACT(EPOCH FROM {_STRICT_DATE})) AT TIME ZONE 'UTC'",
        _STRICT_TIME,
    ),
    in_zone="{2}\n    + INTERVAL '{1} minutes' * (pg_typeof({0})::TEXT ~ 'with time zone')::INT",
    is_number="pg_typeof({0})::TEXT ~ '^(smallint|integer|bigint|numeric|real|double precision)$'",
    lowers_only_ascii=True,
    layout=Layout.LATERAL,
    lateral="CROSS JOIN LATERAL",
    fence="OFFSET 0",
    deepest=400,
    ignores_case=False,
)
_DUCKDB = replace(
    _QUOTED,
    name="DuckDB",
    types=_by_type("DOUBLE", "TEXT", "TIMESTAMP", "TIME"),
    readers=_by_type(
        _STRICT_NUMBER, "{0}::TEXT", f"make_timestamp(epoch_us({_STRICT_DATE}))", _STRICT_TIME
    ),
    in_zone="{2}\n    + INTERVAL '{1} minutes' * (typeof({0}) ~ '.*WITH TIME ZONE')::INT",
    is_number="typeof({0}) ~ '[A-Z]*INT(EGER)?|DECIMAL.*|FLOAT|DOUBLE'",
    all_but="t.* EXCLUDE ({0})",
    most_columns=10_000,
)
_BIGQUERY = replace(
    _QUOTED,
    name="BigQuery",
    identifier=partial(quoting.backslash_escaped, quote="`"),
    text=quoting.backslash_escaped,
    types=_by_type("FLOAT64", "STRING", "TIMESTAMP", "TIME"),
    readers=_by_type(
        "IF(IS_NAN({0}), NULL, CAST({0} AS FLOAT64))",
        "CAST({0} AS STRING)",
        "CAST({0} AS TIMESTAMP)",
        "{0}",
    ),
    microseconds=_moments("UNIX_MICROS({0})", "TIME_DIFF({0}, TIME '00:00:00', MICROSECOND)"),
    functions=_FUNCTIONS
    | {
        "weekday": "MOD(EXTRACT(DAYOFWEEK FROM {0}) + 5, 7) + 1",
        "days_between": "DATE_DIFF(DATE({1}), DATE({0}), DAY)",
    },
    all_but="t.* EXCEPT ({0})",
    not_in_names='!"$()*,./;?@[\\]^`{}~\r\n',
    reserved_prefixes=(
        *("_TABLE_", "_FILE_", "_PARTITION", "_ROW_TIMESTAMP", "__ROOT__", "_COLIDENTIFIER"),
    ),
    longest_name=300,
    most_columns=10_000,
    most_characters=1_024_000,
)
_SNOWFLAKE = replace(
    _QUOTED,
    name="Snowflake",
    text=quoting.backslash_escaped,
    types=_by_type("DOUBLE", "VARCHAR", "TIMESTAMP_NTZ", "TIME"),
    readers=_by_type(
        "NULLIF(CAST({0} AS DOUBLE), 'NaN')",
        "CAST({0} AS VARCHAR)",
        # YEAR refuses text, in which the cast would guess the order of day and month.
        "CASE WHEN YEAR({0}) IS NOT NULL THEN CAST({0} AS TIMESTAMP_NTZ) END",
        "CAST({0} AS TIME)",
    ),
    microseconds=_moments(
        "DATE_PART(EPOCH_MICROSECOND, {0})", "DATEDIFF(MICROSECOND, TIME '00:00:00', {0})"
    ),
    functions=_FUNCTIONS
    | {"weekday": "DAYOFWEEKISO({0})", "days_between": "DATEDIFF(DAY, {0}, {1})"},
    all_but="t.* EXCLUDE ({0})",
    longest_name=255,
    ignores_case=False,
)
_SQL_SERVER = replace(
    _QUOTED,
    name="SQL Server",
    identifier=quoting.bracketed_name,
    text=quoting.sql_server_text,
    truths=("0", "1"),
    types=_by_type("DOUBLE PRECISION", "NVARCHAR(4000)", "DATETIME2", "TIME"),
    readers=_by_type(
        # The minus sign refuses text, of which the cast would read an empty one as 0.
        "-CAST(-{0} AS DOUBLE PRECISION)",
        "CAST({0} AS NVARCHAR(4000))",
        "CONVERT(DATETIME2, {0}, 126)",  # Of text, this style takes only ISO dates.
        "CAST({0} AS TIME)",
    ),
    literals=_moments("CAST('{0}' AS DATETIME2)", "CAST('{0}' AS TIME)"),
    microseconds=_moments(
        "DATEDIFF_BIG(MICROSECOND, '1970-01-01', {0})",
        "DATEDIFF_BIG(MICROSECOND, CAST('00:00' AS TIME), {0})",
    ),
    functions={
        "ln": "LOG({0})",
        "year": "YEAR({0})",
        "month": "MONTH({0})",
        # That day was a Monday. DATEPART would depend on the session's first day of the week.
        "weekday": "DATEDIFF(DAY, CAST('0001-01-01' AS DATE), {0}) % 7 + 1",
        "hour": "DATEPART(HOUR, {0})",
        "days_between": "DATEDIFF(DAY, {0}, {1})",
    },
    collation=" COLLATE Latin1_General_100_BIN2",
    layout=Layout.LATERAL,
    lateral="CROSS APPLY",
    longest_name=128,
    most_columns=4096,
    most_terms=65_535,
)

DIALECTS = {
    "sqlite": SQLITE,
    "postgresql": _POSTGRESQL,
    "duckdb": _DUCKDB,
    "standard": STANDARD,
    "bigquery": _BIGQUERY,
    "snowflake": _SNOWFLAKE,
    "sqlserver": _SQL_SERVER,
}
