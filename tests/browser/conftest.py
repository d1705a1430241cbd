import os

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.dashboard import Visitor, chromium_path, serving


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=chromium_path())
        except Error:
            if os.environ.get("DTREE_REQUIRE_BROWSER"):
                raise
            pytest.skip("Chromium is not installed, so the browser tests did not run")
        yield chromium
        chromium.close()


@pytest.fixture(scope="package")
def address(browser):
    with serving() as (address, _):
        yield address


@pytest.fixture
def visit(browser, address):
    visitors = []

    def visit(path=""):
        visitors.append(Visitor(browser, address, path))
        return visitors[-1].settle()

    yield visit
    for visitor in visitors:
        visitor.page.close()
        assert not visitor.faults
        assert all(url.startswith((address, "blob:", "data:", "file:")) for url in visitor.requests)
