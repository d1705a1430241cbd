"""Text files as other programs write them, and files that are no table."""

import pandas as pd
import pytest

from dtree_core.errors import DataError
from dtree_core.io.write.files import with_columns
from dtree_core.text.notes import warnings_among
from tests.core.io.read.reader import cells, noted, read

QUALTRICS = """Q1,Q2
Do you cycle?,"Your age, in years"
"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"
Yes,34
No,51
"""
ANSWERS = {"Id": [101, 102], "Cycle?": ["Yes", "No"], "Age": [34, 51]}
SIZES = {"size": [1.5, 2.5], "kind": ["a", "b"]}
NAMED = {"column 1": ["d1", "d2"], "temp": [15.6, 17], "wind": [4, 5]}
PEOPLE = {"name": ["Lee, Ann", "Bo"], "age": [34, 45]}


def unnamed(*columns):
    return {f"column {i}": values for i, values in enumerate(columns, 1)}


FORMS = {
    "spaces and a tab": (
        '18.0   8\t"ford torino"\n15.0   6\t"amc rebel sst"\n',
        unnamed([18, 15], [8, 6], ["ford torino", "amc rebel sst"]),
        "separator_guessed",
    ),
    "spaces or tabs": ("size\tkind\n1.5 a\n2.5\tb\n", SIZES, "separator_guessed"),
    "doubled tab": (
        "15.2\t14.8\t1\n14.1\t\t14.1\t1\n13.8\t13.9\t2\n",
        unnamed([15.2, 14.1, 13.8], [14.8, 14.1, 13.9], [1, 1, 2]),
        "repeated_tabs_merged",
    ),
    "doubled tab in the header": (
        "size\t\tkind\n1.5\t\ta\n2.5\tb\n",
        SIZES,
        "repeated_tabs_merged",
    ),
    "R": ('"temp" "wind"\n"d1" 15.6 4\n"d2" 17 5\n', NAMED, "unnamed_column_named"),
    "R with commas": ('"temp","wind"\n"d1",15.6,4\n"d2",17,5\n', NAMED, "unnamed_column_named"),
    "R unquoted": ("temp\twind\nd1\t15.6\t4\nd2\t17\t5\n", NAMED, "row_names_guessed"),
    "survey": (
        "Id,Cycle?,Age\n,Response,Response\n101,Yes,34\n102,No,51\n",
        ANSWERS,
        "extra_headers_skipped",
    ),
    "French survey": (
        "Id,Cycle?,Age\n,Réponse,Réponse\n101,Yes,34\n102,No,51\n",
        ANSWERS,
        "units_skipped",
    ),
    "survey with several answers": (
        "Id,Cycle?,Pets,\n,Response,Cat,Dog\n101,Yes,Cat,\n102,No,,Dog\n",
        {"Id": [101, 102], "Cycle?": ["Yes", "No"], "Pets": ["Cat", None], "Dog": [None, "Dog"]},
        "extra_headers_skipped",
    ),
    "Qualtrics": (QUALTRICS, {"Q1": ["Yes", "No"], "Q2": [34, 51]}, "extra_headers_skipped"),
    "Orange": (
        "size\tkind\ncontinuous\tdiscrete\n\tclass\n1.5\ta\n2.5\tb\n",
        SIZES,
        "extra_headers_skipped",
    ),
    "Orange, one row": (
        "size\tkind\ncontinuous\tdiscrete\n\tclass\n1.5\ta\n",
        {"size": [1.5], "kind": ["a"]},
        "extra_headers_skipped",
    ),
    "Orange in letters": (
        "size\tkind\nc\ta b\n\tclass\n1.5\ta\n2.5\tb\n",
        SIZES,
        "extra_headers_skipped",
    ),
    "Orange without roles": (
        "size\tkind\ncontinuous\tdiscrete\n\t\n1.5\ta\n2.5\tb\n",
        SIZES,
        "extra_headers_skipped",
    ),
    "labels, then units": (
        "h,w\nHeight,Weight\ncm,kg\n170,60\n180,80\n",
        {"h": [170, 180], "w": [60, 80]},
        "units_skipped",
    ),
    "wrapped": ('"name,age"\r\n"""Lee, Ann"",34"\r\n"Bo,45"\r\n', PEOPLE, "lines_unwrapped"),
    "wrapped where needed": ('name,age\n"""Lee, Ann"",34"\nBo,45\n', PEOPLE, "lines_unwrapped"),
    "wrapped French": ('size;kind\n"1,5;a"\n"2,5;b"\n', SIZES, "lines_unwrapped"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read_with_a_note(form):
    text, expected, code = FORMS[form]
    table = read(text)
    assert cells(table) == expected
    assert code in noted(table.reading_notes)


@pytest.mark.parametrize("form", FORMS)
def test_an_added_column_meets_its_rows_in_each_form(form):
    text, expected, _ = FORMS[form]
    added = pd.DataFrame({"new": range(70, 70 + len(read(text).frame))})
    again = cells(read(with_columns(text.encode(), {}, added).write()))
    assert list(again.values()) == [*expected.values(), added["new"].tolist()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\tb\tc\n1\t\t3\n4\t5\t6\n", {"a": [1, 4], "b": [None, 5], "c": [3, 6]}),
        ("1\t\t3\n4\t5\t\n", unnamed([1, 4], [None, 5], [3, None])),
        ("New York\t1\nLa Paz\t2\n", unnamed(["New York", "La Paz"], [1, 2])),
        ("1 234,5\t1\n2 345,5\t2\n", unnamed([1234.5, 2345.5], [1, 2])),
        ("nom;ville\nl'a;L'Isle\nb;d'Or\n", {"nom": ["l'a", "b"], "ville": ["L'Isle", "d'Or"]}),
        ("a,b\nc,d\nm,w\nd,c\n", {"a": [*"cmd"], "b": [*"dwc"]}),
        ('name\n"Lee, Ann"\n"Wu, Bo"\n', {"name": ["Lee, Ann", "Wu, Bo"]}),
        ("id,age\n,34\n2,51\n3,20\n", {"id": [None, 2, 3], "age": [34, 51, 20]}),
    ],
)
def test_tables_that_only_resemble_those_forms(text, expected):
    assert cells(read(text)) == expected


@pytest.mark.parametrize(
    "text", ["a\tb\tc\n1\t\t3\n4\t\t5\t6\n7\t8\t9\n", "name,age\nLee,Ann,34\nWu,Bo,45\n"]
)
def test_an_extra_cell_that_nothing_explains_is_refused(text):
    with pytest.raises(DataError, match="cells separated by"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Access was denied\nPlease sign in\nThen try again\n",
        "Sorry, the export failed.\nYour session ended, so sign in.\nIf it persists, call us.\n",
        "Dear Sir,\n\nThanks for your letter, which came today.\nWe will reply soon.\n\nYours,\n",
        "Error 500\nThe server failed\nCode: 17, retry: no\n",
    ],
)
def test_a_message_or_a_letter_is_never_taken_silently(text):
    try:
        table = read(text)
    except DataError:
        return
    assert "may_not_be_table" in noted(warnings_among(table.reading_notes))


@pytest.mark.parametrize("filler", ["word ", "a; b\n"])
def test_a_long_cell_is_read_and_does_not_hide_the_real_fault(filler):
    cell = filler * 28_000 + "end"
    text = f'a,b\n1,"{cell}"\n2,x\n'
    assert cells(read(text)) == {"a": [1, 2], "b": [cell, "x"]}
    with pytest.raises(DataError, match="has 3 cells"):
        read(text + "3,y,z\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"header_line": 10**30}, "past the end"), ({"encoding": "utf\0-8"}, "no encoding")],
)
def test_absurd_options_get_their_cause(options, cause):
    with pytest.raises(DataError, match=cause):
        read("a,b\n1,2\n", **options)


def arff(types, *rows):
    declared = [f"@attribute {name} {kind}" for name, kind in zip("abc", types, strict=False)]
    return read("\n".join(["@relation r", *declared, "@data", *rows]))


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ('"dd/MM/yyyy"', "01/02/2024"),
        ("MM/dd/yyyy", "02/01/2024"),
        ("yyyyMMdd", "20240201"),
        ("'yy-MM-dd HH:mm'", "'24-02-01 00:00'"),
        ("\"yyyy-dd-MM'T'HH\"", "2024-01-02T00"),
    ],
)
def test_arff_dates_follow_their_own_pattern(pattern, text):
    table = arff(['date "dd.MM.yyyy"', f"date {pattern}"], f"03.04.2024,{text}", "03.04.2024,?")
    assert cells(table) == {
        "a": [pd.Timestamp("2024-04-03")] * 2,
        "b": [pd.Timestamp("2024-02-01"), None],
    }
    assert not warnings_among(table.reading_notes)


@pytest.mark.parametrize("kind", ["{'?', x}", "string"])
def test_a_quoted_question_mark_is_a_category(kind):
    assert cells(arff(["real", kind], "1,'?'", "2,?", '3,"x"'))["b"] == ["?", None, "x"]


@pytest.mark.parametrize(
    "row",
    ["1.5 'x y' 2", "1.5\t'x y'\t\t2", '1.5, "x y" 2', "1.5,x y,2 % checked", "1.5,x y,2,{1}"],
)
def test_arff_rows_in_each_form(row):
    table = arff(["real", "string", "real"], row)
    assert (cells(table), table.notes) == ({"a": [1.5], "b": ["x y"], "c": [2]}, ())


def test_arff_weights_are_announced():
    table = arff(["real", "{x,y}"], "1,x,{2}", "2,y {0.5}", "3,x")
    assert cells(table) == {"a": [1, 2, 3], "b": [*"xyx"]}
    assert noted(warnings_among(table.reading_notes)) == {"row_weights_ignored": {"n_rows": 2}}


@pytest.mark.parametrize(
    "text",
    [
        "| a | b |\n|---|---|\n| 1 | x |\n| 2 | y |\n",
        "| a | b |\n|--:|:--|\n| 1 | x |\n| 2 | y |\n",
        "```csv\na,b\n1,x\n2,y\n```\n",
    ],
)
def test_a_table_pasted_from_markdown(text):
    assert cells(read(text)) == {"a": [1, 2], "b": ["x", "y"]}


def test_a_semicolon_in_one_name_is_no_separator():
    cells = ["**b** [a](http://x.invalid)", "$x$ :red[r] 'q\"", "<img src=//x.invalid>"]
    frame = pd.DataFrame({"<b>n</b> `c`": cells * 9, "x": 0.25, "y &amp; z": cells[::-1] * 9})
    assert read(frame.to_csv(index=False)).frame.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize(
    ("separator", "table"),
    [
        (";", {"a": ["O'Brien", "O'Brien"], "b": ["x, y", "a\\,b"]}),
        (";", {"a": ["x", "y", "C:\\b"], "b": ["z", "James'", "'80s"]}),
        (",", {"a": ["James'", "James'"], "b": ["a\\,b", "a\\,b"]}),
    ],
)
def test_apostrophes_and_backslashes_are_ordinary_characters(separator, table):
    written = pd.DataFrame(table).to_csv(sep=separator, index=False)
    assert cells(read(written, header_line=1)) == table


def test_a_line_that_the_sample_cuts_short_has_no_say_in_the_separator():
    lines = [" ".join(f"c{i}" for i in range(90)), *[" ".join(["12.25"] * 90)] * 90]
    assert read("\n".join(lines)).frame.shape == (90, 90)
