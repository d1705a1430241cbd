"""Retake every picture of the docs and the README: `python -m docs.take_pictures`.

It prints the text of each page, against which to check the tutorial's figures.
"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.dashboard import Visitor, chromium_path, serving

PICTURES = Path(__file__).parent / "pictures"


def save_picture(visitor: Visitor, name: str) -> None:
    """Save the window as a PNG of 256 colours, and print the page's text."""
    visitor.page.mouse.move(0, 0)
    expect(visitor.page.get_by_test_id("stToast")).to_have_count(0)
    visitor.page.wait_for_timeout(1500)  # Charts and the tree move into place.
    picture = Image.open(io.BytesIO(visitor.settle().page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(PICTURES / f"{name}.png", optimize=True)
    print(f"--- {name}\n{visitor.main.inner_text()}")


def follow_tutorial(visitor: Visitor) -> None:
    """Take the tutorial's steps, with a picture of each, after the README's picture."""
    page = visitor.page
    page.set_viewport_size({"width": 1366, "height": 768})
    visitor.settle().go("Tree").nodes.first.wait_for()
    save_picture(visitor, "titanic")
    save_picture(visitor.go("Upload").pick("Or an example", "Customer churn"), "upload")
    save_picture(visitor.go("Train"), "train")
    visitor.go("Tree").node(17).click()
    name = visitor.settle().main.get_by_role("textbox").first
    name.fill("Light users who keep calling")
    name.press("Enter")
    save_picture(visitor.settle(), "tree")
    visitor.go("Decide").press("Use next month's file")
    budget = page.get_by_role("textbox", name="Or a number of rows")
    budget.fill("100")
    budget.press("Enter")
    save_picture(visitor.settle(), "decide")
    print(visitor.download("Download the list").decode()[:1000])
    save_picture(visitor.go("Export"), "export")
    print(f"--- predict\n{visitor.go('Predict').main.inner_text()}")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    with serving(DTREE_PRECOMPILE_MB="0") as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        follow_tutorial(Visitor(browser, address))
        browser.close()


if __name__ == "__main__":
    main()
