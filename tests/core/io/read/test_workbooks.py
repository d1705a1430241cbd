import io
from datetime import date

import openpyxl
import pandas as pd
import pytest

from dtree_core.errors import DataError
from dtree_core.io.read import read_table
from tests.core.io.read.reader import FILES, cells, noted, ods_with_far_cell, read, with_part

ROWS = [
    ["name", "joined", "rate", "member"],
    ["Zoé", date(2024, 2, 1), 1.234, "yes"],
    ["Bob", date(2023, 12, 25), 20, "no"],
]
PEOPLE = {
    "name": ["Zoé", "Bob"],
    "joined": [pd.Timestamp("2024-02-01"), pd.Timestamp("2023-12-25")],
    "rate": [1.234, 20],
    "member": ["yes", "no"],
}


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(sheet)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name", ["people.xls", "people.ods"])
def test_other_workbook_formats(name):
    table = read_table(FILES / name)
    assert (cells(table), table.notes, table.sheets) == (PEOPLE, (), ("People",))


def test_a_table_away_from_the_corner():
    table = read(workbook(Data=[[], ["Staff"], [], *([None, *row] for row in ROWS)]))
    assert cells(table) == PEOPLE
    assert noted(table.reading_notes)["titles_skipped"]["first_lines"] == (2,)


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen():
    raw = workbook(Cover=[["Read me"]], Empty=[], Data=ROWS, More=[["a", "b"], [1, 2]])
    table = read(raw)
    assert cells(table) == PEOPLE
    assert noted(table.reading_notes)["sheet_guessed"]["sheet"] == "Data"
    assert cells(read(raw, sheet="More")) == {"a": [1], "b": [2]}
    with pytest.raises(DataError, match="empty"):
        read(raw, sheet="Empty")
    with pytest.raises(DataError, match="no sheet 'Nope'"):
        read(raw, sheet="Nope")


def test_true_numbers_keep_their_value_beside_french_text():
    raw = workbook(Data=[["a", "b"], [1.234, "2,5"], ["3,5", "1,5"]])
    assert cells(read(raw)) == {"a": [1.234, 3.5], "b": [2.5, 1.5]}


def test_true_numbers_keep_their_digits_among_categories():
    raw = workbook(Data=[["a", "b"], [1.234, 1], ["low", 2], ["high", 3]])
    assert cells(read(raw))["a"] == ["1.234", "low", "high"]


def test_merged_cells_fill_their_rows():
    raw = workbook(lambda sheet: sheet.merge_cells("D2:D3"), Data=ROWS)
    assert cells(read(raw))["member"] == ["yes", "yes"]


def test_merged_cells_and_errors_in_an_ods_sheet():
    def text(value, more=""):
        return (
            f'<table:table-cell office:value-type="string" {more}><text:p>{value}</text:p>'
            "</table:table-cell>"
        )

    error = (
        'xmlns:c="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0" '
        'c:value-type="error" office:string-value=""'
    )
    rows = [
        text("a") + text("b") + text("team"),
        text("x", 'table:number-columns-repeated="2"')
        + text("red", 'table:number-rows-spanned="2"'),
        text("y") + text("#DIV/0!", error) + "<table:covered-table-cell/>",
        text("z") + text("w") + "<table:table-cell/>",
    ]
    sheet = (
        '</table:table><table:table table:name="Teams">'
        '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
        + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        + "</table:table>"
    )
    raw = with_part(
        (FILES / "people.ods").read_bytes(),
        "content.xml",
        lambda xml: xml.replace(b"</table:table>", sheet.encode()),
    )
    table = read(raw, sheet="Teams")
    assert (cells(table)["team"], cells(table)["b"]) == (["red", "red", None], ["x", None, "w"])
    assert noted(table.reading_notes)["error_values_blanked"]["examples"] == ("#DIV/0!",)
    first = read(raw, sheet="People")
    assert (cells(first), first.notes) == (PEOPLE, ())


@pytest.mark.parametrize("formula", [b"", b"<f>1/0</f>", b'<f t="shared" si="0"/>'])
def test_error_values_are_blank_and_announced(formula):
    raw = with_part(
        workbook(Data=[["a", "b"], [1, "#DIV/0!"], [2, 5], [3, "#DIV/0!"]]),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(b"<v>#", formula + b"<v>#"),
    )
    table = read(raw)
    assert cells(table)["b"] == [None, 5, None]
    said = noted(table.reading_notes)["error_values_blanked"]
    assert (said["n_cells"], said["examples"]) == (2, ("#DIV/0!",))


def test_formulas_without_a_result_are_announced():
    table = read(workbook(Data=[*ROWS, ["Cy", None, "=C2*2", "no"]]))
    assert "formulas_without_results" in noted(table.reading_notes)


def test_a_far_stray_cell_is_refused_before_loading():
    with pytest.raises(DataError, match="A1 to Z1048576"):
        read(workbook(lambda sheet: sheet.cell(1_048_576, 26, "x"), Data=ROWS))


def test_a_workbook_cut_short():
    with pytest.raises(DataError, match="damaged"):
        read(workbook(Data=ROWS)[:2000])


@pytest.fixture
def no_loading(monkeypatch):
    monkeypatch.setattr("dtree_core.io.read.formats.workbook.CalamineWorkbook", None)


@pytest.mark.parametrize("name", ["people.xls", "people.ods"])
def test_other_formats_are_measured_exactly_and_before_loading(name, monkeypatch, request):
    monkeypatch.setenv("DTREE_MAX_CELLS", "12")
    assert cells(read_table(FILES / name)) == PEOPLE
    request.getfixturevalue("no_loading")
    monkeypatch.setenv("DTREE_MAX_CELLS", "11")
    with pytest.raises(DataError, match="limit of 11 cells"):
        read_table(FILES / name)


def test_a_far_cell_in_an_ods_sheet_is_refused_before_loading(no_loading):
    with pytest.raises(DataError, match="farthest cell, is over the limit"):
        read(ods_with_far_cell())


def test_the_empty_cells_that_pad_an_ods_sheet_do_not_count():
    assert cells(read(ods_with_far_cell(b"<table:table-cell/>"))) == PEOPLE


def test_a_binary_workbook_is_named():
    with pytest.raises(DataError, match="xlsb"):
        read(with_part(workbook(Data=ROWS), "xl/workbook.bin", lambda _: b""))
