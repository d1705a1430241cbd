import os

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.dashboard import Visitor, chromium_path, serving
from tests.browser.profiles import FLAGS, Profile


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=chromium_path(), args=FLAGS)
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


@pytest.fixture(scope="package")
def _free_profiles(browser):
    return []


@pytest.fixture
def borrow_profile(browser, _free_profiles):
    """Gives an empty profile for a server's address, and another at each call."""
    borrowed = []

    def borrow_profile(address):
        borrowed.append(_free_profiles.pop() if _free_profiles else Profile(browser))
        borrowed[-1].stay_on(address)
        return borrowed[-1]

    yield borrow_profile
    for profile in reversed(borrowed):
        profile.empty()
        _free_profiles.append(profile)


@pytest.fixture
def visit(borrow_profile, address):
    visitors = []

    def visit(path=""):
        visitors.append(Visitor(borrow_profile(address), address, path))
        return visitors[-1].settle()

    yield visit
    for visitor in visitors:
        visitor.page.close()
        assert not visitor.faults
        assert all(url.startswith((address, "blob:", "data:", "file:")) for url in visitor.requests)
