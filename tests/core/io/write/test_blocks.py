"""A regular text file is written in blocks, and comes back as it would line by line."""

import csv
import io
from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import dtree_core as dt
from dtree_core.io.write import delimited, files
from dtree_core.scoring.batch import score_file
from tests.core.io.write.test_downloads import numbered, table_of

CELLS = st.sampled_from(["a", "", " b ", "-1.5", "=1+x", "é", 'q"q', "x,y;z", "l\nm", "l\r\nm"])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    rows=st.lists(st.none() | st.tuples(CELLS, CELLS), max_size=8),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ends_open=st.booleans(),
    some=st.booleans(),
)
def test_blocks_give_the_bytes_that_lines_give(rows, separator, ending, encoding, ends_open, some):
    def line(cells):
        csv.writer(text := io.StringIO(), delimiter=separator).writerow(cells)
        return text.getvalue().removesuffix("\r\n")

    body = [[i, *row] if row else [] for i, row in enumerate([("a", "b"), ("c", "d"), *rows])]
    text = ending.join(map(line, [["id", "u", "v"], *body])) + ("" if ends_open else ending)
    n_rows = len(table_of(raw := text.encode(encoding)))
    download = numbered(
        raw, np.arange(1, n_rows, 2) if some else None, p=np.arange(n_rows) / 4, c=["@é,"] * n_rows
    )
    with patch.multiple(delimited, _ROWS_AT_ONCE=3, _BYTES_AT_ONCE=5):
        in_blocks = download.write()
    with patch.object(delimited, "_regular_records", return_value=None):
        assert in_blocks == download.write()


def test_a_scored_file_is_split_into_cells_once_and_types_only_what_it_needs():
    X = pd.DataFrame({"pay": [1, 2, 8, 9], "idle": 0})
    model = dt.CARTRegressor().fit(X, [0, 0, 1, 1]).model_
    scored = score_file(model, b"idle,pay\r\n07,1\r\n\r\n-1,9", {}, used_only=True)
    assert list(scored.table.frame) == ["pay"]
    with patch.object(files, "read_grid", side_effect=AssertionError):
        lines = scored.download.write().split(b"\r\n")
    assert [line.split(b",")[:3] for line in lines] == [
        [b"idle", b"pay", b"prediction"],
        [b"07", b"1", b"0.0"],
        [b""],
        [b"-1", b"9", b"1.0"],
    ]
