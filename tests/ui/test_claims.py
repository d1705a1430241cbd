"""Each sentence and figure, in the case in which it would be false."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from dtree_core import MARSRegressor
from dtree_core.inspection.decision_regions import axis_values, grid_rows, typical_row
from dtree_core.inspection.split_gains import candidates_of
from dtree_core.model_selection.scores import SCORES
from dtree_core.model_selection.wording import score_text
from dtree_core.models.wording import split_text
from dtree_core.text.phrases import share_text
from dtree_ui.impurity.criterion_comparison import _early_stop_sentence, _sentence
from dtree_ui.learn.questions import Question
from dtree_ui.reports.report import make_report
from dtree_ui.tree import overviews
from dtree_ui.widgets.formulas import worked_lines
from tests.core.experiments import example_experiment, experiment_of
from tests.core.reports.plans import summary_of
from tests.ui.driver import App


def table(**columns):
    return App().upload(pd.DataFrame(columns).to_csv(index=False))


def counts_in(line):
    return [float(count) for count in re.findall(r"([\d.]+) of “", line)]


def test_each_card_can_be_redone_from_its_own_counts():
    data = example_experiment("titanic").train
    ages = data.columns[age := data.schema.names.index("Age")]
    candidates, sides_taken = candidates_of(data, age), set()
    for cut in range(len(candidates) - 1):
        for name in ("gini", "entropy", "misclassification"):
            blanks, left, formula, *_ = worked_lines(candidates, cut, name)
            is_left = (ages <= candidates.keys[cut]) | np.isnan(ages) & ("left" in blanks)
            counts = np.bincount(data.y[is_left])
            assert counts_in(left) == counts[counts > 0].tolist()
            p = counts[counts > 0] / counts.sum()
            expected = {
                "gini": 1 - p @ p,
                "entropy": -p @ np.log2(p),
                "misclassification": 1 - p.max(),
            }
            assert float(formula.split("= ")[-1]) == pytest.approx(expected[name], abs=5.1e-5)
            sides_taken.add((cut, "left" in blanks))
    assert len(sides_taken) > len(candidates)  # The criteria do disagree here.


def test_a_formula_has_a_term_for_every_class():
    data = experiment_of(x=[0] * 5 + [1], y=list("abcdea")).train
    assert worked_lines(candidates_of(data, 0), 0, "gini")[1].count("(1/5)²") == 5


def test_after_reduced_error_pruning_the_label_and_the_formulas_count_the_same_rows():
    app = App().prune_by_reduced_error().go("impurity")
    n_rows = app.fit.model.figures.n_rows[0]
    sides = [line for line in app.text.split("\n") if re.match("(Left|Right): [\\d.]+ of", line)]
    first_card = re.findall(r"(?:Left|Right): ((?:[\d.]+ of “\w+”(?:, )?)+)", app.text)[:2]
    assert (
        sides and sum(counts_in(" ".join(first_card))) == n_rows < app.fit.experiment.train.n_rows
    )
    assert f"the {n_rows:.0f} training rows that the tree was grown on" in app.text
    assert app.inspect(1, "Edit").click("Split here").fit.model.figures.n_rows[0] == n_rows


def test_impurity_says_what_its_counts_and_its_slider_leave_out():
    assert "weight" not in App("impurity").text.split("Each node counts")[1][:150]
    text = App().train("CART", Balance_the_classes=True).go("impurity").set("Column", 3).text
    assert "each row counts as its class's weight: 0.8107 for “died”" in text
    assert re.search(r"The slider stops at 20\d of the 2\d\d cuts", text)
    assert "the lower of two middle values" in App("impurity", example="cars").text


def test_impurity_gives_a_cut_the_threshold_that_the_tree_has():
    app = App("tree", example="penguins")
    tree = app.fit.model
    assert tree.split(1).cuts == (43.4,)  # The midpoint is 43.35.
    app.inspect(int(tree.figures.id[1]), "Splits").go("impurity")
    assert "Left: Bill length (mm) ≤ 43.4" in app.text and "43.35" not in app.text


@pytest.mark.parametrize("is_leaf_selected", [False, True])
def test_why_this_split_opens_on_the_splits_own_column(is_leaf_selected):
    app = App("impurity").set("Column", 4).go("tree")
    tree, node = app.fit.model, 0
    if is_leaf_selected:
        leaf = int(tree.is_leaf.argmax())
        node = tree.parent[leaf]
        app.inspect(int(tree.figures.id[leaf]), "About")
    app.click("Why this split?")
    assert app.widget("Node").value == node
    assert app.widget("Column").value == tree.routes.feature[node]


@pytest.mark.parametrize(("example", "differs"), [("churn", True), ("iris", False)])
def test_impurity_gives_the_trees_own_cut_only_where_it_is_not_the_best(example, differs):
    app = App("tree", example=example).click("Why this split?")
    tree = app.fit.model
    own = split_text(tree.split(0), tree.schema)
    assert (f"The tree itself uses “{own}”" in app.text) == differs


def test_impurity_opens_on_the_selected_node_each_time():
    app = App("tree").inspect(1, "Splits").go("impurity").set("Node", 2)
    assert app.inspect(1, "Splits").go("impurity").widget("Node").value == 1


@pytest.mark.parametrize(
    ("error", "words"), [(0.6, "worse than both"), (0.75, "only one"), (0.8, "does no harm")]
)
def test_what_an_early_stop_costs_is_read_off_the_scores(error, words):
    scores = {"gini": 0.8, "entropy": 0.7, "misclassification": error}
    by_fold = {name: np.full(5, score) for name, score in scores.items()}
    assert words in _early_stop_sentence(by_fold, SCORES["accuracy"])


@pytest.mark.parametrize(("wobble", "verdict"), [(0, "exceeds"), (40, "is within")])
def test_the_metric_that_grows_a_tree_is_told_from_the_score_that_judges_it(wobble, verdict):
    by_fold = {
        "squared_error": np.full(4, 335.0),
        "absolute_error": 320.0 + wobble * np.array([1, -1, 1, -1]),
    }
    assert _sentence(by_fold, SCORES["rmse"], 3, same=False).startswith(
        "At depth 3, the cross-validated RMSE is 320 when absolute error chooses the splits, and "
        f"335 when RMSE does. The gap of 15 {verdict} the noise"
    )


def test_compare_gives_a_single_leaf_no_score_that_it_could_not_earn():
    app = table(a=list("0011" * 2), b=list("0101" * 2), y=list("nyyn" * 2))
    app.set("Column to predict", "y").train("CART").click("Pin").train("ID3")
    assert app.fit.model.size == 1 and app.fit.cv.summary(SCORES["accuracy"])[0] > 0.5
    assert "30.0% in cross-validation, against 30.0% for the baseline" in app.text
    board = app.go("compare").at.dataframe[0].value.set_index("model")["cv_score"]
    assert board["ID3 (current)"] == board["Baseline"]
    assert app.notes("too_few_rows_to_rank") and not app.notes("best_model")


def test_the_regions_of_a_boosted_model_are_its_own_answers(monkeypatch):
    drawn, regions = [], overviews.regions
    monkeypatch.setattr(
        overviews, "regions", lambda *a: drawn.append((a, regions(*a))) or drawn[-1][1]
    )
    app = App(example="penguins").train("C5.0", Boosting_trials=4)
    app.at.session_state["overview"] = "Decision regions"
    app.go("tree")
    (((*_, across, up), chart),), train = drawn, app.fit.experiment.train
    rows = grid_rows(typical_row(train), {f: axis_values(train, f) for f in (across, up)})
    assert chart.data[0].z.T.ravel().tolist() == app.fit.model.answers(rows).tolist()
    assert (app.fit.model.members[0].answers(rows) != app.fit.model.answers(rows)).any()


def test_mars_says_which_curves_and_classes_it_leaves_out():
    X = pd.DataFrame(np.random.default_rng(0).random((400, 14)).round(3)).add_prefix("x")
    app = table(**X, y=X.sum(axis=1)).train("MARS", Terms_to_try=41).go("tree")
    n_charts = len(app.at.get("plotly_chart"))
    app.set("Show all 14 curves, not only the first 12", True)
    assert len(app.at.get("plotly_chart")) == n_charts + 2
    text = App(example="iris").train("MARS").go("pruning").text
    assert "The equation for setosa. Tree shows that of each of the 3 classes." in text


def test_a_typed_number_is_read_like_a_cell():
    app = table(x=[1.5, 2, 8, 900], y=list("aabb")).go("predict")
    assert "y: b" in app.set("x", "7,25").text and "y: a" in app.set("x", "4,25").text
    assert "Read as 1500." in app.set("x", "1,500").text
    assert "is not a number" in app.set("x", "seven").text and "y: " not in app.text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (0.003, "0.3%"), (0.0003, "<0.1%"), (0.5, "50%"), (0.997, "99.7%"), (1, "100%")],
)
def test_only_none_and_all_read_0_and_100_percent(share, text):
    assert share_text(share) == text
    assert score_text(0.99999, SCORES["accuracy"]) == ">99.9%"


def test_a_rare_class_is_not_said_to_have_no_rows():
    app = table(x=np.arange(1000) % 7, outcome=["rare"] * 3 + ["usual"] * 997)
    assert "(usual: 99.7%, rare: 0.3%)" in app.text


def test_the_reports_chart_is_labelled_with_the_score_that_it_plots():
    project = App("train").project
    for score in (SCORES["accuracy"], SCORES["balanced_accuracy"]):
        html = make_report(summary_of(project.with_score(score.key)))
        chart = json.loads(re.search(r'Plotly.newPlot\("pruning", (.*)\);</script>', html)[1])
        root = next(t for t in chart["data"] if t.get("name") == "Training")["text"][-1]
        assert chart["layout"]["yaxis"]["title"]["text"] == score.label
        assert f"{score.label} at each size" in html
        assert ("50.0" if score.key == "balanced_accuracy" else "61.7") in root


def test_pruning_explains_a_score_that_differs_from_trains():
    app = App("pruning")
    nested = score_text(app.fit.cv_summary(SCORES["accuracy"])[0], SCORES["accuracy"])
    assert f"Train's {nested} is fairer" in app.text
    assert "Train's" not in app.click("Try a smaller one").click("Use this tree").text


@pytest.mark.parametrize("criterion", ["gini", "entropy", "misclassification", "squared_error"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_worked_sums_add_up_as_they_are_written(criterion, is_weighted):
    data = example_experiment("cars" if criterion == "squared_error" else "iris").train
    if is_weighted:
        data = data.reweighted(np.random.default_rng(0).uniform(0.5, 2, data.n_rows))
    candidates = candidates_of(data, 1)
    for cut in range(len(candidates)):
        for line in worked_lines(candidates, cut, criterion)[-2:]:
            sums, total = line.split(": ")[1].split(" = ")
            python = {"×": "*", "−": "-", "²": "**2", "√": "sqrt", ",": ""}
            value = eval(sums.translate(str.maketrans(python)), {"sqrt": np.sqrt})
            places = max(len(total.partition(".")[2]), 3 if criterion == "squared_error" else 4)
            assert value == pytest.approx(float(total), abs=0.501 * 10**-places), line


@pytest.mark.parametrize("answer", [0.2751, 0.3077, 0.25])
def test_a_lessons_answer_may_be_one_off_on_either_side(answer):
    typed = [round(round(answer, 3) + off / 1000, 3) for off in (-2, -1, 0, 1, 2)]
    assert list(map(Question("", answer, []).accepts, typed)) == [False, True, True, True, False]


def test_the_mars_view_gives_the_answer_by_hand_for_a_blank_and_a_date():
    random = np.random.default_rng(0)
    x, day = 5000 + random.random(200), random.integers(0, 300, 200)
    born = pd.Timestamp("1980-01-01") + pd.to_timedelta(day, "D")
    frame = pd.DataFrame({"x": x, "born": born, "y": 31.4159 * x + day / 7})
    model = MARSRegressor().fit(frame[["x", "born"]], frame["y"]).model_
    shown = AppTest.from_function(_equation_page, args=(model,)).run().code[0].value
    equation, notes = shown.split("\n\n")
    assert "born counts in days, from 1970-01-01." in notes

    def days(date):
        return str((pd.Timestamp(date[0]) - pd.Timestamp("1970-01-01")) / pd.Timedelta("1D"))

    sums = re.sub(r"\d{4}-\d\d-\d\d", days, " ".join(equation.splitlines()[1:]))
    fill = float(re.search(r"A missing x is taken as (.*)\.", notes)[1])
    by_hand = eval(sums.translate(str.maketrans("×−", "*-")), {"x": fill, "born": 3683})
    row = pd.DataFrame({"x": [np.nan], "born": [pd.Timestamp("1980-02-01")]})
    assert by_hand == pytest.approx(model.predict(row)[0], abs=0.1)


def _equation_page(model):
    from dtree_ui.widgets.models import show_equation

    show_equation(model, 600)
