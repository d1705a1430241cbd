"""The reader, `predict`, the exported Python and the CSV download agree on what is a number."""

import io
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dtree_core import CARTRegressor, MARSRegressor, to_python
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.io.write.spreadsheet import to_csv
from tests.core.io.read.reader import column, read

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PIECES = [*"0125.,,. '-+()%$€e−５\u00a0\t_", "000", "234", "10", "EUR", "inf", "nan"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(max_size=4)


@cache
def line(decimal):
    """A model whose answer shows the number that it was given, and its exported `predict`."""
    rows = "".join(f"{i}{decimal}5;{i}{decimal}5\n" for i in range(40))
    frame = read("x;y\n" + rows).frame
    model = MARSRegressor().fit(frame[["x"]], frame["y"]).model_
    exec(to_python(model), namespace := {})
    return model, namespace["predict"]


@pytest.mark.slow
@pytest.mark.parametrize("decimal", ".,")
@settings(max_examples=200, derandomize=True, deadline=None)
@given(text=TEXTS)
@example(text="10 20")
@example(text="$5€")
@example(text="３４.５")
@example(text="1e999")
@example(text="$(1,234)")
def test_exported_python_reads_any_text_as_predict_does(decimal, text):
    model, exported = line(decimal)
    assert exported({"x": text}) == pytest.approx(model.predict(pd.DataFrame({"x": [text]}))[0])


@pytest.mark.parametrize(("decimal", "ambiguous"), [(".", 1.234), (",", 1234)])
def test_only_texts_are_parsed(decimal, ambiguous):
    model, exported = line(decimal)
    values = ["1.234", 1.234, "10 20", None]
    expected = pytest.approx([ambiguous, 1.234, 20, 20])  # A blank is filled with the median.
    assert model.predict(pd.DataFrame({"x": values})).tolist() == expected
    assert [exported({"x": value}) for value in values] == expected


def test_exported_python_runs_with_the_standard_library_alone(tmp_path):
    model = CARTRegressor().fit(pd.DataFrame({"x": [1, 2000]}), [3, 7]).model_
    script = tmp_path / "model.py"
    script.write_text(to_python(model) + "print(predict({'x': '1 999,5 €'}))", "utf-8")
    assert subprocess.check_output([sys.executable, "-I", "-S", script]).strip() == b"7.0"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(text=st.text("019.-+eE_x ", min_size=1, max_size=6))
def test_the_readers_fast_path_agrees_with_the_parser(text):
    values, _ = column(*["1.5"] * 60, text, kinds={"x": "numeric"})
    number = parse_number(text)
    assert values[-1] == (number.value(".") if number else None)


def test_a_download_escapes_all_but_the_numbers_that_cannot_name_a_cell():
    numbers, others = ["-1.25", "-1.250", "+5 %", "-£5", "+33 6 12"], ["-EUR5", "-A$5", "-1.5+A1"]
    written = to_csv(pd.DataFrame({"x": [*numbers, *others, np.nan], "y": 1}))
    back = pd.read_csv(io.BytesIO(written), keep_default_na=False)["x"].tolist()
    assert back == [*numbers, *(f"'{text}" for text in others), ""]
