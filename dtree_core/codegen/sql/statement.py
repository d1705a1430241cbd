"""The statement around a prediction: the table's rows as they are, with more columns.

If the table has the added column's name, SQLite calls the new one `prediction:1`, DuckDB
`prediction_1`, and PostgreSQL stops. SQLite and PostgreSQL work out each added column by itself, so
the query is that many times as long.
"""

from dtree_core.codegen.sql.dialects import Dialect, quoted_name, quoted_text
from dtree_core.codegen.sql.inputs import has_column


def statement(
    steps: list[list[str]],
    added: dict[str, str],
    table: str,
    unsure: list[str],
    dialect: Dialect,
) -> str:
    """The first step reads the table, which may lack any of the columns `unsure`."""
    given = f"{table} AS given"
    # Without a stand-in for each, the query would not compile. The table's own column comes first.
    placeholders = ", ".join(f"NULL AS {quoted_name(header)}" for header in dict.fromkeys(unsure))
    read = ",\n  ".join(steps[0] or ["1 AS dtree_one"])
    if not dialect.subquery_keeps_order:
        row = "struct_pack(*COLUMNS(given.*)) AS dtree_row"
        if placeholders:
            row, given = "dtree_row", f"(SELECT {row}, *, {placeholders} FROM {given}) AS given"
        first = f"{row},\n  {read}\nFROM {given}"
        last = "".join(f",\n  {sql} AS {quoted_name(name)}" for name, sql in added.items())
        return _with_distinct_names(
            _chained(first, steps[1:], f"UNNEST(t.dtree_row){last}", dialect)
        )

    scored = "SELECT given.*" + "".join(
        f", (\n{_chained(read, steps[1:], sql, dialect)}\n) AS {quoted_name(name)}"
        for name, sql in added.items()
    )
    if dialect.renames_repeats:
        if placeholders:
            given += f" NATURAL LEFT JOIN (SELECT {placeholders} WHERE 1 = 0) AS absent"
        return _with_distinct_names(f"{scored}\nFROM {given}")

    refusals = "".join(
        f" WHEN {has_column(table, name)}\n  THEN {dialect.error.format(_is_taken(name))}"
        for name in added
    )
    scored += f"\nFROM {given}\nWHERE CASE{refusals} ELSE TRUE END\n"
    if not placeholders:
        return scored
    return (
        f"SELECT scored.* FROM (SELECT {placeholders}) AS absent, LATERAL (\n{scored}) AS scored\n"
    )


def _is_taken(name: str) -> str:
    return quoted_text(f"The table has a column {name} already. Give the new one another name.")


def _with_distinct_names(select: str) -> str:
    return f"SELECT * FROM (\n{select}\n) AS scored\n"


def _chained(first: str, steps: list[list[str]], last: str, dialect: Dialect) -> str:
    """Each step adds its columns to those of the one before."""
    selects = [first]
    for number, columns in enumerate(steps):
        selects.append(",\n  ".join(["t.*", *columns]) + f"\nFROM dtree_step_{number} AS t")
    named = ", ".join(
        f"dtree_step_{number} AS (\nSELECT {select} {dialect.fence}\n)"
        for number, select in enumerate(selects)
    )
    return f"WITH {named}\nSELECT {last}\nFROM dtree_step_{len(steps)} AS t"
