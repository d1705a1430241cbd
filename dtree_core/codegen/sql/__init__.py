"""A model as one SELECT."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from dtree_core.codegen.comments import comments
from dtree_core.codegen.sql import dialects, notes
from dtree_core.codegen.sql.dialects import Dialect, Syntax, quoted_name
from dtree_core.codegen.sql.expressions import Writer
from dtree_core.codegen.sql.inputs import headers_of, input_steps
from dtree_core.codegen.sql.names import safe_names
from dtree_core.codegen.sql.plain import PLAIN, STANDARD, PlainWriter, plain_statement
from dtree_core.codegen.sql.query import Query
from dtree_core.codegen.sql.statement import statement
from dtree_core.errors import DataError
from dtree_core.models.decision import decision_text
from dtree_core.models.ensemble import trees_of
from dtree_core.models.model import Model, checked_model
from dtree_core.text.notes import Note
from dtree_core.work import checkpoint

DIALECTS: dict[str, Syntax] = {**dialects.DIALECTS, **PLAIN}
_MOST_CHARACTERS = 30_000_000
#: A quoted name, which is captured so that it can be kept; a text; or a number.
_NAME_OR_LITERAL = re.compile(r"""("[^"]*")|(?:'[^']*')+|\b\d[\d.]*(?:e[+-]?\d+)?""")


def to_sql(
    model: Any,
    dialect: str = "sqlite",
    table: str = "data",
    *,
    column: str = "prediction",
    details: bool = False,
) -> str:
    """The model as a SQL query.

    Parameters
    ----------
    model : Model or fitted estimator
        A tree, a rule set, a boosted model or MARS.
    dialect : str, default="sqlite"
        "sqlite", "postgresql" and "duckdb" also read numbers and dates that are held as text.
        "standard" is a plain CASE. "bigquery", "snowflake" and "sqlserver" are the same, with
        that warehouse's quotes and casts.
    table : str, default="data"
        The table to read: one name, with no schema before it.
    column : str, default="prediction"
        The name of the column that holds the answer.
    details : bool, default=False
        Add `node` for a tree, and `probability_<class>` for each class.

    Returns
    -------
    str
        A query that gives each row of `table`, followed by its prediction.
    """
    return sql_with_notes(checked_model(model), dialect, table, column, details=details)[0]


def sql_with_notes(
    model: Model,
    dialect: str,
    table: str,
    column: str,
    taken: Iterable[str] = (),
    details: bool = False,
) -> tuple[str, list[Note]]:
    """The query, and the notes that head it as comments. `taken` are the table's columns."""
    key = {"postgres": "postgresql"}.get(dialect.lower(), dialect.lower())
    if key not in DIALECTS:
        raise ValueError(f"dialect must be one of {', '.join(DIALECTS)}, not {dialect!r}.")
    syntax, schema, taken = DIALECTS[key], model.schema, [*model.schema.names, *taken]
    if column.lower() in map(str.lower, taken):
        raise DataError(
            f"The table has a column {column!r} already. Give the new one another name."
        )
    query = Query(model, (PlainWriter if key in PLAIN else Writer)(schema, syntax))
    added, found = {column: query.answer()}, []
    if details:
        figures = query.details()
        names = safe_names(figures, [*taken, schema.target, column], syntax)
        added |= {names[wanted]: sql for wanted, sql in figures.items()}
        found = notes.detail_notes(model, names)
    write = _reading_query if isinstance(syntax, Dialect) else _plain_query
    sql, n_working, own = write(query, added, table)
    _check_size(model, sql, n_working + len(added), syntax)
    if key == "sqlite":
        _check_with_sqlite(model, sql, table)
    found = [*notes.storage_warnings(query.writer.columns()), *own, *found]
    return "\n".join([*comments("--", [decision_text(model), *found]), sql]), found


def _reading_query(query: Query, added: dict[str, str], table: str) -> tuple[str, int, list[Note]]:
    """With the number of its working columns, and its notes."""
    dialect, columns = query.writer.dialect, query.writer.columns()
    assert isinstance(dialect, Dialect)
    steps = input_steps(columns, quoted_name(table), dialect) + query.steps()
    unsure = [header for each in columns for header in headers_of(each)]
    sql = statement(steps, added, quoted_name(table), unsure, dialect)
    return sql, sum(map(len, steps[1:])), []


def _plain_query(query: Query, added: dict[str, str], table: str) -> tuple[str, int, list[Note]]:
    dialect, columns = query.writer.dialect, query.writer.columns()
    found = [notes.columns_taken_as_stored()]
    if query.n_columns:
        found.append(notes.working_columns_stay())
    if dialect is STANDARD:
        found += notes.quoting_warnings(
            [table, *(each.name for each in columns), *added],
            [*query.model.schema.class_names, *(text for each in columns for text in each.codes)],
        )
    named = {dialect.identifier(name): sql for name, sql in added.items()}
    return plain_statement(query.steps(), named, dialect.identifier(table)), query.n_columns, found


def _too_large(dialect: Syntax, cause: str) -> DataError:
    return DataError(
        f"This model is too large for {dialect.name}: {cause}. Prune it, or export it as Python."
    )


def _check_size(model: Model, sql: str, n_added: int, dialect: Syntax) -> None:
    names = model.schema.names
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
    if len(sql) > _MOST_CHARACTERS:
        raise _too_large(dialect, f"the query would be over {_MOST_CHARACTERS // 10**6} MB")


def _check_with_sqlite(model: Model, sql: str, table: str) -> None:
    """Its limits on nesting depend on the query's shape, so it is tried on a stand-in table."""
    columns = ", ".join(f"NULL AS {quoted_name(name)}" for name in model.schema.names)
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
                raise _too_large(DIALECTS["sqlite"], str(error)) from error
