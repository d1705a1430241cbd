"""A table gets the roles that keep its scores honest, until the user undoes them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dtree_core import default_estimator
from dtree_core.checks.repeated_rows import duplicate_rows
from dtree_core.checks.table_warnings import table_warnings
from dtree_core.cli import main
from dtree_core.estimators.base import encode_for
from dtree_core.inspection.node_rows import PART, node_rows
from dtree_core.model_selection import roles
from dtree_core.model_selection.folds import make_folds
from dtree_core.model_selection.scores import SCORES
from dtree_core.model_selection.subjects import repeated_subjects
from dtree_core.prepare_steps import AddColumn, RenameColumn
from dtree_core.project.carrying import Draft, draft_of_other_file, with_steps
from dtree_core.project.changing import change_problem
from dtree_core.project.file import from_file, to_file
from dtree_core.project.problems import (
    decline_safeguard,
    first_problem,
    plain_problem,
    with_features,
    with_role,
    with_safeguards,
    with_target,
)
from dtree_core.project.project import Project
from dtree_core.project.refreshing import add_rows, read_later_file
from dtree_core.project.tables import Source, load
from dtree_core.trust.verdict import verdict_of


def source(frame, name="table.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def started(frame, target="y", **options):
    loaded = load(source(frame), options)
    return Project.start(loaded, first_problem(loaded, target))


def taken(problem):
    return {each.kind: each.column for each in problem.safeguards}


def patients(seed=0):
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(150), 6)
    frame = pd.DataFrame({"patient_id": who + 1000.0, "height": rng.normal(170, 9, 150)[who]})
    frame.loc[7, "patient_id"] = np.nan
    return frame.assign(pulse=rng.normal(size=900), y=rng.choice(["ill", "well"], 150)[who])


def days(name="date", slope=0.2, seed=0, n_rows=2000):
    rng, day = np.random.default_rng(seed), np.arange(n_rows)
    x = rng.normal(size=n_rows)
    frame = pd.DataFrame({name: pd.Timestamp("2015-01-01") + pd.to_timedelta(day, "D"), "x": x})
    frame["y"] = slope * day + 10 * x + rng.normal(size=n_rows)
    return frame.sample(frac=1, random_state=0, ignore_index=True)


def titanic(name="count"):
    cells = pd.MultiIndex.from_product([["1st", "2nd", "3rd"], ["f", "m"], ["died", "lived"]])
    frame = cells.to_frame(index=False, name=["class", "sex", "outcome"])
    return frame.assign(**{name: [5, 139, 118, 61, 12, 94, 146, 25, 110, 106, 418, 75]})


def entered_twice():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((200, 2)), columns=["u", "v"]).assign(y=rng.choice(2, 200))
    return pd.concat([frame, frame], ignore_index=True).assign(batch=rng.integers(0, 40, 400))


@pytest.mark.parametrize("name", ["patient_id", "PatientID", "dossier"])
def test_patients_are_grouped_though_one_id_is_blank(name):
    project = started(patients().rename(columns={"patient_id": name})).with_model()
    assert taken(project.problem) == {"group": name}
    assert project.fit.cv.summary(SCORES["accuracy"])[0] < 0.62


def visits_without_id(seed=0, *, is_number=False):
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(150), 6)
    frame = pd.DataFrame({"age": rng.integers(20, 80, 150), "height": rng.normal(170, 9, 150)})
    frame = frame.round(1).iloc[who].assign(pulse=rng.normal(size=900).round(2))
    number = rng.normal(size=150)[who] + rng.normal(0, 0.1, 900)
    frame["y"] = number if is_number else rng.choice(["ill", "well"], 150)[who]
    return frame.sample(frac=1, random_state=seed, ignore_index=True)


def pupils(n_schools):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(6 * n_schools), 12)
    frame = pd.DataFrame({"school": who // 6, "pupil": who % 6, "z": rng.normal(size=len(who))})
    return frame.assign(y=rng.choice(["pass", "fail"], 6 * n_schools)[who])


@pytest.mark.parametrize("is_number", [False, True])
def test_subjects_without_an_id_are_grouped_by_a_measurement(is_number):
    for seed in range(8):
        assert taken(started(visits_without_id(seed, is_number=is_number)).problem) == {
            "group": "height"
        }


def test_subjects_without_an_id_are_not_praised_even_once_they_are_parted():
    project = started(visits_without_id()).with_model()
    assert verdict_of(project.fit, project.score).headline.code == "not_shown_to_work"
    parted = decline_safeguard(project.loaded, project.problem, project.problem.safeguards[0])
    warning = table_warnings(project.loaded.experiment(parted)).repeats
    assert (warning.code, warning.values["column"]) == ("repeated_subjects", "height")


def test_an_id_in_two_parts_is_grouped_by_one_or_else_withholds_praise():
    assert taken(started(pupils(10)).problem) == {"group": "school"}
    project = started(pupils(8)).with_model()
    verdict = verdict_of(project.fit, project.score)
    assert verdict.headline.code == "may_be_flattered"
    found = verdict.findings[0].values
    assert (set(found["columns"]), found["column"]) == ({"school", "pupil"}, None)


@pytest.mark.parametrize(
    "rule",
    [
        lambda a, b, z: a > b,
        lambda a, b, z: (a > 5) ^ (b > 5),
        lambda a, b, z: a * b,
        lambda a, b, z: np.sin(a / 2) + b / 5,
        lambda a, b, z: z > 2,
        lambda a, b, z: (a > 5) & (z > 0),
    ],
)
@pytest.mark.parametrize("n_values", [12, 40, 300])
def test_values_that_repeat_and_truly_decide_the_target_are_no_subjects(rule, n_values):
    rng = np.random.default_rng(0)
    a, b = rng.integers(n_values, size=(2, 2000)) * 12 / n_values
    z = rng.normal(size=2000)
    frame = pd.DataFrame({"a": a, "b": b, "z": z, "y": rule(a, b, z)})
    assert repeated_subjects(frame, ["a", "b", "z"], "y") is None


def test_a_repeated_id_is_not_guessed_to_be_the_target():
    loaded = load(source(patients().rename(columns={"y": "state"}).iloc[:, [1, 2, 3, 0]]))
    assert (first_problem(loaded).target, first_problem(loaded).group) == ("state", "patient_id")


def test_each_blank_is_a_group_of_its_own_and_a_blank_time_is_the_earliest():
    values = pd.Series([7, None, 7, None, 8])
    assert roles.group_codes(values, fewest=2).tolist() == [0, 2, 0, 3, 1]
    assert roles.time_ranks(pd.Series([5, None, 1, 2, 3, 4])).tolist() == [4, 0, 0, 1, 2, 3]


def test_a_number_with_its_bands_is_no_id():
    age = np.random.default_rng(0).integers(18, 80, 900)
    frame = pd.DataFrame({"age": age, "months": 12 * age, "squared": age**2, "y": age > 50})
    assert started(frame).problem.group is None


def test_a_trend_is_judged_on_later_rows_though_one_date_is_blank():
    frame = days()
    frame.loc[3, "date"] = None
    project = started(frame).with_model()
    rows = project.experiment
    assert frame["date"][rows.train_rows].max() < frame["date"][rows.test_rows].min()
    assert project.fit.test_score(SCORES["rmse"]) == pytest.approx(200, abs=10)


@pytest.mark.parametrize(
    ("name", "is_sure"),
    [("order_date", True), ("signup", False), ("date_of_birth", None), ("DOB", None)],
)
def test_a_dates_name_says_whether_it_is_when_a_row_happened(name, is_sure):
    found = [each.is_sure for each in started(days(name)).problem.safeguards]
    assert found == ([] if is_sure is None else [is_sure])


@pytest.mark.parametrize(("name", "is_asked"), [("year", True), ("day", True), ("built", False)])
def test_a_year_or_a_day_number_is_a_question(name, is_asked):
    frame = days()
    dates = frame.pop("date")
    frame[name] = (dates - dates.min()).dt.days if name == "day" else dates.dt.year
    found = [(each.column, each.is_sure) for each in started(frame).problem.safeguards]
    assert found == [(name, False)] * is_asked


def years(n_years, slope=0.2):
    frame = days(slope=slope)
    return frame.assign(year=2020 + frame.pop("date").rank().astype(int) * n_years // 2001)


@pytest.mark.parametrize("n_years", [3, 4])
def test_a_trend_over_a_few_years_is_judged_on_the_last(n_years):
    project = started(frame := years(n_years)).with_model()
    assert set(frame["year"][project.experiment.test_rows]) == {2019 + n_years}
    assert verdict_of(project.fit, project.score).headline.code == "worse_over_time"


@pytest.mark.parametrize("slope", [0, 0.2])
def test_a_trend_over_two_years_withholds_praise(slope):
    project = started(years(2, slope)).with_model()
    verdict = verdict_of(project.fit, project.score)
    assert project.problem.time is None
    assert verdict.has("too_few_times_to_test") == bool(slope)
    assert not slope or verdict.headline.code == "may_be_flattered"


def test_a_date_that_says_nothing_is_rarely_taken_and_one_that_matters_in_a_branch_is():
    frames = [days(slope=0, seed=seed, n_rows=400) for seed in range(20)]
    assert sum(bool(started(frame).problem.safeguards) for frame in frames) <= 1
    flipped = frames[0].assign(y=lambda f: (f["x"] > 0) ^ (f["date"] > "2015-11-01"))
    assert started(flipped).problem.time == "date"


@pytest.mark.parametrize(("formula", "time"), [("year(date)", "date"), ("weekday(date)", None)])
def test_a_column_made_from_the_date_counts_if_it_follows_the_date(formula, time):
    loaded = load(source(days()), {"steps": [AddColumn("made", formula)]})
    problem = with_safeguards(
        loaded, with_features(loaded, plain_problem(loaded, "y"), {"x", "made"})
    )
    assert (problem.time, problem.features) == (time, ("x", "made"))


def test_where_all_groups_span_the_same_days_the_date_is_left_out():
    project = started(days().assign(store_id=np.arange(2000) % 25))
    problem = project.problem
    assert (problem.group, problem.time, problem.features) == ("store_id", None, ("x",))
    assert decline_safeguard(project.loaded, problem, problem.safeguards[1]).features == (
        "date",
        "x",
    )
    assert decline_safeguard(project.loaded, problem, problem.safeguards[0]).roles == {
        "time": "date"
    }


@pytest.mark.parametrize("name", ["count", "n", "Freq"])
def test_counts_give_the_figures_of_the_rows_that_they_stand_for(name):
    frame = titanic(name)
    counted = started(frame, None).with_model()
    long = frame.loc[frame.index.repeat(frame[name])].drop(columns=name)
    written_out = started(long, "outcome").with_model()
    assert not written_out.problem.safeguards
    assert counted.fit.cv.fold_scores == written_out.fit.cv.fold_scores
    assert counted.fit.cv.summary(SCORES["accuracy"])[0] == pytest.approx(0.78, abs=0.02)
    assert counted.experiment.train.n_rows + counted.experiment.test.n_rows == 1309
    assert "both" in set(node_rows(counted.fit.model, 0, counted.experiment, frame)[PART])


def test_a_count_that_is_measured_or_predicted_is_no_weight():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(200), "count": rng.poisson(4, 200)})
    assert not started(frame.assign(y=rng.choice(2, 200))).problem.safeguards
    assert not started(frame.assign(x=rng.choice(3, 200), y=rng.choice(2, 200))).problem.safeguards
    project = started(titanic(), "outcome")
    assert with_target(project.loaded, project.problem, "count").roles == {}


@given(st.lists(st.integers(1, 10**9), min_size=1, max_size=8))
def test_divided_counts_add_up_and_stay_few(counts):
    sources, weights = roles.divided_counts(np.array(counts, dtype=float), n_features=2000)
    assert np.bincount(sources, weights).tolist() == counts
    assert len(sources) <= 1000 + len(counts) and weights.min() >= 1


def test_duplicates_stay_together_with_a_time_too():
    loaded = load(source(entered_twice()))
    timed = with_role(loaded, plain_problem(loaded, "y"), "time", "batch")
    assert duplicate_rows(loaded.experiment(timed)).values["n_copies"] == 200
    rows = loaded.experiment(with_safeguards(loaded, timed))
    u = rows.train.columns[0]
    assert not set(u) & set(rows.test.columns[0])
    assert all(not set(u[fit]) & set(u[held]) for fit, held in rows.folds)
    assert duplicate_rows(rows) is None


def test_a_problem_without_the_new_fields_is_divided_as_before():
    loaded = load(source(titanic()))
    stored = replace(
        plain_problem(loaded, "outcome"), features=("sex",), weight="count", counts=True
    )
    assert loaded.experiment(stored).train.weights.tolist() == titanic()["count"].tolist()


TABLES = {
    "group": patients,
    "time": days,
    "counts": lambda: titanic().rename(columns={"outcome": "y"}),
    "duplicates": lambda: entered_twice().drop(columns="batch"),
}


@pytest.mark.parametrize("kind", TABLES)
def test_what_is_undone_stays_undone_and_what_is_not_stays(kind):
    frame = TABLES[kind]()
    project, next_month = started(frame), source(frame[::-1], "next.csv")
    loaded, first = project.loaded, project.problem
    assert list(taken(first)) == [kind]
    assert draft_of_other_file(project, next_month, {}).problem == first
    assert from_file(to_file(project)).problem == first
    assert with_target(loaded, with_target(loaded, first, first.features[-1]), "y") == first
    renamed = with_steps(project, Draft(loaded, first), [RenameColumn(frame.columns[0], "other")])
    assert list(taken(renamed.problem)) == [kind]

    undone = decline_safeguard(loaded, first, first.safeguards[0])
    assert replace(undone, declined=()) == plain_problem(loaded, "y")
    reopened = from_file(to_file(change_problem(project, loaded, undone)))
    assert draft_of_other_file(reopened, next_month, {}).problem == undone
    assert with_target(loaded, with_target(loaded, undone, first.features[-1]), "y") == undone


def test_an_id_that_repeats_once_rows_are_added_becomes_the_group():
    frame = patients()
    project = started(frame[::6])
    assert project.problem.group is None
    added = add_rows(project, read_later_file(project, source(frame[2::6], "next.csv"), {}))
    assert added.problem.group == "patient_id"
    assert "id_became_group" in [each.code for each in added.notes]


def test_a_role_that_is_taken_away_by_hand_stays_away():
    project = started(patients())
    by_hand = change_problem(
        project, project.loaded, with_role(project.loaded, project.problem, "group", None)
    )
    assert draft_of_other_file(by_hand, source(patients(1), "next.csv"), {}).problem.group is None


@pytest.mark.parametrize("undo", [[], ["--no-auto", "group"]])
def test_the_command_takes_the_safeguard_and_says_so(undo, tmp_path, capsys):
    patients().to_csv(table := tmp_path / "visits.csv", index=False)
    main(["train", str(table), "--target", "y", "-o", str(out := tmp_path / "p.dtree"), *undo])
    assert from_file(out.read_bytes()).problem.group == (None if undo else "patient_id")
    assert ("--no-auto group" in capsys.readouterr().out) == (not undo)


@pytest.mark.parametrize(
    ("table", "kind", "name"),
    [
        (patients, "group", "patient_id"),
        (days, "time", "date"),
        (entered_twice, "duplicates", True),
    ],
)
def test_the_default_estimator_sizes_its_tree_on_guarded_folds(table, kind, name):
    X = table().drop(columns="batch", errors="ignore")
    y = X.pop("y")
    estimator = default_estimator(X, y)
    assert estimator.safeguards == {kind: name}
    assert name not in set(estimator.fit(X, y).nodes()["column"])
    keys = X["u" if name is True else name]
    for fit, held in make_folds(encode_for(estimator, X, y)):
        assert not set(keys[fit].dropna()) & set(keys[held])
        assert kind != "time" or keys[fit].max() < keys[held].min()


def test_the_default_estimator_learns_counts_as_the_rows_that_they_stand_for():
    counted = titanic().replace({"count": {5: 0}})
    repeated = counted.loc[counted.index.repeat(counted["count"])].drop(columns="count")
    own, twin = (
        default_estimator(X, y).fit(X, y).nodes()
        for X, y in (
            (rows.drop(columns="outcome"), rows["outcome"]) for rows in (counted, repeated)
        )
    )
    pd.testing.assert_frame_equal(own, twin)
    assert own["rows"].iloc[0] == 1304


def test_ordinary_tables_get_no_safeguard(shared):
    found = {}
    for path in sorted((shared / "reference" / "data").glob("*.csv")):
        loaded = load(Source(path.name, path.read_bytes()))
        if own := first_problem(loaded, list(loaded.columns)[-1]).safeguards:
            found[path.stem] = [each.kind for each in own]
    assert found == {"liver_visits": ["group"], "splice": ["duplicates"]}
