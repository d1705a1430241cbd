"""Formulas, against DuckDB's answers, and whatever is typed as one."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtree_core.codegen.python_inputs import InputWriter
from dtree_core.codegen.python_library import library_for
from dtree_core.data.encoding import describe_columns
from dtree_core.data.prepare.formulas import quoted_name, quoted_text
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.errors import DataError
from dtree_core.prepare_steps import AddColumn, KeepRows, MergeCategories, RenameColumn
from dtree_core.schema import Schema

DATES = ["2024-02-29 23:30", "1969-12-31 01:00", None, "2023-01-01 00:00", "2024-03-03 12:00"]
FRAME = pd.DataFrame(
    {
        "a": [2.5, 0, np.nan, -7.25, 4],
        "Total charges": [1, 0, 3, np.nan, -2],
        "region": ["North", "South", None, "O'Hare", "North"],
        "size": pd.Categorical([*"SML", None, "S"], [*"SML"], ordered=True),
        "start": pd.to_datetime(DATES).as_unit("us"),
        "stop": pd.to_datetime(DATES[::-1]).as_unit("us"),
    }
)
COLUMNS = describe_columns(FRAME)


def prepared(*steps):
    return PreparedRows(FRAME, Preparation(COLUMNS, steps))


def values_of(formula):
    """The new column, which the exported Python must give too."""
    step = AddColumn("new", formula)
    frame = prepared(step).frame(["new"])
    values = [None if pd.isna(v) else v for v in frame["new"]]
    schema = Schema(describe_columns(frame), "y", steps=(step,), raw_columns=COLUMNS)
    writer = InputWriter(schema, schema.features)
    code = "\n".join([*writer.constants(), *writer.statements()])
    program = compile(library_for(code) + code, "export", "exec")
    for row, value in zip(FRAME.to_dict("records"), values, strict=True):
        exec(program, namespace := {"row": row})
        exported = namespace["x"]["new"]
        wanted = value.value // 1000 if isinstance(value, pd.Timestamp) else value
        assert pd.isna(exported) if value is None else exported == pytest.approx(wanted, abs=1e-12)
    return values


def same(*formulas):
    return [(formula, formula) for formula in formulas]


@pytest.mark.parametrize(
    ("formula", "sql"),
    [
        *same('a + 2 * "Total charges" - -1', "1 - a - 2", "-a * (a + 1)", "abs(a)", "round(a)"),
        *same("round(a, 1)", "round(a * 10, -1)", "year(start)", "month(start)", "hour(start)"),
        *same("a > 0 AND region = 'North'", 'a > 0 OR "Total charges" > 0', "NOT a > 0 OR a = 4"),
        *same("region IN ('South', 'O''Hare')", "a NOT IN (0, -7.25)", "a IS NULL", "0 < a"),
        *same("region IS NOT NULL", "if(a > 0, 'up', region)", "if(a > 0, a, NULL)"),
        *same("start >= '2024-01-01'", "start < stop", "region <> 'North'", "REGION = region"),
        ('a / "Total charges"', 'a / nullif("Total charges", 0)'),
        ("ln(a)", "ln(if(a > 0, a, NULL))"),
        ("weekday(start)", "isodow(start)"),
        ("days_between(start, stop)", "date_diff('day', start::date, stop::date)"),
        ("days_between('2024-01-01', stop)", "date_diff('day', date '2024-01-01', stop::date)"),
        ("size >= 'M'", "size IN ('M', 'L')"),
        ("region = 'north'", "region = 'North'"),
    ],
)
def test_a_formula_gives_what_a_database_gives(formula, sql):
    expected = [value for (value,) in duckdb.from_df(FRAME).select(sql).fetchall()]
    expected = [["no", "yes"][v] if isinstance(v, bool) else v for v in expected]
    assert values_of(formula) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("a + regoin", r"character 5 .*Did you mean region\?"),
        ("Total charges / 2", 'character 1 .*Did you mean "Total charges"'),
        ("region = North", "character 10 .*single quotes: 'North'"),
        ("a +", "the end .*a column"),
        ("(a", r"the end .*“\)”"),
        ("a > 1,5", "character 6 .*decimal point"),
        ("region = 'North", "character 10 .*never closed"),
        ("region + 1", "character 8 .*needs a number, and 'region' is a category"),
        ("stop - start", "days_between"),
        ("start > 2024", "'2024-12-31'"),
        ("region < 'South'", "no order"),
        ("0 < a < 3", "AND"),
        ("a = NULL", "IS NULL"),
        ("mnth(start)", "Did you mean month"),
        ("if(a > 0, 1, 'x')", "a number for some rows"),
        ("__import__('os')", "no function"),
        ("a; DROP TABLE t", "character 2"),
        ("(" * 60 + "a" + ")" * 60, "nested"),
        ("a" + "+a" * 200, "too many parts"),
        ("a" * 4001, "4,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_formula_names_the_place_and_the_cause(formula, said):
    with pytest.raises(DataError, match=said):
        values_of(formula)


def test_columns_made_from_each_other_cannot_grow_without_bound():
    steps = [AddColumn(f"a{'x' * (n + 1)}", f"a{'x' * n} + a{'x' * n}") for n in range(60)]
    with pytest.raises(DataError, match="too many parts"):
        Preparation(COLUMNS, steps)


WORDS = [*map(quoted_name, FRAME), *"()(),+-*/=<>'\"", "1", "0.5", "1e999", "'M'", "'2024-01-01'"]
WORDS += ["AND", "OR", "NOT", "IN", "IS", "NULL", "if(", "round(", "hour(", "days_between(", "ln("]
OPERANDS = st.recursive(
    st.sampled_from([*map(quoted_name, FRAME), "1", "'M'", "NULL", "'2024-01-01'"]),
    lambda x: st.builds(
        str.format,
        st.sampled_from(
            [f"({{}} {sign} {{}})" for sign in ("+", "/", "=", ">", "AND", "OR")]
            + ["if({}, {}, {})", "round({}, {})", "year({})", "-{}", "{} IN ({})", "{} IS NULL"]
        ),
        x,
        x,
        x,
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.text(max_size=20) | st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | OPERANDS)
def test_any_text_gives_a_column_or_a_clear_error(formula):
    try:
        rows = prepared(AddColumn("new", formula))
    except DataError:
        return
    assert len(rows.column("new")) == len(FRAME)


@given(
    st.text(min_size=1, max_size=8).filter(lambda text: text == text.strip()), st.text(max_size=8)
)
def test_any_name_and_any_category_can_be_written_in_a_formula(name, text):
    if name not in FRAME and text.strip() and text.strip().lower() not in ("south", "o'hare"):
        steps = RenameColumn("region", name), MergeCategories(name, ("North",), text)
        kept = prepared(*steps, KeepRows(f"{quoted_name(name)} = {quoted_text(text)}")).kept()
        assert kept.tolist() == [True, False, False, False, True]


@pytest.mark.parametrize(
    ("number", "expected"),
    [("1.005", 1.01), ("-0.285", -0.29), ("1234567.005", 1234567.01), ("1.00499999999999", 1)],
)
def test_round_goes_by_the_decimal_that_was_written(number, expected):
    assert values_of(f"round(a * 0 + {number}, 2)")[0] == expected
