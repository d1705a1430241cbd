"""Roles on Upload, and the warnings that lead to them."""

import numpy as np
import pandas as pd
import pytest

from dtree_core.data.target_guess import guess_target
from dtree_core.model_selection.scores import SCORES
from dtree_core.project.file import from_file, to_file
from tests.core.project.test_safeguards import pupils, years
from tests.ui.driver import App


def visits(n_people=80, each=4):
    """Each person's outcome is a coin toss, which a tree can learn only by recognising them."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(n_people), each)
    return pd.DataFrame(
        {
            "patient": [f"p{number}" for number in person],
            "day": rng.permutation(len(person)) // 2,
            "height": rng.normal(170, 9, n_people).round(2)[person],
            "outcome": rng.choice(["ill", "well"], n_people)[person],
        }
    )


def uploaded(frame):
    return App().upload(frame.to_csv(index=False))


def cv_accuracy(app):
    return app.train("ID3").fit.cv.summary(SCORES["accuracy"])[0]


@pytest.mark.slow
def test_a_group_takes_the_flattery_out_of_every_page():
    app = uploaded(visits()).click("Do not group")
    assert app.notes("repeated_id") == [{"column": "patient", "n_ids": 80, "n_rows": 320}]
    assert cv_accuracy(app) > 0.9
    app.click("Use it as the group")
    assert not app.notes("repeated_id")
    assert app.notes("groups_stay_together") == [{"column": "patient"}]
    assert app.project.problem.features == ("day", "height")
    assert cv_accuracy(app) < 0.68
    board = app.go("compare").click("Run every algorithm").at.dataframe[0].value
    assert board["cv_score"].max() < 0.68
    app.tour()
    assert from_file(to_file(app.project)).problem.group == "patient"
    app.go("upload").set("Group", None)
    assert app.project.problem.features == ("patient", "day", "height")


@pytest.mark.slow
def test_with_a_time_the_test_rows_are_the_latest():
    app = uploaded(visits()).click("Do not group").set("Time", "day").click("Let them part")
    days, experiment = app.project.loaded.table.frame["day"], app.project.experiment
    assert days[experiment.train_rows].max() < days[experiment.test_rows].min()
    assert app.notes("tested_on_later_rows") == [{"column": "day"}]
    app.tour()


@pytest.mark.slow
@pytest.mark.parametrize("has_classes", [False, True])
def test_three_years_give_one_fold_and_every_page_shows_it(has_classes):
    frame = years(3, slope=0.01)[["year", "x", "y"]][:400]
    app = uploaded(frame.assign(y=frame["y"] > 10) if has_classes else frame)
    assert (app.project.problem.time, len(app.project.experiment.folds)) == ("year", 1)
    app.go("compare").click("Run every algorithm")
    app.tour()


def test_what_no_role_can_settle_is_warned_of():
    assert uploaded(years(2)[["year", "x", "y"]]).notes("too_few_times_to_test")
    assert uploaded(pupils(8)).notes("repeated_subjects")


def test_a_column_that_cannot_be_the_group_is_refused_and_nothing_is_lost():
    app = uploaded(visits(n_people=4, each=20)).set("Group", "patient")
    assert "has only 4 groups" in app.text
    assert app.project.problem.group is None


def test_a_repeated_id_is_the_group_from_the_start():
    app = uploaded(visits())
    assert app.notes("id_became_group") == [{"column": "patient"}]
    assert not app.notes("repeated_id")


@pytest.mark.parametrize(("answer", "time"), [("Yes", "year"), ("No", None)])
def test_a_doubtful_time_is_a_question_with_the_safe_course_meanwhile(answer, time):
    x, year = np.random.default_rng(0).normal(size=200), 2010 + np.arange(200) % 10
    app = uploaded(pd.DataFrame({"year": year, "x": x, "outcome": year + x}))
    assert app.project.problem.time == "year"
    assert app.click(answer).project.problem.time == time
    assert answer not in [button.label for button in app.at.button]


def test_duplicate_rows_are_kept_together_until_the_user_parts_them():
    app = uploaded(visits().eval("weight = 250 - height")[["height", "weight", "outcome"]])
    experiment = app.project.experiment
    assert not app.notes("copied_rows")
    assert not set(experiment.train.columns[0]) & set(experiment.test.columns[0])
    assert app.click("Let them part").notes("copied_rows") == [{"n_copies": 240, "n_rows": 320}]
    assert app.click("Keep them together").project.problem.copies_together


def test_rows_that_are_alike_by_chance_are_not_called_duplicates():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(["a", "b"], (300, 3)), columns=["u", "v", "w"])
    app = uploaded(frame.assign(outcome=(frame["u"] == "a") & (frame["v"] == "b")))
    assert not app.notes("copied_rows")
    assert not app.notes("repeated_id")


@pytest.mark.parametrize(
    ("name", "mean", "is_offered"),
    [("Weight", 1, True), ("Weight", 70, False), ("wt", 3, False), ("wt_final", 900, True)],
)
def test_a_surveys_weights_are_offered_their_role_and_a_bodys_weight_is_not(name, mean, is_offered):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(80), "vote": rng.choice(["for", "against"], 80)})
    frame[name] = mean * rng.uniform(0.5, 1.5, 80)
    assert guess_target(frame).name == ("vote" if is_offered else name)
    app = uploaded(frame.rename(columns={"vote": "outcome"}))
    assert app.notes("column_may_be_weights") == [{"column": name}] * is_offered
    if is_offered:
        problem = app.click("Use it as the weight").project.problem
        assert (problem.weight, problem.features) == (name, ("x",))
        assert not app.notes("column_may_be_weights")


def test_upload_warns_of_a_column_that_gives_the_target_away():
    frame = visits(n_people=200, each=1).assign(bill=lambda f: 100 * (f["outcome"] == "ill"))
    app = uploaded(frame)
    assert app.notes("column_may_leak") == [{"column": "bill", "score": "accuracy", "value": 1}]
    assert "bill" not in app.click("Leave it out").project.problem.features


@pytest.mark.parametrize("changes", [True, False])
def test_train_says_when_the_latest_rows_behave_differently(changes):
    x, day = np.random.default_rng(0).normal(size=400), np.arange(400) // 2
    frame = pd.DataFrame({"day": day, "x": x, "outcome": (x > 0) ^ (changes & (day >= 150))})
    said = uploaded(frame).set("Time", "day").go("train").notes("latest_rows_score_worse")
    assert [each["column"] for each in said] == ["day"] * changes
