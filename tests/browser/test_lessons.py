"""A lesson's link, its question and its tags, in a real browser."""

import re

from playwright.sync_api import expect

from dtree_ui.examples import EXAMPLES

#: The text of each tag that touches a card, a label, another tag or a point of a branch.
COVERING = """(tags) => tags.filter((tag) => {
  const box = tag.getBoundingClientRect(), svg = tag.ownerSVGElement;
  const meets = (r) =>
    r.left < box.right && r.right > box.left && r.top < box.bottom && r.bottom > box.top;
  const points = [...svg.querySelectorAll(".edge")].flatMap((edge) =>
    Array.from({ length: 51 }, (_, i) => {
      const at = edge.getPointAtLength((edge.getTotalLength() * i) / 50);
      const { x, y } = at.matrixTransform(edge.getScreenCTM());
      return new DOMRect(x, y, 0, 0);
    }));
  const parts = [...svg.querySelectorAll(".card, .label, .note")].filter((part) => part !== tag);
  return [...points, ...parts.map((part) => part.getBoundingClientRect())].some(meets);
}).map((tag) => tag.textContent)"""


def test_a_lessons_link_opens_beside_the_work_that_the_browser_kept(visit):
    user = visit().upload("flowers.csv", EXAMPLES["iris"].path.read_bytes())
    expect(user.sidebar).to_contain_text("Kept in this browser")
    user.settle().page.goto(f"{user.address}/learn?lesson=entropy")
    expect(user.main).to_contain_text("Information gain: 0.8905 − 0.6154 = 0.2751")
    expect(user.sidebar).to_contain_text("flowers.csv")

    box = user.settle().page.get_by_label("Your answer")
    box.press_sequentially("0,018")
    box.press("Enter")
    expect(user.main).to_contain_text("Right: the answer is 0.018.")

    user.press("Next lesson: 4. Prune it")
    expect(user.page).to_have_url(re.compile(r"/learn\?lesson=pruning$"))
    expect(user.main.locator("h1")).to_be_in_viewport()
    user.page.go_back()
    expect(user.page.get_by_role("combobox", name="Lesson").first).to_have_value(
        "3. Grow by entropy"
    )
    assert "lesson" not in user.settle().go("Tree").page.url


def test_tags_cover_nothing(visit):
    user = visit("/learn")
    tags = user.page.locator(".dtree .note")
    expect(tags).to_have_count(4)
    assert tags.evaluate_all(COVERING) == []
    user.go("Impurity")
    expect(tags).to_have_text(["first difference"] * 3)
    assert tags.evaluate_all(COVERING) == []


def test_a_lessons_link_that_names_an_example_leaves_the_students_project(visit):
    user = visit("/learn")
    expect(user.page).to_have_url(re.compile(r"/learn\?lesson=reading$"))
    user.upload("flowers.csv", EXAMPLES["iris"].path.read_bytes())
    for _ in ("the same tab", "a new tab"):
        user.page.goto(f"{user.address}/learn?lesson=gini&example=titanic&target=Outcome")
        expect(user.main).to_contain_text("Gini index: 8/13")
        assert "flowers.csv" in user.settle().sidebar.inner_text()
        assert user.page.url.endswith("/learn?lesson=gini")
        expect(user.main).not_to_contain_text("set aside")
        user.page.evaluate("sessionStorage.clear()")
