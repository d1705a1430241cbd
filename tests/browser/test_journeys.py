"""What a user does, in a real browser."""

import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from dtree_ui.examples import EXAMPLES
from dtree_ui.widgets.pages import PAGES


def test_upload_train_inspect_prune_predict_and_export(visit):
    churn = EXAMPLES["churn"].path.read_bytes()
    user = visit().upload("customers.csv", churn).click("See how good it is")
    expect(user.main).to_contain_text("in cross-validation")
    user.go("Tree").node(1).locator(".card").click()
    expect(user.main).to_contain_text("the answer is")

    user.go("Pruning").choose("Depth").page.get_by_role("slider").press("Home")
    expect(user.main).to_contain_text(re.compile(r"Depth\s*\d+ → 1\D"))
    expect(user.page.locator(".node.cut").first).to_be_visible()
    point = (
        user.settle()
        .page.locator(".scatterlayer .trace")
        .nth(3)
        .locator(".point")
        .nth(1)
        .bounding_box()
    )
    user.page.mouse.move(point["x"] + 2, point["y"] + 2, steps=4)
    expect(user.page.locator(".hovertext")).to_contain_text("2 (4 leaves)")
    # plotly handles a move up to 50 ms late, and drops the click if the button is down by then.
    user.page.wait_for_timeout(500)
    user.page.mouse.click(point["x"] + 2, point["y"] + 2, delay=80)
    expect(user.main).to_contain_text(re.compile(r"Depth\s*\d+ → 2\D"))
    user.press("Use this tree").go("Tree")
    expect(user.nodes).to_have_count(7)

    user.go("Predict").click("A file")
    user.page.locator("input[type=file]").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": churn}
    )
    expect(user.main).to_contain_text("Predicted 3,333 rows")
    assert pd.read_csv(io.BytesIO(user.settle().download("predictions")))["rule"].nunique() == 4
    assert user.go("Export").click("Picture").download("PNG").startswith(b"\x89PNG")

    saved = {
        "name": "mine.json",
        "mimeType": "application/json",
        "buffer": user.export("A program", "Saved model").download("Model"),
    }
    colleague = visit("/export").choose("A program").choose("Saved model")
    colleague.page.locator("input[type=file]").set_input_files(saved)
    expect(colleague.nodes).to_have_count(7)


def test_fold_zoom_keys_edit_and_undo(visit):
    user = visit("/tree?example=hiring")
    expect(user.node(3)).to_be_visible()
    user.node(1).locator(".fold").click()
    expect(user.node(1)).to_contain_text("+ 4 leaves")
    expect(user.nodes).to_have_count(3)
    width = user.node(0).bounding_box()["width"]
    user.press("Zoom out").go("Train").go("Tree")
    expect(user.nodes).to_have_count(3)
    assert user.node(0).bounding_box()["width"] == pytest.approx(0.8 * width, abs=1)

    for key in ("ArrowDown", "Space", "Enter"):
        user.page.get_by_role("tree").press(key)
    expect(user.main).to_contain_text("If Interned ≤ 0.5")
    user.settle().click("Edit").press("Prune here")
    expect(user.node(1)).to_contain_text("edited")
    expect(user.nodes).to_have_count(3)
    user.click("My own split").pick("Column", "Employed").press("Split here")
    expect(user.node(1)).to_contain_text("Employed ≤ 0")
    user.press("Undo").press("Undo")
    expect(user.node(1)).to_contain_text("Experience")
    user.press("Redo").open_settings().press("Train").press("Discard the edits")
    expect(user.sidebar).not_to_contain_text("edited")
    user.press("Undo").choose("Finding real differences").press("Keep them")
    user.choose("Whom to act on first").page.keyboard.press("Escape")
    expect(user.settle().page.get_by_role("dialog")).to_have_count(0)
    expect(user.sidebar).to_contain_text("by hand")
    user.choose("Finding real differences").press("Discard the edits")
    expect(user.sidebar).not_to_contain_text("by hand")


def test_a_leaf_is_selected_from_its_table_and_a_model_from_the_leaderboard(visit):
    user = visit("/tree?example=cars")
    user.page.locator(".leaves .rule").first.click()
    expect(user.page.locator('[aria-selected="true"][data-node-id]')).to_have_count(1)
    user.go("Compare")
    expect(user.main).to_contain_text(re.compile("“MARS[^”]*” leads with RMSE"))
    expect(user.main).to_contain_text("Cross-validation ranks")
    table = user.settle().page.locator(".dvn-scroller")
    spot = {"x": table.bounding_box()["width"] - 60, "y": 48}
    table.hover(position=spot)
    table.click(position=spot, delay=80)
    expect(user.sidebar).to_contain_text("MARS")


def boxes(user, selector):
    return user.page.locator(selector).evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().toJSON())"
    )


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 0.5 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0.5


@pytest.mark.parametrize(
    ("table", "target"), [("titanic", "survived"), ("soybean", "class"), ("mpg", "hwy")]
)
def test_no_nodes_or_labels_overlap(visit, shared, table, target):
    user = visit().upload("table.csv", (shared / f"reference/data/{table}.csv").read_bytes())
    expect(user.pick("Column to predict", target).main).to_contain_text(f"predict {target}")
    for algorithm, switch in (("CART", "Test rows"), ("CHAID", "Sideways")):
        user.train(algorithm).go("Tree")
        heights = [round(box["height"], 2) for box in boxes(user, ".label text")]
        assert min(heights) >= 10  # Legible at once.
        for _ in range(2):
            depths = user.page.get_by_label("Depth shown")
            depth = str(min(int(depths.input_value()) + 2, depths.locator("option").count() - 1))
            depths.select_option(depth)
            user.settle()
            expect(depths).to_have_value(depth)
            shapes = boxes(user, ".card > .paper, .label > .paper")
            assert len(shapes) > 20
            assert not any(overlap(a, b) for a, b in combinations(shapes, 2))
            user.press("View").click(switch).page.keyboard.press("Escape")


def cut_cards(user):
    (view,) = boxes(user, "[role=tree]")
    cards = boxes(user, ".card > .paper")
    return sum(
        card["left"] < view["left"] - 1 or card["right"] > view["right"] + 1 for card in cards
    )


def fan(visit, branches):
    rows = "".join(f"kind {n % branches},class {n % branches % 2}\n" for n in range(600))
    return visit().upload("fan.csv", f"kind,y\n{rows}".encode()).train("ID3").go("Tree")


def test_a_tree_that_nearly_fits_is_shown_whole_and_beside_the_inspector(visit):
    user = fan(visit, 8)
    expect(user.nodes).to_have_count(9)
    assert not cut_cards(user)
    expect(user.page.locator(".beyond:visible")).to_have_count(0)

    user = visit("/tree?example=titanic")
    expect(user.node(7)).to_be_visible()
    before = user.nodes.count()
    user.node(4).locator(".card").click()
    expect(user.main).to_contain_text("the answer is")
    assert not cut_cards(user.settle())
    expect(user.node(4)).to_have_attribute("aria-expanded", "true")
    expect(user.click("Close").nodes).to_have_count(before)


def test_a_wide_tree_stays_legible_and_points_to_the_rest(visit):
    user = fan(visit, 20)
    expect(user.nodes).to_have_count(21)
    assert min(box["height"] for box in boxes(user, ".label text")) >= 10
    signs = user.page.locator(".beyond button:visible")
    assert cut_cards(user) == 10  # Ten of the twenty brief cards fit.
    expect(signs).to_have_text(["← 5 more", "→ 5 more"])
    signs.last.click()
    expect(signs).to_have_text(["← 11 more"])  # The margin at the end cuts one more card.
    expect(user.node(20)).to_be_in_viewport(ratio=0.99)

    expect(user.go("Export").click("Picture").main.get_by_alt_text("The tree")).to_be_visible()
    (picture,), (button,) = boxes(user.settle(), ".sheet img"), boxes(user, ".actions button")
    assert picture["height"] > 200
    assert not overlap(picture, button)
    user.page.get_by_label("Shrink the preview").check()
    assert boxes(user, ".sheet img")[0]["width"] <= boxes(user, ".sheet")[0]["width"]


HOSTILE = [
    "**b** [a](http://x.invalid)",
    "<img src=//x.invalid onerror=alert(1)>",
    "$x$ :red[r] 'q\"",
    "東京 ![i](//x.invalid/i)",
]


def test_users_text_stays_text(visit, tmp_path):
    rng = np.random.default_rng(0)
    level, amount = rng.integers(0, 4, 200), rng.random(200).round(2)
    first, second, third = (
        "<b>n</b> `c`",
        "</script><script>alert(2)</script>",
        "_y_ &amp; $5 to $9 :sunny:",
    )
    frame = pd.DataFrame({first: np.take(HOSTILE, level), second: amount})
    frame[third] = np.take(HOSTILE, (level + (amount > 0.7)) % 4)
    name = "*a* <i>$b$ مرحبا.csv"
    user = visit().upload(name, frame.to_csv(index=False).encode())

    def shown():
        return user.page.locator("body").inner_text().replace("\u2060", "")

    def assert_no_markup():
        injected = (
            "img[src*=invalid], a[href*=invalid], .katex, [data-testid=stMain] :is(b, em, del)"
        )
        assert not user.page.locator(injected).count()

    for algorithm in ("CART", "MARS"):
        user.train(algorithm)
        for page in PAGES.values():
            user.go(page.title)
            assert_no_markup()
            assert name in shown() and third in shown()
        user.go("Predict").choose("One row")
        assert first in shown() and any(f"{third}: {c}" in shown() for c in HOSTILE)
        assert (second in shown()) == (algorithm == "CART")  # No sum of terms can use it.
    user.train("CART").go("Train")
    expect(user.page.locator(".ytick text").filter(has_text="$x$ :red[r]")).to_have_count(1)
    user.go("Tree").node(1).locator(".card").click()
    for tab in ("Splits", "Rows", "Edit", "Node sizes", "Decision regions"):
        user.settle().click(tab)
        assert_no_markup()
    assert user.page.locator(".legend bdi").all_text_contents() == sorted(HOSTILE)

    (tmp_path / "report.html").write_bytes(user.go("Export").click("Report").download("Report"))
    user.page.goto((tmp_path / "report.html").as_uri())
    for heading in user.page.locator("summary").all():
        heading.click()
    expect(user.page.locator("#pruning .scatterlayer")).to_be_visible()
    expect(user.node(0)).to_be_visible()
    assert all(text in shown() for text in (name, first, second, third, *HOSTILE))
    assert_no_markup()


def test_visitors_with_files_of_one_name_never_see_each_other(visit):
    users = {f"secret{n}": visit() for n in range(3)}
    for word, user in users.items():
        rows = "".join(
            f"{x},{word}-{x // 40}\n" for x in np.random.default_rng(0).integers(0, 80, 120)
        )
        user.upload("same.csv", f"{word} size,y\n{rows}".encode())
    for title in ("Train", "Tree", "Impurity", "Pruning", "Predict", "Export"):
        for user in users.values():
            if title == "Export":
                user.export("A database").click("Show the query")
            else:
                user.open(title)
        for word, user in users.items():
            seen = user.settle().main.inner_text() + "".join(user.nodes.all_text_contents())
            assert set(re.findall(r"secret\d", seen)) == {word}
