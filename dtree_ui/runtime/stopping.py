"""Cancel jobs when a visitor presses Stop, and when the server exits."""

import os
import threading
import time
from importlib import import_module
from threading import Event, Thread
from typing import Any

from dtree_ui.runtime import jobs
from dtree_ui.runtime.private_parts import if_possible

#: How long a stopped server waits for work that reaches no checkpoint, such as compiling.
SECONDS_TO_EXIT = 2


def cancel_jobs_at_stop() -> None:
    """Make the Stop button cancel the visitor's jobs.

    A page cannot tell the Stop button from a click or a lost connection: all three end it.
    """
    with if_possible("cancel work when Stop is pressed"):
        session_class: Any = import_module("streamlit.runtime.app_session").AppSession
        stop_page = session_class._handle_stop_script_request

        def stop(session: Any) -> None:
            stop_page(session)
            jobs.cancel_visitor(session.session_state)

        session_class._handle_stop_script_request = stop


def cancel_jobs_at_exit() -> None:
    """Cancel every job when the server exits.

    After Ctrl+C, Python waits for every thread, and only then calls what `atexit` holds.
    """
    is_exiting = Event()

    def exit_in_time() -> None:
        is_exiting.wait()
        jobs.cancel_every_visitor()
        time.sleep(SECONDS_TO_EXIT)
        os._exit(0)

    with if_possible("cancel work when the server stops"):
        threading._register_atexit(is_exiting.set)  # type: ignore[attr-defined]
        Thread(target=exit_in_time, name="dtree-exit", daemon=True).start()
