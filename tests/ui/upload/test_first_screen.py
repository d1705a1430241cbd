import io
import zipfile

import pandas as pd
import pytest

from dtree_core.training import fitting
from dtree_ui.compare import leaderboard
from dtree_ui.compare.leaderboard import MOST_CELLS_UNASKED
from dtree_ui.examples import EXAMPLES
from dtree_ui.examples.trained import path_of, trained
from dtree_ui.upload import preview
from dtree_ui.widgets.pages import PAGES
from tests.ui.driver import App

STAFF = "pay,team,left\n1,a,no\n2,b,no\n8,a,yes\n9,b,yes\n"


@pytest.mark.parametrize("key", EXAMPLES)
def test_an_example_ships_with_the_model_that_training_gives(key):
    """If this fails, run `python -m dtree_ui.examples.trained`."""
    shipped, fresh = trained(key), EXAMPLES[key].project().with_model()
    assert not shipped.notes and shipped.analysis == fresh.analysis
    assert shipped.result.recipe == fresh.result.recipe
    assert shipped.fit.has_model(fresh.result.model), path_of(key)
    assert shipped.result.model.figures.id.tolist() == fresh.result.model.figures.id.tolist()
    for score, by_fold in fresh.result.cv.fold_scores.items():
        assert shipped.result.cv.fold_scores[score] == pytest.approx(by_fold, nan_ok=True)


def test_an_example_is_trained_only_once_its_problem_has_changed(monkeypatch):
    experiments, train = [], fitting.train
    monkeypatch.setattr(
        fitting, "train", lambda *a, **k: experiments.append(a[1]) or train(*a, **k)
    )
    app = App()
    assert "Sex" in app.tree["nodes"][0]["markup"] and not experiments
    assert "Sex" not in app.untick(0).tree["nodes"][0]["markup"]
    assert app.go("train").fit.model.schema.names[0] == "Age" and len(experiments) == 1


def test_a_large_table_waits_for_train(monkeypatch):
    monkeypatch.setattr(preview, "MOST_CELLS", 7)
    app = App().upload(STAFF)
    assert "its tree waits" in app.text and not app.at.get("bidi_component")
    assert "2 leaves" in app.go("train").go("upload").text


def next_step(app):
    return app.at.get("page_link")[-1].proto


def test_each_page_ends_with_a_step_that_works():
    app = App(example="hiring")
    found = {stem: next_step(app.go(stem)).page or "upload" for stem in PAGES}
    main = ["upload", "train", "tree", "decide", "export"]
    assert [found.pop(stem) for stem in main] == [*main[1:], "predict"]
    assert set(found.values()) <= set(main)
    app.go("upload").upload(app.project.result.part.raw, "model.json", box=1)
    assert next_step(app.go("tree")).page == "export"


def test_compare_starts_by_itself_on_a_small_table_only(monkeypatch):
    def has_begun(app):
        return "compare" in app.at.session_state["jobs"]

    monkeypatch.setattr(leaderboard._Comparison, "run", lambda self, experiment: None)
    monkeypatch.setattr(leaderboard, "MOST_CELLS_UNASKED", MOST_CELLS_UNASKED)
    app = App("compare", example="churn")
    assert has_begun(app)
    del app.at.session_state["jobs"]["compare"]  # As after a cancel, it must not start again.
    assert not has_begun(app.run())
    monkeypatch.setattr(leaderboard, "MOST_CELLS_UNASKED", 13 * 6 - 1)
    app = App("compare", example="hiring")
    assert not has_begun(app) and has_begun(app.click("Run every algorithm"))


def workbook():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"Title": ["Staff"]}).to_excel(book, sheet_name="Cover", index=False)
        for name in ("2023", "2024"):
            pd.read_csv(io.StringIO(STAFF)).to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


def test_the_sheet_box_names_the_sheet_that_was_read():
    app = App().upload(workbook(), "staff.xlsx")
    assert app.widget("Sheet").value == "2023"
    assert app.set("Sheet", "2024").widget("Sheet").value == "2024"
    assert "another sheet" in app.set("Sheet", "Cover").text and "separator" not in app.text
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("small.csv", STAFF)
        archive.writestr("staff.xlsx", workbook())
    app, box = App().upload(file.getvalue(), "all.zip"), "Table in the zip file"
    assert app.widget(box).value == "staff.xlsx/2023"
    assert app.set(box, "small.csv").widget(box).value == "small.csv"
    assert app.set(box, "staff.xlsx").widget(box).value == "staff.xlsx/2023"
