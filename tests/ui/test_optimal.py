"""The optimal tree in the dashboard."""

import json

from tests.ui.driver import App


def test_the_screen_says_whether_the_search_finished():
    app = App(example="iris").train("Optimal tree", Maximum_depth=2)
    (proof,) = app.notes("proven_best")
    assert proof["max_depth"] == 2
    assert app.go("tree").notes("proven_best") == [proof]
    app.train("Optimal tree", Maximum_depth=3, Search_budget=1)
    assert app.notes("best_found") == [{"max_depth": 3}] and not app.notes("proven_best")


def test_it_is_for_classes_only():
    app = App("train", example="cars").set("Algorithm", "Optimal tree")
    assert "for classes only" in app.text and app.widget("Train").disabled
    assert not app.go("pruning").set("Method", "Depth").at.toggle


def test_pruning_draws_both_trees_and_offers_the_optimal_one():
    app = App("pruning", example="hiring").set("Method", "Depth")
    app.set("Optimal beside greedy", True).set("Maximum depth", 2)
    (gap,) = app.notes("optimal_fits_better")
    assert (gap["depth"], round(13 * gap["greedy"], 9), round(13 * gap["optimal"], 9)) == (
        2,
        11,
        12,
    )
    assert len(app.at.get("bidi_component")) == 2
    assert len(json.loads(app.at.get("plotly_chart")[0].proto.spec)["data"]) == 4
    app.click("Use the optimal tree")
    assert (app.fit.title, app.fit.model.n_leaves) == ("Optimal tree, maximum depth 2", 4)


def test_in_the_lesson_a_worse_first_split_leads_to_fewer_errors():
    text = App("learn").set("Lesson", "greed").text
    assert "Interned ≤ 0.5, whose Gini index is 0.3077, and gets 2 of" in text
    assert "Experience ≤ 1.5, whose Gini index is 0.4154, and gets 1 of" in text  # 27/65.
    assert (
        "The greedy tree starts with the lower Gini index, and still ends with more errors" in text
    )
