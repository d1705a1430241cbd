"""Saved models: those of earlier releases always open, and damaged ones never reach a kernel."""

import json
import warnings
from functools import reduce
from operator import getitem
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtree_core as dt
from dtree_core.export.saved import from_json
from dtree_ui.examples import EXAMPLES

FOLDER = Path(__file__).with_name("saved")
#: Written once, by the release that introduced each format version. Never regenerate them.
FILES = sorted(FOLDER.glob("v*.json"))
ANSWERS = pd.read_csv(FOLDER / "answers.csv", index_col=0)
ROWS = EXAMPLES["titanic"].load().frame.loc[ANSWERS.index]


@pytest.mark.parametrize("name", ANSWERS.columns)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_file_of_each_kind_opens_whole(name, tmp_path):
    model, expected = dt.load_model(FOLDER / f"{name}.json"), ANSWERS[name].tolist()
    assert model.predict(ROWS).tolist() == (
        expected if model.schema.classes else pytest.approx(expected)
    )
    dt.save_model(model, tmp_path / "again.json")
    assert dt.to_rules(dt.load_model(tmp_path / "again.json")) == dt.to_rules(model)


def changed(path, value, file="v1-cart"):
    record = json.loads((FOLDER / f"{file}.json").read_text())
    reduce(getitem, path[:-1], record)[path[-1]] = value
    return json.dumps(record)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILES[0].read_text()[:300], "not whole JSON"),
        (b"\x80\x04pickle", "not whole JSON"),
        ("[" * 100_000, "not whole JSON"),
        ('{"name": "other"}', "not a model saved by"),
        (changed(["version"], 2), "newer than this release"),
        (changed(["model", "nodes", 1, "children"], [0, 1]), "cycle or point out of range"),
        (changed(["model", "nodes", 0, "children"], [1, 999]), "cycle or point out of range"),
        (changed(["model", "nodes", 0, "split", "feature"], 99), "column is out of range"),
        (changed(["model", "nodes", 0, "split", "branch_of"], [0, 5]), "branch is out of range"),
        (changed(["model", "nodes", 0, "split", "blank_shares"], [0, 0]), "do not sum to 1"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(dt.DataError, match=cause):
        from_json(text)


@settings(max_examples=600)
@given(
    st.sampled_from(FILES),
    st.randoms(),
    st.sampled_from([None, -1, 0, 7, 10**30, 0.5, "x", [], {}, True, float("nan")]),
)
def test_any_one_change_is_refused_or_harmless(file, random, value):
    path, part = [], json.loads(file.read_text())
    while isinstance(part, list | dict) and part and (len(path) < 2 or random.random() < 0.9):
        path.append(random.choice(list(part) if isinstance(part, dict) else range(len(part))))
        part = part[path[-1]]
    try:
        model = from_json(changed(path, value, file.stem))
        with warnings.catch_warnings(action="ignore"):
            assert len(model.predict(ROWS)) == len(ROWS)
        assert "predict(row)" in dt.to_python(model) and dt.to_rules(model)
    except dt.DataError:
        pass
