"""What the pages claim is so."""

from dtree_core.inspection import explanation
from dtree_core.render.palette import class_colours
from dtree_core.schema import Schema
from dtree_ui.widgets.charts import style
from tests.ui.driver import App


def test_only_a_tree_with_one_answer_says_that_nothing_would_change_it(monkeypatch):
    monkeypatch.setattr(explanation, "nearest_changes", lambda *_: [])
    app = App("predict")
    assert "No simple change was found" in app.text
    assert "every leaf gives this answer" not in app.text
    app.inspect(0, "Edit").click("Prune here")
    assert "Nothing: every leaf gives this answer." in app.go("predict").text


def test_a_merged_tree_is_not_said_to_be_changed_by_hand():
    app = App().train("C4.5", Prune=False).go("pruning").set("Method", "Merge leaves")
    text = app.click("Use this tree").go("train").text
    assert "leaves merged" in text and "in cross-validation" in text
    assert "by hand" not in text


def test_series_that_are_not_classes_have_no_class_colour():
    colours = class_colours(Schema((), "y", tuple(range(100))))
    assert not {style.ACCENT, style.SECOND, style.THIRD} & set(colours)


def test_a_limit_on_the_leaves_is_not_shown_beside_their_number():
    app = App("train", example="iris").train("Distilled tree", Maximum_leaves=38)
    assert "38 leaves" in app.fit.title  # It tells pinned models apart.
    for page in ("train", "upload"):
        assert "38 leaves" not in f"{app.go(page).text} {app.sidebar}"
