"""Where the tree view looks: in a presentation, and after a zoom, a drag, an edit or Undo."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

#: The numbers of the nodes whose cards are whole in the view.
IN_SIGHT = """(svg) => [...svg.querySelectorAll(".node")].filter((node) => {
  const card = node.querySelector(".card > .paper").getBoundingClientRect();
  const view = svg.getBoundingClientRect();
  return card.left > view.left - 2 && card.right < view.right + 2
    && card.top > view.top - 2 && card.bottom < view.bottom + 2;
}).map((node) => Number(node.dataset.nodeId))"""

#: A step as it is drawn. Sizes are in pixels on the screen.
STEP = f"""(slide) => {{
  const svg = slide.querySelector("svg"), numberOf = (node) => Number(node?.dataset.nodeId ?? 0);
  const worded = [...slide.querySelectorAll(":not(title)")].filter((each) =>
    each.getClientRects().length && [...each.childNodes].some((part) => part.data?.trim()));
  const size = (each) => parseFloat(getComputedStyle(each).fontSize) * (each.getCTM?.().a ?? 1);
  return {{
    line: slide.querySelector("p").textContent,
    smallest: Math.min(...worded.map(size)),
    scale: svg.firstChild.getCTM().a,
    split: numberOf(svg.querySelector("[aria-selected=true]")),
    nodes: [...svg.querySelectorAll(".node")].map(numberOf),
    seen: ({IN_SIGHT})(svg),
    signs: [...slide.querySelectorAll(".beyond:not([hidden]) button")].map((sign) =>
      svg.getBoundingClientRect().top - sign.getBoundingClientRect().bottom),
  }};
}}"""


def wide_and_deep():
    rng = np.random.default_rng(0)
    regions = [f"Communauté d'agglomération du {name}" for name in "ABCDEFG"]
    X = pd.DataFrame({"Région de résidence principale du client": rng.choice(regions, 400)})
    for name in ("Ancienneté du contrat", "Formule souscrite", "Moyen de paiement", "Canal"):
        X[f"{name} à la dernière échéance"] = rng.choice(["Le premier choix", "Tout autre"], 400)
    first = X.iloc[:, 0].map(regions.index) % 3
    y = (first + (X.iloc[:, 1:] == "Tout autre").all(axis=1) + (rng.random(400) < 0.1)) % 3
    outcomes = np.array(["Résilié avant le terme", "Renouvelé sans changement", "Suspendu"])
    return X.assign(outcome=outcomes[y]).to_csv(index=False).encode()


def test_every_step_of_a_presentation_is_legible_and_shows_its_split(visit):
    user = visit().upload("clients.csv", wide_and_deep()).train("ID3").go("Tree").press("Present")
    slide, press = user.page.get_by_role("dialog"), user.page.keyboard.press
    expect(slide.locator(".card")).to_have_count(1)
    frames = [slide.evaluate(STEP)]
    while len(frames) < 2 or frames[-1] != frames[-2]:
        press("ArrowRight")
        frames.append(slide.evaluate(STEP))
    assert min(frame["smallest"] for frame in frames) >= 18
    assert min(clearance for frame in frames for clearance in frame["signs"]) >= 0
    assert len({frame["scale"] for frame in frames}) == 1
    before, widths = set(), []
    for line in dict.fromkeys(frame["line"] for frame in frames):
        step = [frame for frame in frames if frame["line"] == line]
        new = set(step[0]["nodes"]) - before
        assert step[0]["split"] in step[0]["seen"], line
        assert new <= {node for frame in step for node in frame["seen"]}, line
        assert len(new) > 2 or new <= set(step[0]["seen"]), line
        before |= new
        widths.append(len(new))
    assert max(widths) == 7 and len(widths) > 20

    # This button goes when it has done its work, and the focus with it.
    press("Home")
    press("ArrowRight")
    sign = slide.locator(".beyond.left button")
    while sign.is_visible():
        sign.click()
    press("ArrowLeft")
    expect(slide.locator(".card")).to_have_count(1)

    press("Escape")
    user.open("Train").go("Tree")
    expect(slide).to_have_count(0)
    user.press("Present")
    expect(slide).to_have_count(1)
    user.page.go_back()
    expect(user.main.locator("h1")).to_have_text("Train")
    user.settle().go("Tree")
    expect(slide).to_have_count(0)


def test_no_move_ends_in_empty_space_and_undo_keeps_the_place(visit):
    user = visit("/tree?example=churn")
    page, tree = user.page, user.page.get_by_role("tree")
    expect(user.node(1)).to_be_visible()
    box = tree.bounding_box()
    left, top = box["x"] + 30, box["y"] + 50

    def tool(name, times=1):
        button = page.get_by_role("button", name=name, exact=True, include_hidden=True)
        button.evaluate("(button, n) => { while (n--) button.click(); }", times)

    def card(number):
        return user.node(number).locator(".card > .paper").first.bounding_box()

    def wheel():
        page.mouse.move(left, top)
        page.keyboard.down("Control")
        for _ in range(8):
            page.mouse.wheel(0, -100)
        page.keyboard.up("Control")
        user.settle()

    def drag():
        page.mouse.move(left, top)
        page.mouse.down()
        page.mouse.move(1275, 715, steps=2)
        page.mouse.up()

    def pinch():
        touch = page.context.new_cdp_session(page)
        for kind, gap in (("touchStart", 5), ("touchMove", 15), ("touchMove", 60), ("touchEnd", 0)):
            points = [{"x": left + gap * i, "y": top, "id": i} for i in (0, 1) if gap]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        user.settle()

    def keys():
        for key in "++++++++":
            tree.press(key)

    for move in (lambda: tool("Zoom in", 12), wheel, drag, pinch, keys):
        tool("Fit to view")
        fitted = card(0)
        move()
        assert card(0) != fitted and tree.evaluate(IN_SIGHT), move
    tree.press(" ")
    assert tree.evaluate(IN_SIGHT) == [0]
    tree.press(" ")
    tool("Zoom out", 40)
    assert card(0)["width"] > 15

    fitter = page.get_by_role("button", name="Fit to view")
    fitter.click()
    expect(fitter).to_be_hidden()
    user.node(4).locator(".card").click()
    user.settle().click("Edit")
    tool("Zoom out")
    place = card(4)
    user.press("Prune here")
    expect(user.node(4)).to_contain_text("edited")
    assert card(4) | {"height": 0} == pytest.approx(place | {"height": 0}, abs=2)

    user.click("Close")
    tool("Zoom in", 4)
    for action, is_edited in (("Undo", False), ("Redo", True)):
        places = {number: card(number) for number in tree.evaluate(IN_SIGHT)}
        user.press(action)
        expect(user.node(4).get_by_text("edited", exact=True)).to_have_count(int(is_edited))
        kept = [number for number in tree.evaluate(IN_SIGHT) if number in places]
        moves = [[card(n)[axis] - places[n][axis] for axis in "xy"] for n in kept]
        assert pytest.approx([0, 0], abs=2) in moves
