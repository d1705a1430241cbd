import threading
import time

import pytest

from dtree_core.work import checkpoint
from dtree_ui.compare import leaderboard
from dtree_ui.runtime import jobs


@pytest.fixture(autouse=True)
def _compare_waits_to_be_asked(monkeypatch):
    """As on a large table. Otherwise each tour would leave every algorithm running behind it."""
    monkeypatch.setattr(leaderboard, "MOST_CELLS_UNASKED", 0)


@pytest.fixture
def cancel_during(monkeypatch):
    """Makes a function run until it is stopped, and presses Cancel once it has begun."""
    begun, wait_for = threading.Event(), jobs.result

    def endless(*arguments, **options):
        begun.set()
        for _ in range(6000):
            checkpoint()
            time.sleep(0.01)
        raise AssertionError("it was never cancelled")

    def result(job, name, message):
        while not (job.future.done() or begun.wait(0.01)):
            pass
        if begun.is_set():
            begun.clear()
            job.monitor.cancel()
        return wait_for(job, name, message)

    def cancel_during(owner, name):
        monkeypatch.setattr(owner, name, endless)
        monkeypatch.setattr(jobs, "result", result)

    return cancel_during
