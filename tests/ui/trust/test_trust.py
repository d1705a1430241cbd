"""The Trust page, and its warnings on Train."""

import re

import numpy as np
import pytest

from dtree_core.trust import stability
from tests.core.trust.fits import clean, noise
from tests.core.trust.test_verdict import over_time
from tests.ui.driver import App


def uploaded(frame):
    return App().upload(frame.to_csv(index=False)).set("Column to predict", "y")


def test_each_split_has_a_badge_and_no_leaf_has():
    app = App("trust")
    badges = [re.findall(r">((?:firm|shaky|luck\?) \d+%)<", n["markup"]) for n in app.tree["nodes"]]
    assert badges[0] == ["firm 100%"]
    assert [bool(each) for each in badges] == [bool(n["hides"]) for n in app.tree["nodes"]]
    assert f"the size that was chosen in training ({app.fit.model.size} leaves)" in app.text


def test_an_edited_tree_says_what_was_refitted():
    app = App("trust")
    title = app.fit.title
    assert "Edits by hand" not in app.text
    app.inspect(0, "Edit").click("Prune here").go("trust")
    assert f"the model before them: {title}." in app.text
    assert "The tree is a single leaf" in app.text
    assert "shuffling one changes nothing" in app.set("Evidence", "Which columns matter?").text


def test_cancelling_the_refits_leaves_the_rest_of_the_page(cancel_during, monkeypatch):
    app = App("train")
    cancel_during(stability, "map_half_samples")
    assert "Resampling was cancelled" in app.go("trust").text
    assert app.notes("beats_baseline") and not app.notes("firm_root") + app.notes("shaky_root")
    assert "Sex matters most" in app.set("Evidence", "Which columns matter?").text
    monkeypatch.undo()
    assert app.click("Start again").notes("firm_root")[0]["column"] == "Sex"


def test_train_repeats_the_warnings_that_change_the_conclusion():
    app = uploaded(noise()).train("ID3")
    assert app.widget("Try other algorithms")
    assert not app.notes("unsteady_answers") + app.notes("unsteady_rare_answers")
    assert app.go("trust").notes("not_shown_to_work")
    assert app.go("train").notes("unsteady_answers")
    assert app.click("Prune it").at.title[0].value == "Pruning"


def test_a_sound_model_gets_no_warning_and_its_correlated_columns_are_named():
    app = uploaded(clean().assign(twin=lambda f: 2 * f["a"])).go("trust")
    assert "a with twin" in app.set("Evidence", "Which columns matter?").text
    assert "no clear gain" not in app.text
    assert not app.go("train").at.warning


def test_the_refits_last_as_long_as_the_model():
    app = App("trust")
    running = app.at.session_state["jobs"]
    job = running["stability"]
    assert "balanced accuracy" in app.set("Score", "balanced_accuracy").text
    assert running["stability"] is job
    app.train("CHAID")
    assert "stability" not in running


def test_prune_it_opens_on_a_smaller_tree():
    app = uploaded(noise()).go("train").train("CART", **{"Maximum leaves": 20})
    size = app.fit.model.size
    assert app.click("Prune it").click("Use this tree").fit.model.size < size


def test_pruning_says_why_training_kept_more_leaves_than_the_best():
    app = uploaded(clean().assign(y=lambda f: (f["a"] > 0.5) ^ (f.index % 9 == 0))).go("pruning")
    assert "best with 2 leaves" in app.text and "keep at least 3 leaves" in app.text
    assert "keep at least" not in App(example="churn").train("CART").go("pruning").text


def test_the_group_that_fails_is_named_by_a_column_that_the_model_does_not_use():
    frame = clean(800).assign(shop=lambda f: f.index % 4)
    frame["y"] ^= (frame["shop"] == 2) & (frame["f"] < 0.45)
    app = (
        uploaded(frame)
        .untick(list(frame).index("shop"))
        .go("trust")
        .set("Evidence", "Does it work for every group?")
    )
    assert "shop" not in app.fit.model.schema.names and len(app.widget("Evidence").options) <= 5
    table = app.set("Group by", "shop").at.dataframe[0].value
    tested = frame.iloc[app.fit.experiment.test_rows]
    right = (
        app.fit.model.predict(tested).astype(str) == tested["y"].astype(str).to_numpy()
    ).astype(float)
    shares = tested.assign(right=right).groupby("shop")["right"].mean()
    assert [cell.split()[0] for cell in table["Accuracy"]] == [f"{s:.1%}" for s in shares]
    assert "Accuracy" in table["Beyond chance"][2]
    assert not app.set("Group by", "c").at.dataframe[0].value["Beyond chance"].ne("–").any()


@pytest.mark.parametrize(
    ("example", "algorithm", "rows"),
    [("hiring", "CART", "13 cross-validated rows"), ("iris", "MARS", "test rows")],
)
def test_groups_are_shown_without_test_rows_and_for_a_model_that_is_no_tree(
    example, algorithm, rows
):
    app = App("train", example=example).train(algorithm).go("trust")
    assert rows in app.set("Evidence", "Does it work for every group?").text
    assert bool(app.notes("groups_too_small")) == (example == "hiring")


@pytest.mark.parametrize(
    ("frame", "codes"),
    [
        (over_time(is_number=False, falls=True), ["worse_over_time", "latest_rows_score_worse"]),
        (clean().assign(bill=lambda f: 9 * f["y"]), ["may_be_flattered", "column_may_leak"]),
    ],
    ids=["fall", "leak"],
)
def test_every_page_that_scores_the_model_gives_one_verdict_and_its_caveat(frame, codes):
    app = uploaded(frame)
    if "day" in frame:
        app.set("Time", "day")
    for page in ("train", "pruning", "compare", "trust"):
        app.go(page)
        assert all(map(app.notes, codes)), page


def test_compare_offers_the_smallest_of_the_best_and_keeps_optimistic():
    app = uploaded(clean()).go("pruning").set("Method", "Depth").set("Maximum depth", 0)
    app.click("Use this tree").set("Maximum depth", 1).click("Use this tree").go("train").click(
        "Pin"
    )
    pinned = app.fit.recipe
    (said,) = app.train("CART", **{"Maximum leaves": 2}).go("compare").notes("best_model")
    assert said["is_optimistic"]
    assert app.click("Use model #1").fit.recipe == pinned


def test_a_model_that_only_ranks_gets_both_halves_of_the_verdict_on_every_page():
    frame = noise(1500)
    frame["y"] = np.random.default_rng(1).random(1500) < 0.05 + 0.3 * (frame["a"] > 0.5)
    app = uploaded(frame).train("CART", **{"Maximum depth": 1})
    app.space.project = app.project.with_score("accuracy")
    for page in ("train", "pruning", "compare", "trust"):
        assert app.go(page).notes("only_ranking_works") == [{"score": "accuracy"}], page
