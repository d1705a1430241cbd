"""The report, opened as a file."""

from pathlib import Path

from playwright.sync_api import expect

from dtree_ui import examples
from dtree_ui.reports.report import make_report
from tests.core.reports.plans import project_of, summary_of


def test_the_first_screen_has_the_finding_the_picture_and_the_verdict(browser, tmp_path):
    raw = Path(examples.__file__).with_name("titanic.csv").read_bytes()
    report = make_report(summary_of(project_of(raw, target="Outcome")))
    (path := tmp_path / "report.html").write_text(report, "utf-8")
    page = browser.new_page(viewport={"width": 390, "height": 760})
    page.goto(path.as_uri(), timeout=90_000)
    for width in (390, 800, 1366):
        page.set_viewport_size({"width": width, "height": 760})
        for part in ("#summary .lead", "figure:visible", ".verdict"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert len(page.inner_text("body").split()) < 150
    page.set_viewport_size({"width": 390, "height": 760})
    for heading in page.locator("summary").all():
        heading.click()
    expect(page.locator('[data-node-id="0"]')).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#outcome svg").first.bounding_box()["width"] < 390
    page.close()
