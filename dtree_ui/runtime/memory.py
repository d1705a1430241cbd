"""Free the memory, end the work and keep the changes that Streamlit has no public call for.

Each use of a private part may fail, as a later Streamlit changes. The dashboard then does without.
"""

import asyncio
import ctypes
import gc
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from threading import Event, Lock, Thread
from typing import Any
from weakref import WeakValueDictionary

import pyarrow as pa

from dtree_ui.runtime import jobs

INTERVAL = 10
#: How long a stopped server waits for work that reaches no checkpoint, such as compiling.
SECONDS_TO_EXIT = 2

#: glibc's `mallopt` settings, by number: the free bytes that a thread's heap may keep at its end,
#: and the size from which a block is mapped alone. Left to adapt, each heap keeps up to 64 MB,
#: where `malloc_trim` does not reach. The last is the number of heaps, by default eight a core.
_GLIBC_SETTINGS = {-1: 4 * 2**20, -3: 2**20, -8: 2}


@contextmanager
def _if_possible(task: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _log_once(task, type(error).__name__)


@cache
def _log_once(task: str, fault: str) -> None:
    message = "With this version of Streamlit, the dashboard cannot %s (%s). It goes on without."
    logging.getLogger(__name__).warning(message, task, fault)


def _run_context() -> Any:
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    return get_script_run_ctx()


@cache
def start() -> None:
    """Start freeing expired sessions, cancelling jobs at Stop and exit, and guarding changes."""
    with _if_possible("free memory in the background"):
        from streamlit import runtime

        if runtime.exists() and type(server := runtime.get_instance()) is runtime.Runtime:
            _keep_less()
            Thread(
                target=_free_expired_sessions, args=[server], name="dtree-housekeeping", daemon=True
            ).start()
            _cancel_jobs_at_stop()
            _cancel_jobs_at_exit()
            _finish_callbacks()


def _finish_callbacks() -> None:
    """Let a run's callbacks end before the visitor's next run begins.

    The next message stops a run wherever it touches the session. A change is handed to its callback
    only once, so a typed value or an uploaded file would be lost.
    """
    with _if_possible("finish taking a change before the next one"):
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


def _cancel_jobs_at_stop() -> None:
    """Make the Stop button cancel the visitor's jobs.

    A page cannot tell the Stop button from a click or a lost connection: all three end it.
    """
    with _if_possible("cancel work when Stop is pressed"):
        session_class: Any = import_module("streamlit.runtime.app_session").AppSession
        stop_page = session_class._handle_stop_script_request

        def stop(session: Any) -> None:
            stop_page(session)
            jobs.cancel_visitor(session.session_state)

        session_class._handle_stop_script_request = stop


def _cancel_jobs_at_exit() -> None:
    """Cancel every job when the server exits.

    After Ctrl+C, Python waits for every thread, and only then calls what `atexit` holds.
    """
    is_exiting = Event()

    def exit_in_time() -> None:
        is_exiting.wait()
        jobs.cancel_every_visitor()
        time.sleep(SECONDS_TO_EXIT)
        os._exit(0)

    with _if_possible("cancel work when the server stops"):
        threading._register_atexit(is_exiting.set)  # type: ignore[attr-defined]
        Thread(target=exit_in_time, name="dtree-exit", daemon=True).start()


def _keep_less() -> None:
    # Arrow's own allocator never gives back what its worker threads have used.
    pa.set_memory_pool(pa.system_memory_pool())
    if set_option := getattr(ctypes.pythonapi, "mallopt", None):
        for option, value in _GLIBC_SETTINGS.items():
            set_option(option, value)


def release_memory() -> None:
    """Return freed memory to the system. A host counts what the allocator keeps."""
    if trim := getattr(ctypes.pythonapi, "malloc_trim", None):  # Only glibc has it.
        trim(0)


def forget_upload(file_id: str) -> None:
    """Free an uploaded file, which would otherwise stay until its visitor leaves."""
    with _if_possible("free an upload early"):
        context = _run_context()
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def forget_absent_widgets() -> None:
    """Free the callbacks of widgets that are gone, and so the tables that they refer to."""
    with _if_possible("free the widgets that are gone"):
        session = _run_context().session_state._state
        widgets = session._new_widget_state
        for absent in (
            widgets.widget_metadata.keys() - widgets.states.keys() - session._old_state.keys()
        ):
            del widgets.widget_metadata[absent]


def has_sent_value(key: str) -> bool:
    """Return whether the browser is known to have drawn this widget and sent its value this run."""
    with _if_possible("tell which widgets the browser has drawn"):
        session = _run_context().session_state._state
        return session._get_widget_id(key) in session._new_widget_state.states
    return False


def _free_expired_sessions(server: Any) -> None:
    """Empty the expired sessions and free their memory, for as long as the server runs.

    Streamlit drops an expired session only when its store is next read, and even then holds the
    last one that it served. Both need its own loop.
    """
    known: dict[str, Any] = {}

    async def empty_expired() -> bool:
        present = {info.session.id: info.session for info in server._session_mgr.list_sessions()}
        expired = [known.pop(name) for name in known.keys() - present.keys()]
        for session in expired:
            session.shutdown()
            session._session_state = type(session.session_state)()
            session._fragment_storage.clear()
        known.update(present)
        return bool(expired)

    collections_due = 0
    while not _has_stopped(server):
        with _if_possible("empty expired sessions"):
            loop = server._get_async_objs().eventloop
            if asyncio.run_coroutine_threadsafe(empty_expired(), loop).result():
                collections_due = 2  # The second is for what their jobs held while they stopped.
        if collections_due:
            collections_due -= 1
            gc.collect()
        release_memory()
        time.sleep(INTERVAL)


def _has_stopped(server: Any) -> bool:
    return getattr(getattr(server, "state", None), "name", None) == "STOPPED"
