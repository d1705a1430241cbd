"""Plain SQL for warehouses. It takes each column as the table holds it, and reads no text.

No way of quoting suits every warehouse, so the standard query leaves ordinary names bare. MARS on a
time of day has no plain query.
"""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from dtree_core.codegen.sql.dialects import (
    Syntax,
    quoted_name,
    quoted_text,
    storable,
    with_exponent,
)
from dtree_core.codegen.sql.expressions import Writer
from dtree_core.errors import DataError
from dtree_core.schema import Kind

#: Words that SQL Server, Snowflake, BigQuery or PostgreSQL reserves.
_RESERVED = re.compile(
    """add|all|alter|analy[sz]e|and|any|array|as|asc|at|authorization|backup|begin|between|both
    |break|browse|bulk|by|cascade|case|cast|check|checkpoint|close|clustered|coalesce|collate|column
    |commit|compute|connect|constraint|contains|continue|convert|create|cross|cube|current|cursor
    |(current|session|system)_(date|time|timestamp|user|role|schema)|database|declare|default|define
    |delete|deny|desc|disk|distinct|distributed|do|double|drop|dump|else|end|enum|escape|except
    |exclude|exec|execute|exists|exit|external|extract|false|fetch|file|following|for|foreign|from
    |full|function|goto|grant|group|grouping|groups|hash|having|identity|if|ignore|ilike|in
    |increment|index|inner|insert|intersect|interval|into|is|join|key|kill|lateral|leading|left|like
    |limit|lineno|load|localtime|lookup|merge|minus|national|natural|new|no|not|null|nullif|nulls|of
    |off|offset|offsets|on|only|open|option|or|order|outer|over|partition|percent|pivot|plan
    |preceding|precision|primary|print|proc|procedure|proto|public|qualify|range|read|recursive
    |references|regexp|replication|respect|restore|restrict|return|returning|revert|revoke|right
    |rlike|rollback|rollup|row|rowcount|rows|rule|sample|save|schema|select|set|shutdown|some|start
    |statistics|struct|table|tablesample|then|to|top|trailing|tran|transaction|treat|trigger|true
    |truncate|unbounded|union|unique|unnest|unpivot|update|use|user|using|values|varying|view|when
    |whenever|where|while|window|with|within""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, kw_only=True)
class Plain(Syntax):
    #: Templates, of a column: as text, as a date with its time, and as microseconds since 1970.
    as_text: str
    as_moment: str
    as_microseconds: str


def is_ordinary(name: str) -> bool:
    """Whether every warehouse reads it without quotes."""
    return bool(re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)) and not _RESERVED.fullmatch(name)


def _bare_if_ordinary(name: str) -> str:
    return name if is_ordinary(name) else quoted_name(name)


def _escaped(text: str, quote: str = "'") -> str:
    escapes = {"\\": "\\\\", quote: f"\\{quote}", "\n": "\\n", "\r": "\\r"}
    return quote + storable(text).translate(str.maketrans(escapes)) + quote


def _for_sql_server(text: str) -> str:
    """It would take a backslash before a line break for a continuation, and drop both."""
    return " + ".join(f"N{quoted_text(part)}" for part in re.split(r"(?<=\\)(?=[\r\n])", text))


STANDARD = Plain(
    name="Standard SQL",
    number=with_exponent,
    identifier=_bare_if_ordinary,
    truths=("0", "1"),
    most_columns=1600,
    deepest=200,
    as_text="{0}",
    as_moment="{0}",
    as_microseconds="(EXTRACT(EPOCH FROM {0}) * 1e6)",
)
PLAIN = {
    "standard": STANDARD,
    "bigquery": replace(
        STANDARD,
        name="BigQuery",
        identifier=lambda name: _escaped(name, "`"),
        text=_escaped,
        truths=("FALSE", "TRUE"),
        not_in_names='!"$()*,./;?@[\\]^`{}~',
        most_columns=10_000,
        as_text="CAST({0} AS STRING)",
        as_moment="CAST({0} AS TIMESTAMP)",
        as_microseconds="UNIX_MICROS(CAST({0} AS TIMESTAMP))",
    ),
    "snowflake": replace(
        STANDARD,
        name="Snowflake",
        text=_escaped,
        truths=("FALSE", "TRUE"),
        as_text="CAST({0} AS VARCHAR)",
        as_moment="CAST({0} AS TIMESTAMP)",
        as_microseconds="DATE_PART(EPOCH_MICROSECOND, CAST({0} AS TIMESTAMP))",
    ),
    "sqlserver": replace(
        STANDARD,
        name="SQL Server",
        identifier=lambda name: "[" + storable(name).replace("]", "]]") + "]",
        text=_for_sql_server,
        most_columns=4096,
        as_text="CAST({0} AS NVARCHAR(4000))",
        as_moment="CAST({0} AS DATETIME2)",
        as_microseconds="DATEDIFF_BIG(MICROSECOND, '1970-01-01', CAST({0} AS DATETIME2))",
    ),
}


class PlainWriter(Writer):
    dialect: Plain

    def value(self, feature: int) -> str:
        column, cell = self.schema.features[feature], super().value(feature)
        if column.is_categorical:
            return self.dialect.as_text.format(cell)
        is_moment = column.kind is Kind.DATE and not column.reading.time_of_day
        return self.dialect.as_moment.format(cell) if is_moment else cell

    def _stored_texts(self, feature: int) -> dict[str, int]:
        """With no cast, a boolean column must be able to read each text, and "1.0" is none."""
        column = self.schema.features[feature]
        is_boolean = self.dialect is STANDARD and column.levels == ("False", "True")
        return column.codes if is_boolean else super()._stored_texts(feature)

    def threshold(self, feature: int, end: float) -> str:
        column = self.schema.features[feature]
        if column.kind is not Kind.DATE:
            return self.number(end)
        day, time = str(np.datetime64(math.floor(end), "us")).removesuffix(".000000").split("T")
        if column.reading.time_of_day:
            return f"'{time}'"
        return f"'{day}'" if time == "00:00:00" else f"'{day} {time}'"

    def amount(self, feature: int) -> str:
        column, cell = self.schema.features[feature], super().value(feature)
        if column.reading.time_of_day:
            raise DataError(
                f"{self.dialect.name} is not offered for an equation with the time of day "
                f"{column.name!r}. Choose SQLite, PostgreSQL or DuckDB, or export it as Python."
            )
        return self.dialect.as_microseconds.format(cell) if column.kind is Kind.DATE else cell


def plain_statement(steps: list[list[str]], added: dict[str, str], table: str) -> str:
    """No way to drop a column is common to all, so the working ones stay in the result."""
    source = table
    for columns in [*steps, [f"{sql} AS {name}" for name, sql in added.items()]]:
        select = "SELECT " + ",\n  ".join(["t.*", *columns]) + f"\nFROM {source} AS t\n"
        source = f"(\n{select})"
    return select
