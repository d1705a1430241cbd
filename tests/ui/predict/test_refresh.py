"""Learning from a later file, on Predict."""

from tests.core.project.projects import shop
from tests.ui.driver import App


def offered(raw):
    app = App().upload(shop().raw).go("predict").set("Predict for", "A file")
    return app.upload(raw, "later.csv").set("What to show of the file", "Learn from it")


def test_repeats_are_left_out_in_one_click_and_the_old_model_is_pinned():
    app = offered(shop().raw + shop(1, 30).raw.split(b"\n", 1)[1]).click("Add the other 30")
    assert (len(app.project.loaded.table.frame), app.space.to_predict) == (120, None)
    assert [each.value for each in app.at.subheader] == ["What changed"]
    for page in ("upload", "tree", "export"):
        app.go(page)
    assert len(app.click("Undo").project.loaded.table.frame) == 90


def test_a_file_that_lacks_a_ticked_column_changes_nothing():
    app = App().upload(shop().raw).go("predict").set("Predict for", "A file")
    before = app.project
    unused = next(n for n in before.problem.features if n not in app.fit.model.needed_inputs)
    app.upload(shop(1).raw.replace(unused.encode(), b"other", 1))
    app.set("What to show of the file", "Learn from it")
    assert unused in app.at.error[0].value
    assert app.project is before


def test_the_old_model_is_listed_on_compare_and_can_be_unpinned(monkeypatch):
    monkeypatch.setattr("dtree_ui.compare.leaderboard.MOST_CELLS_UNASKED", 0)
    app = offered(shop(1).raw).click("Replace rows").go("compare")
    assert app.widget("Name of pinned model 1").value == app.project.frozen_pins[0].name
    assert app.click("Unpin").project.frozen_pins == ()


def test_the_next_project_opens_its_file_on_the_check():
    app = offered(shop(1).raw).click("Replace rows").upload(shop(2).raw, "third.csv")
    assert app.widget("What to show of the file").value == "check"


def test_a_ranking_tree_is_compared_by_who_comes_first():
    app = App().upload(shop().raw).train("Distilled tree").go("predict")
    app.set("Predict for", "A file").upload(shop(1, 110).raw, "later.csv")
    assert (
        "30 past rows"
        in app.set("What to show of the file", "Learn from it").click("Add rows").text
    )
