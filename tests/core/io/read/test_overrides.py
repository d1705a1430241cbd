"""Kinds and orders that were chosen under one set of reading options, read under another."""

import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtree_core import DataError
from dtree_core.io.read import read_with_overrides
from dtree_core.text.notes import warnings_among
from tests.core.io.read.reader import noted, read

FILE = b"size,n,ok\nlow,1,Yes\nLow,2,Y\nlow,3,No\nhigh,1,Yes\nHIGH,2,no\nhigh,3,No\n"


def reread(raw=FILE, **options):
    table, used = read_with_overrides(raw, options)
    again = read(raw, **used).frame
    pd.testing.assert_frame_equal(table.frame, again)
    assert table.frame.attrs == again.attrs
    return table, used


def test_overrides_that_fit_are_kept_as_given():
    options = {"kinds": {"n": "nominal"}, "orders": {"size": ["low", "medium", "high"]}}
    assert reread(**options, sheet=None, encoding="cp1252")[1] == options | {"encoding": "cp1252"}


def test_overrides_of_absent_columns_are_set_aside():
    options = {"kinds": {"n": "text", "column 2": "text"}, "orders": {"size": ["low", "high"]}}
    table, used = reread(**options, header_line=0)
    assert used == {"header_line": 0, "kinds": {"column 2": "text"}}
    warnings = noted(warnings_among(table.reading_notes))
    assert warnings == {"override_without_column": {"columns": ("size", "n")}}
    with pytest.raises(DataError):
        read(FILE, **options, header_line=0)


@pytest.mark.parametrize(
    ("name", "merged", "apart"),
    [
        ("size", ["low", "high"], ["low", "Low", "high", "HIGH"]),
        ("ok", ["No", "Yes"], ["No", "no", "Yes", "Y"]),
    ],
)
def test_an_order_follows_the_merging_of_spellings(name, merged, apart):
    table, used = reread(orders={name: merged}, merge_spellings=False)
    assert list(table.frame[name].cat.categories) == used["orders"][name] == apart
    assert noted(table.reading_notes)["order_extended"]["n_values"] == 2
    table, used = reread(orders={name: apart})
    assert list(table.frame[name].cat.categories) == used["orders"][name] == merged


def test_an_order_of_rarer_spellings_passes_to_the_commonest():
    assert reread(orders={"size": ["HIGH", "Low"]})[1] == {"orders": {"size": ["high", "low"]}}


def test_a_column_whose_order_is_set_aside_is_typed_afresh():
    table, used = reread(orders={"n": ["2", "1"]})
    assert (table.frame["n"].tolist(), used) == ([1, 2, 3, 1, 2, 3], {})
    assert noted(warnings_among(table.reading_notes))["order_set_aside"]["examples"] == ("3",)


def test_the_files_own_order_returns_when_the_users_is_set_aside():
    grades = pd.Categorical(["b", "a", "c"], ["c", "b", "a"], ordered=True)
    pd.DataFrame({"grade": grades, "n": [1, 2, 3]}).to_parquet(file := io.BytesIO())
    table, used = reread(file.getvalue(), orders={"grade": ["a", "b"]})
    assert (list(table.frame["grade"].cat.categories), used) == (["c", "b", "a"], {})


NAMES = st.sampled_from(["size", "n", "ok", "column 1", "gone"])
LEVELS = st.lists(st.sampled_from(["low", "Low", "HIGH", "size", "Y", "no", "1", "2", "3"]))


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    kinds=st.dictionaries(NAMES, st.sampled_from(["numeric", "date", "nominal", "text", "odd"])),
    orders=st.dictionaries(NAMES, LEVELS),
    header_line=st.sampled_from([None, 0, 2]),
    merge_spellings=st.booleans(),
)
def test_any_overrides_read_and_what_was_used_is_stable(**options):
    table, used = reread(**options)
    noted(table.reading_notes)
    assert reread(**used)[1] == used
