"""The workbook and the report, as Decide and Export offer them."""

import threading

import pytest

from dtree_core.reports import workbook
from dtree_ui.reports import buttons
from tests.ui.driver import App


def downloads(app):
    return [each.label for each in app.at.main.get("download_button")]


@pytest.fixture
def made(monkeypatch):
    """For each file that is made, its thread and the budget."""
    calls = []

    def make(summary, *_):
        calls.append((threading.current_thread().name.split("_")[0], summary.plan.share))
        return b"file"

    for name in ("make_workbook", "make_report"):
        monkeypatch.setattr(buttons, name, make)
    return calls


def test_nothing_is_made_until_it_is_asked_for(made):
    app = App("decide").set("Share to act on (%)", "20")
    assert downloads(app) == ["Workbook", "Report"]
    for label in ("Workbook", "Report"):
        assert downloads(app.export(label)) == [label]
    assert not made


@pytest.mark.parametrize("label", ["Workbook", "Report"])
def test_a_large_table_is_prepared_as_a_job_and_never_handed_over_stale(label, made, monkeypatch):
    monkeypatch.setattr("dtree_ui.widgets.downloads.MOST_CELLS_AT_ONCE", 100)
    app, prepare = App("decide"), f"Prepare the {label.lower()}"
    assert downloads(app) == made == []
    assert downloads(app.click(prepare)) == downloads(app.run()) == [label]
    assert downloads(app.set("Share to act on (%)", "20")) == []
    assert downloads(app.click(prepare)) == [label]
    assert made == [("dtree-job", 0.15), ("dtree-job", 0.2)]


def test_past_excels_limit_the_page_says_so_and_offers_csv(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 100)
    app = App("decide", example="churn").click("Use next month's file")
    assert downloads(app) == ["Download the list", "Workbook", "Report"]
    assert [each["most_rows"] for each in app.notes("too_large_for_excel")] == [100]
