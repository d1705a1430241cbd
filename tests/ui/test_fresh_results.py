"""What a page shows belongs to the current model, and is worked out once."""

import pytest

from dtree_core.training import curves, pruning_curves
from dtree_ui.compare import leaderboard as compare
from tests.ui.driver import App


def calls_to(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a: (calls.append(a), function(*a))[1])
    return calls


def test_the_confidence_curve_holds_the_current_confidence():
    def factors():
        app.go("pruning").set("Method", "Confidence factor")
        labels = app.widget("Confidence factor").options
        return [float(label.split()[0]) for label in labels]

    app = App(example="iris").train("C4.5", Confidence_factor=0.3)
    assert factors() == [0.001, 0.01, 0.05, 0.1, 0.25, 0.3, 0.5]
    app.train("C4.5", Confidence_factor=0.4)
    assert factors() == [0.001, 0.01, 0.05, 0.1, 0.25, 0.4, 0.5]


def test_a_refitted_tree_that_was_only_cut_is_drawn_inside_the_whole():
    app = App(example="churn").train("C4.5", Raise_subtrees=False).go("pruning")
    app.set("Method", "Confidence factor").click("Try a smaller one")
    assert len(app.at.get("bidi_component")) == 1
    assert any(node["hides"] and node["hidesCut"] for node in app.tree["nodes"])


def test_an_edited_model_has_no_fit_time():
    app = App("tree").inspect(1, "Edit").click("Prune here").go("train").click("Pin")
    app.click("Undo").go("compare")
    board = app.at.dataframe[0].value.set_index("model")["seconds"]
    assert list(board[board.index.str.contains("pinned")].isna()) == [True]
    assert list(board[board.index.str.contains("current")] > 0) == [True]


def test_the_roots_rivals_follow_the_criterion():
    def best_gain():
        return app.inspect(0, "Splits").at.dataframe[0].value["Gain"][0]

    app = App("tree", example="hiring")
    assert best_gain() == pytest.approx(72 / 169 - 4 / 13)
    app.train("ID3")
    assert best_gain() == pytest.approx(0.2751, abs=5e-5)


@pytest.mark.parametrize("algorithm", ["CART", "C4.5"])
def test_only_cart_gives_a_tie_to_the_first_column(algorithm):
    app = App().upload("a,b,y\n" + "1,1,A\n2,2,B\n" * 5).set("Column to predict", "y")
    text = app.train(algorithm).inspect(0, "Splits").text
    assert "a and b tie for the best gain." in text
    assert ("The first one wins" in text) == (algorithm == "CART")
    assert ("C4.5 chooses in its own way" in text) == (algorithm == "C4.5")


def test_a_boosting_trial_ranks_no_splits():
    app = App(example="penguins").train("C5.0", Boosting_trials=4).inspect(0, "About")
    assert [tab.label for tab in app.at.tabs][:3] == ["About", "Rows", "Leaves"]


def test_pruning_methods_share_their_grown_trees(monkeypatch):
    grown = calls_to(monkeypatch, pruning_curves, "grow_paths")
    app = App("pruning")
    for method in ("Depth", "Leaves", "Error-based"):
        app.set("Method", method)
    assert len(grown) == 1
    app.train("CART", Minimum_rows_in_a_leaf=9).go("pruning")
    assert len(grown) == 2


def test_a_curve_scores_its_folds_once_for_each_score(monkeypatch):
    scored = calls_to(monkeypatch, curves.NestedCurve, "fold_scores")
    App("pruning").run().set("Score", "balanced_accuracy").run()
    assert [score.key for _, score in scored] == ["accuracy", "balanced_accuracy"]


def test_compare_scores_the_baseline_once_for_each_score(monkeypatch):
    scored = calls_to(monkeypatch, compare, "baseline_fold_scores")
    app = App("tree").go("compare").run().set("Score", "balanced_accuracy")
    assert [score.key for _, score in scored] == ["accuracy", "balanced_accuracy"]
    assert app.at.dataframe[0].value["cv_score"].iloc[-1] == 0.5
