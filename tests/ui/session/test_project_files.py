"""Project files in the dashboard, and the server's side of the copy in the browser."""

import zlib
from dataclasses import replace

import pytest

from dtree_core.project.file import to_file
from dtree_core.project.pinning import pin_model
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.training import fitting
from dtree_ui.examples import EXAMPLES
from dtree_ui.session import START_FILE, browser_copy
from tests.ui.browser_twin import RELEASED, Browser, answer, order_of
from tests.ui.driver import App

STAFF = "pay,left\n" + "".join(f"{pay // 2},{'yes' if pay > 20 else 'no'}\n" for pay in range(40))


def project_of(source):
    loaded = load(source)
    return Project.start(loaded, first_problem(loaded))


@pytest.fixture(scope="module")
def file():
    project = project_of(Source("staff.csv", STAFF.encode())).with_model()
    return to_file(pin_model(project, project.result.recipe))


@pytest.fixture
def no_training(file, monkeypatch):
    monkeypatch.setattr(fitting, "train", lambda *_, **__: pytest.fail("it trained"))


@pytest.mark.parametrize(("page", "box"), [("upload", 0), ("upload", -1), ("learn", -1)])
def test_a_project_file_opens_whole_without_training(file, no_training, page, box):
    app = App(page).upload(file, "renamed", box).go("tree")
    assert to_file(app.project) == file
    assert "staff.csv" in app.sidebar


def test_with_no_copy_in_the_browser_the_earlier_project_is_one_click_away(file):
    app = App().upload(STAFF, "mine.csv")
    mine = app.project
    assert app.upload(file, "theirs.dtree").project != mine
    assert app.click("Open").project == mine


@pytest.mark.parametrize("box", [0, -1])
def test_a_bad_project_file_changes_nothing(file, box):
    app = App().upload(STAFF, "mine.csv")
    mine = app.project
    for raw in (file[:-40], STAFF.encode()):
        assert "bad.dtree could not be opened" in app.upload(raw, "bad.dtree", box).text
        assert app.project is mine


@pytest.mark.parametrize(
    ("source", "example"),
    [
        (EXAMPLES["iris"].source(), "iris"),
        (replace(EXAMPLES["iris"].source(), example="gone"), None),
        (replace(EXAMPLES["iris"].source(), raw=STAFF.encode()), None),
    ],
)
def test_only_our_own_example_is_taken_for_one_and_put_in_the_address(source, example):
    app = App().upload(to_file(project_of(source)), "a.dtree")
    assert app.project.source == replace(source, example=example)
    assert bool(app.at.query_params) == bool(example)


def test_the_command_line_takes_a_project_file(file, tmp_path, monkeypatch):
    (tmp_path / "a.dtree").write_bytes(file)
    monkeypatch.setenv(START_FILE, str(tmp_path / "a.dtree"))
    assert to_file(App().project) == file


def test_a_table_is_sent_once_and_again_only_if_the_browser_lacks_it():
    browser = Browser()
    app = browser.visit()
    assert order_of(app)[0]["keep"] == []
    order, parts = order_of(app.upload(STAFF))
    [table] = (digest for digest, raw in parts.items() if zlib.decompress(raw) == STAFF.encode())
    assert table in order["keep"][0]["parts"]
    assert order_of(app.run())[1] == {}
    assert table not in order_of(app.set("Decimal mark", ","))[1]
    assert list(order_of(answer(app, missing=[table]))[1]) == [table]


@pytest.fixture
def browser(file):
    browser = Browser()
    browser.settle(browser.visit().upload(file, "a.dtree"))
    return browser


def test_a_slow_copy_shows_its_progress_and_is_waited_for(file, browser, no_training, monkeypatch):
    monkeypatch.setattr(browser_copy, "PATIENCE", 0)
    app = App("tree", browser_copy=True)
    answer(app.run(), **browser.obey(*order_of(app)))
    order, shares = order_of(app)[0], []
    for offset in (0, 0, 500):  # A piece may be repeated.
        order["fetch"] |= {"offset": offset, "size": 500}
        assert not answer(app.run(), **browser.obey(order, {})).at.title
        shares.append(app.at.get("progress")[0].proto.value)
    assert 0 < shares[0] == shares[1] < shares[2] < 100
    assert to_file(browser.settle(app).project) == file
    assert order_of(app)[1] == {}


def test_a_visitor_may_go_on_without_a_slow_copy_and_open_it_later(file, browser, monkeypatch):
    monkeypatch.setattr(browser_copy, "PATIENCE", 0)
    app = App(browser_copy=True)
    answer(app, **browser.obey(*order_of(app))).click("Go on without it")
    assert browser.settle(app).project.source.example == "titanic"
    assert to_file(browser.settle(app.click("Open")).project) == file


def test_a_project_file_that_is_open_already_makes_no_twin_and_replaces_no_work(file, browser):
    app = browser.settle(browser.visit().upload(file, "a.dtree"))
    assert len(browser.copies) == 1
    browser.settle(browser.settle(app.set("Decimal mark", ",")).upload(file, "a.dtree"))
    assert (len(browser.copies), to_file(app.project)) == (2, file)


@pytest.mark.parametrize("most_mb", [0.0001, 0.005], ids=["as sent", "unpacked"])
def test_an_oversized_copy_is_refused_and_left(browser, monkeypatch, most_mb):
    monkeypatch.setattr(browser_copy, "MOST_MB", most_mb)
    (copy,) = browser.copies.values()
    browser.parts[copy["parts"][0]] = zlib.compress(bytes(5001))
    assert "larger than this server accepts" in browser.visit().text
    assert browser.names == ["staff.csv"]


def test_a_file_of_three_tables_opens_as_three_projects():
    browser = Browser()
    app = browser.visit().upload((RELEASED.parent / "three-tables.dtree").read_bytes(), "a.dtree")
    assert browser.settle(app).project.source.name == "flowers.csv"
    assert browser.names == ["Hiring", "flowers.csv", "salaries.csv"]


def test_an_answer_meant_for_another_session_is_ignored():
    assert not answer(App(browser_copy=True), session="earlier").at.title


def test_a_project_that_is_too_large_is_reported_and_not_sent(monkeypatch):
    monkeypatch.setattr(browser_copy, "MOST_MB", 0.0005)
    app = Browser().visit()
    assert "too large" not in app.text
    assert "too large" in app.upload(STAFF).text
    assert order_of(app)[0]["keep"] == []


def test_a_host_turns_the_copy_off():
    app = App().upload(STAFF)
    assert [each.proto.component_name for each in app.at.get("bidi_component")] == ["tree_view"]
    assert "Not kept" in app.text
