"""Times of day, months, zones and truths mean the same in every file and on every route."""

import io
from datetime import time, timedelta

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import dtree_core as dt
from dtree_core.data.profile import profile_column
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.scoring.batch import score_file
from tests.core.io.read.reader import column, noted
from tests.core.project import projects
from tests.core.scoring.routes import answers_by_route, as_csv, as_spss, as_xlsx, exported, read
from tests.core.scoring.test_one_meaning import answers, lines, trained
from tests.notes import warns_of

SHIFTS = {"x": [time(8), time(9), time(14), time(15)], "y": [*"AABB"]}
NEW_SHIFTS = {"x": [time(8, 30), time(14, 30)], "y": [*"AB"]}


def with_clock_cells(columns):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "hh:mm:ss"})
        for place, (name, cells) in enumerate(columns.items()):
            sheet.write_column(0, place, [name, *cells], clock)
    return file.getvalue()


WRITERS = [as_csv, with_clock_cells, as_spss, lambda columns: pd.DataFrame(columns).to_parquet()]


def every_answer(model, raw):
    return {"".join(each) for each in answers_by_route(model, raw).values()}


@pytest.mark.parametrize("write", WRITERS)
def test_a_time_of_day_is_one_value_in_any_file(write):
    assert read(write(SHIFTS))["x"].tolist() == SHIFTS["x"]
    fitted = dt.CARTClassifier().fit(pd.DataFrame(SHIFTS)[["x"]], SHIFTS["y"]).model_
    for model in (fitted, trained(write(SHIFTS))):
        assert [every_answer(model, each(NEW_SHIFTS)) for each in WRITERS] == [{"AB"}] * 4
        assert answers(model, lines("8:30", "2:30 PM")) == "AB"


def test_a_stored_duration_is_the_time_that_long_after_midnight():
    raw = as_xlsx({"x": [timedelta(hours=8.5), timedelta(hours=14.5)], "y": "AB"})
    assert read(raw, like=trained(as_csv(SHIFTS)))["x"].tolist() == NEW_SHIFTS["x"]


def test_what_is_no_time_of_day_is_named():
    assert column("0:00", "N/A", "23:59:59.5")[0] == [time(0), None, time(23, 59, 59, 500_000)]
    assert column("8:00", "9:00", "late")[1]["not_all_times"]["examples"] == ("late",)
    scored = score_file(trained(as_csv(SHIFTS)), lines("8:00", "25:00"), {})
    assert noted(scored.warnings)["non_times_blanked"]["examples"] == ("25:00",)


def test_times_of_day_are_profiled_by_the_clock():
    assert profile_column(read(as_csv(SHIFTS))["x"]).summary == "08:00 to 15:00"


def test_a_model_of_the_seconds_in_an_spss_file_keeps_its_answers():
    seconds = pd.DataFrame({"x": [3600 * hour for hour in (8, 9, 14, 15)]})
    model = dt.CARTClassifier().fit(seconds, SHIFTS["y"]).model_
    assert every_answer(model, as_spss(NEW_SHIFTS)) == {"AB"}


def test_spss_times_beyond_a_day_are_durations(tmp_path):
    frame, path = pd.DataFrame({"x": [-5400, 93_601.5]}), tmp_path / "waits.sav"
    pyreadstat.write_sav(frame, path, variable_format={"x": "TIME11.2"})
    assert dt.read_table(path).frame["x"].tolist() == [-5400, 93_601.5]


@pytest.mark.parametrize(
    ("texts", "months"),
    [
        (["Nov-18", "Dec-18", "Jan-19"], ["2018-11", "2018-12", "2019-01"]),
        (["déc.-99", "janv.-00"], ["1999-12", "2000-01"]),
        (["2019Q1", "Q2 2019", "2019-Q4"], ["2019-01", "2019-04", "2019-10"]),
    ],
)
def test_months_and_quarters_are_their_first_day(texts, months):
    assert column(*texts)[0] == list(map(pd.Timestamp, months))
    assert answers(trained(lines(*texts, y="ABB")), lines(*texts[:2])) == "AB"


@pytest.mark.parametrize(
    "texts",
    [
        ["Jan-19", "Feb-19", "Mar-19"],
        ["Jan-19", "Jan-20", "Jan-21"],
        [f"{day:%b-%d}" for day in pd.date_range("2019-01-01", "2019-12-31")],
    ],
)
def test_a_number_that_may_be_a_day_is_asked_about(texts):
    values, said = column(*texts)
    assert (values, said["months_or_days"]["text"]) == (texts, texts[0])
    assert column(*texts, kinds={"x": "date"})[0][0] == pd.Timestamp(f"20{texts[0][-2:]}-01")


@pytest.mark.parametrize(
    "texts",
    [
        ["Jan 2019", "Jan 2019", "Feb 2019", "Feb 2019", "Feb 2019"],
        ["Nov-18", "Nov-18", "Dec-18", "Jan-19", "Jan-19"],
        ["2019Q1", "2019Q1", "2019Q2", "2019Q2", "2019Q2"],
        ["05Mar2024", "05Mar2024", "06Mar2024", "06Mar2024", "06Mar2024"],
        ["8:00", "8:00", "14:00", "14:00", "14:00"],
        ["5.1 e", "5.1 e", ":", "7", "7"],
        [":", ":", "5", "7", "7"],
    ],
)
def test_a_model_of_categories_finds_them_in_cells_that_are_typed(texts):
    assert answers(trained(lines(*texts), kinds={"x": "nominal"}), lines(*texts)) == "AABBB"


def test_categories_that_were_typed_as_one_value_point_to_like():
    raw = lines("5.1 e", "5.1 e", "5.1", "5.1", ":")
    with warns_of("read_unlike_training"):
        trained(raw, kinds={"x": "nominal"}).predict(read(raw))


def test_a_zone_that_the_model_never_had_is_a_warning():
    model = trained(lines(*(f"2024-03-05 {hour}:00" for hour in ("08", "09", "11", "12"))))
    text = "2024-03-05 12:00+09:00"
    assert "zones_unlike_training" in noted(score_file(model, lines(text), {}).warnings)
    for frame in (read(lines(text)), pd.DataFrame({"x": [text]})):
        with warns_of("zones_taken_to_utc"):
            model.predict(frame)
    with pytest.warns(UserWarning, match="UTC"):
        exported(model)({"x": text})
    assert answers(model, lines("2024-03-05 08:00Z", "2024-03-05 12:00Z")) == "AB"


def test_true_and_false_are_one_and_zero_to_a_model_of_those():
    model, new = trained(lines(1, 1, 0, 0)), {"x": [True, False], "y": "AB"}
    assert answers(model, as_xlsx(new)) == answers(model, lines("VRAI", "faux")) == "AB"
    scored = score_file(trained(lines(10, 20, 30, 40)), as_xlsx(new), {})
    assert "non_numbers_blanked" in noted(scored.warnings)


def test_the_exported_python_doubts_a_fraction_for_a_percentage():
    predict = exported(trained(lines("5%", "10%", "40%", "50%")))
    with pytest.warns(UserWarning, match="percentage"):
        predict({"x": 0.45})
    assert [predict({"x": cell}) for cell in ("0.5%", 45)] == ["A", "B"]


@pytest.mark.parametrize(
    ("raw", "kinds"),
    [
        (as_csv({"x": SHIFTS["x"] * 9, "y": SHIFTS["y"] * 9}), {"x": "nominal"}),
        (as_spss({"x": SHIFTS["x"] * 9, "y": SHIFTS["y"] * 9}), {"x": "numeric"}),
        (as_csv({"x": [1, 2, 3, 4] * 9, "y": ["2019Q1", "2019Q2"] * 18}), {"y": "nominal"}),
    ],
    ids=["categories", "seconds", "target"],
)
def test_a_project_from_before_these_were_read_keeps_its_model(raw, kinds):
    loaded = load(Source("shifts", raw), {"kinds": kinds})
    project = projects.trained(Project.start(loaded, first_problem(loaded, "y")))
    reopened = project.with_analysis(options={}).checked()
    assert (reopened.loaded.options, reopened.notes) == ({"kinds": kinds}, ())
    assert reopened.result.model is project.result.model
