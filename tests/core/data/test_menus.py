"""The formulas that menus write, their words, and the codes that are offered for blanking."""

import numpy as np
import pandas as pd
import pytest

from dtree_core import read_table
from dtree_core.data.missing_codes import likely_codes
from dtree_core.data.prepare import menus
from dtree_core.project.preparing import values_of
from dtree_core.project.tables import Source, load
from dtree_core.text.formula_words import formula_words

RAW = b"net pay,town,day\n-5,L'Isle,2024-01-01\n10,Metz,2024-01-07\n,Metz,\n20.5,,2024-02-01\n"


@pytest.mark.parametrize(
    ("formula", "values", "words"),
    [
        (
            menus.bands("net pay", [20.5, 10, -1]),
            ["under -1", "10 to under 20.5", None, "20.5 or more"],
            "net pay in bands, cut at -1, 10 and 20.5",
        ),
        (menus.among("town", ["L'Isle"]), ["yes", "no", "no", None], "town is “L'Isle”"),
        (
            menus.among("town", ["Metz", "a, b"], negated=True),
            ["yes", "no", "no", None],
            "town is not “Metz” or “a, b”",
        ),
        (menus.compared("net pay", ">=", 10), ["no", "yes", None, "yes"], "net pay is at least 10"),
        (menus.has_value("town"), ["yes", "yes", "yes", "no"], "town is not blank"),
        (menus.call("weekday", "day"), [1, 7, None, 4], "the weekday of day"),
        (menus.ratio("net pay", "net pay"), [1, 1, None, 1], "net pay ÷ net pay"),
        ("\"net pay\" > 0 AND town = 'Metz'", ["no", "yes", None, None], None),
    ],
)
def test_a_menus_formula_gives_these_values_and_reads_as_words(formula, values, words):
    found = values_of(load(Source("t.csv", RAW)), formula)
    assert [None if pd.isna(value) else value for value in found] == values
    assert formula_words(formula) == (words or formula)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([12.5, -999, 14.1, -999, 13.3], (-999,)),
        ([2, 1479, 300, -200, -200], (-200,)),
        ([-1.9, 44, 20, -200], (-200,)),
        ([1, 2, 3, 4, 5, 98, 99, np.nan], (98, 99)),
        ([120, 80, 9999, -99], (-99, 9999)),
        (range(100), None),
        ([18, 45, 70, 99], None),
        ([9, 19, 29, 99], None),
        ([-200, -150, 30, 400, -200], None),
        ([0, 99, 0, 99], None),
    ],
)
def test_a_code_is_a_customary_number_that_stands_apart(values, codes):
    assert likely_codes(pd.DataFrame({"x": values}), ["x"]).get("x") == codes


@pytest.mark.parametrize("name", ["diabetes", "german_credit", "mpg", "ozone", "titanic"])
def test_ordinary_tables_have_no_codes(shared, name):
    frame = read_table(shared / "reference" / "data" / f"{name}.csv").frame
    assert likely_codes(frame, frame.columns) == {}
