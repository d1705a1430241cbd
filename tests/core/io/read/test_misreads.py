"""Files that could be misread in silence, each with its right values."""

import io
from datetime import time, timedelta

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import dtree_core as dt
from dtree_core.io.write import with_columns
from dtree_core.schema import READINGS
from dtree_core.scoring.batch import score_file
from dtree_core.text.notes import warnings_among
from tests.core.io.read.reader import FILES, cells, column, noted, read, with_part
from tests.core.io.read.test_workbooks import workbook

T = pd.Timestamp


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def answered(content):
    """The table after a click on its only warning's button."""
    (warning,) = warnings_among(read(content).reading_notes)
    table = read(content, **warning.remedy.applied_to({}))
    assert not warnings_among(table.reading_notes)
    return table


def years_file(name, years):
    return f"{name},y\n" + "".join(f"14/03/{year % 100:02},A\n" for year in years)


@pytest.mark.parametrize(
    ("name", "years", "other"),
    [
        ("born", [1952, 1966, 1975, 1988], None),
        ("DOB", [1931, 1999, 2004], None),
        ("sold", [1998, 2003, 2024], None),
        ("x", [1952, 1966, 1975, 1988], [2052, 2066, 1975, 1988]),
        ("x", [2024, 2031, 2045], [2024, 1931, 1945]),
        ("maturity", [1999, 2040], [1999, 1940]),
        ("born", [2024, 1935, 1950], [1924, 1935, 1950]),
    ],
)
def test_two_digit_years_are_right_or_asked_about(name, years, other):
    table = read(text := years_file(name, years))
    assert table.frame[name].dt.year.tolist() == years
    if other:
        assert answered(text).frame[name].dt.year.tolist() == other
    else:
        assert not warnings_among(table.reading_notes)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-05 10:00 GMT+1", "2024-03-05 10:00+01:00"),
        ("2024-03-05 10:00 CET", "2024-03-05 10:00+01:00"),
        ("2024-03-05 10:00:00 UTC+05:30", "2024-03-05 10:00+05:30"),
        ("3/15/2024 1:00 PM EDT", "2024-03-15 13:00-04:00"),
        ("Tue Mar 05 2024 10:00:00 GMT+0100 (Central European Time)", "2024-03-05 10:00+01:00"),
        ("05Mar2024", "2024-03-05"),
        ("05MAR24:10:30:00", "2024-03-05 10:30"),
        *((text, "2019-01-01") for text in ("Jan 2019", "2019-01", "01/2019", "2019M01")),
    ],
)
def test_more_forms_of_dates(text, moment):
    assert column(text, "")[0][0].isoformat() == T(moment).isoformat()


@pytest.mark.parametrize(
    "texts", [("2009-10", "2010-11"), ("1234-05", "1235-06"), ("Lot 2019", "Lot 2020")]
)
def test_what_only_resembles_a_month_stays_a_category(texts):
    assert column(*texts) == (list(texts), {})


def test_a_zone_with_several_meanings_is_not_guessed():
    assert list(column("2024-03-05 10:00 IST", "2024-03-06 10:00 IST")[1]) == ["not_all_dates"]


def test_months_can_name_columns():
    assert list(read("shop,2019-01,2019-02\na,1,2\nb,3,4").frame) == ["shop", "2019-01", "2019-02"]


def test_summer_and_winter_times_share_the_commoner_zone():
    values, notes = column("2024-01-05 10:00 CET", "2024-02-05 10:00 CET", "2024-07-05 10:00 CEST")
    assert values[2].isoformat() == "2024-07-05T09:00:00+01:00"
    assert notes["zones_converted"]["utc_offset"] == 60


@pytest.mark.parametrize("form", ["sav", "dta", "xport", "parquet"])
def test_a_long_number_keeps_its_digits(tmp_path, form):
    codes = [40012345678.0, None, 123456789012.5]
    if form == "parquet":
        raw = parquet(N=codes)
    else:
        getattr(pyreadstat, f"write_{form}")(pd.DataFrame({"N": codes}), tmp_path / "table")
        raw = (tmp_path / "table").read_bytes()
    assert cells(read(raw, kinds={"N": "nominal"}))["N"] == ["40012345678", "123456789012.5"]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_parquet_durations_are_seconds(unit):
    table = read(parquet(wait=pa.array([timedelta(minutes=1), None], pa.duration(unit)), n=[1, 2]))
    assert cells(table)["wait"] == [60, None]
    assert table.frame.attrs[READINGS]["wait"]["unit"] == "s"


def test_typed_durations_are_seconds_unless_they_may_be_times_of_day():
    raw = b"a,b\n2:00:00,2:00:00\n26:00:01.5,9:00:00\n"
    assert cells(read(raw)) == {"a": [7200, 93_601.5], "b": [time(2), time(9)]}
    assert cells(read(raw, kinds={"b": "numeric"}))["b"] == [7200, 32_400]


def test_workbook_durations_are_seconds():
    table = read(workbook(Data=[["wait", "n"], *([timedelta(hours=h), h] for h in (2, 9, 26, 50))]))
    assert cells(table)["wait"] == [7200, 32_400, 93_600, 180_000]
    assert list(noted(table.reading_notes)) == ["durations_in_seconds"]


def test_128_bit_integers():
    frame = pl.DataFrame({"x": pl.Series([-1, 2, 2**70, 2**71], dtype=pl.Int128)})
    y = pl.Series([0, 0, 1, 1], dtype=pl.Int128)
    assert dt.CARTClassifier().fit(frame, y).predict(frame).tolist() == [0, 0, 1, 1]
    frame[:2].write_parquet(file := io.BytesIO())
    assert cells(read(file.getvalue())) == {"x": [-1, 2]}
    written = with_columns(file.getvalue(), {}, pd.DataFrame({"p": [5, 6]})).write()
    assert cells(read(written)) == {"x": [-1, 2], "p": [5, 6]}


@pytest.mark.parametrize("label", ["Subtotal {}", "{} Total", "Sous-total {}", "Total {}:"])
@pytest.mark.parametrize("footer", ["", "Grand Total,42\n"])
def test_subtotals_are_skipped(label, footer):
    north, south = label.format("North"), label.format("South")
    text = f"shop,sales\nN1,10\nN2,20\n{north},30\nS1,5\nS2,7\n{south},12\n{footer}"
    assert cells(read(text))["sales"] == [10, 20, 5, 7]
    assert noted(read(text).reading_notes)["subtotals_skipped"]["examples"] == (north, south)


def test_a_name_with_the_word_total_is_no_subtotal():
    assert len(read("film,n\nUp,1\nJaws,2\nTotal Recall,9\nAlien,4\n").frame) == 4


def test_total_as_a_category_can_be_kept():
    text = "land,sex,n\nAT,F,1\nAT,M,2\nAT,Total,3\nBE,F,4\nBE,M,5\nBE,Total,9\nCZ,F,1\n"
    assert cells(read(text))["n"] == [1, 2, 4, 5, 1]
    assert len(answered(text).frame) == 7


@pytest.mark.parametrize("padding", [",,", ""])
def test_remarks_among_the_rows_are_skipped(padding):
    text = f"x,z,y\n1,2,A\nsensor replaced{padding}\n2,3,A\n8,4,B\nbattery low{padding}\n9,5,B\n"
    assert cells(read(text)) == {"x": [1, 2, 8, 9], "z": [2, 3, 4, 5], "y": [*"AABB"]}
    (warning,) = warnings_among(read(text).reading_notes)
    assert len(read(text, **warning.remedy.applied_to({})).frame) == 6
    written = with_columns(text.encode(), {}, pd.DataFrame({"p": [*"abcd"]})).write()
    assert b"8,4,B,c" in written


def test_a_name_with_blanks_beside_it_is_no_remark():
    assert len(read("name,a,b\nAnn Lee,1,2\nBob Ray,,\nCy Po,3,4\n").frame) == 3


def test_hidden_rows_are_counted_and_can_be_left_out():
    def hide(sheet):
        for line in (4, 6, 40):
            sheet.row_dimensions[line].hidden = True

    raw = workbook(hide, Data=[["Sales"], [], ["x", "y"], *([i, "A"] for i in range(1, 6))])
    assert noted(read(raw).reading_notes)["hidden_rows_read"] == {"n_rows": 2}
    assert cells(answered(raw))["x"] == [2, 4, 5]
    written = with_columns(raw, {"skip_hidden_rows": True}, pd.DataFrame({"p": [20, 40, 50]}))
    sheet = openpyxl.load_workbook(io.BytesIO(written.write())).active
    assert [cell.value for cell in sheet["C"][2:8]] == ["p", None, 20, None, 40, 50]


def test_hidden_rows_of_an_ods_file():
    def hide_bob(xml):
        at = xml.rindex(b"<table:table-row", 0, xml.index(b"Bob")) + len(b"<table:table-row")
        return xml[:at] + b' table:visibility="filter"' + xml[at:]

    raw = with_part((FILES / "people.ods").read_bytes(), "content.xml", hide_bob)
    assert cells(answered(raw))["name"] == ["Zoé"]


def test_eurostats_blanks_and_flags():
    table = read("geo\t2020\t2021\nAT\t5.4\t1 p\nBE\t:\t2 bu\nBG\t5.1 e\t: c\n")
    assert cells(table) == {
        "geo": ["AT", "BE", "BG"],
        "2020": [5.4, None, 5.1],
        "2021": [1, 2, None],
    }
    assert noted(table.reading_notes)["flags_dropped"] == {"columns": ("2020", "2021")}


def test_a_letter_after_a_number_is_asked_about_in_other_files():
    text = "house,y\n10,A\n12 b,A\n14,B\n"
    assert cells(read(text))["house"] == ["10", "12 b", "14"]
    assert cells(answered(text))["house"] == [10, 12, 14]


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        ("город;y\nМосква;A\n".encode("cp1251"), ("ãîðîä", "Ìîñêâà")),
        ("name,y\nZoé,A\n".encode() + b"caf\xe9,B\n", ("ZoÃ©", "café")),
    ],
)
def test_a_guessed_encoding_shows_words_as_read(raw, words):
    assert noted(warnings_among(read(raw).reading_notes)) == {"encoding_guessed": {"words": words}}


def test_a_column_lost_to_a_guessed_encoding_names_that_cause():
    model = dt.CARTClassifier().fit(pd.DataFrame({"возраст": [1, 2]}), ["A", "B"])
    with pytest.raises(dt.DataError, match="choose the encoding"):
        read("возраст;n\n1;2\n".encode("cp1251"), like=model)


def test_a_first_line_taken_for_data_can_be_made_the_header():
    assert cells(answered("10,20\n1,2\n3,4\n")) == {"10": [1, 3], "20": [2, 4]}


@pytest.mark.parametrize(
    ("rows", "sales"),
    [
        ("a,10.4 b,20.4 Subtotal,30.9 c,5.1 d,7.1 Subtotal,12.1", [10.4, 20.4, 5.1, 7.1]),
        ("Total-N,30 a,10 b,20 Total-S,12 c,5 d,7", [10, 20, 5, 7]),
    ],
)
def test_rounded_subtotals_and_totals_above_their_rows_are_skipped(rows, sales):
    table = read("\n".join(["shop,sales", *rows.split()]))
    assert cells(table)["sales"] == sales
    assert noted(table.reading_notes)["subtotals_skipped"]["n_rows"] == 2


def test_a_subtotal_that_adds_up_nothing_is_kept_with_a_warning():
    table = read("shop,sales\na,10.4\nb,20.4\nSubtotal North,31.9\nc,5\nd,7\n")
    assert len(table.frame) == 5
    assert noted(table.reading_notes)["subtotals_kept"]["examples"] == ("Subtotal North",)


def test_formulas_with_no_result_are_a_warning_where_a_model_needs_them():
    frame = read("x,z,y\n1,0,A\n2,0,B\n").frame
    model = dt.CARTClassifier().fit(frame[["x", "z"]], frame["y"])

    def warnings(*rows):
        return noted(score_file(model, workbook(Data=[["Z", "X"], *rows]), {}).warnings)

    assert warnings([0, 1], [0, "=1+1"])["columns_without_results"]["columns"] == ("x",)
    assert not warnings([0, 1], ["=1+1", 2])
