"""SPSS, Stata and SAS files: labels, declared blanks, dates and limits."""

import gzip
import io
import struct
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dtree_core import CARTClassifier, DataError, read_table
from tests.core.io.read.reader import cells, noted, read

FORMS = ["sav", "zsav", "uncounted sav", "por", "dta", "xport"]


@pytest.fixture
def saved(tmp_path):
    def save(form, columns, **options):
        write = getattr(pyreadstat, "write_sav" if form.endswith("sav") else f"write_{form}")
        packing = {"zsav": {"compress": True}, "uncounted sav": {"row_compress": True}}
        write(pd.DataFrame(columns), tmp_path / "table", **options, **packing.get(form, {}))
        raw = bytearray((tmp_path / "table").read_bytes())
        if form == "uncounted sav":
            struct.pack_into("<i", raw, 80, -1)
        return bytes(raw)

    return save


def stata(columns, **options):
    pd.DataFrame(columns).to_stata(file := io.BytesIO(), write_index=False, **options)
    return file.getvalue()


@pytest.mark.parametrize("form", FORMS)
def test_numbers_texts_and_dates(saved, form):
    days = [date(2024, 2, 1), None, date(1950, 12, 25)]
    moments = pd.to_datetime(["2024-02-01 10:30:15", "1959-01-01 23:00:00", None])
    raw = saved(form, {"X": [1.125, None, -3], "T": ["a", "b", ""], "D": days, "M": moments})
    assert cells(read(gzip.compress(raw))) == {
        "X": [1.125, None, -3],
        "T": ["a", "b", None],
        "D": [pd.Timestamp(days[0]), None, pd.Timestamp(days[2])],
        "M": [moments[0], moments[1], None],
    }


@pytest.mark.parametrize(
    ("form", "shown", "count", "day"),
    [
        ("dta", "%tdDD/NN/CCYY", 366, "1961-01-01"),
        ("dta", "%tm", -1, "1959-12-01"),
        ("dta", "%tq", 5, "1961-04-01"),
        ("dta", "%tw", 53, "1961-01-08"),
        ("xport", "MONYY7.", 31, "1960-02-01"),
        ("sav", "MOYR8", 18 * 86_400, "1582-11-01"),
    ],
)
def test_every_display_of_a_date_is_a_date(saved, form, shown, count, day):
    raw = saved(form, {"D": [float(count)]}, variable_format={"D": shown})
    assert cells(read(raw))["D"] == [pd.Timestamp(day)]


def test_labels_are_categories_and_declared_values_are_blank(saved):
    raw = saved(
        "sav",
        {
            "view": [3, 1, 9, 2],
            "car": [1, 2, 3, 4],
            "sex": ["f", "m", "x", "f"],
            "pay": [10, 998, 20, 999],
        },
        variable_value_labels={
            "view": {1: "Low", 2: "Fair", 3: "High", 9: "Refused"},
            "car": {1: "N/A", 2: "Other", 3: "Other"},
            "sex": {"f": "Woman", "m": "Man"},
        },
        missing_ranges={"view": [9], "sex": ["x"], "pay": [{"lo": 990, "hi": 999}]},
        variable_measure={"view": "ordinal", "car": "nominal"},
    )
    table = read(raw)
    assert cells(table) == {
        "view": ["High", "Low", None, "Fair"],
        "car": ["N/A", "Other (2)", "Other (3)", "4"],
        "sex": ["Woman", "Man", None, "Woman"],
        "pay": [10, None, 20, None],
    }
    assert table.frame["view"].cat.codes.tolist() == [2, 0, -1, 1]
    assert noted(table.reading_notes) == {
        "value_labels_used": {"columns": ("view", "car", "sex")},
        "declared_missing_blanked": {"columns": ("view", "sex", "pay")},
    }
    assert cells(read(raw, kinds={"view": "numeric"}))["view"] == [3, 1, None, 2]


def test_a_quantity_with_a_few_labels_stays_numbers_in_training_and_in_new_rows(saved):
    labels = {"variable_value_labels": {"age": {90: "90 or more"}}}
    raw = saved("sav", {"age": [20, 30, 80, 90], "y": list("AABB")}, **labels)
    table = read(raw)
    assert cells(table)["age"] == [20, 30, 80, 90]
    assert noted(table.reading_notes)["value_labels_unused"]["labels"] == (("90", "90 or more"),)
    assert cells(read(raw, kinds={"age": "nominal"}))["age"] == ["20", "30", "80", "90 or more"]
    model = CARTClassifier().fit(table.frame[["age"]], table.frame["y"])
    new = read_table(io.BytesIO(saved("sav", {"age": [90]}, **labels)), like=model)
    assert new.frame["age"].tolist() == [90]


@pytest.mark.parametrize("version", [114, 117, 118])
def test_a_stata_file_from_another_writer(version):
    columns = {"size": pd.Categorical(["é", None, "L"]), "x": np.float32([0.1, 2, np.nan])}
    columns["n"] = np.int8([1, 2, 3])
    expected = {"size": ["é", None, "L"], "x": [0.1, 2, None], "n": [1, 2, 3]}
    assert cells(read(stata(columns, version=version))) == expected


def test_statas_lettered_blanks():
    point_a = struct.pack("<Q", 0x7FE0_0100_0000_0000)
    raw = stata({"x": [1.5, 7.25, 2], "n": [1, 2, 3]}).replace(struct.pack("<d", 7.25), point_a)
    assert cells(read(raw))["x"] == [1.5, None, 2]


def test_a_transport_file_in_a_western_encoding(saved):
    table = read(saved("xport", {"T": ["caf#", "tea"], "N": [1, 2]}).replace(b"caf#", b"caf\xe9"))
    assert cells(table)["T"] == ["café", "tea"]
    assert "encoding_guessed" in noted(table.reading_notes)


@pytest.mark.parametrize("form", ["sav", "zsav", "por", "dta"])
def test_a_file_cut_short(saved, form):
    raw = saved(form, {"X": np.arange(500) / 7})
    with pytest.raises(DataError, match="damaged or cut short"):
        read(raw[: len(raw) * 2 // 3])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("variable", "enough", "too_few"),
    [("ROWS", 320, 290), ("COLUMNS", 4, 3), ("CELLS", 1280, 1160)],
)
def test_the_limits_hold(saved, monkeypatch, form, variable, enough, too_few):
    raw = saved(form, {name: np.arange(300.0) for name in "ABCD"})
    monkeypatch.setenv(f"DTREE_MAX_{variable}", str(enough))
    assert read(raw).frame.shape == (300, 4)
    monkeypatch.setenv(f"DTREE_MAX_{variable}", str(too_few))
    monkeypatch.setattr("dtree_core.io.read.formats.statistical._column", None)
    with pytest.raises(DataError, match=f"limit of {too_few:,} "):
        read(raw)


def test_a_wide_file_that_does_not_state_its_rows_is_read_whole(saved):
    columns = {f"C{i}": [i, -i] for i in range(203)}
    assert cells(read(saved("xport", columns))) == columns


def test_compressed_rows_count_at_their_full_size(saved, monkeypatch):
    monkeypatch.setenv("DTREE_MAX_UNPACKED_MB", "1")
    raw = saved("zsav", {"t": ["x" * 200] * 6000})
    stating_one_row = raw[:80] + struct.pack("<i", 1) + raw[84:]
    for each in (raw, stating_one_row, saved("uncounted sav", {"t": ["x" * 200] + ["y"] * 6000})):
        with pytest.raises(DataError, match="1 MB once unpacked"):
            read(each)


@pytest.mark.parametrize("version", [117, 118, 119])
@pytest.mark.parametrize("byteorder", ["<", ">"])
def test_a_long_text_counts_once_for_each_cell(monkeypatch, version, byteorder):
    if byteorder == ">" and pd.__version__.startswith("2."):
        pytest.skip("pandas 2 writes a damaged file when its long texts are big-endian")
    monkeypatch.setenv("DTREE_MAX_UNPACKED_MB", "1")

    def file(n_long):
        texts = ["short"] * 100 + ["x" * 100_000] * n_long
        return stata({"n": range(len(texts)), "t": texts}, version=version, byteorder=byteorder)

    assert len(read(file(10)).frame) == 110
    with pytest.raises(DataError, match="1 MB once unpacked"):
        read(file(11))
