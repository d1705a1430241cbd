"""A real server lets go of a visitor who has left, with no other visit to prompt it."""

import sys
import time

from tests.browser.dashboard import Visitor, serving

#: Keeps a value and a job in each session, and leaves a file when either comes to an end.
SCRIPT = """
import os, time, weakref
from pathlib import Path

import streamlit as st

from dtree_core.work import stop_flag
from dtree_ui.runtime import jobs, memory, server

class Table:
    pass

def work(mark):
    while not stop_flag()[0]:
        time.sleep(0.01)
    mark.touch()

folder, name = Path(os.environ["MARKS"]), st.query_params["name"]
st.session_state["kept"] = Table()
weakref.finalize(st.session_state["kept"], (folder / f"{name}: table freed").touch)
jobs.start("endless", 0, lambda mark=folder / f"{name}: job cancelled": work(mark))
memory.INTERVAL = 0.1
server.set_up()
st.title(name)
"""


def test_an_expired_session_is_emptied_and_its_jobs_cancelled(browser, tmp_path, monkeypatch):
    script, marks = tmp_path / "app.py", tmp_path / "marks"
    script.write_text(SCRIPT)
    marks.mkdir()
    monkeypatch.setenv("DTREE_COMMAND", f"{sys.executable}\n-m\nstreamlit\nrun\n{script}")
    flags = "--server.disconnectedSessionTTL=1", "--browser.gatherUsageStats=false"

    def ended():
        return {mark.name for mark in marks.iterdir()}

    with serving(*flags, MARKS=str(marks)) as (address, _):
        stays, leaves = (Visitor(browser, address, f"?name={name}") for name in ("stays", "leaves"))
        assert not ended()
        leaves.page.close()
        give_up = time.monotonic() + 60
        while len(ended()) < 2 and time.monotonic() < give_up:
            time.sleep(0.05)
        assert ended() == {"leaves: table freed", "leaves: job cancelled"}
        stays.page.close()
