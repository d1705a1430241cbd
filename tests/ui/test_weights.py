"""A survey with sampling weights, and the class of interest, on every page."""

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn import metrics

from dtree_core.project.changing import change_problem
from dtree_core.project.file import from_file, to_file
from dtree_ui.session.rejected import with_file
from tests.core.training.test_weights import FEATURES, survey
from tests.ui.driver import App


def uploaded(target, frame=None):
    frame = survey(240) if frame is None else frame
    raw = frame[[*FEATURES, "people", target]].to_csv(index=False)
    return App().upload(raw).set("Column to predict", target)


@pytest.mark.slow
def test_a_survey_of_classes_is_weighted_on_every_page():
    frame = survey(240)
    frame.loc[:2, "people"] = 0
    app = uploaded("vote", frame)
    assert app.widget("Class of interest").value == "for"
    app.set("Weight", "people")
    share = np.average(frame["vote"] == "against", weights=frame["people"])
    assert f"against: {share:.0%}, by weight" in app.text
    assert app.widget("Class of interest").value == "against"
    assert app.go("train").notes("class_of_interest") == [{"name": "against"}]
    for page in ("upload", "train"):
        assert app.go(page).notes("weights_are_scaled") == [{"column": "people"}]
        assert app.notes("weightless_rows_dropped") == [{"n_rows": 3}]
    test = frame.iloc[app.project.experiment.test_rows]
    recall = metrics.recall_score(
        test["vote"], app.fit.model.predict(test), average=None, sample_weight=test["people"]
    )
    assert app.at.dataframe[0].value["recall"].tolist() == pytest.approx(recall, abs=1e-3)
    app.train("CART", Balance_the_classes=True).tour()
    assert "by the sampling weights alone" in app.inspect(0, "About").text
    kept = from_file(to_file(app.project)).fit.model
    assert kept.figures.sampled == pytest.approx(app.fit.model.figures.sampled)
    assert (kept.schema.positive, kept.schema.weight) == (0, "people")


@pytest.mark.slow
def test_counts_weigh_a_number_on_every_page():
    frame = survey(240).assign(people=lambda f: f["count"])
    app = uploaded("spend", frame).set("Weight", "people")
    assert f"weighted mean {np.average(frame['spend'], weights=frame['people']):.4g}" in app.text
    assert app.notes("weights_are_counts") == [{"column": "people"}]
    assert "Class of interest" not in [box.label for box in app.at.selectbox]
    app.go("train")
    test = frame.iloc[app.project.experiment.test_rows]
    r2 = metrics.r2_score(test["spend"], app.fit.model.predict(test), sample_weight=test["people"])
    assert f"R² {r2:.4g}" in app.text
    app.tour()


def test_a_bad_weight_is_refused_and_nothing_is_lost():
    app = uploaded("vote").set("Weight", "income")
    assert "The weight column 'income' is blank in" in app.text
    assert app.project.problem.weight is None


def test_a_chosen_class_leads_until_there_are_no_classes():
    frame = survey(240)
    frame["vote"] = frame["vote"].where(frame["age"] < 70, "none")
    app = uploaded("vote", frame)
    assert app.widget("Class of interest").value is None
    assert "confidence" in app.go("tree").leaves
    app.go("upload").set("Class of interest", "none")
    assert app.go("train").widget("Class").value == app.fit.model.schema.code_of("none")
    assert app.go("tree").leaves["rate"].is_monotonic_decreasing
    app.go("upload").set("Column to predict", "income").set("Class of interest", "3")
    app.set("Predict it as", "regression")
    assert app.project.problem.positive is None


def test_a_chosen_class_goes_when_a_new_reading_merges_it_away():
    frame = survey(240).assign(vote=lambda f: f["vote"].where(f["age"] > 20, "For"))
    project = uploaded("vote", frame).project
    source = project.loaded.source
    apart = with_file(project, source, {"merge_spellings": False})
    chosen = change_problem(apart, apart.loaded, replace(apart.problem, positive="For"))
    assert chosen.problem.positive == "For"
    assert with_file(chosen, source, {}).problem.positive is None
