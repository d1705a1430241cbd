from playwright.sync_api import expect

from tests.browser.dashboard import Visitor


def test_an_emptied_profile_has_nothing_of_its_last_visitor(borrow_profile, address):
    profile = borrow_profile(address)
    profile.add_init_script("window.marked = true")
    user = Visitor(profile, address).settle().upload("staff.csv", b"pay,left\n1,no\n9,yes\n")
    expect(user.sidebar).to_contain_text("Kept in this browser")
    assert user.page.evaluate("window.marked")
    profile.empty()
    page = profile.new_page()
    page.goto(f"{address}/_stcore/health")
    assert page.evaluate("indexedDB.databases()") == []
    assert not page.evaluate("window.marked || sessionStorage.length")
