"""Saved models: those of earlier releases always open, and damaged ones never reach a kernel."""

import io
import json
import re
import subprocess
import sys
from dataclasses import asdict, replace
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtree_core as dt
from dtree_core.estimators.base import encode_for
from dtree_core.models import editing
from dtree_core.models.ensemble import trees_of
from dtree_core.models.saved import from_json, to_json
from dtree_core.pruning.redundant_splits import merge_same_answers
from dtree_ui.examples import EXAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FOLDER = Path(__file__).with_name("saved")
#: Written once, by the release that introduced each format version. Never regenerate them.
FILES = sorted(FOLDER.glob("v1-*.json"))
ANSWERS = pd.read_csv(FOLDER / "answers.csv", index_col=0)
TITANIC = EXAMPLES["titanic"].load().frame.loc[ANSWERS.index]
#: Rows with a column of each kind, and what the "mixed" files answer for them.
MIXED = pd.read_csv(FOLDER / "mixed-answers.csv", parse_dates=["start"])


def rows_and_answers(file):
    return (MIXED, MIXED[file.stem]) if file.stem in MIXED else (TITANIC, ANSWERS[file.stem])


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_file_of_each_kind_opens_whole(file, tmp_path):
    model, (rows, answers) = dt.load_model(file), rows_and_answers(file)
    expected = answers.tolist()
    assert model.predict(rows).tolist() == (
        expected if model.schema.classes else pytest.approx(expected)
    )
    dt.save_model(model, tmp_path / "again.json")
    assert (dt.load_model(tmp_path / "again.json").predict(rows) == model.predict(rows)).all()
    again = to_json(model)
    without_sizes = re.sub(r',"(typical|target)_size":[^,}]+', "", again)  # The upgrade adds them.
    assert json.loads(without_sizes) == json.loads(file.read_bytes()) | {"version": 3}
    assert to_json(from_json(again)) == again


def test_a_file_of_version_2_opens_whole():
    file = FOLDER / "v2-times.json"
    model, rows = dt.load_model(file), pd.DataFrame({"at": ["08:59", "17:01"]})
    assert model.predict(rows).tolist() == ["early", "late"]
    assert json.loads(to_json(model)) == json.loads(file.read_bytes()) | {"version": 3}


def test_a_file_of_version_3_opens_whole_and_prepares_raw_rows():
    """It answers yes where debt / income is over 0.5, or else the rate is over 20%."""
    file = FOLDER / "v3-steps.json"
    model = dt.load_model(file)
    rows = pd.DataFrame({"debt": [1, 9, 1], "income": 10, "rate": ["6%", "6%", "45%"]})
    assert model.predict(rows).tolist() == ["no", "yes", "yes"]
    assert [type(step).__name__ for step in model.schema.steps] == [
        "KeepRows", "BlankValues", "AddColumn", "MergeCategories", "AddColumn", "RenameColumn",
    ]  # fmt: skip
    assert json.loads(to_json(model)) == json.loads(file.read_bytes())


@pytest.mark.parametrize("estimator", [dt.C45Classifier(), dt.C50Classifier(rules=True)])
def test_an_earlier_cut_on_a_float32_value_still_sends_it_left(estimator):
    X, y = np.float32([[0.1], [0.7], [2], [3]] * 5), [*"AABB"] * 5
    saved = to_json(estimator.fit(X.astype(np.float64), y)).replace('"version":3', '"version":2')
    assert "0.699999988" in saved
    assert from_json(saved).predict(X).tolist() == y


def test_a_changed_header_is_kept():
    frame = dt.read_table(io.BytesIO(b"pay ,ok\n1,a\n2,b\n")).frame
    saved = to_json(dt.CARTClassifier().fit(frame[["pay"]], frame["ok"]).model_)
    assert from_json(saved).schema.features[0].reading.headers == ("pay ", "pay")


@pytest.mark.parametrize("name", ["cart", "c50-rules", "c50-boosted", "mars"])
@pytest.mark.parametrize(
    "rule",
    [
        {"positive": "survived", "cutoff": 0.1},
        {"costs": [[0, 0], [1, -9]]},
        {"costs": [[0, 9], [1, 0]]},
    ],
)
def test_a_decision_rule_is_kept(name, rule):
    plain = dt.load_model(FOLDER / f"v1-{name}.json")
    model = dt.with_decision(plain, **rule)
    saved = to_json(model)
    assert json.loads(saved)["version"] == 3
    answers = from_json(saved).predict(TITANIC).tolist()
    assert answers == model.predict(TITANIC).tolist() != plain.predict(TITANIC).tolist()


def test_the_class_of_interest_and_the_weight_are_kept():
    model = dt.load_model(FOLDER / "v1-c50-boosted.json")
    saved = to_json(replace(model, schema=replace(model.schema, positive=0, weight="w")))
    opened = from_json(saved)
    assert {(m.schema.positive, m.schema.weight) for m in (opened, *opened.members)} == {(0, "w")}


def test_weighted_edited_and_merged_trees_come_back_exactly():
    frame = EXAMPLES["titanic"].load().frame
    X, y, estimator = frame[["Sex", "Age", "Fare", "Port"]], frame["Outcome"], dt.ID3Classifier()
    weighted = estimator.fit(X, y, sample_weight=1 / (1 + np.arange(len(y)) % 7)).model_
    data = encode_for(estimator, X, y)
    edited = editing.split_at(weighted, 1, editing.threshold_split(data, 1, 100 / 3), data)
    merged = merge_same_answers(edited)
    assert weighted.is_weighted and edited.is_edited and merged.n_nodes < edited.n_nodes
    for tree in (weighted, edited, merged, editing.prune_at(weighted, 0)):
        opened = from_json(to_json(tree))
        assert to_json(opened) == to_json(tree) and opened.schema == tree.schema
        np.testing.assert_equal(tuple(opened.routes), tuple(tree.routes))
        np.testing.assert_equal(asdict(opened.figures), asdict(tree.figures))


@pytest.mark.parametrize(
    "classes",
    [(False, True), (0.5, 2.0), (1, 2**70), (np.str_("a"), np.str_("b")), ("é😀", "\udcff")],
    ids=range(5),
)
def test_classes_keep_their_values(classes):
    model = dt.load_model(FOLDER / "v1-cart.json")
    model = replace(model, schema=replace(model.schema, classes=classes))
    opened = from_json(to_json(model).encode()).schema.classes
    assert opened == classes and all(map(isinstance, classes, map(type, opened)))


def test_what_would_not_open_is_not_saved():
    model = dt.load_model(FOLDER / "v1-mars.json")
    with pytest.raises(dt.DataError, match="too large to save"):
        to_json(replace(model, coefficients=model.coefficients * np.inf))
    with pytest.raises(dt.DataError, match="Convert the target"):
        to_json(replace(model, schema=replace(model.schema, classes=(0.0, np.inf))))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_opens(encoding):
    text = (FOLDER / "v1-cart.json").read_text()
    assert to_json(from_json(text.replace("\n", "\r\n").encode(encoding))) == to_json(
        from_json(text)
    )


@pytest.mark.slow
def test_opening_does_not_wait_for_scikit_learn():
    code = "import sys, dtree_core.models.saved; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=FOLDER.parents[2])


def changed(path, value, file="v1-cart"):
    record = json.loads((FOLDER / f"{file}.json").read_text())
    reduce(getitem, path[:-1], record)[path[-1]] = value
    return json.dumps(record)


ROOT, SEX, AGE = ["model", "nodes", 0], ["schema", "columns", 0], ["schema", "columns", 1]
DEEP = "[" * 100_000 + "]" * 100_000
ENSEMBLE = json.loads((FOLDER / "v1-c50-boosted.json").read_text())["model"]
RULES = json.loads((FOLDER / "v1-c50-rules.json").read_text())["model"]
AGE_SPLIT = {"feature": 1, "cuts": [9], "levels": None, "branch_of": [0, 1], "blank_shares": [0, 1]}
# From 3.14, the parser's depth is limited only by the stack, and so it can read to the end.
TOO_DEEP = "not whole JSON" if sys.version_info < (3, 14) else "not whole JSON|wrong type"
BAD_FILES = [
    (FILES[0].read_text()[:300], "not whole JSON"),
    (b"\x80\x04pickle", "not whole JSON"),
    (b"", "not whole JSON"),
    ("[" * 100_000, "not whole JSON"),
    (changed(["model"], "deep").replace('"deep"', DEEP), TOO_DEEP),
    (changed(["schema"], "deep").replace('"deep"', DEEP), TOO_DEEP),
    ('{"name": "other"}', "not a model saved by"),
    ("[]", "not a model saved by"),
    ("7", "not a model saved by"),
    (changed(["version"], 4), "newer than this release"),
    ('{"format": "dtree-lab-model", "version": 4, "other": 1}', "newer than this release"),
    (changed(["version"], 0), "damaged"),
    (changed(["schema", "positive"], 2), "class of interest is out of range"),
    (changed(["schema", "weight"], 2), "wrong type"),
    (changed(["cutoff"], {"positive": 2, "least": 0.5}), "cut-off's class"),
    (changed(["cutoff"], {"positive": 0, "least": 0.5}, "v1-cart-regression"), "cut-off's class"),
    (changed(["cutoff"], {"positive": 1, "least": 1.5}), "out of range"),
    (changed(["cutoff"], {"positive": 1, "least": 0.5}, "v1-c50-costs"), "both costs and"),
    (changed(["model", "costs"], [[0, 1], [-1e300, 0]]), "out of range"),
    (changed(["model", "kind"], "forest"), "wrong type"),
    (changed([*ROOT, "weight"], "891"), "wrong type"),
    (changed([*SEX, "levels"], [0, 1]), "wrong type"),
    (changed(["schema", "classes", 0], 0.25).replace("[0.25", "[1e999", 1), "out of range"),
    (changed([*ROOT, "impurity"], np.inf).replace("Port", "\\udcff"), "not whole JSON"),
    (changed([*ROOT, "impurity"], 10**400).replace("Port", "\\udcff"), "out of range"),
    (changed(["model", "members", 0], ENSEMBLE, "v1-c50-boosted"), "wrong type"),
    (changed(["model", "members", 0], RULES, "v1-c50-boosted"), "mix trees and rules"),
    (changed(["model", "nodes", 1, "children"], [0, 1]), "cycle or point out of range"),
    (changed([*ROOT, "children"], [1, 999]), "cycle or point out of range"),
    (changed([*ROOT, "split", "feature"], 99), "column is out of range"),
    (changed([*ROOT, "split", "branch_of"], [0, 5]), "branch is out of range"),
    (changed([*ROOT, "split", "branch_of"], [1, 1]), "No value leads"),
    (changed([*ROOT, "split", "blank_shares"], [0.5, 0.25]), "do not sum to 1"),
    (changed([*ROOT, "split", "feature"], 1), "does not suit its column"),
    (changed([*ROOT, "split"], AGE_SPLIT | {"feature": 0}), "does not suit its column"),
    (changed([*ROOT, "split"], AGE_SPLIT | {"cuts": [9, 5], "branch_of": [0, 1, 1]}), "order"),
    (changed([*SEX, "kind"], "numeric"), "numbers or dates has levels"),
    (changed([*AGE, "kind"], "nominal"), "does not suit its column"),
    (changed([*AGE, "kind"], "ordinal"), "level is out of range"),
    (changed([*AGE, "kind"], "nominal", "v1-mars"), "does not suit its column"),
    (changed([*SEX, "levels"], ["female"]), "level is out of range"),
    (changed([*ROOT, "n_rows"], 890), "do not add up"),
    (changed([*ROOT, "value"], [0.25, 0.75]), "do not match its rows"),
    (changed(["schema", "classes"], ["died"]), "do not match the classes"),
    (changed(["schema", "classes"], ["died"], "v1-c50-rules"), "class"),
    (changed(["schema", "classes"], ["died"], "v1-mars"), "coefficients do not match"),
    (changed(["schema", "classes"], [0, 1], "v1-mixed-mars"), "coefficients do not match"),
]


@pytest.mark.parametrize(("text", "cause"), BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(dt.DataError, match=cause):
        from_json(text)


NUMBERS = [-1, 0, 1, 2, 3, 7, 0.5, 2**31 - 1, 10**30, 1e308, -1e308, float("nan")]
OTHERS = [None, True, False, "x", "", "numeric", "date", "ordinal", "nominal", [], [0], {}]


@pytest.mark.slow
@settings(max_examples=600)
@given(st.sampled_from(FILES), st.randoms(use_true_random=True))
def test_any_one_change_is_refused_or_harmless(file, random):
    path, part = [], json.loads(file.read_text())
    path.append(random.choice(["schema", "model", "model"]))
    part = part[path[0]]
    while isinstance(part, list | dict) and part and (len(path) < 2 or random.random() < 0.9):
        path.append(random.choice(list(part) if isinstance(part, dict) else range(len(part))))
        part = part[path[-1]]
    values = NUMBERS + OTHERS
    if isinstance(part, list) and random.random() < 0.7:
        values = [part[1:], part[:-1], part[::-1], part + part[-1:]]
    elif type(part) in (int, float) and random.random() < 0.7:
        values = NUMBERS
    try:
        model = from_json(changed(path, random.choice(values), file.stem))
    except dt.DataError:
        return
    rows = rows_and_answers(file)[0].reindex(columns=model.schema.names)
    answers = model.predict(rows)
    assert len(answers) == len(rows) and pd.notna(answers).all()
    if model.schema.classes:
        assert model.predict_proba(rows).sum(axis=1) == pytest.approx(1)
    compile(dt.to_python(model), "exported", "exec")
    assert dt.to_rules(model) and dt.to_sql(model)
    assert all(dt.to_svg(tree) and dt.to_dot(tree) for tree in trees_of(model))
    assert from_json(to_json(model)).schema == model.schema
