"""Cells, ranges and types in a file that is handed back, and workbooks that touch no disk."""

import io
import subprocess
import sys
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import dtree_core as dt
from dtree_core import read_table
from dtree_core.io.write import with_columns
from dtree_core.io.write.spreadsheet import to_csv, typed_label
from dtree_core.scoring.batch import predict_batch
from tests.core.io.write.test_downloads import numbered

ROOT = Path(__file__).parents[4]
ROWS = [["x", "y"], [1, 0], [9, 1]]


def xlsx(rows=ROWS, finish=lambda sheet: None):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet("Cover").autofilter("A1:B3")
        sheet = book.add_worksheet("Data")
        for line, row in enumerate(rows):
            sheet.write_row(line, 0, row)
        finish(sheet)
    return file.getvalue()


def opened(raw):
    return openpyxl.load_workbook(io.BytesIO(raw))["Data"]


@pytest.mark.parametrize(
    ("cell", "guard"),
    [
        ("+33 6 12 34 56 78", ""),
        ("+1 (555) 010-99.99", ""),
        ("+33\u00a06\u202f12", ""),
        ("+33 6 A1", "'"),
        ("=33 6", "'"),
        ("+1+cmd|' /C calc'!A0", "'"),
        ("@1", "'"),
    ],
)
def test_a_telephone_number_is_not_taken_for_a_formula(cell, guard):
    download = numbered(f"a,b\n1,{cell}\n2,x\n".encode(), c=[cell, "y"])
    assert download.write().decode().splitlines()[1] == f"1,{guard}{cell},{guard}{cell}"
    assert bool(download.notes) == bool(guard)
    assert to_csv(pd.DataFrame({"a": [cell]})).decode().splitlines()[1] == guard + cell


def test_a_filter_takes_in_the_added_columns():
    written = numbered(xlsx(finish=lambda s: s.autofilter("A1:B3")), p=[1, 2], q=[3, 4]).write()
    assert opened(written).auto_filter.ref == "A1:D3"
    names = zipfile.ZipFile(io.BytesIO(written)).read("xl/workbook.xml").decode()
    assert "Data!$A$1:$D$3" in names and "Cover!$A$1:$B$3" in names


@pytest.mark.parametrize("has_totals", [False, True])
def test_a_table_takes_in_the_added_columns(has_totals):
    columns = [{"header": "x", "total_string": "Total"}, {"header": "y", "total_function": "sum"}]
    options = {"columns": columns if has_totals else [{"header": "x"}, {"header": "y"}]}
    last = 3 + has_totals
    raw = xlsx(finish=lambda s: s.add_table(f"A1:B{last}", options | {"total_row": has_totals}))
    sheet = opened(numbered(raw, **{"X": [1, 2], 'p <"&>': [3, 4]}).write())
    (table,) = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref) == (f"A1:D{last}", "A1:D3")
    assert table.column_names == [cell.value for cell in sheet[1]] == ["x", "y", "X (2)", 'p <"&>']
    assert [column.id for column in table.tableColumns] == [1, 2, 3, 4]


@pytest.mark.parametrize("classes", [(0, 1), (-1.5, 2), (False, True), ("007", "a")])
def test_a_class_is_scored_with_the_type_of_the_targets_cells(classes):
    raw = xlsx([["x", "y"], *([x, classes[x > 4]] for x in (1, 2, 8, 9))])
    frame = dt.read_table(io.BytesIO(raw)).frame
    model = dt.CARTClassifier().fit(frame[["x"]], frame["y"].astype("category")).model_

    def scored(file, rows=None):
        added = predict_batch(model, read_table(io.BytesIO(file), like=model)).added
        return with_columns(file, {}, added, rows).write()

    for rows in (None, np.array([0, 3])):
        _, *back = opened(scored(raw, rows)).values
        assert [repr(row[2]) for row in back] == [repr(row[1]) for row in back]
    pq.write_table(pa.table({"x": [1, 9]}), file := io.BytesIO())
    assert pq.read_table(io.BytesIO(scored(file.getvalue())))[1].to_pylist() == list(classes)


@pytest.mark.parametrize("text", ["01", "1.50", "1e3", "-0", "+1", "1" * 16, "١", "true", "1\n"])
def test_a_name_that_a_number_would_change_stays_text(text):
    assert typed_label(text) == text


@pytest.mark.parametrize("rows", [None, np.array([0, 1])])
@pytest.mark.parametrize("text", ["a\uffff", "\ufffe", "a\x01b", "a\rb", "_x0041_", "<r>&</r>"])
def test_any_class_name_gives_a_workbook_that_opens(text, rows):
    raw = xlsx(finish=lambda s: s.add_table("A1:B3", {"columns": [{"header": n} for n in "xy"]}))
    written = numbered(raw, rows, **{f"p {text}": [text, "b"], "v": [np.inf, 1]}).write()
    stored = opened(written)["C2"].value
    assert openpyxl.utils.escape.unescape(stored) == text
    assert CalamineWorkbook.from_filelike(io.BytesIO(written)).get_sheet_by_name("Data").height == 3


def test_some_rows_keep_each_kind_of_value():
    book = openpyxl.Workbook()
    book.active.title = "Data"
    row = [
        1.25,
        True,
        datetime(2024, 1, 2, 3, 4, 5),
        time(8, 30),
        timedelta(hours=26),
        "#N/A",
        "01",
    ]
    for each in (list("abcdefgh"), [*row, date(2024, 1, 2)], [*row, date(2024, 1, 3)]):
        book.active.append(each)
    book.save(file := io.BytesIO())
    _, back = opened(numbered(file.getvalue(), np.array([1])).write()).values
    assert list(back) == [*row, datetime(2024, 1, 3), 1]


@pytest.mark.parametrize("name", ["people.xls", "people.ods"])
def test_an_older_workbook_reads_the_same_with_its_answers(name):
    raw = (ROOT / "tests/core/io/read/files" / name).read_bytes()
    table = dt.read_table(io.BytesIO(raw)).frame
    back = dt.read_table(io.BytesIO(numbered(raw).write())).frame
    pd.testing.assert_frame_equal(back.drop(columns="n"), table)


@pytest.mark.parametrize("name", ["hidden.xls", "hidden.ods"])
def test_an_older_workbook_keeps_its_percentages_and_hides_what_it_hid(name):
    raw = (ROOT / "tests/core/io/read/files" / name).read_bytes()
    whole = numbered(raw).write()
    for each in (raw, whole):
        shown = read_table(io.BytesIO(each), skip_hidden_rows=True).frame
        assert shown["rate"].tolist() == [7, 12.345]
    hidden = {name for name, each in opened(whole).column_dimensions.items() if each.hidden}
    assert hidden == {"B"}
    some = read_table(io.BytesIO(numbered(raw, np.array([0, 2])).write())).frame
    assert some.to_dict("list") == {"name": ["Ann", "Cy"], "rate": [7, 12.345], "n": [0, 2]}


NO_FILE_IS_WRITTEN = """
import os, sys
import numpy as np
from dtree_core.reports.workbook import make_workbook
from tests.core.io.write.test_handed_back import ROOT, numbered, xlsx
from tests.core.reports.plans import project_of, summary_of

project = project_of(b"x,y\\n" + b"1,a\\n9,b\\n" * 20 + b"5,\\n")
summary, xls = summary_of(project), (ROOT / "tests/core/io/read/files/people.xls").read_bytes()
writers = [numbered(raw, rows).write for raw in (xlsx(), xls) for rows in (None, np.array([0]))]
writers.append(lambda: make_workbook(summary))
[write() for write in writers]  # Python and numba may store compiled code.
written = []
sys.addaudithook(
    lambda event, given: event == "open" and given[2] & (os.O_WRONLY | os.O_RDWR)
    and written.append(given[0])
)
assert all(write().startswith(b"PK") for write in writers) and not written, written
open(os.devnull, "w").close()
assert written
"""


@pytest.mark.slow
def test_no_workbook_writer_opens_a_file_that_a_kill_could_leave_behind():
    subprocess.run([sys.executable, "-c", NO_FILE_IS_WRITTEN], check=True, cwd=ROOT)


@pytest.mark.parametrize("has_remark", [False, True])
def test_a_table_that_cannot_take_in_the_added_columns_is_warned_of(has_remark):
    def finish(sheet):
        sheet.add_table("A1:B3", {"name": "Clients", "columns": [{"header": n} for n in "xy"]})
        sheet.write("D2", "a remark" * has_remark)

    found = {each.code: each.values for each in numbered(xlsx(finish=finish)).notes}
    assert found == ({"added_outside_tables": {"tables": ("Clients",)}} if has_remark else {})


@pytest.mark.parametrize(
    ("hidden", "left"), [("C:XFD", [(5, 16384)]), ("B:F", [(2, 2), (5, 6)]), ("C:C", [])]
)
def test_the_added_columns_are_not_hidden(hidden, left):
    raw = xlsx(finish=lambda sheet: sheet.set_column(hidden, None, None, {"hidden": True}))
    columns = opened(numbered(raw, p=[1, 2], q=[3, 4]).write()).column_dimensions.values()
    assert [(each.min, each.max) for each in columns if each.hidden] == left


@pytest.mark.parametrize(
    ("merged", "left"), [("C2:D3", []), ("B2:D2", []), ("B2:D3", ["B2:B3"]), ("D2:E3", ["D2:E3"])]
)
def test_no_merged_range_covers_an_added_cell(merged, left):
    raw = xlsx(finish=lambda sheet: sheet.merge_range(merged, ""))
    sheet = opened(numbered(raw, p=[5, 6]).write())
    assert [cell.value for cell in sheet["C"]] == ["p", 5, 6]
    assert list(map(str, sheet.merged_cells.ranges)) == left
