"""A file of new rows is never stored, and both pages say so once it is gone."""

from dtree_ui.text import md
from tests.core.project.projects import shop
from tests.ui.browser_twin import Browser


def is_asked_again(app):
    return any("new rows again" in each.value for each in app.at.warning)


def test_a_reload_asks_for_the_file_again_and_the_browser_holds_none_of_it():
    browser = Browser()
    app = browser.settle(browser.visit().upload(shop().raw)).go("predict")
    assert not is_asked_again(app.set("Predict for", "A file"))
    before = browser.settle(app).project, browser.contents()
    browser.settle(app.upload(shop(1).raw, "later.csv"))
    assert (app.project, browser.contents()) == before
    assert "later.csv" not in repr(browser.copies)

    app = browser.visit("decide")
    assert is_asked_again(app) and is_asked_again(app.go("predict"))
    assert not is_asked_again(app.upload(shop(1).raw, "later.csv"))
    browser.settle(app.click("Choose another file"))
    assert not is_asked_again(browser.visit("decide"))


def test_the_slide_the_report_and_the_workbook_ask_for_the_file_that_their_plan_was_for():
    browser = Browser()
    app = browser.settle(browser.visit().upload(shop().raw))
    assert not is_asked_again(app.go("export"))
    browser.settle(app.go("predict").set("Predict for", "A file").upload(b"a,b\n1,2\n", "odd.csv"))
    assert any(md("odd.csv") in each.value for each in app.go("export").at.warning)

    app = browser.visit("export")
    assert is_asked_again(app) and is_asked_again(app.set("Form", "Report"))
    assert is_asked_again(app.set("Who is it for?", "A spreadsheet"))
    app.go("decide").set("Rows to act on", "None: test on past rows")
    assert not app.go("export").at.warning
