"""A cell gets one answer, whatever file it comes in and whatever route it takes."""

import csv
import io
import json
import warnings
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import dtree_core as dt
from dtree_core.codegen.python_library import definitions
from dtree_core.models.saved import from_json, to_json
from dtree_core.project.file import from_file, to_file
from dtree_core.project.problems import first_problem, with_features
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.scoring.batch import score_file
from tests.core.io.ods import as_ods
from tests.core.io.read.reader import noted
from tests.core.scoring.routes import Percent, answers_by_route, as_csv, as_xlsx, exported, read
from tests.notes import warns_of

RATES = {"x": [*map(Percent, (5, 10, 40, 50))], "y": [*"AABB"]}
NEW_RATES = {"x": [Percent(6), Percent(45)], "id": ["a", "b"]}


def trained(raw, **options):
    frame = read(raw, **options)
    return dt.CARTClassifier().fit(frame[["x"]], frame["y"]).model_


def lines(*cells, y="AABBB"):
    return as_csv({"x": cells, "y": y[: len(cells)]})


def answers(model, raw):
    """The one answer of every route. The exported Python is also given a CSV file's own texts."""
    every = answers_by_route(model, raw)
    if not raw.startswith(b"PK"):
        every["texts"] = list(map(exported(model), csv.DictReader(io.StringIO(raw.decode()))))
    assert every == dict.fromkeys(every, every["like"])
    return "".join(every["like"])


@pytest.mark.parametrize("learnt", [as_csv, as_xlsx])
@pytest.mark.parametrize("scored", [as_csv, as_xlsx])
def test_a_percentage_is_one_number_and_is_shown_with_its_sign(learnt, scored):
    model = trained(learnt(RATES))
    assert answers(model, scored(NEW_RATES)) == "AB"
    assert "x ≤ 25%" in dt.to_rules(model)
    assert "25%" in dt.to_svg(model)


@pytest.mark.parametrize(
    ("number_format", "values"),
    [("0%", [7, 12.345]), ("[Red]0.00\\ %", [7, 12.345]), ('0.0"%"', [0.07, 0.12345])],
)
def test_only_a_format_that_scales_makes_percentages(number_format, values):
    raw = as_xlsx({"n": [1, 2], "x": [Percent(7), Percent(12.345)]}, number_format)
    assert read(raw).to_dict("list") == {"n": [1, 2], "x": values}


def test_percentages_in_ods():
    cell = '<table:table-cell office:value-type="{}" office:value="{}"/>'.format
    row = f"<table:table-row>{cell('float', 0.5)}{cell('percentage', 0.07)}</table:table-row>"
    raw = as_ods(f'<table:table table:name="s">{row * 3}</table:table>')
    assert read(raw, header_line=0).iloc[0].tolist() == [0.5, 7]


def test_a_target_of_percentages_is_scored_on_its_own_scale():
    table = {"x": [1, 2, 3, 4], "y": RATES["x"]}
    frame = read(as_csv(table))
    model = from_json(to_json(dt.CARTRegressor().fit(frame[["x"]], frame["y"])))
    assert score_file(model, as_xlsx(table), {}).batch.scored[0].y.tolist() == [5, 10, 40, 50]


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_percentage_takes_the_scale_of_the_plain_numbers_that_were_learnt(write, scale):
    plain = [scale * rate for rate in RATES["x"]]
    model = trained(lines(*plain))
    with warns_of("percentages_for_plain_numbers", as_fractions=scale < 1):
        assert answers(model, write(NEW_RATES)) == "AB"
        assert answers(model, write({"x": [Percent(45), 6 * scale], "id": "ab"})) == "BA"
    assert noted(score_file(model, write(NEW_RATES), {}).warnings) == {
        "percentages_for_plain_numbers": {"columns": ("x",), "as_fractions": scale < 1}
    }
    frame = read(as_csv({"x": [1, 2, 3, 4], "y": plain}))
    model = from_json(to_json(dt.CARTRegressor().fit(frame[["x"]], frame["y"])))
    scored = score_file(model, write({"x": [1, 2, 3, 4], "y": RATES["x"]}), {}).batch.scored
    assert scored[0].y == pytest.approx(plain)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_earlier_model_that_learnt_a_workbooks_fractions_keeps_its_answers():
    saved = json.loads(to_json(trained(as_xlsx(RATES), scale_percentages=False))) | {"version": 2}
    del saved["schema"]["columns"][0]["reading"]["typical_size"]
    assert answers(from_json(json.dumps(saved)), as_xlsx(NEW_RATES)) == "AB"


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    ("learnt", "new", "cause"),
    [
        (RATES["x"], [0.06, 0.45], "with their percent sign"),
        ([0.05, 0.1, 0.4, 0.5], [Percent(0.06), Percent(0.45)], "6 or 0.06"),
        ([1.5, 2.5, 3.5, 4.5], [Percent(150), Percent(450)], "6 or 0.06"),
        ([1, 2, 30, 40], [timedelta(hours=2), timedelta(hours=30)], "has durations"),
        (["1:00:00", "2:00:00", "30:00:00", "40:00:00"], ["2:00", "30:00"], "hours or with min"),
    ],
)
def test_a_unit_that_may_not_be_the_models_is_refused_unless_unused(write, learnt, new, cause):
    frame = read(as_csv({"x": learnt, "z": [1, 1, 2, 2], "y": "AABB"}))
    raw = write({"x": new, "z": [1, 2]})
    with pytest.raises(dt.DataError, match=cause):
        score_file(dt.CARTClassifier().fit(frame[["x"]], frame["y"]), raw, {})
    other = dt.CARTClassifier().fit(frame.take([0, 0]).assign(z=[1, 2])[["x", "z"]], [*"AB"])
    assert not score_file(other, raw, {}).warnings


@pytest.mark.parametrize("learnt", [as_csv, as_xlsx])
@pytest.mark.parametrize("scored", [as_csv, as_xlsx])
def test_a_duration_is_one_number_whether_it_is_stored_or_typed(learnt, scored):
    model = trained(learnt({"x": [timedelta(hours=h) for h in (2, 9, 14, 50)], "y": "AABB"}))
    assert "x ≤ 41400 s" in dt.to_rules(model)
    assert answers(model, scored({"x": [timedelta(hours=h) for h in (3, 12)], "y": "AB"})) == "AB"
    assert answers(model, lines("0 days 03:00:00", "1 day, 2:00:00")) == "AB"


@pytest.mark.parametrize(
    ("levels", "new"),
    [
        (["0.05", "0.5"], [Percent(50), Percent(5)]),
        (["02:00:00", "09:00:00"], [timedelta(hours=9), timedelta(hours=2)]),
    ],
)
def test_a_category_is_found_by_its_amount(levels, new):
    model = trained(lines(*levels, y="AB"), kinds={"x": "nominal"})
    for write in (as_csv, as_xlsx):
        assert read(write({"x": new, "y": "AB"}), like=model)["x"].tolist() == levels[::-1]


def test_a_time_with_a_zone_is_one_moment_in_any_file():
    model = trained(lines(*(f"2024-03-05 {hour}:00+09:00" for hour in ("08", "09", "11", "12"))))
    moments = pd.to_datetime(["2024-03-05 09:30+09:00", "2024-03-05 10:30+09:00"])
    assert answers(model, as_xlsx({"x": moments.tz_localize(None), "y": "AB"})) == "AB"
    for zone in ("UTC", "Asia/Tokyo", "America/New_York"):
        frame = pd.DataFrame({"x": moments.tz_convert(zone), "y": [*"AB"]})
        assert answers(model, frame.to_csv(index=False).encode()) == "AB"
        assert set(map(tuple, answers_by_route(model, frame.to_parquet()).values())) == {("A", "B")}


@pytest.mark.parametrize(
    ("raw", "options"),
    [
        (as_xlsx(RATES), {"scale_percentages": False}),
        (lines("AA", "Aa", "BB", "BB"), {"merge_spellings": True}),
    ],
    ids=["percentages", "spellings"],
)
def test_a_project_stored_under_the_earlier_defaults_keeps_its_model(raw, options):
    loaded = load(Source("table", raw), options)
    problem = with_features(loaded, first_problem(loaded, "y"), {"x"})
    project = Project.start(loaded, problem).with_model()
    step = replace(project.snapshot, analysis=replace(project.analysis, options={}))
    opened = from_file(to_file(Project(project.source, (step,))))
    assert (opened.options, opened.notes) == (options, ())
    assert to_json(opened.fit.model) == to_json(project.fit.model)


@pytest.mark.parametrize(
    ("learnt", "new"),
    [
        (as_xlsx({"x": [True, True, False, False, False], "y": "AABBB"}), ["VRAI", "FAUX"]),
        (lines("VRAI", "VRAI", "FAUX", "FAUX", "FAUX"), ["1", "0"]),
        (lines("Y", "Y", "N", "N", "N"), ["wahr", "falsch"]),
        (lines("Female", "Female", "Male", "Male", "Male"), ["female", "MALE"]),
        (lines("Female", "Female", "Male", "Male", "Male"), ["Female ", "N/A"]),
        (lines("Aa", "Aa", "AA", "aa", "aa"), [" Aa", "aa"]),
        (
            lines("15/01/2024", "20/02/2024", "15/06/2024", "20/07/2024"),
            ["09/01/2024", "02/08/2024"],
        ),
        (lines("900,5", "1250,5", "3000,5", "4000,5"), ["9,000", "3000,000"]),
    ],
    ids=range(8),
)
def test_a_new_spelling_gets_one_answer(learnt, new):
    assert answers(trained(learnt), lines(*new)) == "AB"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_letter_or_an_unclear_spelling_is_not_taken_for_a_category():
    assert answers(trained(lines("Aa", "Aa", "AA", "aa", "aa")), lines("aA", "Aa")) == "BA"
    assert answers(trained(lines("NO", "NO", "SE", "SE", "SE")), lines("N", "No.", "se")) == "BAB"


@pytest.mark.parametrize(
    ("learnt", "new"), [(["NO", "NO", "SE"], ["N", "no"]), (["NA", "NA", "EU"], ["NA", "Asia"])]
)
def test_categories_lost_by_reading_without_the_model_are_warned_of(learnt, new):
    with warnings.catch_warnings(record=True, action="always") as said:
        trained(lines(*learnt)).predict(read(lines(*new)))
    assert any("like=model" in str(each.message) for each in said)


def test_a_guessed_date_is_read_again_only_while_the_column_is_as_it_was_read():
    model = trained(lines("15/01/2024", "20/02/2024", "15/06/2024", "20/07/2024"))
    frame = read(lines("09/01/2024", "02/08/2024"))
    assert model.predict(frame.tail(1)[["x"]]).tolist() == ["B"]
    assert frame["x"][0] == pd.Timestamp("2024-09-01")
    assert b"02/08/2024" not in frame[["y"]].to_parquet()
    frame["x"] = pd.to_datetime([date(2024, 1, 9), date(2024, 8, 2)])
    with warns_of("read_unlike_training"):
        assert model.predict(frame).tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("texts", "n_levels", "is_asked"),
    [
        (["AA", "Aa", "aa"], 3, True),
        (["AABB", "AaBb", "aabb"], 3, True),
        (["mW", "MW", "MW "], 2, True),
        (["Paris", "PARIS", "paris", "New York", "NEW  YORK"], 2, False),
        (["No", "NO", "Maybe"], 2, False),
        (["Y", "y", "No", "n"], 2, False),
    ],
)
def test_case_is_merged_only_in_ordinary_words(texts, n_levels, is_asked):
    table = dt.read_table(io.BytesIO(lines(*texts)))
    remedies = [note.remedy for note in table.reading_notes if note.code == "spellings_kept_apart"]
    assert (table.frame["x"].nunique(), len(remedies)) == (n_levels, is_asked)
    for remedy in remedies:
        assert read(lines(*texts), **remedy.applied_to({}))["x"].nunique() == 1


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]", object])
def test_a_float32_at_a_cut_goes_left(dtype):
    model = dt.CARTClassifier().fit(pd.DataFrame({"x": [0.2, 0.4]}), ["A", "B"])
    assert "x ≤ 0.3" in dt.to_rules(model)
    cells = [np.float32(0.3), np.nextafter(np.float32(0.3), np.float32(1))]
    assert model.predict(pd.DataFrame({"x": pd.Series(cells, dtype=dtype)})).tolist() == ["A", "B"]
    assert [exported(model)({"x": cell}) for cell in cells] == ["A", "B"]


def test_neighbouring_float32_values_go_as_in_scikit_learn():
    X = (np.float32(2.3).view(np.int32) + np.arange(200, dtype=np.int32)).view(np.float32)[:, None]
    theirs = DecisionTreeRegressor().fit(X, np.arange(200))
    assert dt.from_sklearn(theirs).predict(X).tolist() == theirs.predict(X).tolist()


def test_the_exports_definitions_have_distinct_names():
    names = [each.name for each in definitions()]
    assert len(set(names)) == len(names)
