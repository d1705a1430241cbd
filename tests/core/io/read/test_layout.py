import gzip

import pytest

from dtree_core.errors import DataError
from dtree_core.io.read import read_table
from tests.core.io.read.reader import cells, noted, read

CLEAN = "name,age,pay\nZoé,34,1.5\nBob,45,2.25\nCy,29,3\n"
TABLE = {"name": ["Zoé", "Bob", "Cy"], "age": [34, 45, 29], "pay": [1.5, 2.25, 3]}
FRENCH = CLEAN.replace(",", ";").replace(".", ",")

FORMS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "cp1252": FRENCH.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "sep line": "sep=;\r\n" + FRENCH,
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "    "),
    "spaces and decimal commas": FRENCH.replace(";", "  "),
    "padded quotes": CLEAN.replace(",", ", ").replace("34", '"34"'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": CLEAN.replace("\n", ",\n").replace("pay,", "pay"),
    "empty first column": "," + CLEAN.replace("\n", "\n,", 3),
    "empty rows": CLEAN.replace("Bob", "\n,,\nBob") + "\n\n",
    "titles": "Staff list\nExported:,today\n\n" + CLEAN,
    "title on two lines": '"Staff\nlist",,\n' + CLEAN,
    "comments": "# made by hand, in May, twice\n" + CLEAN,
    "units": CLEAN.replace("pay\n", "pay\n,years,EUR\n"),
    "dashes for units": CLEAN.replace("pay\n", "pay\n,-,-\n"),
    "repeated header": CLEAN.replace("Cy", "name,age,pay\nCy"),
    "totals": CLEAN + "Total,108,6.75\n",
    "footer": CLEAN + "\nExported by the staff office\n",
    "padded footer": CLEAN + ",,\nExported by the staff office,,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(form):
    assert cells(read(FORMS[form])) == TABLE


@pytest.mark.parametrize(
    ("form", "code"),
    [
        ("titles", "titles_skipped"),
        ("comments", "titles_skipped"),
        ("units", "units_skipped"),
        ("repeated header", "repeated_headers_skipped"),
        ("totals", "footer_skipped"),
        ("footer", "remarks_skipped"),
        ("empty rows", "empty_rows_skipped"),
    ],
)
def test_skipped_lines_are_announced(form, code):
    assert code in noted(read(FORMS[form]).reading_notes)


def test_a_clean_file_has_no_note():
    assert read(CLEAN).notes == ()


def test_one_french_row():
    table = read("âge;salaire;embauché\n25;1234,5;oui".encode("cp1252"))
    assert cells(table) == {"âge": [25], "salaire": [1234.5], "embauché": ["oui"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("town\nNew York\nLa Paz", {"town": ["New York", "La Paz"]}),
        ("pay\n1,5\n2,25\n3", {"pay": [1.5, 2.25, 3]}),
        ("pay\n1,5\n2,25\n3,5", {"pay": [1.5, 2.25, 3.5]}),
        ("a,b\nx,y\nz,w", {"a": ["x", "z"], "b": ["y", "w"]}),
        ("1,x\n2,y", {"column 1": [1, 2], "column 2": ["x", "y"]}),
        ("land,2022,2023\nFR,1,2", {"land": ["FR"], "2022": [1], "2023": [2]}),
        ("0,1,2\n5,6,7", {"0": [5], "1": [6], "2": [7]}),
        (",a\n0,x\n1,y", {"column 1": [0, 1], "a": ["x", "y"]}),
        ('"a" "b"\n"1" 5 "x"\n"2" 6 "y"', {"column 1": [1, 2], "a": [5, 6], "b": ["x", "y"]}),
        ("a,a,a (2)\n1,2,3", {"a": [1], "a (3)": [2], "a (2)": [3]}),
        ('a,b\n1,5" nail\n2,x', {"a": [1, 2], "b": ['5" nail', "x"]}),
        ('a,b\n1,"x\ny"\n2,z', {"a": [1, 2], "b": ["x\ny", "z"]}),
        ("a,b,c\n1,x\n2,y,z\n3,w", {"a": [1, 2, 3], "b": ["x", "y", "w"], "c": [None, "z", None]}),
        (
            "a,b,c\n1,,\n2,,\n3,x,y",
            {"a": [1, 2, 3], "b": [None, None, "x"], "c": [None, None, "y"]},
        ),
        ("a,b,c\nx,,\ny,p,q\nz,r,s", {"a": [*"xyz"], "b": [None, *"pr"], "c": [None, *"qs"]}),
        ("a,b,c\n1,2,3\n4,5,\n", {"a": [1, 4], "b": [2, 5], "c": [3, None]}),
    ],
)
def test_small_awkward_tables(text, expected):
    assert cells(read(text)) == expected


def test_the_user_overrides_each_guess():
    assert list(read("a,b\n1,2", header_line=0).frame["column 1"]) == ["a", "1"]
    assert cells(read("x,y\n7,8\n1,2", header_line=2)) == {"7": [1], "8": [2]}
    assert cells(read("a:b\n1:2", separator=":")) == {"a": [1], "b": [2]}
    assert list(read("имя,b\nx,2".encode("cp1251"), encoding="cp1251").frame) == ["имя", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (",,\n,,\n", "empty"),
        ("name,age\n", "no rows"),
        (bytes(range(256)) * 4, "not text"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
        (CLEAN.replace("Bob", "B\0b"), "not text"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"\xd0\xcf\x11\xe0 broken", "damaged"),
        (CLEAN.replace("Bob", "Bob,Jr"), "Line 3 has 4 cells"),
        (CLEAN + "Di,3", "Line 5 has 2 cells"),
        (CLEAN + "Di", "Line 5 has 1 cell "),
        (CLEAN + "Di,3,4\n" * 500 + "Ed,1,2,3", "Line 505 has 4 cells"),
        (CLEAN.replace("2.25", '"2.25'), "Line 3 opens a quote"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_files_get_their_cause(content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "ascii"}, "Line 2 is not text in ascii"),
        ({"separator": "::"}, "separator"),
        ({"decimal": ";"}, "decimal mark"),
        ({"header_line": 9}, "Line 9"),
        ({"kinds": {"nope": "date"}}, "no column 'nope'"),
        ({"kinds": {"age": "colour"}}, "not a kind"),
    ],
)
def test_bad_options_get_their_cause(options, cause):
    with pytest.raises(DataError, match=cause):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("variable", "limit", "unit"),
    [("DTREE_MAX_MB", 0, "MB"), ("DTREE_MAX_ROWS", 2, "rows"), ("DTREE_MAX_COLUMNS", 2, "columns")],
)
def test_a_refusal_names_the_limit(monkeypatch, variable, limit, unit):
    monkeypatch.setenv(variable, str(limit))
    with pytest.raises(DataError, match=f"limit of {limit} {unit}"):
        read(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n" + "1,2,3\n" * 10,
        "a;b;c\r" + "1;2;3\r" * 10,
        "a b c\n" + "1 2 3\n" * 10,
        "a,b,c\n" + '1,"two\nlines",3\n' * 10,
        "@relation r\n@attribute a real\n@attribute b real\n@attribute c real\n@data\n"
        + "1,2,3\n" * 10,
    ],
    ids=["commas", "returns", "spaces", "quoted", "arff"],
)
def test_the_limit_on_cells_is_exact_and_comes_before_loading(monkeypatch, text):
    monkeypatch.setenv("DTREE_MAX_CELLS", "30")
    assert read(text).frame.shape == (10, 3)
    monkeypatch.setenv("DTREE_MAX_CELLS", "29")
    with pytest.raises(DataError, match="limit of 29 cells"):
        read(text)
    monkeypatch.setenv("DTREE_MAX_CELLS", "20")
    monkeypatch.setattr("dtree_core.io.read.formats.delimited._regular_columns", None)
    monkeypatch.setattr("dtree_core.io.read.formats.arff._rows", None)
    with pytest.raises(DataError, match="limit of 20 cells"):
        read(text)


def test_paths(tmp_path):
    (tmp_path / "a.csv").write_bytes(CLEAN.encode())
    assert cells(read_table(tmp_path / "a.csv")) == TABLE
    with pytest.raises(DataError, match="Cannot open"):
        read_table(str(tmp_path / "b.csv"))
