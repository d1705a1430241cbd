"""Rules and their figures can be read whole, on a laptop and on a phone."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
RULES = '?example=churn&algorithm=C5.0&settings={"rules":true}'

#: The text of each cell that is cut short, or lies beyond the side of its table or the screen.
CLIPPED = """(cells) => cells.filter((cell) => {
  const edge = Math.min(cell.closest(".box").getBoundingClientRect().right, innerWidth);
  return cell.getBoundingClientRect().right > edge ||
    cell.scrollWidth > cell.clientWidth + 1 || cell.scrollHeight > cell.clientHeight + 1;
}).map((cell) => cell.textContent)"""


def test_no_rule_or_figure_is_clipped(visit):
    for path, name in (
        (f"/train{RULES}", "rules"),
        ("/tree?example=titanic", "leaves"),
        ("/decide?example=titanic", "segments"),
        ("/decide?example=cars", "segments"),
    ):
        user = visit(path)
        cells = user.page.locator(f".{name} td")
        expect(cells.first).to_be_visible()
        for size in (LAPTOP, PHONE):
            user.page.set_viewport_size(size)
            user.settle()
            assert cells.evaluate_all(CLIPPED) == [], (path, size)
        assert not serious_faults(user.page)
        user.page.close()


def test_a_table_says_that_it_scrolls_only_while_it_does(visit):
    user = visit("/tree?example=titanic")
    hint = user.page.get_by_text("Scroll the table to see the rest.")
    expect(user.page.locator(".leaves tbody tr")).to_have_count(8)
    user.page.set_viewport_size({"width": 1800, "height": 900})
    expect(hint).to_be_hidden()
    user.page.set_viewport_size(PHONE)
    expect(hint).to_be_visible()


def test_a_click_on_a_segment_selects_its_leaf_and_a_second_clears_it(visit):
    user = visit("/decide?example=titanic")
    rule = user.page.locator("td.rule").filter(has_text="female AND (Ticket class")
    pressed = user.page.locator('td [aria-pressed="true"]')
    rule.click()
    expect(pressed).to_have_text(["2"])
    user.settle().go("Tree")
    expect(pressed).to_have_text(["3"])
    user.go("Decide")
    rule.click()
    expect(pressed).to_have_count(0)
