"""The reader's guesses in doubt are on the page, and their answers are one click away."""

from dtree_ui.text import md
from tests.core.io.read.test_workbooks import workbook
from tests.ui.driver import App

CITIES = "city;y\n" + "Москва;A\nОмск;B\n" * 3


def test_a_guessed_encoding_is_put_right_on_upload_and_on_predict():
    app = App().upload(CITIES.encode("cp1251"))
    assert app.notes("encoding_guessed", "warning") == [{"words": ("Ìîñêâà", "Îìñê")}]
    assert "Cyrillic: Москва" in app.widget("Encoding of the file").options
    app.set("Encoding of the file", "cp1251")
    assert set(app.project.loaded.table.frame["city"]) == {"Москва", "Омск"}
    assert not app.notes("encoding_guessed")

    app.go("predict").set("Predict for", "A file").upload(CITIES.encode("cp1251"))
    assert not app.notes("encoding_guessed")  # The project's encoding is used.
    app.set("Encoding", None)
    assert len(app.notes("encoding_guessed", "warning")) == 1
    app.set("Encoding of the file", "cp1251")
    assert not app.notes("encoding_guessed") and not app.notes("unseen_categories")
    # So each was read as in training.
    assert {"n_rows": 6, "were_tested": False} in app.notes("known_rows_left_out")


def test_hidden_rows_and_a_century_can_be_answered_and_taken_back():
    def hide(sheet):
        sheet.row_dimensions[2].hidden = True

    rows = [[f"14/03/{year}", y] for year, y in zip(range(52, 92, 5), "AAAABBBB", strict=True)]
    app = App().upload(workbook(hide, Data=[["since", "y"], *rows]), "table.xlsx")

    def years():
        return app.project.loaded.table.frame["since"].dt.year.tolist()[:2]

    assert years() == [1952, 1957]
    app.click("Leave out hidden rows").click("Read it as 2057")
    assert years() == [2057, 2062]
    app.set("Leave out hidden rows", False)
    app.set(md("Two-digit years in since"), 1900)
    assert years() == [1952, 1957]
