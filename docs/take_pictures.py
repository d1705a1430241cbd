"""Retake every picture of the docs and the README: `python -m docs.take_pictures`.

It prints the text of each page, against which to check the tutorial's figures.
"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from dtree_ui.examples import EXAMPLES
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
    """Take the tutorial's steps, with a picture of each."""
    visitor.page.set_viewport_size({"width": 1280, "height": 800})
    visitor.settle().upload("titanic.csv", EXAMPLES["titanic"].path.read_bytes())
    save_picture(visitor, "upload")
    save_picture(visitor.go("Train"), "train")
    visitor.go("Tree").nodes.first.wait_for()
    save_picture(visitor, "tree")
    share = visitor.go("Decide").page.get_by_role("textbox", name="Share to act on")
    share.fill("25")
    share.press("Enter")
    save_picture(visitor.settle(), "decide")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    with serving(DTREE_PRECOMPILE_MB="0") as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        follow_tutorial(Visitor(browser, address))
        browser.close()


if __name__ == "__main__":
    main()
