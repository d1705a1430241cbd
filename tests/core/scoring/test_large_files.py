"""A mapped file, stand-ins for unused cells and blocks of rows change no byte and no warning."""

import io
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import dtree_core as dt
from dtree_core.io import mapped_text as mapping
from dtree_core.io.read.formats import delimited
from dtree_core.io.read.layout import inserted_rows, stand_ins
from dtree_core.scoring import blocks
from dtree_core.scoring.batch import score_file

HEADER = "town,n,Pay,note"
ODD_LINES = [
    *(HEADER, "", ",,,", ",checked by Ann,,", ",,,Source: our shop", "Total,9,9,", "Total,1,,"),
    *("x,2,5,=A1", "x,2,5,Total", "town,2,5,x", 'é,2,5,"a\nb"', "x,2,lots,x", "x,2"),
]


def outcome(model, raw, **options):
    try:
        scored = score_file(model, raw, {}, **options)
    except dt.DataError as error:
        return str(error)
    return scored.download.write(), scored.download.notes, scored.warnings


@pytest.fixture(scope="module")
def model():
    return dt.CARTRegressor().fit(pd.DataFrame({"pay": [1, 2, 8, 9]}), [0, 0, 1, 1]).model_


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    odd=st.dictionaries(
        st.integers(0, 300) | st.integers(296, 300), st.sampled_from(ODD_LINES), max_size=4
    ),
    ending=st.sampled_from(["\n", "\r\n"]),
)
@example(odd={}, ending="\n")
@example(odd={100: "Total,100,,", 280: "Total,179,,"}, ending="\n")
@example(odd={250: "x,2,5,Total", 300: "Total,9,9,"}, ending="\n")
@example(odd={250: ",checked by Ann,,", 270: HEADER, 280: "x,2,5,=A1"}, ending="\n")
def test_a_mapped_file_with_stand_ins_comes_back_as_the_whole_does(
    model, tmp_path_factory, odd, ending
):
    lines = [HEADER, *(odd.get(i, f"t{i % 3},1,{i % 10},fine") for i in range(301))]
    (path := tmp_path_factory.mktemp("mapped") / "t.csv").write_bytes(ending.join(lines).encode())
    same_limit = patch.object(inserted_rows, "TRIAL_ROWS", 210)
    with same_limit, patch.object(delimited, "with_stand_ins", all_cells):
        expected = outcome(model, path.read_bytes())
    with (
        patch.object(delimited, "_BLOCK", 128),
        patch.object(mapping, "_BLOCK", 99),
        patch.object(stand_ins, "TRIAL_ROWS", 210),
        same_limit,
        patch.object(stand_ins, "_may_tell", wraps=stand_ins._may_tell) as asked,
    ):
        found = outcome(model, mapping.mapped_text(path, 10**6), used_only=True)
    assert found == expected
    assert odd or asked.called


def all_cells(batches, **_):
    return batches.read_all().columns


@pytest.mark.parametrize(
    "raw", [b"", b" \n", b"\xef\xbb\xbfa", b"a\xe9", b"a\0b", b"a\x1a", b"long"]
)
def test_only_plain_text_within_the_limit_is_mapped(tmp_path, raw):
    (path := tmp_path / "t.csv").write_bytes(raw)
    assert mapping.mapped_text(path, 3 if raw == b"long" else 9) is None


@pytest.mark.parametrize(
    "estimator",
    [
        dt.CARTClassifier(class_weight="balanced", max_depth=3),
        dt.C45Classifier(),
        dt.C50Classifier(rules=True),
        dt.C50Classifier(trials=3),
        dt.MARSClassifier(),
    ],
    ids=str,
)
def test_blocks_of_rows_give_the_answers_of_all_at_once(estimator):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=120), "idle": 0, "b": rng.choice([*"pq"], 120)})
    model = estimator.fit(X, np.where((X["a"] > 0.3) | (X["b"] == "p"), "yes", "no"))
    raw = X.assign(a=3 * X["a"].mask(X.index % 7 == 0)).to_csv(index=False).encode()
    with patch.object(blocks, "_CELLS_AT_ONCE", 21):
        found = outcome(model, raw)
    assert found == outcome(model, raw)
    assert pd.read_csv(io.BytesIO(found[0]))["prediction"].nunique() == 2


@pytest.mark.slow
def test_scoring_imports_no_scikit_learn(model, tmp_path):
    dt.save_model(model, tmp_path / "m.json")
    (tmp_path / "t.csv").write_text("pay\n1\n")
    code = "import sys; from dtree_core import cli; cli.main(sys.argv[1:]); print(*sys.modules)"
    words = ["score", tmp_path / "m.json", tmp_path / "t.csv", "-o", tmp_path / "out.csv"]
    done = subprocess.run([sys.executable, "-c", code, *words], check=True, capture_output=True)
    assert b"sklearn" not in done.stdout
