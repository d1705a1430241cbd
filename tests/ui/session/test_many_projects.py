"""One table to a project: none is lost, and none holds another's cells."""

import random
from collections import Counter

import pytest

from dtree_core.project.packing import pack
from dtree_core.project.pinning import pin_model
from tests.ui.browser_twin import Browser
from tests.ui.driver import App

MARKS = ["Quince", "Rowan", "Sorrel", "Tansy"]
ADDED = "Yarrow"


def table(mark):
    """The first three have the same columns, and so take over each other's settings."""
    names = "pay,team,left" if mark != "Tansy" else "petal,colour,species"
    rows = (f"{n // 2},{mark}{'ABC'[n % 3]},{'yes' if n > 9 else 'no'}\n" for n in range(20))
    return f"{names}\n{''.join(rows)}"


def press(app, prefix, name):
    """A button in the menu's row for the project of this name."""
    store, held = app.at.session_state["store"], app.at.session_state["others"]
    ids = [space.copy.id for space in held if space.project.source.name == name]
    ids += [copy.id for copy in store.copies if copy.name == name] if store else []
    app.at.button(key=f"{prefix}_{ids[0]}").click()
    return app.run()


def marks_in(raw):
    return {mark for mark in MARKS if mark.encode() in raw}


class Visitor:
    def __init__(self, seed):
        self.random, self.browser = random.Random(seed), Browser()
        self.app = self.browser.visit()
        #: The parts that each project had when it was last on screen.
        self.expected = {}

    @property
    def name(self):
        return self.app.project.source.name

    def upload(self):
        mark = self.random.choice(MARKS)
        self.arrive(self.app.upload(table(mark), mark), mark)

    def example(self):
        key, title = self.random.choice([("hiring", "Hiring"), ("weather", "Weather")])
        self.arrive(self.app.set("Or an example", key), title)

    def open(self):
        if others := sorted(self.expected.keys() - {self.name}):
            name = self.random.choice(others)
            self.arrive(press(self.app, "open", name), name)

    def reload(self):
        name = self.name if self.name in self.expected else None
        self.app = self.browser.visit(**self.app.at.query_params)
        self.arrive(self.app, name or self.name)

    def arrive(self, app, name):
        self.browser.settle(app)
        assert self.name == name
        assert pack(app.project) == self.expected.get(name, pack(app.project))

    def option(self):
        if self.name in MARKS:
            self.app.set("Decimal mark", self.random.choice(".,"))

    def order(self):
        if self.name in MARKS[:3] and not self.app.project.options.get("orders"):
            self.app.order("team", [self.name + c for c in "BCA"])

    def pin(self):
        self.app.space.project = self.app.project.with_model()
        self.app.space.project = pin_model(self.app.project, self.app.project.result.recipe)
        self.app.run()

    def refresh(self, mark, button):
        """Learn from a file on Predict. Its rows have a mark of their own."""
        app = self.app.go("predict").set("Predict for", "A file").upload(table(mark), mark)
        app.set("What to show of the file", "Learn from it").click(button).go("upload")

    def add_rows(self):
        if self.name in MARKS[:3] and not self.app.project.added:
            self.refresh(ADDED, "Add rows")
            assert len(self.app.project.loaded.table.frame) == 40

    def replace_rows(self):
        free = sorted({*MARKS[:3]} - self.expected.keys())
        if self.name in MARKS[:3] and free:
            self.app.space.project = self.app.project.with_model()
            self.expected[self.name] = pack(self.app.project)
            self.refresh(free[0], "Replace rows")
            self.arrive(self.app, free[0])

    def undo(self):
        name = self.name
        if self.app.project.can_undo:
            assert self.app.click("Undo").project.source.name == name

    def forget(self):
        if self.expected:
            name = self.random.choice(sorted(self.expected))
            press(self.app, "forget", name).click("Forget it")
            del self.expected[name]

    def check(self):
        project = self.browser.settle(self.app).project
        if self.app.space.has_work:
            self.expected[self.name] = pack(project)
        assert self.browser.names == sorted(self.expected)
        assert marks_in(b"".join(pack(project).values())) == {self.name} & {*MARKS}
        for copy in self.browser.copies.values():
            assert marks_in(self.browser.contents(copy)) == {copy["name"]} & {*MARKS}
        has_added = (ADDED.encode() in b"".join(each.values()) for each in self.expected.values())
        assert (ADDED.encode() in self.browser.contents()) == any(has_added)
        assert marks_in(self.browser.contents()) == self.expected.keys() & MARKS


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_no_order_of_actions_loses_a_project_or_mixes_two_tables(seed):
    visitor = Visitor(seed)
    actions = ["upload"] * 3 + ["example", "open", "reload", "option", "order", "pin", "undo"]
    actions = 3 * actions + 2 * ["forget", "add_rows", "replace_rows"]
    visitor.random.shuffle(actions)
    for action in actions:
        getattr(visitor, action)()
        visitor.check()


def test_a_file_dropped_on_an_example_gets_its_settings_as_the_guide_says():
    browser = Browser()
    app = browser.settle(browser.visit().upload(table("Quince"), "Quince"))
    browser.settle(app.set("Decimal mark", ","))
    browser.settle(app.set("Or an example", "iris"))
    browser.settle(app.upload(table("Rowan"), "Rowan"))
    assert "decimal" not in app.project.options
    browser.settle(app.click("Forget this table").click("Forget it"))
    browser.settle(press(app, "open", "Quince")).upload(table("Rowan"), "Rowan")
    assert (app.project.source.name, app.project.options["decimal"]) == ("Rowan", ",")


def test_an_eleventh_project_drops_none():
    browser = Browser()
    app = browser.visit()
    for n in range(11):
        browser.settle(app.upload(f"x,y\n1,a\n1,a\n{n + 2},b\n", f"{n:02}.csv"))
    assert browser.names == [f"{n:02}.csv" for n in range(11)]
    assert [space.project.source.name for space in app.at.session_state["others"]] == ["Titanic"]


def test_a_full_browser_is_reported_and_forgetting_makes_room():
    browser = Browser(room=1)
    app = browser.visit()
    for mark in MARKS[:2]:
        browser.settle(app.upload(table(mark), mark))
    browser.settle(app.set("Or an example", "iris"))
    assert (browser.names, len(app.at.warning)) == (["Quince"], 1)
    assert "Rowan" in app.at.warning[0].value
    browser.settle(press(app, "forget", "Quince").click("Forget it"))
    assert (browser.names, len(app.at.warning)) == (["Rowan"], 0)


def test_with_no_copy_the_session_holds_every_project_or_refuses_another(monkeypatch):
    monkeypatch.setenv("DTREE_MAX_MB", "1")
    app = App()
    for mark in MARKS:
        app.upload(table(mark) + "\n" * 900_000, mark)
    assert (app.project.source.name, bool(app.space.error)) == ("Sorrel", True)
    assert press(app, "open", "Quince").project.source.name == "Quince"
    press(app, "forget", "Rowan").click("Forget it")
    assert app.upload(table("Tansy"), "Tansy").project.source.name == "Tansy"


def test_a_released_copy_of_three_tables_becomes_three_projects():
    browser = Browser.of_the_release()
    app = browser.visit()
    assert (app.project.source.name, app.project.result.title) == ("flowers.csv", "CHAID")
    assert browser.names == ["Hiring", "flowers.csv", "salaries.csv"]
    tables = (
        name for copy in browser.copies.values() for name in copy["parts"] if "tables" in name
    )
    assert list(Counter(tables).values()) == [1, 1, 1]
    salaries = browser.settle(press(app, "open", "salaries.csv")).project
    assert ([pin.name for pin in salaries.pins], salaries.goal.percent) == (["C4.5"], 30)
    browser.settle(app.click("Forget this table").click("Forget it"))
    assert browser.names == ["Hiring", "flowers.csv"]
    assert b"Audit" not in browser.contents()


def test_two_tabs_that_change_one_project_each_keep_theirs():
    browser = Browser()
    first = browser.settle(browser.visit().upload(table("Quince"), "Quince"))
    second = browser.visit()
    browser.settle(second.set("Decimal mark", ","))
    assert browser.names == ["Quince"]
    browser.settle(first.set("Decimal mark", "."))
    assert browser.names == ["Quince", "Quince"]
    browser.settle(first.click("Forget this table").click("Forget it"))
    assert (browser.copies, browser.parts) == ({}, {})
    assert browser.settle(second.run()).space.copy.failure == "removed"
