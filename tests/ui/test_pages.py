"""Each page, and what passes between them."""

import time

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.models.saved import to_json
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.purposes import Purpose, purpose_of
from dtree_ui.reports.report import make_report
from dtree_ui.widgets.pages import PAGES
from tests.core.reports.plans import summary_of
from tests.ui.driver import App

#: Each kind of model meets every view of every page.
KINDS = [
    *(("titanic", name, {}) for name in ALGORITHMS),
    ("penguins", "C5.0", {"Make_rules": True}),
    ("penguins", "C5.0", {"Boosting_trials": 4}),
    *(("cars", name, {}) for name in ("CART", "MARS")),
]
#: Each variant meets every page, and they take turns at the other views.
VARIANTS = [
    ("titanic", "CART", {"Balance_the_classes": True}),
    ("titanic", "C5.0", {"costs": [[0, 5], [1, 0]]}),
    ("penguins", "MARS", {"Columns_in_a_term": 2}),
    *(("cars", name, {}) for name in ("CHAID", "Conditional tree")),
]
MODELS = KINDS + VARIANTS
TINY_TABLES = {
    "nothing to split": "x,y\n5,A\n5,A\n5,A\n,B\n",
    "dates": "day,job,y\n2024-01-05,a,A\n2024-01-05,a,A\n2024-03-01,,B\n,b,B\n2024-04-01,c,C\n",
    "two rows": "x,y\n1,A\n2,B\n",
}


@pytest.mark.parametrize(("example", "algorithm", "settings"), MODELS, ids=str)
def test_every_page_works_for_every_model(example, algorithm, settings):
    app = App(example=example).train(algorithm, **settings)
    fit = app.fit
    assert fit.title.startswith(algorithm)
    assert np.array_equal(fit.model.costs, settings.get("costs"))
    turn = MODELS.index((example, algorithm, settings))
    app.tour(None if turn < len(KINDS) else turn)
    assert "Plotly.newPlot" in make_report(summary_of(app.project))

    shared = App("tree", **app.at.query_params)
    assert to_json(shared.fit.model) == to_json(fit.model)

    saved = App().upload(to_json(fit.model), "model.json", box=1)
    assert saved.project.opened and saved.fit is None
    saved.tour(turn)


@pytest.mark.parametrize("page", PAGES)
def test_any_page_can_be_the_first(page):
    app = App(page)
    heading = "Decision Tree Lab" if page == "upload" else PAGES[page].title
    assert (app.at.title[0].value, list(app.at.error)) == (heading, [])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("table", TINY_TABLES)
def test_every_page_works_on_tiny_tables(algorithm, table):
    """Each pair meets every page. Each algorithm meets the other views on one table or another."""
    app = App().upload(TINY_TABLES[table]).set("Column to predict", "y").train(algorithm)
    assert "Under 50 rows" in app.text
    app.tour(list(ALGORITHMS).index(algorithm) + list(TINY_TABLES).index(table))


def test_an_algorithm_that_cannot_do_the_task_says_why():
    app = App("train", example="cars").set("Algorithm", "C4.5")
    assert "cannot predict a number" in app.text
    assert app.widget("Train").disabled


def test_chaid_says_when_nothing_is_significant():
    assert (
        "no split is statistically significant (the best has an adjusted p of"
        in App(example="hiring").train("CHAID").text
    )


def test_the_explorer_works_the_hiring_example():
    app = App("impurity", example="hiring")
    assert "The best cut of Experience is “Experience ≤ 13” by Gini, entropy and" in app.text
    assert "The tree itself splits this node on Interned." in app.text
    text = app.set("Column", 5).text
    assert "The tree itself" not in text
    assert "No cut of Interned gains anything by misclassification error." in text
    assert "Gini index: 8/13 × 0.5 + 5/13 × 0 = 0.3077" in text
    assert "= 0.2751" in text
    assert "Experience by misclassification error" in text


def test_a_pruned_tree_becomes_current_everywhere_and_can_be_undone():
    app = App("pruning").set("Method", "Depth").set("Maximum depth", 0)
    first = app.fit
    assert any(node["cut"] for node in app.tree["nodes"])
    app.click("Use this tree")
    assert len(app.go("tree").tree["nodes"]) == 3
    assert "CART, Gini, pruned to depth 1" in app.sidebar
    assert "Optimistic" in app.go("train").text
    assert app.go("pruning").widget("Maximum depth").value == 0
    assert app.click("Undo").fit.model is first.model
    assert app.click("Redo").fit.model.n_leaves == 2


def test_an_edit_loses_its_cross_validation_and_is_not_discarded_unasked():
    app = App("tree").inspect(1, "Edit").click("Prune here")
    edited = app.fit
    assert edited.recipe.is_edited and edited.cv is None
    assert "cannot be cross-validated" in app.go("train").text
    assert app.click("Train").fit is edited
    assert app.run().click("Keep them").fit is edited  # Any run may come between.
    assert "Discard the edits" not in [button.label for button in app.at.button]
    app.set("What is the tree for?", "Finding real differences").run().click("Discard the edits")
    assert purpose_of(app.fit.recipe) is Purpose.DIFFERENCES


def test_a_leak_is_left_out_in_one_click():
    rng = np.random.default_rng(0)
    y = rng.random(300) < 0.1
    frame = pd.DataFrame({"age": rng.normal(size=300) + y, "refund": y * 20.5, "outcome": y})
    app = App().upload(frame.to_csv(index=False)).go("train")
    assert [leak["column"] for leak in app.notes("column_may_leak")] == ["refund"]
    assert app.click("Leave it out").fit.model.schema.names == ["age"]
    assert "imbalanced" not in app.text  # ROC AUC is not fooled by it.
    assert "imbalanced" in app.set("Score", "accuracy").text
    assert app.click("Use a balanced CART").fit.recipe.settings["class_weight"] == "balanced"
    assert app.widget("Score").value == "balanced_accuracy"


def test_a_file_that_differs_in_one_cell_is_trained_on_afresh():
    frame = pd.DataFrame(
        {"x": np.arange(60_000) % 7, "y": np.where(np.arange(60_000) % 7 > 3, "a", "b")}
    )
    app = App().upload(frame.to_csv(index=False)).go("train")
    frame.loc[41_234, "y"] = "c"
    app.go("upload").upload(frame.to_csv(index=False))
    assert app.go("tree").tree["legend"][2][0] == "c"


def test_compare_goes_on_after_a_failure(monkeypatch):
    def fail(self, data):
        raise MemoryError

    monkeypatch.setattr(dt.CHAIDRegressor, "_grow", fail)
    app = App("compare", example="cars").click("Run every algorithm")
    app.at.session_state["jobs"]["compare"].future.result()
    assert "CHAID failed: MemoryError" in app.run().text
    assert set(app.at.dataframe[0].value["model"]) == {
        "CART, RMSE",
        "Conditional tree",
        "Distilled tree",
        "MARS",
        "MARS, with interactions",
        "Baseline",
    }


def test_changing_the_table_stops_the_work_on_the_old_one(monkeypatch):
    def endless(self, data):
        while True:
            dt.work.checkpoint()
            time.sleep(0.01)

    monkeypatch.setattr(dt.CHAIDRegressor, "_grow", endless)
    app = App("compare", example="cars").click("Run every algorithm")
    job = app.at.session_state["jobs"]["compare"]
    app.go("upload").set("Or an example", "iris").go("compare")
    job.future.result(timeout=60)
    assert not app.at.dataframe


@pytest.mark.parametrize(
    "query",
    [
        {"example": "nothing"},
        {"example": "iris", "algorithm": "MARS", "settings": '{"max_terms":9999}'},
    ],
)
def test_a_bad_link_opens_the_usual_example(query):
    app = App("tree", **query)
    assert app.project.source.example == "titanic"
    assert app.fit


def test_an_upload_stays_out_of_the_address():
    assert App(example="iris").upload("secret,y\n1,a\n2,b\n").at.query_params == {}


def test_a_damaged_model_leaves_the_current_one():
    app = App("train")
    fit = app.fit
    assert "damaged" in app.go("upload").upload("{", "model.json", box=1).text
    assert (app.fit, app.project.opened) == (fit, None)


def test_ordering_a_column_reaches_chaid():
    app = App(example="titanic").order("Port", ["Southampton", "Queenstown", "Cherbourg"])
    port = app.train("CHAID").fit.model.schema.features[-1]
    assert (port.kind, port.levels) == ("ordinal", ("Southampton", "Queenstown", "Cherbourg"))
