"""What pandas 2 would misread if it were asked as pandas 3 is."""

import io
import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import dtree_core as dt
from dtree_core.io.read.values.dates import parse_dates
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.reports.cells import GivenColumn


def test_no_source_asks_for_texts_by_the_name_that_writes_blanks_out():
    root = Path(__file__).parents[4]
    sources = [file for package in root.glob("dtree_*") for file in package.rglob("*.py")]
    assert len(sources) > 100
    named = re.compile(rb"""(dtype=|astype\()["']str["']""")
    assert [file.name for file in sources if named.search(file.read_bytes())] == []


def test_a_blank_among_texts_stays_blank_when_read_and_when_written():
    frame = dt.read_table(io.BytesIO(b"colour,n\nred,1\n,2\nblue,3\nred,4\n")).frame
    assert frame["colour"].isna().tolist() == [False, True, False, False]
    table = pd.DataFrame({"a": np.array(["x", None, np.nan], object), "n": [1, 2, 3]})
    assert to_csv(table).decode("utf-8-sig").split() == ["a,n", "x,1", ",2", ",3"]


def test_each_date_is_read_by_itself_in_any_year():
    expected = {
        "2024-06-01 10:00+02:00": "2024-06-01T08:00",
        "2024-06-02 10:00": "2024-06-02T10:00",
        "2024-06-03": "2024-06-03",
        "9999-12-31": "9999-12-31",
        "31/12/2999 23:30-01:00": "3000-01-01T00:30",
        "1600-02-29": "1600-02-29",
        "0001-01-01": "0001-01-01",
        "1500-02-29": "NaT",
        "2024-06-01 24:00": "NaT",
        "2024-06-01 10:00+01:75": "NaT",
    }
    read = parse_dates(expected, day_first=True)
    np.testing.assert_array_equal(read, np.array([*expected.values()], "datetime64[us]"))


def test_a_far_date_follows_the_pattern_of_its_arff_file():
    head = b"@relation r\n@attribute day date MM/dd/yyyy\n@attribute n numeric\n@data\n"
    frame = dt.read_table(io.BytesIO(head + b"03/03/2020,1\n01/02/2999,2\n")).frame
    assert [day.date() for day in frame["day"]] == [date(2020, 3, 3), date(2999, 1, 2)]


@pytest.mark.parametrize("far", [date(9999, 12, 31), "9999-12-31"])
def test_a_model_learns_from_far_dates_and_tells_them_from_blanks(far):
    X = pd.DataFrame({"ends": [date(2020, 1, 1), date(9999, 12, 31), None] * 5})
    estimator = dt.CARTClassifier().fit(X, ["near", "far", "blank"] * 5)
    assert estimator.predict(pd.DataFrame({"ends": [far, None]})).tolist() == ["far", "blank"]


def test_a_far_date_goes_into_a_workbook_as_excel_counts_it():
    days = ["9999-12-31", "1970-01-01"]
    frame = pd.DataFrame({"ends": np.array(days, "datetime64[us]")})
    column = GivenColumn.of(pa.chunked_array([days]), frame, "ends")
    assert column.numbers.tolist() == [2_958_465, 25_569]
