import json
from datetime import date

import numpy as np
import pandas as pd
import pytest

from dtree_core.io.read import as_dates, as_numbers
from dtree_core.schema import READINGS, Reading
from tests.core.io.read.reader import cells, column, noted, read

T = pd.Timestamp


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 234,50 €", 1234.5),
        ("1\u202f234,50\u00a0€", 1234.5),
        ("12,5 %", 12.5),
        ("$1,234.50", 1234.5),
        ("($5.00)", -5),
        ("$(5.00)", -5),
        ("-$5", -5),
        ("5.5-", -5.5),
        ("−3", -3),
        ("1.234.567,8", 1234567.8),
        ("1'234.5", 1234.5),
        ("1,23,456", 123456),
        ("1,5E-03", 0.0015),
        ("0,699", 0.699),
        (".5", 0.5),
        ("３４.５", 34.5),
        ("0.30000000000000004", 0.1 + 0.2),
    ],
)
def test_numbers_as_people_write_them(text, value):
    assert column(text, "0")[0] == [value, 0]


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("digits_are_codes", ("01000", "75001")),
        ("digits_are_codes", ("12345678901234567", "12345678901234568")),
        ("not_all_numbers", ("0", "1", "2", "3+")),
        ("not_all_numbers", ("75", "13", "2A")),
        ("numbers_among_texts", ("2", "4", "more") * 5),
        ("mixed_units", ("$5", "€5")),
        ("mixed_units", ("12%", "0.12")),
        ("not_all_numbers", ("1", "2", "0x10")),
        ("not_all_dates", ("2024-01-01", "2024-01-02", "2024-02-30")),
        ("not_all_dates", ("13/01/2024", "01/13/2024")),
        ("digits_are_codes", (*["5"] * 300, "007")),
        ("not_all_numbers", (*["5"] * 300, "many")),
    ],
)
def test_odd_values_stay_text_with_a_note(code, texts):
    values, notes = column(*texts)
    assert values == list(texts)
    assert list(notes) == [code]


@pytest.mark.parametrize(
    "texts",
    [("FR", "NA", "DE"), ("None", "Mild", "Severe"), ("+", "-"), ("1.2.10", "1.3.11"), ("F", "N")],
)
def test_categories_that_resemble_something_else(texts):
    assert column(*texts) == (list(texts), {})


@pytest.mark.parametrize("marker", ["NA", "None", "?", "n/a", "-", "#DIV/0!", "inf", "NaN", "."])
def test_blank_markers_among_numbers_are_announced(marker):
    values, notes = column("1.5", marker, "3")
    assert values == [1.5, None, 3]
    assert notes["markers_read_as_blank"]["markers"] == (marker,)


def test_an_ambiguous_number_is_announced_and_can_be_switched():
    values, notes = column("1,234", "5")
    assert values == [1234, 5]
    assert notes == {
        "ambiguous_number": {
            "columns": ("x",),
            "text": "1,234",
            "taken": 1234,
            "other": 1.234,
            "decimal": ".",
        }
    }
    assert column("1,234", "5", decimal=",") == ([1.234, 5], {})
    assert column("1,234", "5", separator=";")[0] == [1.234, 5]
    assert column("1.234", "5", separator=";")[1]["ambiguous_number"]["other"] == 1234


def test_clear_columns_settle_ambiguous_ones():
    table = read("a;b;c;d\n1.234;2,5;01/02/2024;13/02/2024\n12;3,5;03/04/2024;14/02/2024")
    assert cells(table)["a"] == [1234, 12]
    assert cells(table)["c"] == [T("2024-02-01"), T("2024-04-03")]


def test_an_ambiguous_date_is_announced_and_can_be_switched():
    values, notes = column("01/02/2024", "03/04/2024")
    assert values == [T("2024-01-02"), T("2024-03-04")]
    guess = notes["ambiguous_date"]
    assert (guess["taken"], guess["other"]) == (date(2024, 1, 2), date(2024, 2, 1))
    assert column("01/02/2024", day_first=True) == ([T("2024-02-01")], {})


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("25.12.2021", "2021-12-25"),
        ("12/25/21 2:05 PM", "2021-12-25 14:05"),
        ("2021/12/25", "2021-12-25"),
        ("1er févr. 2024", "2024-02-01"),
        ("Thursday, February 1st, 2024", "2024-02-01"),
        ("01-Feb-85", "1985-02-01"),
        ("2024-02-01T01:30:00.25+02:00", "2024-02-01 01:30:00.25+02:00"),
    ],
)
def test_dates_as_people_write_them(text, moment):
    assert column(text, "")[0] == [T(moment), None]


def test_a_date_with_one_reading_is_never_called_ambiguous():
    mixed = "13/01/2024", "01/13/2024"
    values, notes = column(*mixed, kinds={"x": "date"})
    assert values == [None, T("2024-01-13")]
    assert list(notes) == ["non_dates_blanked", "date_order_found"]
    notes = column(*mixed, "01/02/2024", kinds={"x": "date"})[1]
    assert notes["ambiguous_date"]["text"] == "01/02/2024"


def test_dates_that_lost_their_format_are_pointed_out():
    text = "name,joined\na,45306\nb,45233"
    assert noted(read(text).reading_notes) == {"numbers_may_be_dates": {"columns": ("joined",)}}
    assert cells(read(text, kinds={"joined": "date"}))["joined"][0] == T("2024-01-15")


@pytest.mark.parametrize("other", ["yes", "YES ", "Y", "TRUE", "oui", "Yes.", "Ｙｅｓ"])
def test_spellings_merge_into_the_commonest(other):
    values, notes = column(other, "Yes", "No", "Yes")
    assert values == ["Yes", "Yes", "No", "Yes"]
    assert notes["spellings_merged"]["examples"] == ((other.strip(), "Yes"),)


def test_spellings_can_stay_apart():
    assert column("AA", "Aa", "aa ", merge_spellings=False)[0] == ["AA", "Aa", "aa"]
    assert column("AA", "Aa", "?", kinds={"x": "text"})[0] == ["AA", "Aa", "?"]


def test_a_chosen_kind_says_what_it_loses():
    values, notes = column("0", "3+", "1", "3+", kinds={"x": "numeric"})
    assert values == [0, None, 1, None]
    assert notes == {
        "non_numbers_blanked": {"columns": ("x",), "n_cells": 2, "examples": ("3+",), "n_values": 1}
    }
    assert column("1", "2", kinds={"x": "nominal"})[0] == ["1", "2"]


def test_readings_read_the_original_text_again():
    frame = read("n;d;c;plain\n1.234,5;13/02/2024;Oui;a\n?;01/03/2024;oui ;b").frame
    readings = json.loads(json.dumps(frame.attrs[READINGS]))
    assert list(readings) == ["n", "d", "c"]
    assert readings["c"]["spellings"] == {"oui ": "Oui"}
    assert readings["n"]["blanks"] == ["?"]
    numbers = as_numbers(pd.Series(["1.234", "2,5", "2.5", "x", None]), Reading(**readings["n"]))
    np.testing.assert_array_equal(numbers, [1234, 2.5, 2.5, np.nan, np.nan])
    dates = as_dates(pd.Series(["01/03/2024", "2024-01-03", "x", None]), Reading(**readings["d"]))
    assert dates.tolist() == [T("2024-03-01"), T("2024-01-03"), pd.NaT, pd.NaT]
    assert as_dates(pd.Series([None], dtype="str"), Reading()).isna().all()
