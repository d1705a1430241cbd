"""A button acts on what was typed a moment ago, with no Enter, and on a slow connection."""

import io
import zipfile

import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dashboard import Visitor, serving

SLOW = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    const copy = data.slice();
    setTimeout(() => send.call(this, copy), 150);
  };
}"""
#: Run at a server's start, it delays Upload's form for a step by a second.
SLOW_SERVER = """import time, streamlit
show = streamlit.segmented_control
streamlit.segmented_control = lambda *args, **options: time.sleep(1) or show(*args, **options)
"""
DAYS = "day,size,grade\n" + "".join(
    f"2024-03-{day:02},{day * 7 % 5},{'ABC'[(day - 1) // 10]}\n" for day in range(1, 31)
)


def fill(user, label, text):
    user.page.get_by_label(label, exact=True).and_(user.page.locator("input")).fill(text)
    return user


def button(user, label):
    return user.page.locator("button:visible").filter(has_text=label).last


def saved_project(user):
    """Every part of the project file, as one text."""
    button(user, "Project").click()
    with user.page.expect_download() as started:
        button(user, "Save the project file").click()
    user.page.keyboard.press("Escape")
    with zipfile.ZipFile(started.value.path()) as file:
        return "".join(file.read(name).decode(errors="replace") for name in file.namelist())


def assert_does_nothing(user, label):
    downloads = []
    user.page.on("download", lambda download: downloads.append(download))
    button(user, label).click()
    user.settle()
    assert not downloads


@pytest.fixture
def user(visit):
    """As on plain http, where a browser has no clipboard, from the next page load on."""
    user = visit("/learn?lesson=entropy")
    user.page.add_init_script("delete Navigator.prototype.clipboard")
    return user


def load(user, path):
    user.page.goto(user.address + path)
    user.page.wait_for_selector("h1")
    user.settle().page.evaluate(SLOW)


def test_budgets_costs_settings_names_and_exports(user):
    fill(user, "Your answer", "0,018").press("Check")
    expect(user.main).to_contain_text("Right: the answer is 0.018.")

    load(user, "/decide?example=titanic")
    for label, text, rows in (
        ("Share to act on (%)", "37", "37%"),
        ("Or a number of rows", "123", "13.8%"),
    ):
        book = openpyxl.load_workbook(io.BytesIO(fill(user, label, text).download("Workbook")))
        assert rows in str(list(book.worksheets[0].values))
    assert_does_nothing(fill(user, "Or a number of rows", "many"), "Workbook")
    expect(user.main).to_contain_text("must be a whole number")

    # A cut-off is shown as in use only while it is the one that the values on screen give.
    for basis, typed in {
        "Costs of mistakes": {"A miss costs": "9", "A false alarm costs": "30"},
        "Cost and gain": {"An action costs": "2", "A success earns": "7", "Cut-off (%)": "61"},
    }.items():
        user.choose(basis)
        for label, text in typed.items():
            button(fill(user, label, text), "Use this cut-off").click()
            expect(button(user.settle(), "Cut-off in use")).to_be_visible()
            user.press("Remove the cut-off")

    user.open_settings()
    for label, text in (("Maximum depth", "1"), ("Test rows (%)", "40"), ("Seed", "77")):
        fill(user, label, text).press("Train")
        expect(user.main).not_to_contain_text("Press Train")
    expect(user.sidebar).to_contain_text("2 leaves")
    assert "seed=77" in user.page.url and "test=40" in user.page.url

    button(user, "Pin").click()
    user.settle().go("Compare").click("Pinned models: 1")
    assert "Just typed" in saved_project(fill(user, "Name of pinned model 1", "Just typed"))
    fill(user, "Name of pinned model 1", "Renamed").press("Unpin")
    expect(user.main).not_to_contain_text("Pinned models")

    user.export("A database").click("Show the query")
    assert b"voyage" in fill(user, "Table name", "voyage").download("SQL")
    fill(user, "New column", "verdict").main.get_by_test_id("stCode").hover()
    user.page.get_by_role("button", name="Copy to clipboard").click()
    expect(user.page.get_by_role("button", name="Copied")).to_be_attached()
    user.page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    user.page.keyboard.press("ControlOrMeta+V")
    pasted = user.page.evaluate("document.activeElement.value")
    assert "verdict" in pasted and pasted == user.download("SQL").decode().strip()

    user.choose("A meeting").choose("Picture")
    assert b"Who lived" in fill(user, "Title", "Who lived").download("SVG")
    assert Image.open(io.BytesIO(fill(user, "Width (cm)", "12.7").download("PNG"))).width == 1500
    assert b"n0_cut" in fill(user, "Depth (of 1)", "0").download("DOT")
    assert_does_nothing(fill(user, "Depth (of 1)", "9"), "SVG")
    assert_does_nothing(user, "DOT")  # The box still shows the 9, which it never sends.
    assert_does_nothing(fill(fill(user, "Depth (of 1)", "1"), "Width (cm)", "wide"), "PNG")

    load(user, "/predict?example=titanic")  # The stump does not use Age.
    user.choose("One row")
    age = user.page.get_by_label("Age", exact=True)
    fill(user, "Start from a row of the table", "2").page.keyboard.press("Enter")
    expect(age.first).to_have_value("38")  # For a moment the old box stands beside the new.
    fill(user.settle(), "Age", "63").main.get_by_role("link", name="Next").click()
    expect(user.main.locator("h1")).not_to_have_text("Predict")
    user.settle().go("Predict")
    expect(age).to_have_value("63")


def test_forms_cuts_dates_and_tables_of_costs(visit):
    user = visit()
    user.page.evaluate(SLOW)
    button(user, "Paste a table").click()
    user.page.locator("textarea").fill(DAYS)
    user.press("Use this table")
    expect(user.sidebar).to_contain_text("30 rows, to predict grade")
    user.page.keyboard.press("Escape")

    user.go("Decide").choose("Costs of mistakes")
    grid = user.main.get_by_test_id("stDataFrame").first
    grid.dblclick(position={"x": grid.bounding_box()["width"] - 30, "y": 52})
    user.page.locator(".gdg-input").fill("4321")
    assert b"4,321" in user.download("Report")

    user.go("Tree").node(0).click()
    user.settle().click("Edit").click("My own split").pick("Column", "size")
    fill(user, "Left if at most", "3").press("Split here")
    expect(user.main).to_contain_text("size ≤ 3")
    user.pick("Column", "day").main.get_by_role("spinbutton", name="day").click()
    user.page.keyboard.type("07")
    user.press("Split here")
    expect(user.main).to_contain_text("2024-03-07")


def test_a_download_that_crosses_a_run_gives_the_new_file(visit):
    user = visit("/?example=hiring").export("A database")
    box = user.page.get_by_label("Table name", exact=True)
    user.page.evaluate("""() => {
      const send = WebSocket.prototype.send;
      WebSocket.prototype.send = function (data) {
        const copy = data.slice();
        window.release = () => send.call(this, copy);
        WebSocket.prototype.send = send;
      };
    }""")
    with user.page.expect_download() as started:
        user.main.get_by_test_id("stDownloadButton").locator("button:visible").first.click()
        box.fill("voyage")
        box.press("Enter")
        expect(user.main.get_by_test_id("stCode")).to_contain_text("voyage")
        user.settle().page.evaluate("release()")
    assert b"voyage" in started.value.path().read_bytes()


def press_and_leave_for_tree(user, label):
    link = user.page.get_by_test_id("stSidebarNavLink").filter(has_text="Tree")
    user.page.get_by_role("button", name=label, exact=True).evaluate(
        "(button, link) => { button.click(); setTimeout(() => link.click(), 5) }",
        link.element_handle(),
    )
    expect(user.main.locator("h1")).to_have_text("Tree")
    return user.settle()


def test_a_link_does_not_cancel_the_button_pressed_before_it(visit):
    user = visit("/train?example=titanic").open_settings().pick("Algorithm", "ID3")
    user.go("Tree").open_settings()  # Now no field is waited for, so the press is not held.
    assert "ID3" in press_and_leave_for_tree(user, "Train").sidebar.inner_text()


def test_a_link_does_not_cancel_a_step_whose_form_shows_a_bar(borrow_profile, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SLOW_SERVER)
    rows = "".join(f"{n % 10},{n * 7 % 97},{'ab'[n % 10 > 6]}\n" for n in range(200))
    with serving(PYTHONPATH=str(tmp_path)) as (address, _):
        user = Visitor(borrow_profile(address), address).settle()
        user.upload("sizes.csv", f"size,age,class\n{rows}".encode())
        user.page.get_by_role("button", name="Keep these rows").scroll_into_view_if_needed()
        user.settle().pick("Column to work on", "size")
        fill(user, "Value", "5").page.keyboard.press("Enter")
        expect(user.main).to_contain_text("Keeps 100 of")
        user.go("Upload")  # Now no field is waited for, so the press is not held.
        press_and_leave_for_tree(user, "Keep these rows")
        assert "100 of 200 rows" in user.sidebar.inner_text()
