"""What Predict says of its answers."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from dtree_core import C50Classifier, CARTClassifier, MARSRegressor, read_table
from dtree_core.inspection.explanation import column_contributions
from dtree_core.io.write import delimited
from dtree_core.project.file import to_file
from dtree_core.scoring.batch import predict_batch
from dtree_ui.examples import EXAMPLES
from dtree_ui.widgets.charts.mars import contributions
from tests.ui.driver import App

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.random((400, 3)), columns=list("abc"))
CLASSES = np.where(X["a"] + X["b"] + rng.normal(0, 0.2, len(X)) > 1, "yes", "no")


@pytest.mark.parametrize(
    ("estimator", "column"),
    [
        (CARTClassifier(), "probability of yes"),
        (C50Classifier(rules=True), "share of votes for yes"),
        (C50Classifier(trials=5), "share of votes for yes"),
    ],
)
def test_votes_are_not_called_probabilities(estimator, column):
    model = estimator.fit(X, CLASSES).model_
    rows = read_table(io.BytesIO(X.to_csv(index=False).encode()), like=model)
    assert predict_batch(model, rows).added[column].tolist() == [*model.predict_proba(X)[:, 1]]


def test_only_a_model_that_votes_says_so():
    app, words = App("predict"), "shares of the votes, not probabilities"
    assert words not in app.text
    assert words in app.train("C5.0", Make_rules=True).go("predict").text


def test_a_columns_contribution_is_what_changing_it_alone_does():
    y = np.abs(X["a"] - 0.5) * 8 + X["b"]
    model = MARSRegressor().fit(X, y).model_
    typical, row = np.full(3, 0.5), np.array([0.1, 0.9, 0.5])
    changed = pd.DataFrame([typical, [0.1, 0.5, 0.5], [0.5, 0.9, 0.5]], columns=X.columns)
    start, *others = model.predict(changed)
    moves = column_contributions(model, row[:, None], typical, 0)
    assert list(moves) == ["a", "b"]
    assert list(moves.values()) == pytest.approx(others - start)


def test_interactions_are_named_and_the_moves_add_up():
    model = MARSRegressor(degree=2).fit(X, 9 * X["a"] * X["b"] + X["c"]).model_
    rows = X[:2]
    moves = column_contributions(model, rows.to_numpy()[1][:, None], rows.to_numpy()[0], 0)
    assert "a with b" in moves
    assert sum(moves.values()) == pytest.approx(np.diff(model.predict(rows))[0])


def test_both_views_of_a_mars_row_reach_its_answer():
    app = App("train", example="cars").train("MARS").go("predict")
    for each_term, first in [(False, "A typical row"), (True, "Starting value")]:
        app.set("Show each term of the equation", each_term)
        bars = json.loads(app.at.get("plotly_chart")[0].proto.spec)["data"][0]
        assert bars["hovertext"][0] == first
        assert f": {bars['text'][-1]}" in app.text


def test_large_amounts_are_written_in_full():
    chart = contributions([("start", 423_727.2), ("area", -1080.4)], "price")
    assert chart.data[0].text == ("+423,727", "-1080", "422,647")


def test_a_large_download_is_prepared_first_and_can_be_cancelled(monkeypatch, cancel_during):
    def offered():
        return [each.label for each in app.at.main.get("download_button")]

    monkeypatch.setattr("dtree_ui.widgets.downloads.MOST_CELLS_AT_ONCE", 3)
    app = App("predict", example="hiring").set("Predict for", "A file")
    app.upload(EXAMPLES["hiring"].path.read_bytes())
    assert offered() == []
    app.click("Prepare the download")
    assert offered() == ["Download predictions"]

    cancel_during(delimited, "write")
    app.click("Choose another file").upload(EXAMPLES["hiring"].path.read_bytes(), "again.csv")
    assert offered() == []
    assert app.click("Prepare the download").widget("Prepare the download") and offered() == []


def test_the_file_comes_first_after_decide_and_for_work_that_is_opened_again():
    def view():
        return app.go("predict").widget("Predict for").value

    app = App(example="iris")
    assert view() == "row"
    app.go("decide").go("export")
    assert view() == "file"
    app.set("Predict for", "One row").go("tree")
    assert view() == "row"
    app.go("upload").upload(to_file(app.project), "iris.dtree")
    assert view() == "file"


def test_the_form_takes_a_time_of_day():
    rows = (f"{hour}:{tens}0,{'AB'[hour > 11]}\n" for hour in range(6, 18) for tens in range(6))
    app = App()
    app.upload("".join(["start,y\n", *rows]).encode())
    app.go("predict")
    app.set("Predict for", "One row")
    app.set("start", "2:30 pm")
    assert "14:30:00" in app.text
    app.set("start", "noon")
    assert app.at.error
