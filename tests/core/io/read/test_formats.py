"""Parquet, ARFF, pasted cells, ordered levels, and the limits on each."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dtree_core import DataError, read_table
from dtree_core.errors import Cancelled
from dtree_core.work import Monitor
from tests.core.io.read.reader import FILES, noted

ARFF = """% Staff
@RELATION staff
@attribute 'net pay' REAL
@attribute grade {1, 2}
@attribute town {'Paris, 11e', 'L\\'Isle'}
@attribute start date "yyyy-MM-dd"
@data
% first year
1.234, 1, 'Paris, 11e', 2024-02-01
?,2,'L\\'Isle',?
"""


def read(raw, **options):
    return read_table(io.BytesIO(raw.encode() if isinstance(raw, str) else raw), **options)


def test_arff_keeps_its_declared_kinds():
    frame = read(ARFF.replace("\n", "\r\n")).frame
    assert frame.iloc[0].tolist() == [1.234, "1", "Paris, 11e", pd.Timestamp("2024-02-01")]
    assert (frame["town"][1], frame.iloc[1].isna().sum()) == ("L'Isle", 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(ARFF + "1,2\n", "Line 11 has 2 values"), (ARFF + "{0 1}\n", "sparse"), (ARFF[:90], "@data")],
)
def test_a_bad_arff_file_gets_its_cause(text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)


def test_parquet_keeps_every_digit_its_dates_and_its_order():
    given = pd.DataFrame(
        {
            "x": [1.234, 0.1 + 0.2, np.nan],
            "pay": ["1,5", "2,5", None],
            "day": pd.to_datetime(["2024-02-01 10:30", None, "2024-03-01 00:00"]).as_unit("us"),
            "size": pd.Categorical(["S", "L", "M"], ["S", "M", "L"], ordered=True),
            "tags": [[1], [], [2]],
        },
        index=[5, 3, 9],
    )
    table = read(given.to_parquet())
    expected = given.drop(columns="tags").assign(pay=[1.5, 2.5, np.nan]).reset_index(drop=True)
    pd.testing.assert_frame_equal(table.frame, expected, check_exact=True)
    assert noted(table.reading_notes)["nested_columns_left_out"] == {"columns": ("tags",)}
    with pytest.raises(DataError, match="damaged or cut short"):
        read(given.to_parquet()[:-30])


def parquet(table, **options):
    pq.write_table(pa.table(table), file := io.BytesIO(), **options)
    return file.getvalue()


def test_an_int96_timestamp_keeps_its_year():
    ends = pd.Index(np.array(["9999-12-31", "2024-02-01"], "datetime64[us]"))
    raw = parquet({"end": pa.array(ends)}, use_deprecated_int96_timestamps=True)
    assert read(raw).frame["end"].tolist() == ends.tolist()


def test_a_string_view_is_text():
    # An older pyarrow cannot write one.
    raw = (FILES / "string_view.parquet").read_bytes()
    assert read(raw).frame["town"].fillna("").tolist() == ["Lyon", "", "Nice"]


def test_an_ordered_category_of_integers_is_ordinal():
    grades = pd.Categorical([10, 2, None, 1], [1, 2, 10], ordered=True)
    read_back = read(pd.DataFrame({"grade": grades, "n": range(4)}).to_parquet()).frame["grade"].cat
    assert (read_back.ordered, list(read_back.categories)) == (True, ["1", "2", "10"])
    assert read_back.codes.tolist() == [2, 1, -1, 0]


def test_a_small_parquet_file_that_unpacks_hugely_is_refused():
    cells = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    file = io.BytesIO()
    pq.write_table(pa.table({"text": cells}), file, store_schema=False, write_statistics=False)
    with pytest.raises(DataError, match="300 MB once unpacked"):
        read(file.getvalue())


@pytest.mark.parametrize(
    ("variable", "unit"), [("ROWS", "rows"), ("COLUMNS", "columns"), ("CELLS", "cells")]
)
def test_a_host_sets_the_limits(monkeypatch, variable, unit):
    monkeypatch.setenv(f"DTREE_MAX_{variable}", "3")
    with pytest.raises(DataError, match=f"limit of 3 {unit}"):
        read(pd.DataFrame(np.eye(4), columns=list("abcd")).to_parquet())


def test_cells_pasted_from_a_french_spreadsheet():
    frame = read("âge\tsalaire\r\n25\t1 234,50 €\r\n31\t980,00 €\r\n").frame
    assert frame["salaire"].tolist() == [1234.5, 980]


def test_an_order_makes_a_column_ordinal_and_must_be_whole():
    text = "size,y\nS,1\nL,2\nM,3\n"
    assert read(text, orders={"size": ["S", "M", "L"]}).frame["size"].cat.codes.tolist() == [
        0,
        2,
        1,
    ]
    with pytest.raises(DataError, match="leaves out 'M'"):
        read(text, orders={"size": ["S", "L"]})


@pytest.mark.parametrize("row", ["x,1\n", "x,1\r", '"x\ny\nz",1\n', '"x", "1"\n'])
def test_the_limit_of_rows_counts_rows_and_not_lines(monkeypatch, row):
    monkeypatch.setenv("DTREE_MAX_ROWS", "10")
    header = "name,size" + row[-1]
    assert len(read(header + row * 10).frame) == 10
    with pytest.raises(DataError, match="limit of 10 rows"):
        read(header + row * 11)


def test_reading_can_be_cancelled():
    monitor = Monitor()
    monitor.cancel()
    with monitor.watching(), pytest.raises(Cancelled):
        read("a,b\n1,2\n3,4\n")
