"""No ordinary action loses a model, a pin, an override or what was typed."""

import gc
import json

import numpy as np
import pandas as pd
import pytest

from dtree_core.models.saved import to_json
from dtree_core.project.tables import LoadedTable, Source
from dtree_core.pruning.subtrees import as_part_of
from dtree_core.training import fitting
from dtree_ui.session.state import Request
from tests.ui.driver import App

SIZES = "taille,âge,ok\n" + "S,1,no\ns,2,no\nM,3,no\nL,8,yes\nL,9,yes\nM,7,yes\n"


def edited(node=1):
    return App("tree").inspect(node, "Edit").click("Prune here")


def rare_table(seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(300) < 0.1
    return pd.DataFrame({"age": rng.normal(size=300) + y, "outcome": y}).to_csv(index=False)


def test_a_tick_on_upload_retrains_the_recipe_and_the_pins_as_one_step():
    app = App().train("C4.5", Confidence_factor=0.1).click("Pin").train("CHAID")
    before = app.project
    app.go("upload").untick(0)
    (pin,) = app.project.pins
    assert (app.fit.title, pin.name) == ("CHAID", "C4.5, confidence 0.1")
    assert "Sex" not in app.fit.model.schema.names + pin.result.model.schema.names
    assert app.click("Undo").project.snapshot == before.snapshot


def test_a_change_on_upload_says_what_it_could_not_keep():
    app = edited().go("upload").untick(0)
    assert [lost["step"] for lost in app.notes("step_not_kept")] == ["cut by hand"]
    assert not app.fit.recipe.is_edited
    assert not app.click("Undo").notes("step_not_kept") and not app.project.notes
    assert app.fit.recipe.is_edited


def test_overrides_outlast_other_reading_options():
    app = App().upload(SIZES.encode("cp1252")).set("Read as categories", ["âge"])
    app.click("Merge them").order("taille", ["S", "M", "L"])

    def kinds():
        return [column.kind for column in app.project.loaded.columns.values()][:2]

    app.set("Header line", 1)
    assert kinds() == ["ordinal", "nominal"]
    app.set("Encoding", "cp1251")  # Under which âge has another name.
    assert kinds() == ["ordinal", "numeric"]
    app.set("Encoding", "cp1252").set("Spellings that differ in case", False)
    assert kinds() == ["ordinal", "nominal"] and not app.at.error
    assert list(app.project.loaded.table.frame["taille"].cat.categories) == ["S", "s", "M", "L"]


def test_cancelling_after_a_new_seed_leaves_the_earlier_model(cancel_during):
    app = App().train("C4.5")
    before = app.project
    cancel_during(fitting, "build")
    assert app.set("Seed", 7).click("Train").project is before
    assert "C4.5" in app.sidebar and app.widget("Seed").value == "7"


def test_a_new_division_keeps_the_pins_and_is_one_step():
    app = App("train").click("Pin").set("Algorithm", "ID3").set("Test rows (%)", 40).click("Train")
    (pin,) = app.project.pins
    assert pin.result.model.figures.n_rows[0] == app.fit.experiment.train.n_rows == 534
    assert (app.click("Undo").fit.title, app.widget("Test rows (%)").value) == ("CART, Gini", "25")


def test_undo_while_training_stops_it_and_shows_one_state():
    app = App().train("C4.5").train("ID3")
    before = app.project
    app.space.requests["model"] = Request(lambda project: pytest.fail("it ran"), "Training")
    assert app.click("Undo").project is before
    assert "ID3" in app.sidebar and "ID3, with" in app.text


def test_typed_settings_and_the_score_stay_until_there_is_a_new_table():
    app = App().upload(rare_table()).go("train").set("Score", "balanced_accuracy")
    app.set("Algorithm", "CART").set("Maximum depth", 4).set("Algorithm", "C4.5").set(
        "Minimum rows", 9
    )
    assert app.set("Algorithm", "CART").widget("Maximum depth").value == "4"
    assert app.click("Use a balanced CART").widget("Maximum depth").value == "4"
    assert "Press Train to use the changed settings" in app.text
    app.set("Test rows (%)", 0).click("Train")
    assert app.fit.recipe.settings["max_depth"] == 4 and app.fit.experiment.test is None
    assert "Press Train" not in app.text
    assert app.set("Algorithm", "C4.5").widget("Minimum rows").value == "9"
    assert app.click("Train").set("Algorithm", "CART").widget("Maximum depth").value == "4"
    assert app.widget("Score").value == "balanced_accuracy"

    app.go("upload").set("Or an example", "iris").go("train")
    shown = [app.widget(name).value for name in ("Test rows (%)", "Maximum depth", "Score")]
    assert shown == ["25", "", "accuracy"]


@pytest.mark.parametrize(
    ("algorithm", "label", "name", "value", "message"),
    [
        ("C4.5", "Confidence factor", "confidence", 0.9, "a number from 0.001 to 0.5, not 0.9."),
        ("MARS", "Terms to try", "max_terms", 500, "a whole number from 1 to 201, not 500."),
        (
            "ID3",
            "Maximum depth",
            "max_depth",
            2.5,
            "a whole number from 1 to 999,999,999, not 2.5.",
        ),
    ],
)
def test_a_form_and_a_link_refuse_a_value_in_the_same_words(algorithm, label, name, value, message):
    app = App("train", example="iris")
    before = app.project
    assert app.train(algorithm, **{label: value}).project is before
    linked = App(example="iris", algorithm=algorithm, settings=json.dumps({name: value}))
    assert all(f"{label} must be {message}" in each.text for each in (app, linked))


def test_a_setting_may_be_typed_with_a_decimal_comma():
    app = App(example="iris").train("C4.5", Confidence_factor="0,125")
    assert app.fit.recipe.settings == {"confidence": 0.125, "short_thresholds": True}


def test_each_method_prunes_the_edited_tree_or_says_why_it_cannot():
    app = edited(2).go("pruning")
    tree, refused = app.fit.model, []
    for method in (
        "Cost-complexity",
        "Depth",
        "Leaves",
        "Leaf size",
        "Reduced error",
        "Error-based",
    ):
        app.set("Method", method)
        if app.at.info:
            refused.append(method)
            continue
        app.set(app.at.select_slider[0].label, 1).click("Use this tree")
        assert as_part_of(app.fit.model, tree) and "cut by hand, pruned" in app.sidebar
        app.click("Undo")
    assert refused == ["Leaf size", "Reduced error"]


def test_the_title_lists_every_step_and_the_tree_in_use_is_not_offered_again():
    app = App("pruning").set("Method", "Depth").set("Maximum depth", 2).click("Use this tree")
    assert app.project.position == 1 and "Use this tree" not in [b.label for b in app.at.button]
    app.set("Method", "Leaves").set("Maximum leaves", 3).click("Use this tree")
    assert app.fit.title == "CART, Gini, pruned to depth 3, pruned to 4 leaves"
    app.set("Start again", True).set("Maximum leaves", 29).click("Use this tree")
    assert (app.fit.title, app.fit.model.size) == ("CART, Gini, pruned to 30 leaves", 30)


def test_a_link_gives_the_pruned_and_edited_tree():
    app = App().train("C4.5").go("pruning").set("Method", "Depth").set("Maximum depth", 1)
    app.click("Use this tree").inspect(2, "Edit").set("Split on", "My own split")
    app.set("Column", 1).click("Split here").inspect(1, "Edit").click("Grow from here")
    shared = App("tree", **app.at.query_params)
    assert shared.fit.title == "C4.5, pruned to depth 2, split by hand on Age, regrown by hand"
    assert to_json(shared.fit.model) == to_json(app.fit.model)
    assert not shared.project.can_undo


def test_pins_have_distinct_names_and_no_rank_without_a_score():
    app = edited(1).go("train").click("Pin").click("Undo")
    app.inspect(2, "Edit").click("Prune here").go("train").click("Pin").click("Undo").go("compare")

    def board():
        return dict(app.at.dataframe[0].value[["model", "rank"]].to_numpy())

    assert board() == {
        "CART, Gini (current)": "1",
        "CART, Gini, cut by hand (pinned)": "",
        "CART, Gini, cut by hand (2) (pinned)": "",
        "Baseline": "",
    }
    app.set("Name of pinned model 2", "CART, Gini, cut by hand")
    assert "Another pinned model is named" in app.text
    app.set("Name of pinned model 2", "*Men*").click("Unpin")
    assert list(board()) == ["CART, Gini (current)", "*Men* (pinned)", "Baseline"]


def test_the_sidebar_names_a_saved_model_alone():
    text = to_json(App("tree", example="hiring").fit.model)
    app = App().upload(text, "mine.json", box=1)
    assert "mine.json" in app.sidebar and "Hired" in app.sidebar and "Titanic" not in app.sidebar
    assert "Titanic" in app.click("Undo").sidebar


def test_a_scored_file_is_named_beside_its_result():
    app = App().upload(SIZES).go("predict").set("Predict for", "A file").upload(SIZES, "new.csv")
    app.go("tree").go("predict")
    assert "new.csv" in [text.value for text in app.at.text] and "Predicted 6 rows" in app.text
    assert not app.at.main.file_uploader
    assert "Predicted" not in app.click("Choose another file").text


def test_of_another_project_only_the_file_is_held():
    app = App()
    for n in range(3):
        app.go("upload").upload(rare_table(n), f"replaced-{n}.csv").go("pruning").go("impurity")
    gc.collect()
    sources = [each for each in gc.get_objects() if type(each) is Source]
    tables = [each.source for each in gc.get_objects() if type(each) is LoadedTable]
    assert sum(each.name.startswith("replaced") for each in sources) == 3
    assert sum(each.name.startswith("replaced") for each in tables) == 1


def test_a_new_seed_alone_keeps_the_pruning():
    app = App("pruning").set("Method", "Depth").set("Maximum depth", 1).click("Use this tree")
    app.go("train").set("Seed", 1).click("Train")
    assert (app.fit.title, app.project.problem.seed) == ("CART, Gini, pruned to depth 2", 1)


def test_undo_says_which_pins_it_leaves_behind():
    app = App("train").click("Pin").set("Seed", 1).click("Train")
    assert not app.click("Undo").notes("pins_left_behind")
    app.click("Redo").set("Algorithm", "ID3").click("Train").click("Pin")
    assert not app.click("Undo").notes("pins_left_behind")
    assert app.click("Undo").notes("pins_left_behind") == [{"names": ("ID3",)}]


def test_costs_never_reach_other_classes():
    app = App("train").set("Algorithm", "C5.0").set("Some errors cost more", True)
    app.go("upload").set("Column to predict", "Port").go("train").set("Algorithm", "C5.0")
    assert not app.widget("Some errors cost more").value
    linked = App(example="iris", algorithm="C5.0", settings='{"costs": [[0, 5], [1, 0]]}')
    assert "The link could not be used" in linked.text and "each of the 3 classes" in linked.text


@pytest.mark.parametrize("action", ["Undo", "another file"])
def test_values_from_a_browser_that_has_not_drawn_the_last_change_are_no_choice(action):
    app = App().set("Column to predict", "Sex")
    undrawn = app.at._tree.get_widget_states()
    if action == "Undo":
        app.click("Undo")
    else:
        app.upload("Sex,left\n" + "f,yes\nm,no\nf,no\n" * 9)
    project = app.project
    app.at._run(undrawn)
    assert not app.at.exception
    assert app.project is project
    assert app.widget("Column to predict").value == project.problem.target != "Sex"
