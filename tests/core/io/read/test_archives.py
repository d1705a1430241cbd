"""Tables in gzip and zip files, and the formats that are only named."""

import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import struct
import tarfile
import zipfile
import zlib

import pandas as pd
import pytest

from dtree_core import CARTClassifier, DataError, read_table
from dtree_core.project.tables import Source
from tests.core.io.read.reader import FILES, cells, noted, read, with_part, zipped
from tests.core.io.read.test_workbooks import PEOPLE, ROWS, workbook

FRENCH = "prix;ok\n1,5;é\n2,5;b\n".encode("cp1252")


@pytest.mark.parametrize(
    "raw",
    [FRENCH, pd.DataFrame({"a": [1, 2]}).to_parquet(), (FILES / "people.ods").read_bytes()],
    ids=["text", "parquet", "workbook"],
)
def test_a_packed_table_reads_as_it_does_unpacked(raw):
    clutter = {"d/": b"", "__MACOSX/d/._t": b"\0" * 99_999, "d/.DS_Store": b"\0", "README": b"Hi"}
    plain = read(raw)
    for packed in (gzip.compress(raw), zipped(clutter | {"d/t": raw, "d/codebook.pdf": b"%PDF-"})):
        table = read(packed)
        assert (cells(table), table.notes, table.sheets) == (
            cells(plain),
            plain.notes,
            plain.sheets,
        )


def test_gzip_files_joined_end_to_end_are_one_table():
    assert cells(read(gzip.compress(b"a,b\n1,2\n") + gzip.compress(b"3,4\n")))["a"] == [1, 3]


def test_the_largest_table_is_read_unless_another_is_chosen():
    raw = zipped({"test.csv": b"a,b\n1,2\n", "train.csv": b"a,b\n3,4\n5,6\n"})
    table = read(raw)
    assert (cells(table)["a"], table.sheets) == ([3, 5], ("test.csv", "train.csv"))
    assert noted(table.reading_notes)["member_guessed"]["examples"] == ("test.csv",)
    chosen = read(raw, sheet="test.csv")
    assert (cells(chosen)["a"], chosen.notes) == ([1], ())
    assert (Source("t.zip", raw).sheets, Source("t.zip", raw).has_members) == (table.sheets, True)
    with pytest.raises(DataError, match="no table 'other'"):
        read(raw, sheet="other")


def test_the_sheets_of_a_packed_workbook_can_be_chosen():
    book = workbook(First=[["a", "b"], [1, 2]], People=ROWS)
    assert cells(read(zipped({"b.xlsx": book}), sheet="People")) == PEOPLE
    assert Source("b.gz", gzip.compress(book)).sheets == ("First", "People")
    raw = zipped({"d/b.xlsx": book, "t.csv": FRENCH})
    assert read(raw).sheets == ("d/b.xlsx", "t.csv", "d/b.xlsx/First", "d/b.xlsx/People")
    assert cells(read(raw, sheet="d/b.xlsx/People")) == PEOPLE


def test_zipped_rows_to_predict_take_the_decimal_mark_of_training():
    frame = read("pay;ok\n1,5;A\n2,5;A\n8,5;B\n9,5;B\n").frame
    model = CARTClassifier().fit(frame[["pay"]], frame["ok"])
    raw = zipped({"new.csv": b'id,pay\na,"1,500"\n', "old.csv": b"a\n"})
    assert read_table(io.BytesIO(raw), like=model).frame["pay"].tolist() == [1.5]


def test_the_limit_on_unpacked_size_is_exact(monkeypatch):
    monkeypatch.setenv("DTREE_MAX_UNPACKED_MB", "1")
    text = b"name,y\n" + (b"x" * 1021 + b",1\n") * 1023
    text += b"x" * (2**20 - len(text) - 3) + b",1\n"
    for pack in (gzip.compress, lambda raw: zipped({"t.csv": raw})):
        assert len(read(pack(text)).frame) == 1024
        with pytest.raises(DataError, match="1 MB once unpacked"):
            read(pack(text + b"\n"))


@pytest.mark.parametrize("is_workbook", [False, True])
def test_a_part_that_is_larger_than_it_states_is_refused(is_workbook):
    """Even with the checksum of the bytes that it admits to."""
    text = b"a,b\n" + b"1,2\n" * 1000
    book = with_part(workbook(Data=ROWS), "xl/sharedStrings2.xml", lambda _: text)
    raw = bytearray(book if is_workbook else zipped({"t.csv": text}))
    entry = raw.rfind(b"PK\1\2")
    struct.pack_into("<I", raw, entry + 16, zlib.crc32(text[:12]))
    struct.pack_into("<I", raw, entry + 24, 12)
    with pytest.raises(DataError, match="damaged"):
        read(bytes(raw))


def _with_password():
    raw = bytearray(zipped({"t.csv": FRENCH}))
    raw[raw.rfind(b"PK\1\2") + 8] |= 1
    return bytes(raw)


def _tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"))
    return file.getvalue()


def _sqlite():
    database = sqlite3.connect(":memory:")
    database.execute("create table t (a)")
    return database.serialize()


REFUSED = {
    "zip file is empty": zipped({}),
    "archive is empty": gzip.compress(b""),
    "zip file or workbook is damaged": zipped({"t.csv": FRENCH})[:-30],
    "another archive": zipped({"t.zip": zipped({"t.csv": FRENCH})}),
    "'a.pdf' and 'b.png', and no table": zipped({"a.pdf": b"a", "b.png": b"b"}),
    "password": _with_password(),
    "other than Deflate": zipped({"t.csv": FRENCH}, zipfile.ZIP_BZIP2),
}
NO_TABLES = {
    "PDF": zipped({"a.pdf": b"%PDF-1.7\n\xe2\xe3\0"}),
    "Word": zipped({"[Content_Types].xml": b"<a/>", "word/document.xml": b"<a/>"}),
    "OpenDocument text": zipped(
        {"mimetype": b"application/vnd.oasis.opendocument.text", "META-INF/manifest.xml": b"<a/>"},
        zipfile.ZIP_STORED,
    ),
    "PNG": b"\x89PNG\r\n\x1a\n\0\0",
    "JSON": b"[[1, 2],\n[3, 4]]",
    "HTML": b"\xef\xbb\xbf\n<!DOCTYPE html><table>",
    "SQLite": _sqlite(),
    "R": gzip.compress(b"X\n\0\0\0\3\0\4"),
    "Feather": (pd.DataFrame({"a": [1]}).to_feather(file := io.BytesIO()) or file).getvalue(),
    "pickle": pickle.dumps([1]),
    "bzip2": bz2.compress(FRENCH),
    "xz": lzma.compress(FRENCH),
    "tar": gzip.compress(_tar()),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_named(cause):
    with pytest.raises(DataError, match=cause):
        read(REFUSED[cause])
    assert Source("t", REFUSED[cause]).sheets == ()


@pytest.mark.parametrize("form", NO_TABLES)
def test_another_format_is_refused_with_the_remedy(form):
    with pytest.raises(DataError, match="CSV"):
        read(NO_TABLES[form])
    assert Source("t", NO_TABLES[form]).sheets == ()


@pytest.mark.parametrize("name", ["BMI", "BZh", "RIFF", "X", "Obj", "MATLAB", "[id]", "$FL2", "€"])
def test_a_column_name_is_not_taken_for_a_signature(name):
    assert cells(read(f"{name},y\n1,2\n3,4\n".encode("cp1252")))["y"] == [2, 4]
