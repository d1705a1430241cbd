"""Keep each change to a widget from being lost, or from being made up."""

from importlib import import_module
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from dtree_ui.runtime.private_parts import if_possible, run_context


def finish_callbacks() -> None:
    """Let a run's callbacks end before the visitor's next run begins.

    The next message stops a run wherever it touches the session. A change is handed to its callback
    only once, so a typed value or an uploaded file would be lost.
    """
    with if_possible("finish taking a change before the next one"):
        module = import_module("streamlit.runtime.state.safe_session_state")
        session_class: Any = module.SafeSessionState
        call_back = session_class.on_script_will_rerun
        turns: WeakValueDictionary[int, Any] = WeakValueDictionary()
        taking_turn = Lock()

        def call_back_whole(session: Any, *arguments: Any, **named: Any) -> None:
            fields = vars(session)
            if not fields.keys() >= {"_state", "_yield_callback"}:
                return call_back(session, *arguments, **named)
            with taking_turn:
                turn = turns.setdefault(id(fields["_state"]), Lock())
            with turn:
                stop_if_asked = fields["_yield_callback"]
                stop_if_asked()
                fields["_yield_callback"] = lambda: None
                try:
                    return call_back(session, *arguments, **named)
                finally:
                    fields["_yield_callback"] = stop_if_asked

        session_class.on_script_will_rerun = call_back_whole


def has_sent_value(key: str) -> bool:
    """Return whether the browser is known to have drawn this widget and sent its value this run."""
    with if_possible("tell which widgets the browser has drawn"):
        session = run_context().session_state._state
        return session._get_widget_id(key) in session._new_widget_state.states
    return False
