"""The statement around a prediction: the table's rows as they are, with one more column."""

from dtree_core.export.sql.dialects import Dialect, quoted_name, quoted_text
from dtree_core.export.sql.inputs import has_column


def statement(
    steps: list[list[str]],
    answer: str,
    table: str,
    column: str,
    unsure: list[str],
    dialect: Dialect,
) -> str:
    """The first step reads the table, which may lack any of the columns `unsure`."""
    name, given = quoted_name(column), f"{table} AS given"
    # Without a stand-in for each, the query would not compile. The table's own column comes first.
    stand_ins = ", ".join(f"NULL AS {quoted_name(header)}" for header in dict.fromkeys(unsure))
    read = ",\n  ".join(steps[0] or ["1 AS dtree_one"])
    if not dialect.subquery_keeps_order:
        row = "struct_pack(*COLUMNS(given.*)) AS dtree_row"
        if stand_ins:
            row, given = "dtree_row", f"(SELECT {row}, *, {stand_ins} FROM {given}) AS given"
        first, last = f"{row},\n  {read}\nFROM {given}", f"UNNEST(t.dtree_row),\n  {answer}"
        return _with_distinct_names(_chained(first, steps[1:], f"{last} AS {name}", dialect))

    scored = f"SELECT given.*, (\n{_chained(read, steps[1:], answer, dialect)}\n) AS {name}"
    if dialect.renames_repeats:
        if stand_ins:
            given += f" NATURAL LEFT JOIN (SELECT {stand_ins} WHERE 1 = 0) AS absent"
        return _with_distinct_names(f"{scored}\nFROM {given}")

    taken = quoted_text(f"The table has a column {column} already. Give the new one another name.")
    scored += (
        f"\nFROM {given}\nWHERE CASE WHEN {has_column(table, column)}"
        f"\n  THEN {dialect.error.format(taken)} ELSE TRUE END\n"
    )
    if not stand_ins:
        return scored
    return f"SELECT scored.* FROM (SELECT {stand_ins}) AS absent, LATERAL (\n{scored}) AS scored\n"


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
