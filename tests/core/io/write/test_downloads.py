"""The user's file comes back as it was given, with columns added."""

import csv
import gzip
import io
import zipfile
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import dtree_core as dt
from dtree_core import read_table
from dtree_core.errors import Cancelled
from dtree_core.inspection.node_rows import node_rows
from dtree_core.io.write import with_columns
from dtree_core.io.write.spreadsheet import to_csv
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.schema import Task
from dtree_core.scoring.batch import predict_batch
from dtree_core.work import Monitor
from tests.core.io.ods import as_ods
from tests.core.io.read.reader import noted


def table_of(raw):
    return dt.read_table(io.BytesIO(raw)).frame


def numbered(raw, rows=None, **columns):
    """With each table row's position added, unless other columns are given."""
    added = pd.DataFrame(columns or {"n": range(len(table_of(raw)))})
    return with_columns(raw, {}, added, rows)


FRENCH = (
    'Clients fidèles\r\n\r\nnom ; Montant \r\n"Zoé";12,30\r\n\r\n'
    '"a\r\nb";080\r\n;\r\nc;1\r\nTotal;93,3'
)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_french_file_keeps_its_bytes(encoding):
    download = numbered(FRENCH.encode(encoding), p=[0.5, 1.25, None], c=["+", "-", "é;"])
    assert download.write() == (
        'Clients fidèles\r\n\r\nnom ; Montant ;p;c\r\n"Zoé";12,30;0,5;+\r\n\r\n'
        '"a\r\nb";080;1,25;-\r\n;;;\r\nc;1;;"é;"\r\nTotal;93,3;;'
    ).encode(encoding)
    assert (download.suffix, download.notes) == (".csv", [])


def test_some_rows_come_under_the_header_alone():
    written = numbered(FRENCH.encode(), np.array([2, 0])).write().decode()
    assert written == 'nom ; Montant ;n\r\n"Zoé";12,30;0\r\nc;1;2\r\n'
    assert numbered(FRENCH.encode(), np.array([], int)).write().endswith(b"Montant ;n\r\n")
    assert numbered(b"sep=;\na;b\n1;x\n2;y\n", np.array([1])).write() == b"sep=;\na;b;n\n2;y;1\n"


def test_an_encoding_that_cannot_hold_the_answers_gives_way():
    download = numbered(FRENCH.encode("cp1252"), c=["Ω", "a", "b"])
    assert '"Zoé";12,30;Ω' in download.write().decode("utf-8-sig")
    assert noted(download.notes) == {"written_in_utf8": {"encoding": "cp1252"}}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a,b,c\n1,x\n# note\n2,y\n3,z,4\n", "a,b,c,n\n1,x,,0\n# note\n2,y,,1\n3,z,4,2\n"),
        ("sep=;\na;b\n1;x\n2;y\n", "sep=;\na;b;n\n1;x;0\n2;y;1\n"),
        ("a,b\r1,x\ra,b\r2,y\r", "a,b,n\r1,x,0\ra,b,\r2,y,1\r"),
        ('"a" "b"\n"1" 5  6\n"2" 7 8\n', '"a" "b" n\n"1" 5  6 0\n"2" 7 8 1\n'),
        ("1,2\n3,4\n", "1,2,0\n3,4,1\n"),
        ("N,n (2)\n1,x\n", "N,n (2),n (3)\n1,x,0\n"),
        ("a,b\nkg,cm\n1,2\n3,4\n5,6\n", "a,b,n\nkg,cm,\n1,2,0\n3,4,1\n5,6,2\n"),
    ],
)
def test_each_answer_lands_on_its_own_line(given, expected):
    assert numbered(given.encode()).write().decode() == expected


@pytest.mark.parametrize(
    "given",
    [
        "a\tb\tc\n15.2\t14.8\t1\n14.1\t\t14.1\t1\n13.8\t13.9\t2\n",
        '"a,b,c"\n"1,x,2"\n"3,y,4"\n"5,""z,z"",6"\n',
        "a b c\n1   2\t3\n4  5\t6\n7  8\t9\n",
        "Id,Cycle?,Age\n,Response,Response\n101,Yes,34\n102,No,51\n",
    ],
)
def test_a_file_that_was_mended_reads_the_same_with_its_answers(given):
    table = table_of(given.encode())
    back = table_of(numbered(given.encode()).write())
    assert back.to_dict("list") == table.assign(n=range(len(table))).to_dict("list")


def test_guarded_cells_are_counted_and_signs_are_not_guarded():
    raw = b"=title\n\n@a,b,c\n=1+1,-5,+\nx,-2.5,+/-\n-,3,-A1\n"
    download = numbered(raw, answer=["=2", "+", "=2"])
    written = download.write().decode()
    assert written == "'=title\n\n'@a,b,c,answer\n'=1+1,-5,+,'=2\nx,-2.5,+/-,+\n-,3,'-A1,'=2\n"
    assert noted(download.notes) == {"formulas_guarded": {"n_cells": written.count("'")}}
    assert numbered(raw, np.array([1])).notes[0].values == {"n_cells": 1}
    assert to_csv(pd.DataFrame({"class": ["+", "-"]})).split()[1:] == [b"+", b"-"]


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Clients")
    sheet.append(["zip", "rate", "since", "twice"])
    for line in (2, 4, 5):
        for column, (value, shape) in enumerate(
            [(1000 + line, "00000"), (0.15, "0%"), (datetime(2024, 1, line), "dd/mm/yyyy")], 1
        ):
            sheet.cell(line, column, value).number_format = shape
        sheet.cell(line, 4, f"=A{line}*2")
    sheet["E2"].number_format = sheet["H2"].number_format = "0%"
    book.save(file := io.BytesIO())
    return file.getvalue()


def cells_of(raw, sheets=("Sheet", "Clients")):
    book = openpyxl.load_workbook(io.BytesIO(raw))
    assert book.sheetnames == list(sheets)
    assert "Sheet" not in sheets or book["Sheet"]["A1"].value == "Read me"
    return [[(c.value, c.number_format, c.data_type) for c in row] for row in book["Clients"]]


def test_a_workbook_keeps_its_formats_formulas_and_other_parts():
    raw = workbook()
    download = numbered(raw, answer=["=1+1", "<&>", "+"], p=[0.25, None, 1.0])
    written = download.write()
    before, after = cells_of(raw), cells_of(written)
    assert [row[:4] for row in after] == [row[:4] for row in before]
    assert [row[4][0] for row in after] == ["answer", "=1+1", None, "<&>", "+"]
    assert after[1][4:6] == [("=1+1", "General", "s"), (0.25, "General", "n")]
    old, new = (zipfile.ZipFile(io.BytesIO(file)) for file in (raw, written))
    assert [n for n in old.namelist() if old.read(n) != new.read(n)] == ["xl/worksheets/sheet2.xml"]
    assert table_of(written)["p"].dropna().tolist() == [0.25, 1.0]
    assert (download.suffix, download.notes) == (".xlsx", [])


def test_some_rows_of_a_workbook_keep_their_formats():
    raw = workbook()
    download = numbered(raw, np.array([1]), answer=["a", "=b", "c"])
    before, (header, row) = cells_of(raw), cells_of(download.write(), ["Clients"])
    assert (header[:4], row[:3]) == (before[0][:4], before[3][:3])
    assert row[4] == ("=b", "General", "s")
    assert list(noted(download.notes)) == ["formulas_become_values"]


def test_an_ods_file_becomes_an_xlsx_file_of_the_same_values():
    def sheet(name, *rows):
        cell = '<table:table-cell office:value-type="{}" office:{}="{}"/>'.format
        kinds = {str: ("string", "string-value"), float: ("float", "value")}
        lines = ("".join(cell(*kinds[type(v)], v) for v in row) for row in rows)
        body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
        return f'<table:table table:name="{name}">{body}</table:table>'

    sheets = sheet("Data", ["zip", "x"], ["01000", 1.5], ["=A1", 2.5]) + sheet("More", ["kept"])
    download = numbered(as_ods(sheets))
    book = openpyxl.load_workbook(io.BytesIO(download.write()), data_only=True)
    assert {each.title: list(each.values) for each in book} == {
        "Data": [("zip", "x", "n"), ("01000", 1.5, 0), ("=A1", 2.5, 1)],
        "More": [("kept",)],
    }
    assert list(noted(download.notes)) == ["written_as_xlsx"]


@pytest.mark.parametrize(("rows", "numbers"), [(None, [0, None, 1]), (np.array([1]), [1])])
def test_parquet_keeps_its_types_and_nested_columns(rows, numbers):
    given = pa.table({"x": pa.array([1, None, 3], pa.int8()), "N": [[1], None, [2, 3]]})
    pq.write_table(given, file := io.BytesIO())
    back = pq.read_table(io.BytesIO(numbered(file.getvalue(), rows).write()))
    assert back.select(["x", "N"]).equals(given if rows is None else given[2:])
    assert back["n (2)"].to_pylist() == numbers


def test_other_formats_say_what_they_become():
    arff = numbered(b"@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n1.50,a\n?,b\n")
    assert arff.write().decode("utf-8-sig").split() == ["x,y,n", "1.50,a,0", ",b,1"]
    assert list(noted(arff.notes)) == ["written_as_csv"]
    packed = numbered(gzip.compress(b"a;b\n1;x\n"))
    assert (packed.write(), list(noted(packed.notes))) == (b"a;b;n\n1;x;0\n", ["written_unpacked"])


def scored(model, raw):
    batch = predict_batch(model, read_table(io.BytesIO(raw), like=model))
    written = with_columns(raw, {}, batch.added).write().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(written))), batch


X = pd.DataFrame({"pay": np.arange(40.0), "idle": 1.0, "kind": "a"})
SIGNS = np.where(X["pay"] < 20, "-", "+")


@pytest.mark.parametrize(
    "estimator",
    [
        dt.CARTClassifier(),
        dt.C50Classifier(rules=True),
        dt.C50Classifier(trials=3),
        dt.MARSClassifier(),
    ],
    ids=repr,
)
def test_only_the_columns_in_use_are_needed(estimator):
    model = estimator.fit(X, SIGNS).model_
    for raw in (b"pay,z\n1,x\n39,x\n", b"pay,idle,kind\n1,what,new\n39,ever,new\n"):
        rows, batch = scored(model, raw)
        assert ([row["prediction"] for row in rows], batch.warnings) == (["-", "+"], [])
    with pytest.raises(dt.DataError, match="lacks 'pay', which the model uses"):
        scored(model, b"a,b\n1,2\n")


@pytest.mark.parametrize(
    ("last", "answer"), [("Total,13/01/2024,north,35", "+"), ("Total,,-,35", "")]
)
def test_a_client_named_total_is_scored_and_a_sum_is_not(last, answer):
    raw = f"client,since,region,pay\nA,14/01/2024,east,5\nB,15/01/2024,west,30\n{last}\n"
    rows, batch = scored(dt.CARTClassifier().fit(X, SIGNS).model_, raw.encode())
    assert [row["prediction"] for row in rows] == ["-", "+", answer]
    assert ("footer_not_predicted" in noted(batch.warnings)) == (not answer)


def test_a_weighted_probability_is_named_and_has_the_real_rate_beside_it():
    model = dt.CARTClassifier(class_weight="balanced").fit(X[["idle"]], ["a"] * 36 + ["b"] * 4)
    (row,), _ = scored(model.model_, b"idle,z\n1,x\n")
    assert float(row["weighted probability of b"]) == pytest.approx(0.5)
    assert float(row["training rate of b"]) == pytest.approx(0.1)


def test_a_node_holds_its_training_rows_its_test_rows_and_those_without_a_target():
    frame = pd.DataFrame({"pay": np.arange(200.0), "y": ["a"] * 100 + ["b"] * 100})
    frame.loc[3, "y"] = None
    experiment = make_experiment(frame, Problem("y", Task.CLASSIFICATION, ("pay",)))
    known = frame.iloc[experiment.train_rows]
    tree = dt.CARTClassifier().fit(known[["pay"]], known["y"]).model_
    (parts,) = node_rows(tree, 1, experiment, frame).to_dict().values()
    assert list(parts) == np.flatnonzero(tree.predict(frame) == "a").tolist()
    assert (
        {row for row in parts if parts[row] == "test"}
        == set(experiment.test_rows) & set(parts)
        != set()
    )
    assert parts[3] == "neither (no target)"


def test_an_spss_file_says_that_it_comes_back_with_labels(tmp_path):
    given = pd.DataFrame({"sex": [1, 2, 1], "age": [30, 99, 41.5]})
    labels, missing = {"sex": {1: "F", 2: "M"}}, {"age": [99]}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(given, path, variable_value_labels=labels, missing_ranges=missing)
    download = numbered(path.read_bytes())
    lines = download.write().decode("utf-8-sig").split()
    assert lines == ["sex,age,n", "F,30,0", "M,99,1", "F,41.5,2"]
    assert list(noted(download.notes)) == ["labels_written_as_csv"]


def long_file(form, n_rows):
    table, file = pd.DataFrame({"a": range(n_rows), "b": "x"}), io.BytesIO()
    if form == "arff":
        header = "@relation t\n@attribute a numeric\n@attribute b {x}\n@data\n"
        return (header + table.to_csv(header=False, index=False)).encode()
    (table.to_csv if form == "csv" else table.to_excel)(file, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("form", "n_rows", "rows"),
    [
        ("csv", 12_500, None),
        ("xlsx", 2500, None),
        ("xlsx", 2500, range(2400)),
        ("arff", 25_000, None),
    ],
)
def test_writing_shows_its_progress_and_can_be_cancelled(form, n_rows, rows):
    download = numbered(long_file(form, n_rows), rows and np.array(rows))
    assert download.n_cells == 2 * n_rows
    assert table_of(download.write())["n"].tolist() == list(rows or range(n_rows))

    class Impatient(Monitor):
        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if name == "fraction" and value > 0:
                self.cancel()

    with (monitor := Impatient()).watching(), pytest.raises(Cancelled):
        download.write()
    assert 0.3 < monitor.fraction < 0.5


def test_a_name_that_the_file_has_already_is_warned_of():
    added = pd.DataFrame({"prediction": [1], "rule": ["a"]})
    assert noted(with_columns(b"x,Prediction\n1,2\n", {}, added).notes) == {
        "added_under_other_names": {"taken": ("prediction",), "names": ("prediction (2)",)}
    }


@pytest.mark.parametrize("rows", [None, np.array([1])])
def test_an_spss_file_keeps_its_times_dates_and_declared_missing_values(tmp_path, rows):
    given = pd.DataFrame({"q": [1, 99, 2], "pay": [100, -9, None], "s": ["a", "X", "b"]})
    given["t"], given["d"] = [time(7), time(8, 30), None], [None, *[date(2024, 1, 5)] * 2]
    given["at"] = [datetime(2024, 1, 5, hour) for hour in (9, 0, 9)]
    labels = {"q": {1: "Yes", 2: "No", 99: "Refused"}}
    missing = {"q": [99], "pay": [-9], "s": ["X"]}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(given, path, variable_value_labels=labels, missing_ranges=missing)
    lines = [
        "Yes,100,a,07:00:00,,2024-01-05 09:00:00,0",
        "Refused,-9,X,08:30:00,2024-01-05,2024-01-05 00:00:00,1",
        "No,,b,,2024-01-05,2024-01-05 09:00:00,2",
    ]
    written = numbered(path.read_bytes(), rows).write().decode().splitlines()[1:]
    assert written == (lines if rows is None else lines[1:2])


@pytest.mark.parametrize("rows", [None, np.array([0])])
def test_an_ods_file_keeps_a_long_duration_and_a_date_before_excels_first(rows):
    cell = '<table:table-cell office:value-type="{0}" office:{0}-value="{1}"/>'.format
    names = cell("string", "born") + cell("string", "took")
    values = cell("date", "1850-01-05") + cell("time", "PT26H00M00S")
    body = "".join(f"<table:table-row>{each}</table:table-row>" for each in (names, values, values))
    raw = as_ods(f'<table:table table:name="Data">{body}</table:table>')
    sheet = openpyxl.load_workbook(io.BytesIO(numbered(raw, rows).write())).active
    assert list(sheet.values)[1] == ("1850-01-05", timedelta(hours=26), 0)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("x\n1\n\n9\n", "x,p\n1,0.5\n\n9,0.5\n"),
        ("x\n1.5\n9\n", "x,p\n1.5,0.5\n9,0.5\n"),
        ("x\n1,5\n9\n", "x;p\n1,5;0,5\n9;0,5\n"),
    ],
)
def test_one_column_comes_back_with_semicolons_only_if_it_has_commas(given, expected):
    assert numbered(given.encode(), p=[0.5, 0.5]).write().decode() == expected
