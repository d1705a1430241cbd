"""What a new visitor sees without scrolling, on a laptop and on a phone."""

import pytest
from playwright.sync_api import expect

from dtree_ui.examples import EXAMPLES
from dtree_ui.widgets.pages import PAGES
from tests.browser.first_screen import first_screen

LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}


def test_the_first_screen_and_train_need_no_scrolling(visit):
    user = visit()
    seen = [user.main.locator("h1"), user.main.get_by_test_id("stFileUploaderDropzone").first]
    seen += [user.node(0), user.node(2), user.sidebar.get_by_role("button", name="Undo")]
    for part in seen:
        expect(part).to_be_in_viewport(ratio=1)
    expect(user.node(0)).to_contain_text("Sex")
    user.upload("flowers.csv", EXAMPLES["iris"].path.read_bytes())
    expect(user.node(0)).to_contain_text("Petal")
    user.pick("Column to predict", "Sepal width (cm)")
    expect(user.node(0)).to_contain_text("RMSE")
    user.go("Train")
    for part in (user.node(0), user.node(2), *user.main.get_by_test_id("stMetric").all()):
        expect(part).to_be_in_viewport(ratio=1)


def test_every_page_but_learn_opens_on_a_picture_with_few_words_and_few_choices(visit):
    user = visit("/?example=churn")
    user.page.set_viewport_size(LAPTOP)
    user.page.set_default_timeout(300_000)  # The picture on Trust waits for its refits.
    screens = {}
    titles = [page.title for stem, page in PAGES.items() if stem not in ("learn", "compare")]
    for title in (*titles, "Compare"):  # Its models go on training, and would hold up Trust.
        screens[title] = first_screen(user.go(title))
        if title == "Predict":  # It comes after Decide, and so asks for a file.
            screens["Predict, a file"] = first_screen(user.press("Use next month's file"))
            screens["Predict, one row"] = first_screen(user.choose("One row"))
    assert min(len(seen["words"]) for seen in screens.values()) > 10
    assert screens["Predict, a file"]["choices"] == 5
    assert not {
        title: (len(seen["words"]), seen["choices"], seen["picture"], " ".join(seen["words"]))
        for title, seen in screens.items()
        if len(seen["words"]) > 100 or seen["choices"] > 5 or seen["picture"] < 200
    }


def test_a_real_table_with_a_warning_keeps_to_the_same_words(visit, shared):
    name = "telco-churn.csv"
    user = visit().upload(name, (shared / "real-files" / name).read_bytes())
    user.page.set_viewport_size(LAPTOP)
    expect(user.go("Train").main.get_by_test_id("stAlert")).to_be_in_viewport()
    for title in ("Train", "Decide"):
        words = first_screen(user.go(title))["words"]
        assert len(words) <= 100, " ".join(words)


def test_the_database_view_keeps_to_the_same_words_and_shows_what_the_table_must_hold(visit):
    user = visit("/?example=churn")
    user.page.set_viewport_size(LAPTOP)
    words = first_screen(user.export("A database"))["words"]
    assert len(words) <= 100 and any("NULL" in word for word in words), " ".join(words)


def test_a_tick_leaves_a_column_out_and_undo_brings_it_back(visit):
    user = visit().settle()
    expect(user.node(0)).to_contain_text("Sex")
    grid = user.main.get_by_test_id("stDataFrame").first
    for row, count in ((0, 6), (1, 5)):
        grid.click(position={"x": 16, "y": 50 + 33 * row})
        expect(user.main).to_contain_text(f"from {count} columns")
        user.settle()
    expect(user.node(0)).not_to_contain_text("Sex")
    user.page.get_by_role("tab", name="First rows").click()
    user.settle().page.get_by_role("tab", name="Columns").click()
    expect(user.settle().main).to_contain_text("from 5 columns")
    expect(user.press("Undo").main).to_contain_text("from 6 columns")
    grid.click(position={"x": 16, "y": 50})
    expect(user.main).to_contain_text("from 7 columns")
    user.settle()
    grid.click(position={"x": 80, "y": 50 + 33})
    expect(user.main.get_by_role("combobox", name="Column to work on").first).to_have_value("Age")
    expect(user.settle().main).to_contain_text("from 7 columns")


@pytest.mark.parametrize("page", ["Train", "Export"])
def test_on_a_phone_the_sidebar_gets_out_of_the_way(visit, page):
    user = visit()
    user.page.set_viewport_size(PHONE)
    user.page.reload()
    expect(user.node(0)).to_be_in_viewport(ratio=1)
    opener = user.page.get_by_test_id("stExpandSidebarButton")
    opener.click()
    user.go(page)
    expect(user.sidebar).to_have_attribute("data-collapsed", "true")
    button, title = opener.bounding_box(), user.main.locator("h1").bounding_box()
    assert button["y"] + button["height"] <= title["y"]
