"""What Export opens on, and the way to each form."""

from tests.ui.driver import FORMS, App


def test_it_opens_on_a_slide_with_one_download_and_few_words():
    app = App("export", example="titanic")
    assert [each.label for each in app.at.main.get("download_button")] == ["PowerPoint slide"]
    assert len(app.text.split()) < 100
    assert max(len(each.options) for each in app.at.button_group) <= 5


def test_each_audience_remembers_its_form():
    app = App("export", example="hiring").export("Saved model").export("Rules")
    assert app.set("Who is it for?", FORMS["Saved model"]).widget("Form").value == "saved"
