"""The files and the text that the browser itself makes."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect


def test_a_figure_goes_from_the_tree_page_to_print_and_the_methods_are_copied(visit):
    user = visit("/tree").settle()
    png = user.page.get_by_role("button", name="PNG")
    expect(png).to_have_count(0)
    user.page.get_by_role("button", name="Picture").click()
    with user.page.expect_download() as started:
        png.click()
    assert np.ptp(np.asarray(Image.open(started.value.path()).convert("RGB")), axis=2).any()

    user.click("For print, on Export")
    user.page.get_by_role("textbox", name="Width (cm)").fill("12.7")
    user.click("Greyscale")
    expect(user.main).to_contain_text("The figure is 12.7")
    printed = Image.open(io.BytesIO(user.settle().download("PNG")))
    assert printed.width == 1500 and printed.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    pixels = np.asarray(printed.convert("RGB"))
    assert not np.ptp(pixels, axis=2).any() and 0.005 < (pixels < 90).mean() < 0.2

    user.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    copy = user.choose("Methods").page.get_by_role("button", name="Copy to clipboard")
    expect(copy).to_be_visible()
    copy.click()
    assert "Breiman, L." in user.settle().page.evaluate("navigator.clipboard.readText()")
