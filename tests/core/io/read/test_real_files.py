import json

import pytest

from dtree_core.data.profile import guess_task, left_out
from dtree_core.io.read import read_table
from dtree_core.schema import Task
from dtree_core.text.notes import warnings_among
from tests.core.io.read.reader import noted, read


@pytest.mark.parametrize("part", ["real-files", "real-files/more"])
def test_real_files_read_as_expected(shared, part):
    folder = shared / part
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        frame = read_table(folder / name).frame
        row_numbers = {
            c for c, reason in left_out(frame).items() if reason.code == "column_is_row_numbers"
        }
        numeric = set(frame.dropna(axis=1, how="all").select_dtypes("number"))
        numeric -= row_numbers - set(expected["numeric"])
        assert frame.shape == (expected["rows"], expected["columns"]), name
        assert numeric == set(expected["numeric"]), name
        assert {c: n for c, n in frame.isna().sum().items() if n} == expected["missing"], name
        assert expected["target"] in frame, name


def test_cells_lost_from_two_lines_give_a_warning(shared):
    lines = (shared / "real-files/more/titanic.csv").read_text().splitlines()
    assert not warnings_among(read("\n".join(lines)).reading_notes)
    for i in (5, 200):
        lines[i] = lines[i].replace(",0,", ",", 1)
    warnings = noted(warnings_among(read("\n".join(lines)).reading_notes))
    assert warnings["short_rows_padded"]["first_lines"] == (6, 201)


def test_real_identifiers_are_left_out(shared):
    def frame(name):
        return read_table(shared / "real-files" / name).frame

    cancer = frame("breast-cancer-wisconsin.data")
    assert list(left_out(cancer)) == ["column 1"]
    assert guess_task(cancer["column 11"]) is Task.CLASSIFICATION
    assert list(left_out(frame("telco-churn.csv"))) == ["customerID"]
    assert left_out(frame("azodyn.csv")) == {}
