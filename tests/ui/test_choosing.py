"""What Train, Pruning and Compare say when a model is chosen."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtree_core.model_selection.scores import SCORES
from dtree_core.model_selection.wording import score_text
from dtree_core.project.history import Snapshot
from dtree_core.project.pins import Pin
from dtree_core.project.project import Project
from dtree_core.project.stored_fit import StoredFit
from dtree_core.training.fit import CrossValidation, Fit, baseline_fold_scores
from dtree_core.training.fitting import train
from dtree_ui.compare.chart import score_against_size
from tests.ui.driver import App

ACCURACY = SCORES["accuracy"]


def table(**columns):
    return App().upload(pd.DataFrame(columns).to_csv(index=False))


def figures(app):
    """By label, the two sides of each arrow."""
    found = re.findall(r":gray\[(.+?)\]\]\s+\*\*(.+?) → (.+?)\*\*", app.text)
    return {label: (before, after) for label, before, after in found}


def traces(app):
    chart = json.loads(app.at.get("plotly_chart")[0].proto.spec)
    return {trace.get("name"): trace for trace in chart["data"]}


def chart_of(sizes, scores, baseline=None):
    board = pd.DataFrame({"size": sizes, "cv_score": scores, "cv_se": 1e-4, "model": "CART"})
    first = board.index == 0
    board = board.assign(trade_off=first, simplest=first)
    return score_against_size(board, ACCURACY, baseline or scores[0])


def current_figures(app):
    return dict(re.findall(r":gray\[(.+?)\]\]\s+\*\*([^→*]+)\*\*", app.text))


@pytest.mark.parametrize("algorithm", ["CART", "C4.5", "Distilled tree", "CHAID", "Optimal tree"])
def test_every_pruning_method_opens_on_the_current_tree(algorithm):
    app = App(example="iris").train(algorithm).go("tree")
    fit, drawn = app.fit, [node["id"] for node in app.tree["nodes"]]
    assert app.go("pruning").widget("Method").options == ["Cost-complexity", "Depth"]
    assert app.widget("Method").value == "cost_complexity"
    for _ in app.each("Method"):
        if app.widget("Other methods").value != "merge":
            shown, is_marked = current_figures(app), "Current model" in traces(app)
            assert (shown["Leaves"], shown["Depth"]) == (f"{fit.model.size}", f"{fit.model.depth}")
            assert [node["id"] for node in app.tree["nodes"]] == drawn
            assert ("not on this curve" in app.text) != is_marked
            if not is_marked:
                score = app.project.score
                expected = score_text(fit.cv.summary(score)[0], score)
                assert shown[f"{score.label}, as on Train"] == expected
            if not app.widget("Try a smaller one").disabled:
                before, after = figures(app.click("Try a smaller one"))["Leaves"]
                assert int(after) < int(before) == fit.model.size
                assert current_figures(app.click("Current")) == shown


def test_the_current_models_score_on_the_curve_is_that_of_a_refit_at_its_alpha():
    app = App("pruning")
    fit, shown = app.fit, current_figures(app)["Accuracy, on this curve"]
    row = app.widget("Alpha").value
    app.click("Try a smaller one").click("Use this tree").set("Alpha", row).click("Use this tree")
    refitted = train(app.fit.recipe.as_settings, fit.experiment)
    assert fit.cv.nested and not refitted.cv.nested and fit.has_model(refitted.model)
    assert shown == score_text(refitted.cv.summary(ACCURACY)[0], ACCURACY)


def test_the_current_model_is_marked_only_on_a_curve_that_has_it(monkeypatch):
    app = App().train("C4.5").go("pruning").set("Method", "Confidence factor")
    assert "Current model" in traces(app)
    assert app.widget("Confidence factor").value == 4  # 0.25
    with monkeypatch.context() as patch:
        patch.setattr(Fit, "has_model", None)  # A move of the slider does not look again.
        assert "→ this choice" in app.set("Confidence factor", 0).text
    assert "Current model" not in traces(app.set("Method", "Reduced error"))
    assert "Current model" in traces(app.prune_by_reduced_error())


def test_an_edited_tree_has_no_cross_validation_to_start_from():
    app = App("tree").inspect(1, "Edit").click("Prune here").go("pruning")
    tested = score_text(app.fit.test_score(ACCURACY), ACCURACY)
    assert current_figures(app)["Accuracy, on the test rows"] == tested
    assert "Cross-validation" not in traces(app)
    app.set("Start again", True).click("Try a smaller one")
    assert figures(app)["Accuracy, on this curve"][0] == "none"


def test_merging_says_that_its_scores_are_of_the_test_rows():
    app = App().train("C4.5", Prune=False).go("pruning").set("Method", "Merge leaves")
    tested = score_text(app.fit.test_score(ACCURACY), ACCURACY)
    assert figures(app)["Accuracy, on the test rows"][0] == tested


def test_the_marks_on_a_curve_are_named_by_the_legend():
    drawn = traces(App("pruning", example="cars"))
    for name, symbol in (("Best", "star"), ("Smallest within 1 SE", "diamond-open")):
        assert (drawn[name]["mode"], drawn[name]["marker"]["symbol"]) == ("markers", symbol)


def test_a_pruned_mars_is_named_in_words():
    app = App(example="cars").train("MARS").go("pruning").set("Terms", 0).click("Use this model")
    assert app.fit.title == "MARS, pruned to 1 term"


@pytest.mark.parametrize("score", [0.969, 1.0])
def test_an_axis_of_equal_scores_spans_a_point(score):
    low, high = chart_of([1, 5], [score, score]).layout.yaxis.range
    assert low < score < high <= 1.002 and high - low == pytest.approx(0.0124)


def test_every_model_has_its_rank_and_only_those_at_one_place_share_a_label():
    chart = chart_of([6, 6, 20, 6, 500], [0.9, 0.9, 0.9, 0.899, 0.7])
    labels = [re.sub("<.*?>", "", note.text) for note in chart.layout.annotations]
    assert labels == ["1, 2", "3", "4", "5"]
    assert "Smallest within 1 SE: #1" in [trace.name for trace in chart.data]


@pytest.mark.parametrize(
    ("baseline", "words"),
    [
        (0.79, "79.0&#37;"),
        (0.5, "50.0&#37;, below this chart"),
        (1, "100.0&#37;, above this chart"),
    ],
)
def test_a_far_baseline_is_named_and_not_drawn(baseline, words):
    chart = chart_of([6, 20], [0.85, 0.8], baseline)
    low, high = chart.layout.yaxis.range
    assert chart.data[-1].name == f"Baseline {words}"
    assert bool(chart.layout.shapes) == (low < baseline < high) == ("chart" not in words)


def test_compare_names_no_winner_when_nothing_beats_the_baseline():
    noise = np.random.default_rng(0).integers(0, 3, 400)
    app = table(noise=noise, outcome=["rare"] * 20 + ["usual"] * 380).go("train").click("Pin")
    app.train("C4.5").go("compare")
    assert app.notes("no_model_beats_baseline") == [{"score": "roc_auc"}]
    text = app.set("Score", "accuracy").text
    assert app.notes("no_model_beats_baseline") == [{"score": "accuracy"}]
    assert "rare has 5.0% of the rows" in text
    assert "Choose balanced accuracy" in text
    assert not app.notes("best_model")
    assert "Choose balanced accuracy" not in app.set("Score", "balanced_accuracy").text


def test_compare_doubts_a_lead_of_less_than_a_standard_error():
    app = App("train")
    fit = app.fit
    scores = baseline_fold_scores(fit.experiment, ACCURACY) + np.array([0.05, -0.04, 0, 0, 0])
    result = replace(fit, cv=CrossValidation({"accuracy": scores.tolist()}))
    deeper = replace(result, recipe=fit.recipe.with_settings(max_depth=9))
    result, deeper = (
        StoredFit.of(r, app.project.result.experiment_digest) for r in (result, deeper)
    )
    other = Pin("Another", deeper)
    app.space.project = Project(
        app.project.source, (Snapshot(replace(app.project.analysis, pins=(other,)), result),)
    )
    assert app.go("compare").notes("no_model_beats_baseline")


def test_train_says_when_the_limit_on_leaves_chose_the_size():
    x = np.random.default_rng(0).random(600)
    noise = np.random.default_rng(1).normal(size=600)
    app = table(x=x, y=x + noise / 200).go("train")
    assert "stopped at its limit of 20 leaves" in app.text
    assert app.click("Lift the limit").fit.model.size > 20
    assert "its limit" not in app.text
    assert "its limit" not in table(x=x, y=(x > 0.5) + noise).go("train").text


def test_boosting_says_when_it_stopped_early():
    app = App(example="iris").train("C5.0", Boosting_trials=3)
    assert len(app.fit.model.members) == 3
    assert "stopped early" not in app.text + app.go("tree").text
    x = np.arange(200) % 50
    app = table(x=x, y=np.where(x > 25, "high", "low")).train("C5.0", Boosting_trials=10)
    assert "Boosting stopped early." in app.text
    assert "this is the first alone" in app.text


def test_boosting_says_how_many_trials_it_kept():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 1000)).round(2)
    y = rng.random(1000) < 0.2 + 0.6 * (a + b > 1)
    app = table(a=a, b=b, y=y).train("C5.0", Boosting_trials=100)
    kept = f"stopped early, after {len(app.fit.model.members)} of 100 trials. It stops when"
    assert kept in app.text
    assert kept in app.go("tree").text


def test_the_lesson_on_algorithms_explains_its_words():
    app = App("learn").set("Lesson", "algorithms")
    results = app.at.table[0].value["On the hiring table"].tolist()
    assert "1 leaf, so one answer for everyone" in results
    for term in ("GCV", "Gain ratio", "χ²", "Information gain", "Knot"):
        assert f"**{term}" in app.text
