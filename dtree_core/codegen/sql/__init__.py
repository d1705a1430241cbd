"""Write a model as one SELECT."""

from collections.abc import Iterable
from typing import Any

from dtree_core.codegen.comments import comments
from dtree_core.codegen.sql import limits, notes
from dtree_core.codegen.sql.dialects import DIALECTS, SQLITE, STANDARD
from dtree_core.codegen.sql.expressions import Writer
from dtree_core.codegen.sql.inputs import Inputs
from dtree_core.codegen.sql.names import safe_names
from dtree_core.codegen.sql.query import Query
from dtree_core.codegen.sql.statement import Steps, statement
from dtree_core.errors import DataError
from dtree_core.models.decision import decision_text
from dtree_core.models.model import Model, checked_model
from dtree_core.text.notes import Note

__all__ = ["DIALECTS", "sql_with_notes", "to_sql"]


def to_sql(
    model: Any,
    dialect: str = "sqlite",
    table: str = "data",
    *,
    column: str = "prediction",
    details: bool = False,
) -> str:
    """Return the model as a SQL query.

    Parameters
    ----------
    model : Model or fitted estimator
        A tree, a rule set, a boosted model or MARS.
    dialect : str, default="sqlite"
        "sqlite", "postgresql", "duckdb", "standard", "bigquery", "snowflake" or "sqlserver".
        The table must hold numbers as numbers and dates as dates. In SQLite they may also be
        plain numerals and ISO dates as text.
    table : str, default="data"
        The table to read: one name, with no schema before it.
    column : str, default="prediction"
        The name of the column that holds the answer.
    details : bool, default=False
        Add `node` for a tree, and `probability_<class>` for each class. A tree with named leaves
        also gets `segment`.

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
    """Return the query, and the notes that head it as comments. `taken` are the table's columns."""
    key = {"postgres": "postgresql"}.get(dialect.lower(), dialect.lower())
    if key not in DIALECTS:
        raise ValueError(f"dialect must be one of {', '.join(DIALECTS)}, not {dialect!r}.")
    database, schema = DIALECTS[key], model.schema
    taken = [*(each.name for each in schema.inputs), *taken]
    if column.lower() in map(str.lower, taken):
        raise DataError(
            f"The table has a column {column!r} already. Give the new one another name."
        )
    steps = Steps(database, [*taken, column])
    inputs = Inputs(schema, steps)
    query = Query(model, Writer(inputs))
    added, found = {column: query.answer()}, []
    if details:
        figures = query.details()
        names = safe_names(figures, [*taken, schema.target, column], database)
        added |= {names[wanted]: sql for wanted, sql in figures.items()}
        found = notes.detail_notes(model, names)

    read = list(inputs.columns_read.values())
    limits.check_names([each.name for each in read], column, database)
    found = [*notes.column_notes(read, database), *found]
    if not all(each.is_categorical for each in read):
        found.insert(0, notes.columns_must_be_typed(reads_text=database is SQLITE))
    if database is STANDARD:
        found += [notes.working_columns_stay()] if steps.names else []
        found += notes.quoting_warnings(
            [table, *inputs.columns_read, *added],
            [
                *schema.class_names,
                *(text for each in read for text in each.codes),
                *(model.leaf_names.values() if details else ()),
            ],
        )
    select = statement(steps, added, table)
    sql = "\n".join([*comments("--", [decision_text(model), *found]), select])
    limits.check_size(model, sql, len(steps.names) + len(added), database)
    if database is SQLITE:
        limits.check_with_sqlite(model, select, table)
    return sql, found
