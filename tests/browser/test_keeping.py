"""Work outlasts the page, the connection and the server, and stays in its own browser."""

import json
import random
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from dtree_core.project.file import from_file
from tests.browser.dashboard import Visitor, serving
from tests.ui.browser_twin import RELEASED

STAFF = b"pay,team,left\n" + b"".join(
    f"{pay // 2},{'abc'[pay % 3]},{'yes' if pay > 20 else 'no'}\n".encode() for pay in range(40)
)
#: Sessions expire at once, and a copy of more than half a megabyte comes back in pieces.
FLAGS = "--server.disconnectedSessionTTL=1", "--server.maxWidgetStateSize=1"

#: Notes every text that the page shows and every socket that it opens.
WATCH = """
window.seen = new Set();
new MutationObserver((changes) => changes.forEach(({ type, target, addedNodes }) =>
  (type === "childList" ? addedNodes : [target]).forEach((node) => seen.add(node.textContent))
)).observe(document, { childList: true, subtree: true, characterData: true });
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); sockets.push(this); }
};
"""
WITH_STORE = """async (name) => {
  const done = (request) => new Promise((ok) => (request.onsuccess = () => ok(request.result)));
  const database = await done(indexedDB.open("dtree-lab"));
  const store = database.transaction(name, "readwrite").objectStore(name);
  database.close();
  %s
}"""


@pytest.fixture(scope="module")
def server(browser):
    with serving(*FLAGS) as (address, _):
        yield address


@pytest.fixture
def profile(borrow_profile, server):
    profile = borrow_profile(server)
    profile.add_init_script(WATCH)
    return profile


@pytest.fixture
def tab(profile, server):
    """Opens tabs of one browser."""
    tabs = []

    def tab(path="", address=server, new_page=profile.new_page):
        tabs.append(Visitor(SimpleNamespace(new_page=lambda **_: new_page()), address, path))
        return tabs[-1].settle()

    yield tab
    assert not [fault for each in tabs for fault in each.faults]


def reload(user):
    user.page.reload()
    user.page.wait_for_selector("h1")
    return user.settle()


def menu(user):
    user.sidebar.get_by_test_id("stPopoverButton").click()
    body = user.page.get_by_test_id("stPopoverBody")
    expect(body).to_contain_text("Open a project file")
    return body


def saved(user):
    with user.page.expect_download() as started:
        menu(user).get_by_role("button", name="Save the project file").click()
    user.page.keyboard.press("Escape")
    return started.value.path().read_bytes()


def stored(user, store="copies"):
    return user.page.evaluate(WITH_STORE % "return done(store.getAll());", store)


def expect_copies(user, *names):
    """Storing takes a round trip or two after the page has settled."""
    for _ in range(120):
        if (found := sorted(copy["name"] for copy in stored(user))) == sorted(names):
            break
        user.page.wait_for_timeout(250)
    assert found == sorted(names)


def pin(user):
    user.go("Train").page.get_by_role("button", name=re.compile(r"\bPin$")).click()
    expect(user.main).to_contain_text("Pinned")
    return user.settle()


def test_a_pruned_and_edited_tree_outlasts_a_restart(tab, shared):
    with serving() as (address, _):
        user = tab(address=address)
        user.upload("titanic.csv", (shared / "real-files/more/titanic.csv").read_bytes())
        user.go("Pruning").choose("Depth").page.get_by_role("slider").press("Home")
        expect(user.main).to_contain_text(re.compile(r"Depth\s*\d+ → 1\D"))
        user.settle().press("Use this tree").go("Tree").node(1).locator(".card").click()
        user.settle().click("Edit").click("My own split").pick("Column", "Age").press("Split here")
        expect(user.nodes).to_have_count(5)
        expect(user.sidebar).to_contain_text("pruned to depth 1, split by hand on Age")
        before = saved(user)
    with serving(port=int(address.rpartition(":")[2])):
        expect(reload(user).nodes).to_have_count(5)
        expect(user.node(1)).to_contain_text("Age")
        assert saved(user) == before
        assert len(from_file(before).result.recipe.steps) == 2


def test_a_reload_and_a_new_tab_bring_it_all_back_and_a_stranger_sees_none(tab, browser, server):
    noise = random.Random(0).randbytes  # 1.2 MB that cannot be compressed, so three pieces.
    rows = (f"{pay // 2},{noise(3000).hex()},{pay > 200}\n" for pay in range(400))
    large = "".join(["pay,remark,left\n", *rows]).encode()
    user = pin(tab().upload("staff.csv", large))
    before = saved(user)
    expect(reload(user).main).to_contain_text("Pinned")
    seen = user.page.evaluate("[...seen].join()")
    assert "staff.csv" in seen and "Titanic" not in seen
    user.page.close()
    user = tab("/tree")
    assert saved(user) == before
    assert (len(stored(user)), user.n_asked_to_stay) == (1, 0)

    stranger = Visitor(browser, server).settle()
    expect(stranger.sidebar).to_contain_text("Titanic")
    expect(menu(stranger)).not_to_contain_text("staff")
    assert stored(stranger) == []
    stranger.page.close()


def test_a_connection_that_outlasts_its_session_needs_no_click(tab, profile):
    user = tab().upload("staff.csv", STAFF)
    profile.set_offline(True)
    user.page.evaluate("sockets.at(-1).close()")
    user.page.wait_for_timeout(2000)
    user.page.evaluate("seen.clear()")
    profile.set_offline(False)
    user.page.wait_for_function("[...seen].some((text) => text?.includes('Bringing back'))")
    expect(user.main).to_contain_text("staff.csv has")
    expect(user.settle().pick("Column to predict", "team").sidebar).to_contain_text("predict team")


def test_two_tabs_and_a_duplicate_each_keep_their_own(tab):
    first = tab().upload("first.csv", STAFF)

    def duplicate():
        """A page that another opens starts with its sessionStorage, as a duplicate does."""
        with first.page.expect_popup() as popup:
            first.page.evaluate("void open(location.href)")
        return popup.value

    second, third = tab(), tab(new_page=duplicate)
    expect(third.sidebar).to_contain_text("first.csv")
    second.upload("second.csv", STAFF + b"\n")
    third.upload("third.csv", STAFF + b"\n\n")
    for user, name in ((first, "first.csv"), (second, "second.csv"), (third, "third.csv")):
        expect(reload(user).sidebar).to_contain_text(name)
    assert len(stored(first)) == 3


def test_a_link_destroys_nothing_and_an_example_keeps_its_pins(tab):
    user = pin(tab("/?example=hiring"))
    assert "example=hiring" in user.page.url
    expect(reload(user).main).to_contain_text("Pinned")

    user.page.goto(f"{user.address}/tree?example=iris")
    expect(user.node(0)).to_contain_text("Petal")
    expect(reload(user).sidebar).to_contain_text("Iris")
    assert [copy["name"] for copy in stored(user)] == ["Hiring"]
    expect(tab().sidebar).to_contain_text("Hiring")
    menu(user).get_by_role("button", name="Open", exact=True).click()
    expect(user.sidebar).to_contain_text("Hiring")
    expect(user.settle().go("Train").main).to_contain_text("Pinned")


def test_a_link_says_which_work_it_set_aside_and_leads_back_to_it(tab):
    link = "/tree?example=iris"
    first = tab(link)
    expect(first.main).not_to_contain_text("set aside")
    first.upload("*first*.csv", STAFF)
    tab().upload("second.csv", STAFF + b"\n")

    other = tab(link)
    expect(other.main).to_contain_text(re.compile(r"set aside your work on second\W+csv"))
    other.settle().main.get_by_role("button", name="Dismiss").click()
    expect(other.main).not_to_contain_text("set aside")
    expect(reload(other).sidebar).to_contain_text("Iris")
    expect(other.main).not_to_contain_text("set aside")

    first.page.goto(first.address + link)
    expect(first.main).to_contain_text(re.compile(r"set aside your work on \W*\*first\W*\*"))
    expect(first.settle().press("Go back to it").sidebar).to_contain_text("*first*.csv")
    expect(first.main).not_to_contain_text("set aside")


def test_a_released_copy_of_three_tables_becomes_three_projects(tab):
    user, kept = tab(), json.loads(RELEASED.read_text())
    for digest, raw in kept["parts"].items():
        put = f"store.put(Uint8Array.from(atob('{raw}'), (c) => c.charCodeAt(0)), '{digest}')"
        user.page.evaluate(WITH_STORE % f"await done({put});", "parts")
    put = f"await done(store.put({json.dumps(kept['copies'][0])}));"
    user.page.evaluate(WITH_STORE % put, "copies")
    user = tab()
    expect(user.sidebar).to_contain_text("flowers.csv")
    menu(user.settle()).get_by_role("button", name="Open", exact=True).first.click()
    expect(user.sidebar).to_contain_text("salaries.csv")
    expect_copies(user, "Hiring", "flowers.csv", "salaries.csv")


def test_forget_removes_every_copy_of_one_table_and_no_other(tab, profile):
    profile.add_init_script("navigator.storage.persist = async () => (window.hasAsked = true);")
    user = tab().upload("kept.csv", STAFF + b"\n").upload("staff.csv", STAFF)
    assert user.page.evaluate("hasAsked")
    other = tab().pick("Column to predict", "team")
    user.pick("Column to predict", "pay")
    expect_copies(user, "kept.csv", "staff.csv", "staff.csv")
    menu(user).get_by_role("button", name="Forget this table").click()
    user.page.get_by_role("button", name="Forget it").click()
    expect(user.sidebar).to_contain_text("Titanic")
    expect_copies(user, "kept.csv")
    expect(other.press("Undo").main).to_contain_text("removed from the browser")
    [copy] = stored(user)
    assert (copy["name"], len(stored(user, "parts"))) == ("kept.csv", len(copy["parts"]))
    expect(reload(user.upload("next.csv", STAFF + b"\n\n")).sidebar).to_contain_text("next.csv")


@pytest.mark.parametrize(
    ("method", "error", "said"),
    [
        ("IDBFactory.prototype.open", "SecurityError", "does not let"),
        ("IDBObjectStore.prototype.put", "QuotaExceededError", "no room left"),
    ],
)
def test_storage_that_fails_is_reported_with_the_project_file(tab, profile, method, error, said):
    profile.add_init_script(f"{method} = () => {{ throw new DOMException('', '{error}'); }}")
    user = tab().upload("staff.csv", STAFF)
    expect(user.main).to_contain_text(said)
    expect(user.sidebar).to_contain_text("Not kept")
    assert from_file(user.download("Save the project file")).source.raw == STAFF
    assert reload(user).n_asked_to_stay == 1


def test_a_damaged_copy_is_reported_and_left_until_it_is_given_up(tab):
    user = tab().upload("staff.csv", STAFF)
    [copy] = stored(user)
    user.page.evaluate(WITH_STORE % f"await done(store.put('?', '{copy['stamp']}'));", "parts")
    expect(reload(user).main).to_contain_text("could not be opened")
    assert copy in stored(user.upload("next.csv", STAFF + b"\n"))
    menu(user).get_by_role("button", name="Forget", exact=True).first.click()
    user.page.get_by_role("button", name="Forget it").click()
    expect(user.page.get_by_test_id("stPopoverBody")).not_to_contain_text("staff.csv")
    expect_copies(user, "next.csv")


def test_the_command_lines_file_keeps_its_work_and_another_file_opens(tab, tmp_path):
    file = tmp_path / "staff.csv"
    file.write_bytes(STAFF)
    with serving(str(file)) as (address, _):
        user = tab(address=address).pick("Column to predict", "team")
        expect(reload(user).sidebar).to_contain_text("to predict team")
        file.write_bytes(STAFF.replace(b"left", b"gone"))
        expect(reload(user).sidebar).to_contain_text("to predict gone")
        file.write_bytes(STAFF)
        expect(tab(address=address).sidebar).to_contain_text("to predict team")
