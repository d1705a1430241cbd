"""The Tree page by mouse, keyboard and touch."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import Visitor

SELECTED = '[data-node-id][aria-selected="true"]'


def shown(user):
    return set(user.nodes.evaluate_all("all => all.map(node => Number(node.dataset.nodeId))"))


def card(user, number):
    return user.node(number).locator(".card > .paper").first.bounding_box()


def steps_file(sizes):
    """A table whose tree has a leaf for each size."""
    steps = [step for step, size in enumerate(sizes) for _ in range(size)]
    rows = "".join(f"{step},kind {step}\n" for step in steps)
    return f"x,y\n{rows}".encode()


def staircase(visit, sizes):
    return visit().upload("steps.csv", steps_file(sizes)).go("Tree")


def test_nine_leaves_open_whole_and_the_detail_can_be_chosen(visit):
    user = staircase(visit, [1280, 640, 320, 160, 80, 40, 40, 40, 40])
    expect(user.nodes).to_have_count(17)
    expect(user.page.locator(".beyond:visible")).to_have_count(0)
    assert smallest_text(user) >= 10
    height = card(user, 0)["height"]
    user.page.get_by_label("Detail").select_option("Charts")
    assert card(user, 0)["height"] > height and user.nodes.count() < 17


def smallest_text(user):
    """In pixels on the screen."""
    return user.page.locator(".card text").evaluate_all(
        "all => Math.min(...all.map(text => text.getAttribute('font-size') * text.getCTM().a))"
    )


def test_a_deep_small_tree_opens_whole_in_a_view_that_grows_only_for_it(visit, shared):
    name = "bank-additional.csv"
    user = visit()
    viewer = user.page.locator(".viewer")
    usual = viewer.bounding_box()["height"]
    user.go("Train")
    expect(viewer).to_be_in_viewport(ratio=1)
    user.upload("steps.csv", steps_file([1280, 640, 320, 160, 80, 40, 40]))
    for page in ("Trust", "Train", "Upload"):
        expect(user.go(page).nodes).to_have_count(13)
        expect(user.page.locator(".beyond:visible")).to_have_count(0)
        assert smallest_text(user) >= 8
    expect(viewer).to_be_in_viewport(ratio=1)
    assert viewer.bounding_box()["height"] > usual
    user.upload(name, (shared / "real-files" / name).read_bytes())
    assert user.train("ID3").go("Upload").page.locator('[aria-expanded="false"].node').count()
    assert viewer.bounding_box()["height"] == usual


def test_a_tree_opens_with_brief_nodes_however_much_room_there_is(visit, shared):
    name = "telco-churn.csv"
    user = visit().upload(name, (shared / "real-files" / name).read_bytes())
    detail = user.train("CHAID").go("Tree").page.get_by_label("Detail")
    expect(detail).to_have_value("Names")
    expect(user.page.locator(".card text").filter(has_text="Gini")).to_have_count(0)
    assert smallest_text(user) >= 10
    user.page.set_viewport_size({"width": 1280, "height": 900})
    user.press("Full screen")
    expect(detail).to_have_value("Names")
    assert smallest_text(user) >= 10


def test_a_large_tree_opens_folded_with_larger_text_and_unfolds_to_any_depth(visit):
    user = visit("/tree?example=churn")
    expect(user.node(1)).to_be_visible()
    assert smallest_text(user) >= 9.5
    depths, folded = (
        user.page.get_by_label("Depth shown"),
        user.page.locator("[aria-expanded=false].node"),
    )
    expect(folded.first).to_be_visible()
    depths.select_option(index=depths.locator("option").count() - 1)
    expect(folded).to_have_count(0)
    depths.select_option("1")
    expect(user.nodes).to_have_count(3)


def test_a_leaf_takes_its_name_in_the_picture_and_keeps_it_in_the_link(visit):
    user = visit("/tree?example=hiring")
    user.node(2).locator(".card").click()
    user.settle().page.get_by_label("Name of leaf 2").fill("<b>Interns")
    user.page.keyboard.press("Enter")
    expect(user.node(2).locator(".card text").first).to_have_text("<b>Interns")
    other = visit(user.settle().page.url.removeprefix(user.address))
    expect(other.node(2).locator(".card text").first).to_have_text("<b>Interns")


def test_an_edit_keeps_the_view_and_shows_its_result(visit):
    user = visit("/tree?example=churn")
    user.node(2).locator(".fold").click()
    user.press("Zoom out").press("Zoom out").node(4).locator(".card").click()
    user.settle().click("Edit")
    place, root = card(user, 4), card(user, 0)
    user.press("Prune here")
    expect(user.node(4)).to_contain_text("edited")
    assert card(user, 4)["y"] == pytest.approx(place["y"], abs=1)
    assert card(user, 0)["height"] == pytest.approx(root["height"], abs=1)
    before = shown(user)
    assert 2 in before and 5 not in before

    user.press("Split here")
    expect(user.node(4)).to_have_attribute("aria-expanded", "true")
    assert before < shown(user) and len(shown(user) - before) == 2
    for new in shown(user) - before:
        expect(user.node(new)).to_be_in_viewport(ratio=0.9)
    expect(user.press("Undo").nodes).to_have_count(len(before))
    assert shown(user) == before


def test_full_screen_inspects_a_node(visit):
    user = visit("/tree?example=hiring").press("Full screen")
    user.node(1).locator(".card").click()
    expect(user.page.get_by_text("If Interned ≤ 0.5")).to_be_in_viewport()
    expect(user.main.locator("h1")).to_be_hidden()
    assert (
        user.page.locator(".viewer").bounding_box()["height"] == user.page.viewport_size["height"]
    )
    expect(user.page.get_by_text("Click a row")).to_be_hidden()
    user.settle().click("Edit").click("My own split").pick("Column", "Employed").press("Split here")
    expect(user.node(1)).to_contain_text("Employed ≤ 0")
    assert user.page.evaluate("Boolean(document.fullscreenElement)")
    expect(user.press("Full screen").main.locator("h1")).to_be_visible()


def test_the_picture_and_the_leaves_share_one_selection(visit):
    user = visit("/tree?example=hiring")
    pressed = user.page.locator('.leaves [aria-pressed="true"]')
    user.node(2).locator(".card").click()
    expect(pressed).to_have_text(["2"])
    user.page.get_by_role("button", name="Leaf", exact=True).click(click_count=2)
    user.page.locator(".leaves td.rule").first.click()
    expect(pressed).to_have_text(["8"])
    expect(user.page.locator(SELECTED)).to_have_attribute("data-node-id", "8")
    user.settle().click("Close")
    expect(pressed).to_have_count(0)
    expect(user.page.locator(SELECTED)).to_have_count(0)


def test_the_focus_stays_on_a_node_that_enter_selects(visit):
    user = visit("/tree?example=hiring")
    tree = user.page.get_by_role("tree")
    tree.focus()
    for key in ("ArrowDown", "Enter"):
        user.page.keyboard.press(key)
    expect(user.main).to_contain_text("If Interned ≤ 0.5")
    user.settle()
    expect(tree).to_be_focused()
    expect(tree).to_have_attribute("aria-activedescendant", user.node(1).get_attribute("id"))
    expect(user.node(1).locator(".focus")).not_to_have_css("stroke", "none")
    expect(user.node(2).locator(".focus")).to_have_css("stroke", "none")
    for key in ("ArrowRight", "Enter"):
        user.page.keyboard.press(key)
    expect(user.main).to_contain_text("If Interned > 0.5")


@pytest.fixture
def phone(browser, address):
    screen = {"width": 390, "height": 844}
    context = browser.new_context(viewport=screen, has_touch=True, is_mobile=True)
    opener = SimpleNamespace(new_page=lambda **_: context.new_page())
    user = Visitor(opener, address, "/tree?example=titanic")
    expect(user.node(1)).to_be_visible()
    yield user.settle()
    context.close()
    assert not user.faults


def swipe(user, dx, dy):
    box = user.page.get_by_role("tree").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    touch = user.page.context.new_cdp_session(user.page)
    for step in range(11):
        point = {"x": x + dx * step / 10, "y": y + dy * step / 10}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    user.settle()


def test_a_swipe_up_scrolls_the_page_and_one_across_moves_the_tree(phone):
    world, left = phone.page.locator(".stage > svg > g"), card(phone, 0)["x"]
    swipe(phone, -80, 0)
    assert card(phone, 0)["x"] < left - 40
    camera = world.get_attribute("transform")
    swipe(phone, 0, -150)
    assert phone.main.evaluate("main => main.scrollTop") > 80
    assert world.get_attribute("transform") == camera


def test_a_tap_brings_the_inspector_into_view(phone):
    phone.node(1).locator(".card").tap()
    expect(phone.page.locator(".st-key-inspector")).to_be_in_viewport(ratio=0.95)


def test_a_presentation_grows_the_tree_one_split_at_a_time(visit):
    user = visit("/tree?example=hiring").press("Present")
    slide, press = user.page.get_by_role("dialog"), user.page.keyboard.press
    cards = slide.locator(".card")
    expect(slide).to_contain_text("all 13 rows get one answer: Yes")
    assert slide.bounding_box() == {"x": 0, "y": 0, **user.page.viewport_size}
    expect(cards).to_have_count(1)
    expect(cards).not_to_contain_text("Interned")

    press("ArrowRight")
    expect(slide).to_contain_text("asks whether Interned ≤ 0.5. It divides 13 rows into 8 and 5.")
    expect(cards).to_have_count(3)
    assert cards.locator("text").first.bounding_box()["height"] > 24
    expect(slide.locator(".beyond:visible")).to_have_count(0)
    expect(cards.nth(1)).not_to_contain_text("Experience")
    slide.get_by_role("button", name="Next").click()
    expect(cards.nth(1)).to_contain_text("Experience")
    cards.first.click()
    for key, count in (("End", 9), ("ArrowRight", 9), ("ArrowLeft", 7), ("Home", 1)):
        press(key)
        expect(cards).to_have_count(count)

    press("Escape")
    expect(slide).to_have_count(0)
    user.settle().press("Present")
    expect(cards).to_have_count(1)
    user.press("Leave").go("Train").go("Tree")
    expect(slide).to_have_count(0)
