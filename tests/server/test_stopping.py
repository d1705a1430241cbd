"""Stop and Ctrl+C end a real server's jobs. A click and a lost connection do not."""

import signal
import sys

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.browser.dashboard import serving
from tests.server.client import ask, connected, eventually, read

#: Each visitor has a finished job, one in the background, one that the page waits for, and one that
#: reaches no checkpoint. The second and third leave a file when they are cancelled.
SCRIPT = """
import os, time
from functools import partial
from pathlib import Path

import streamlit as st

from dtree_core.work import stop_flag
from dtree_ui.runtime import jobs, server

def work(mark):
    while not stop_flag()[0]:
        time.sleep(0.01)
    mark.touch()

folder, name = Path(os.environ["MARKS"]), st.query_params["name"]
server.set_up()
st.text(jobs.compute("quick", 0, lambda: "result kept", "Working"))
behind = jobs.start("behind", 0, partial(work, folder / f"{name} behind"))
jobs.start("deaf", 0, partial(time.sleep, 600))
st.text(f"run {st.query_params['run']}, cancelled: {behind.cancelled}")
jobs.compute("awaited", 0, partial(work, folder / f"{name} awaited"), "Waiting")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_stop_ends_one_visitors_jobs_and_ctrl_c_ends_the_rest(tmp_path, monkeypatch):
    script, marks = tmp_path / "app.py", tmp_path / "marks"
    script.write_text(SCRIPT)
    marks.mkdir()
    monkeypatch.setenv("DTREE_COMMAND", f"{sys.executable}\n-m\nstreamlit\nrun\n{script}")

    def cancelled():
        return {mark.name for mark in marks.iterdir()}

    with serving("--browser.gatherUsageStats=false", MARKS=str(marks)) as (address, server):
        with connected(address) as leaves:
            ask(leaves, query_string="name=leaves&run=1")
            read(leaves, until="Waiting")
        with connected(address) as stops:
            for run in (1, 2, 3):
                ask(stops, query_string=f"name=stops&run={run}")
                assert f"run {run}, cancelled: False" in read(stops, until=f"run {run}")
                read(stops, until="Waiting")
            stops.send(BackMsg(stop_script=True).SerializeToString())
            eventually(lambda: len(cancelled()) >= 2)
            ask(stops, query_string="name=stops&run=4")
            drawn = read(stops, until="Start again")
            assert "result kept" in drawn and "run 4, cancelled: True" in drawn
            assert cancelled() == {"stops behind", "stops awaited"}
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
    assert {"leaves behind", "leaves awaited"} < cancelled()
