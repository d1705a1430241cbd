"""Marked values are planted where a file has no business, and none of them comes out."""

import base64
import io
import json
import re
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from msgspec.structs import replace

import dtree_core as dt
from dtree_core import read_table
from dtree_core.codegen.rules import rules_table
from dtree_core.codegen.sql import DIALECTS
from dtree_core.io.write import with_columns
from dtree_core.models.ensemble import trees_of
from dtree_core.models.saved import exported_json, from_json, to_json
from dtree_core.models.used_columns import used_names
from dtree_core.project.problems import first_problem, with_features
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import Recipe
from dtree_core.reports.action_list import list_csv
from dtree_core.reports.slide import slide_file, slide_of
from dtree_core.reports.workbook import make_workbook
from dtree_core.schema import Task
from dtree_core.scoring.batch import predict_batch
from dtree_ui.reports import report
from dtree_ui.session.links import link_of
from tests.core.io.ods import as_ods
from tests.core.io.read.reader import noted
from tests.core.io.write.test_downloads import numbered
from tests.core.reports.plans import summary_of, with_every_row_open

#: Texts say where they were planted. Marked numbers start with 7777.
MARK = re.compile(r"zq[a-z]+|(?<![\d.])7777\d\d", re.I)


def marks_in(content):
    """Return the marks in a text, or in any part of a file."""
    if isinstance(content, bytes) and content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return set().union(*(marks_in(archive.read(name)) for name in archive.namelist()))
    text = content.decode(errors="ignore") if isinstance(content, bytes) else content
    text = re.sub(r"svg\+xml;base64,([\w+/=]+)", lambda m: base64.b64decode(m[1]).decode(), text)
    return {"number" if found.isdigit() else found.lower() for found in MARK.findall(text)}


def planted_workbook():
    """Only `x` says anything of the targets: each other column is the same for each `x`."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Data")
        sheet.write("A1", "zqtitle")
        sheet.write_row("A3", ["mail", "grade", "pay", "x", "rank", "note", "y", "amount"])
        for i in range(160):
            k, x = divmod(i, 8)
            mail = f"zqunused{k % 4}@b.org" if k else "ZQUNUSED0@b.org"
            pay = 777700 + k % 5 if k != 7 else "N/A"
            row = [mail, f"zqunused {k % 2}", pay, x, f"zqunticked {k % 2}", f"zqunticked {i}"]
            sheet.write_row(3 + i, 0, [*row, "ab"[x > 3], 10.0 * (x > 3)])
        book.add_worksheet("Salaries").write_row(0, 0, ["zqsheet", "zqsheet"])
    return file.getvalue()


RAW = planted_workbook()
ORDERS = {"grade": ["zqunused 1", "zqunused 0"], "rank": ["zqunticked 1", "zqunticked 0"]}
CLASSES, NUMBER = Task.CLASSIFICATION, Task.REGRESSION
RECIPES = [
    Recipe("CART", CLASSES),
    Recipe("CART", NUMBER),
    Recipe("CHAID", CLASSES),
    Recipe("C5.0", CLASSES, {"rules": True}),
    Recipe("C5.0", CLASSES, {"trials": 3}),
    Recipe("MARS", NUMBER, {"max_terms": 5}),
]


@pytest.fixture(scope="module", params=RECIPES, ids=lambda recipe: recipe.title)
def project(request):
    loaded = load(Source("table.xlsx", RAW), {"orders": ORDERS})
    problem = first_problem(loaded, "y" if request.param.task is CLASSES else "amount")
    problem = replace(problem, task=request.param.task, test_share=0)
    problem = with_features(loaded, problem, {"mail", "grade", "pay", "x"})
    project = Project.start(loaded, problem).with_model(request.param)
    assert used_names(project.fit.model) == ["x"]
    return project


def written_from(model):
    return [
        dt.to_python(model, details=True),
        dt.to_rules(model),
        rules_table(model).to_csv(),
        *(dt.to_sql(model, dialect=dialect) for dialect in DIALECTS),
        *(write(tree) for tree in trees_of(model) for write in (dt.to_svg, dt.to_dot)),
        report.model_report(model, "model.json"),
    ]


def test_a_saved_model_holds_no_unused_value_and_answers_the_same(project, tmp_path):
    model, frame = project.fit.model, project.loaded.table.frame
    assert "zqunused" in marks_in(to_json(model))
    dt.save_model(model, path := tmp_path / "model.json")
    assert marks_in(path.read_bytes()) == set()
    opened = dt.load_model(path)
    assert exported_json(opened) == path.read_text() == to_json(opened)
    with warnings.catch_warnings(action="error"):
        for rows in (frame, frame.iloc[:, ::-1], frame[model.schema.names].to_numpy()):
            assert opened.predict(rows).tolist() == model.predict(frame).tolist()
    assert written_from(opened) == written_from(model)


def test_a_saved_model_forgets_how_an_unused_column_was_written():
    raw = b"x,c,n,y\n1,Zqa,5 kg,a\n2,ZQA,n/a,a\n8,Zqa,5 kg,b\n9,ZQA,n/a,b\n"
    frame = dt.read_table(io.BytesIO(raw)).frame
    model = dt.CARTClassifier().fit(frame[["x", "c", "n"]], frame["y"])
    assert all(text in to_json(model) for text in ("Zqa", "ZQA", "n/a", "kg"))
    assert not any(text in exported_json(model) for text in ("Zqa", "ZQA", "n/a", "kg"))
    assert json.loads(exported_json(model))["version"] == 3
    with warnings.catch_warnings(action="error"):
        rows = pd.read_csv(io.BytesIO(raw), dtype=str, keep_default_na=False)
        assert from_json(exported_json(model)).predict(rows).tolist() == list("aabb")


def test_code_rules_pictures_and_the_report_hold_no_mark(project, monkeypatch):
    monkeypatch.setattr(report, "get_plotlyjs", str)
    texts = [*written_from(project.fit.model), report.make_report(summary_of(project))]
    assert [marks_in(text) for text in texts] == [set()] * len(texts)
    assert link_of(project) == ""


def test_the_slide_holds_no_mark_even_with_a_list_to_act_on(project):
    for summary in (summary_of(project), with_every_row_open(project)):
        assert marks_in(slide_file(slide_of(summary))) == set()


def test_the_workbook_holds_the_tables_cells_in_its_list_and_nowhere_else(project):
    summary, listed = summary_of(project), {"zqunused", "zqunticked", "number"}
    assert summary.account.listed is None
    past = zipfile.ZipFile(io.BytesIO(make_workbook(summary)))
    assert not any(marks_in(past.read(name)) for name in past.namelist())
    summary = with_every_row_open(project)
    archive = zipfile.ZipFile(io.BytesIO(make_workbook(summary)))
    found = {name: marks for name in archive.namelist() if (marks := marks_in(archive.read(name)))}
    assert found == {"xl/worksheets/sheet2.xml": listed}
    assert marks_in(list_csv(summary.account.listed)) == listed


def test_a_scored_file_gains_nothing_of_the_training_table(project):
    model, raw = project.fit.model, b"x,mail\n1,new\n7,\n"
    rows = read_table(io.BytesIO(raw), like=model)
    added = predict_batch(model, rows).added
    assert marks_in(with_columns(raw, {}, added).write()) == set()


TABLE = [["name", "secret", "n"], ["zqrow", "zqhidden", 777701], ["Ann", "zqhidden", 2]]


def crowded_workbook():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"author": "zqauthor"})
        sheet = book.add_worksheet("Data")
        sheet.write("A1", "zqtitle")
        for line, row in enumerate(TABLE, 2):
            sheet.write_row(line, 0, row)
        sheet.set_column("B:B", None, None, {"hidden": True})
        sheet.write_comment("A5", "zqcomment")
        sheet.set_header("zqheader")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"categories": "=Data!$A$4:$A$5", "values": "=Data!$C$4:$C$5"})
        sheet.insert_chart("F1", chart)
        book.add_worksheet("Salaries").write("A1", "zqsheet")
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("xl/pivotCache/pivotCacheRecords1.xml", '<r><s v="zqpivot"/></r>')
    return file.getvalue()


def as_strict(raw):
    given, file = zipfile.ZipFile(io.BytesIO(raw)), io.BytesIO()
    spaces = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument|drawingml)/2006"
    with zipfile.ZipFile(file, "w") as archive:
        for name in given.namelist():
            strict = re.sub(spaces, rb"http://purl.oclc.org/ooxml/\1", given.read(name))
            archive.writestr(name, strict)
    return file.getvalue()


def crowded_ods():
    def sheet(name, rows, columns=""):
        cell = '<table:table-cell office:value-type="{}" office:{}="{}"/>'.format
        kinds = {str: ("string", "string-value"), int: ("float", "value")}
        lines = ("".join(cell(*kinds[type(v)], v) for v in row) for row in rows)
        body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
        return f'<table:table table:name="{name}">{columns}{body}</table:table>'

    hidden = '<table:table-column table:visibility="collapse"/>'
    sheets = sheet("Cover", [["zqsheet"]], hidden)
    sheets += sheet("Data", [["zqtitle"], *TABLE], f"<table:table-column/>{hidden}")
    return as_ods(sheets)


@pytest.mark.parametrize(
    "raw",
    [crowded_workbook(), as_strict(crowded_workbook()), crowded_ods()],
    ids=["xlsx", "strict", "ods"],
)
def test_a_nodes_rows_are_a_new_workbook_of_one_sheet(raw):
    assert {"zqrow", "zqhidden", "zqsheet", "zqtitle"} <= marks_in(raw)
    download = numbered(raw, np.array([1]), part=["test", "training"])
    assert marks_in(written := download.write()) == set()
    assert {
        each.title: list(each.values) for each in openpyxl.load_workbook(io.BytesIO(written))
    } == {"Data": [("name", "n", "part"), ("Ann", 2, "training")]}
    assert noted(download.notes)["hidden_columns_left_out"] == {"n_columns": 1}


def test_a_nodes_rows_of_a_text_file_come_without_the_lines_around_them():
    raw = b"zqtitle,777701\nzqabove,777702\nname,n\nzqrow,1\n# zqremark\nAnn,2\nTotal,777703\n"
    added = pd.DataFrame({"part": "test"}, index=[1])
    written = with_columns(raw, {"header_line": 3}, added, np.array([1])).write()
    assert written == b"name,n,part\nAnn,2,test\n"


def test_a_nodes_rows_of_a_parquet_file_come_without_the_categories_of_others():
    names = pa.DictionaryArray.from_arrays([1, 2, 0, None], ["Bob", "zqrow", "Ann"], ordered=True)
    nested = pa.ListArray.from_arrays([0, 1, 2, 3, 4], names)
    given = pa.table({"name": names, "all": nested, "k": range(4)}, metadata={"by": "zqmetadata"})
    pq.write_table(given, file := io.BytesIO())
    written = numbered(file.getvalue(), np.array([1, 2, 3])).write()
    assert b"zqrow" in file.getvalue() and b"zqrow" not in written and b"zqmeta" not in written
    back = pq.read_table(io.BytesIO(written))
    assert back.select(given.column_names).to_pydict() == given[1:].to_pydict()
    assert back["name"].type.ordered and back["name"][0].dictionary.to_pylist() == ["Bob", "Ann"]
