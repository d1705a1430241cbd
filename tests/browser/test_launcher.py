"""The installed command. `.ci/check-install` points `DTREE_COMMAND` at each kind of install."""

from playwright.sync_api import expect

from tests.browser.dashboard import Visitor, serving


def test_it_starts_from_any_folder_with_a_file_and_calls_no_other_host(browser, tmp_path):
    file = tmp_path / "staff.csv"
    file.write_text("pay,left\n1,no\n2,no\n8,yes\n9,yes\n")
    with serving(str(file)) as (address, _):
        visitor = Visitor(browser, address, "/tree")
        expect(visitor.node(0)).to_contain_text("pay ≤ 5")
        expect(visitor.sidebar).to_contain_text("staff.csv")
        assert b"showTree" in visitor.go("Export").click("Report").download("Report")
        assert all(url.startswith((address, "blob:", "data:")) for url in visitor.requests)
        visitor.page.close()
