"""Refuse a query that its database would not take."""

import re
import sqlite3
from contextlib import closing

from dtree_core.codegen.sql.dialects import SQLITE, Dialect
from dtree_core.codegen.sql.quoting import quoted_name
from dtree_core.errors import DataError
from dtree_core.models.ensemble import trees_of
from dtree_core.models.model import Model
from dtree_core.work import checkpoint

#: A quoted name, which is captured so that it can be kept; a text; or a number.
_NAME_OR_LITERAL = re.compile(
    r"""("[^"]*"|\[(?:[^]]|]])*])|(?:'[^']*')+|\b\d[\d.]*(?:e[+-]?\d+)?"""
)


def check_names(read: list[str], added: str, dialect: Dialect) -> None:
    """Raise `DataError` if a column that the query reads or adds cannot have its name."""
    for name in [*read, added]:
        if bad := [c for c in name if c in dialect.not_in_names]:
            cause = f"holds {bad[0]!r}"
        elif name.upper().startswith(dialect.reserved_prefixes):
            cause = "starts with a reserved word"
        elif len(name) > dialect.longest_name:
            cause = f"is over {dialect.longest_name} characters long"
        else:
            continue
        remedy = "Rename it in the file, and train again" if name in read else "Choose another"
        raise DataError(
            f"{dialect.name} forbids the column name {name[:80]!r}, which {cause}. {remedy}."
        )


def check_size(model: Model, sql: str, n_added: int, dialect: Dialect) -> None:
    """Raise `DataError` if the query is too deep, too wide or too long."""
    names = [column.name for column in model.schema.inputs]
    if dialect.ignores_case and len({name.lower() for name in names}) < len(names):
        raise DataError(f"{dialect.name} cannot tell names apart by their case. Rename a column.")
    trees = [tree for tree in trees_of(model) if tree.splits_fractionally]
    if (depth := max((tree.depth for tree in trees), default=0)) > dialect.deepest:
        raise _too_large(
            dialect, f"it is {depth:,} levels deep, and the limit is {dialect.deepest}"
        )
    if (width := len(names) + n_added) > dialect.most_columns:
        raise _too_large(
            dialect, f"it needs {width:,} columns, and the limit is {dialect.most_columns:,}"
        )
    if len(sql) > dialect.most_characters:
        limit = dialect.most_characters
        raise _too_large(dialect, f"it has {len(sql):,} characters, and the limit is {limit:,}")
    code = re.sub(r"\A(--.*\n)*", "", sql)
    if dialect.most_terms and (n := len(_NAME_OR_LITERAL.findall(code))) > dialect.most_terms:
        raise _too_large(
            dialect, f"it has {n:,} names and constants, and the limit is {dialect.most_terms:,}"
        )


def check_with_sqlite(model: Model, sql: str, table: str) -> None:
    """Raise `DataError` if SQLite cannot compile the query, which is tried on a stand-in table."""
    columns = ", ".join(f"NULL AS {quoted_name(each.name)}" for each in model.schema.inputs)
    # SQLite compares each literal with every distinct one before it, which takes minutes on a large
    # tree and cannot be interrupted. With all of them alike, the shape is the same.
    shape = _NAME_OR_LITERAL.sub(lambda found: found[1] or "1", sql)
    checkpoint()
    with closing(sqlite3.connect(":memory:")) as database:
        database.setlimit(sqlite3.SQLITE_LIMIT_EXPR_DEPTH, 1000)  # The default. Builds differ.
        try:
            database.execute(f"EXPLAIN WITH {quoted_name(table)} AS (SELECT {columns}) {shape}")
        except sqlite3.OperationalError as error:
            if "no such function" not in str(error):  # EXP is optional, but may be there for them.
                raise _too_large(SQLITE, str(error)) from error


def _too_large(dialect: Dialect, cause: str) -> DataError:
    return DataError(
        f"This model is too large for {dialect.name}: {cause}. Prune it, or export it as Python."
    )
