"""Write names, texts and numbers so that each database reads them back exactly."""

import re
import sqlite3
from contextlib import closing

from dtree_core.errors import DataError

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


def quoted_name(name: str) -> str:
    return '"' + _storable(name).replace('"', '""') + '"'


def bracketed_name(name: str) -> str:
    return "[" + _storable(name).replace("]", "]]") + "]"


def is_ordinary(name: str) -> bool:
    """Return whether every warehouse reads the name without quotes."""
    return bool(re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)) and not _RESERVED.fullmatch(name)


def bare_if_ordinary(name: str) -> str:
    return name if is_ordinary(name) else quoted_name(name)


def quoted_text(text: str) -> str:
    return "'" + _storable(text).replace("'", "''") + "'"


def backslash_escaped(text: str, quote: str = "'") -> str:
    escapes = {"\\": "\\\\", quote: f"\\{quote}", "\n": "\\n", "\r": "\\r"}
    return quote + _storable(text).translate(str.maketrans(escapes)) + quote


def sql_server_text(text: str) -> str:
    """Return a Unicode literal, in parts where a backslash would swallow a line break."""
    return " + ".join(f"N{quoted_text(part)}" for part in re.split(r"(?<=\\)(?=[\r\n])", text))


def _storable(text: str) -> str:
    if "\0" in text:
        raise DataError(
            f"{text!r} holds a null character, which SQL cannot. Remove it and retrain."
        )
    return text


def decimal(number: float) -> str:
    return repr(float(number))


def with_exponent(number: float) -> str:
    """Return a floating-point literal. A decimal one can be converted wrongly in its last digit."""
    return decimal(number) if "e" in decimal(number) else f"{decimal(number)}e0"


def sqlite_number(number: float) -> str:
    """Return a decimal, or an exact ratio for the few whose last bit SQLite misreads."""
    with closing(sqlite3.connect(":memory:")) as database:
        if database.execute(f"SELECT {decimal(number)}").fetchone()[0] == number:
            return decimal(number)
    whole, divisor = float(number).as_integer_ratio()
    spare = max(whole.bit_length() - 53, 0)
    sign, power = ("*", spare) if spare else ("/", divisor.bit_length() - 1)
    steps = "".join(f" {sign} {2 ** min(power - done, 60)}" for done in range(0, power, 60))
    return f"({whole >> spare} * 1.0{steps})"
