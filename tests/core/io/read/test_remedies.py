"""Warnings that one change of options answers."""

import pandas as pd
import pytest

from dtree_core.data.profile import left_out
from dtree_core.text.notes import warnings_among
from tests.core.io.read.reader import cells, read

T = pd.Timestamp


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,y\n00202,a\n00043,b\n00280,a", [202, 43, 280]),
        ("x,y\n1500,a\nà voir,b\n1700,a", [1500, None, 1700]),
        ("x,y\n2024-01-02,a\nsoon,b\n2024-01-03,a", [T("2024-01-02"), None, T("2024-01-03")]),
        ('x,y\n"1,234",a\n5,b', [1.234, 5]),
        ("x;y\n1,234;a\n5;b", [1234, 5]),
        ("x,y\n01/02/2024,a", [T("2024-02-01")]),
        ("x;y\n01/02/2024;a", [T("2024-01-02")]),
    ],
)
def test_a_remedy_gives_the_other_reading(text, expected):
    (warning,) = warnings_among(read(text).reading_notes)
    again = read(text, **warning.remedy.applied_to({}))
    assert cells(again)["x"] == expected != cells(read(text))["x"]
    assert warning.code not in [note.code for note in again.reading_notes]


def test_a_remedy_covers_the_columns_named_and_keeps_other_choices():
    (warning,) = warnings_among(read("a,b,c\n01,01,5\n02,02,6").reading_notes)
    assert warning.remedy.applied_to({"kinds": {"c": "text"}, "decimal": "."}) == {
        "kinds": {"a": "numeric", "b": "numeric", "c": "text"},
        "decimal": ".",
    }


def test_no_remedy_would_round_a_long_code():
    (warning,) = warnings_among(read("a,b\n12345678901234567,x\n12345678901234568,y").reading_notes)
    assert warning.remedy is None


def test_one_odd_salary_is_named_and_makes_no_identifier():
    pay = [*map(str, range(2000, 2900, 3)), "à voir"]
    table = read("pay,y\n" + "".join(f"{text},{i % 2}\n" for i, text in enumerate(pay)))
    (warning,) = warnings_among(table.reading_notes)
    assert (warning.code, warning.values["examples"]) == ("not_all_numbers", ("à voir",))
    assert left_out(table.frame)["pay"].code == "column_is_unread_numbers"
