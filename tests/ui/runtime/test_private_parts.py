"""What the dashboard asks of Streamlit's private parts, and how it does without them."""

import sys
from types import SimpleNamespace

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime import RuntimeState
from streamlit.testing.v1 import AppTest

from dtree_ui.runtime import memory, private_parts, widget_changes
from tests.ui.driver import App


def bound_choice():
    import streamlit as st

    from dtree_ui.widgets.inputs import bound

    def keep(value):
        st.session_state["kept"] = value

    st.radio("Choice", ["a", "b", "c"], **bound("choice", st.session_state.get("kept", "b"), keep))


@pytest.fixture(params=["changed", "gone"])
def later_streamlit(request, monkeypatch):
    private_parts._log_once.cache_clear()
    if request.param == "changed":
        monkeypatch.setattr("streamlit.runtime.scriptrunner.get_script_run_ctx", object)
    else:
        monkeypatch.setitem(sys.modules, "streamlit.runtime.scriptrunner", None)


def test_a_value_is_sent_until_the_browser_has_drawn_its_widget():
    at = AppTest.from_function(bound_choice, default_timeout=60).run()
    at._run(WidgetStates())  # The widget's code is still loading, so the browser reports nothing.
    assert (at.radio[0].proto.set_value, at.radio[0].value) == (True, "b")
    at.run()
    assert (at.radio[0].proto.set_value, at.radio[0].value) == (False, "b")
    at.session_state["kept"] = "c"  # As Undo would.
    assert (at.run().radio[0].proto.set_value, at.radio[0].value) == (True, "c")


def test_with_no_way_to_tell_a_value_is_always_sent(monkeypatch):
    monkeypatch.setattr(widget_changes, "run_context", object)
    at = AppTest.from_function(bound_choice, default_timeout=60).run()
    assert (at.run().radio[0].proto.set_value, at.radio[0].value) == (True, "b")
    at.radio[0].set_value("a").run()
    assert (at.session_state["kept"], at.radio[0].value) == ("a", "a")


def test_tidying_fails_softly_and_says_so_once(later_streamlit, caplog):
    for _ in range(2):
        memory.forget_upload("file")
        memory.forget_absent_widgets()
        assert not widget_changes.has_sent_value("choice")
    assert len([one for one in caplog.records if one.name == private_parts.__name__]) == 3


def upload():
    rows = "".join(f"{x % 8},{'high' if x % 8 > 3 else 'low'}\n" for x in range(40))
    return App().upload(f"x,size\n{rows}")


def test_this_streamlit_has_every_part(caplog):
    private_parts._log_once.cache_clear()
    assert "40 rows" in upload().sidebar
    assert [one for one in caplog.records if one.name == private_parts.__name__] == []


def test_a_table_is_uploaded_without_them(monkeypatch):
    monkeypatch.setattr(memory, "run_context", object)
    monkeypatch.setattr(widget_changes, "run_context", object)
    assert "40 rows" in upload().sidebar


def test_memory_is_still_given_back_by_a_server_that_hides_its_sessions(monkeypatch):
    server, rounds = SimpleNamespace(state=RuntimeState.NO_SESSIONS_CONNECTED), []

    def release():
        rounds.append(len(rounds))
        if len(rounds) == 2:
            server.state = RuntimeState.STOPPED

    monkeypatch.setattr(memory, "INTERVAL", 0)
    monkeypatch.setattr(memory, "release_memory", release)
    memory._free_expired_sessions(server)
    assert rounds == [0, 1]
