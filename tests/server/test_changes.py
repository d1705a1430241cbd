"""A change to a field is kept, even if the browser's next message comes while it is being taken."""

import re
import sys

from tests.browser.dashboard import serving
from tests.server.client import ask, connected, eventually, read

#: The callback waits until the next message has stopped its run, as it might on a busy server.
SCRIPT = """
import os, time
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dtree_ui.runtime import server
from dtree_ui.widgets.inputs import bound

def keep(text):
    Path(os.environ["MARK"]).touch()
    while get_script_run_ctx().script_requests._state.name != "STOP":
        time.sleep(0.01)
    time.sleep(0.2)
    st.session_state["kept"] = text

server.set_up()
kept = st.session_state.get("kept", "nothing")
st.text_input("Depth", **bound("depth", kept, keep))
st.text(f"run {st.query_params['run']} has {kept}")
"""


def test_a_typed_value_outlasts_the_next_message(tmp_path, monkeypatch):
    script, mark = tmp_path / "app.py", tmp_path / "mark"
    script.write_text(SCRIPT)
    monkeypatch.setenv("DTREE_COMMAND", f"{sys.executable}\n-m\nstreamlit\nrun\n{script}")
    with (
        serving("--browser.gatherUsageStats=false", MARK=str(mark)) as (address, _),
        connected(address) as visitor,
    ):
        ask(visitor, query_string="run=1")
        box = re.search(r'id: "(.+depth_0)"', read(visitor))[1]
        typed = {"widgets": [{"id": box, "string_value": "three"}]}
        ask(visitor, query_string="run=2", widget_states=typed)
        eventually(mark.exists)
        ask(visitor, query_string="run=3", widget_states=typed)
        assert "run 3 has three" in read(visitor, until="run 3 has")
