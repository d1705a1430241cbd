"""Free the memory that Streamlit and the allocators would keep."""

import asyncio
import ctypes
import gc
import time
from threading import Thread
from typing import Any

import pyarrow as pa

from dtree_ui.runtime.private_parts import if_possible, run_context

INTERVAL = 10

#: glibc's `mallopt` settings, by number: the free bytes that a thread's heap may keep at its end,
#: and the size from which a block is mapped alone. Left to adapt, each heap keeps up to 64 MB,
#: where `malloc_trim` does not reach. The last is the number of heaps, by default eight a core.
_GLIBC_SETTINGS = {-1: 4 * 2**20, -3: 2**20, -8: 2}


def start_freeing(server: Any) -> None:
    """Have the allocators keep little, and free expired sessions in the background."""
    # Arrow's own allocator never gives back what its worker threads have used.
    pa.set_memory_pool(pa.system_memory_pool())
    if set_option := getattr(ctypes.pythonapi, "mallopt", None):
        for option, value in _GLIBC_SETTINGS.items():
            set_option(option, value)
    Thread(
        target=_free_expired_sessions, args=[server], name="dtree-housekeeping", daemon=True
    ).start()


def release_memory() -> None:
    """Return freed memory to the system. A host counts what the allocator keeps."""
    if trim := getattr(ctypes.pythonapi, "malloc_trim", None):  # Only glibc has it.
        trim(0)


def forget_upload(file_id: str) -> None:
    """Free an uploaded file, which would otherwise stay until its visitor leaves."""
    with if_possible("free an upload early"):
        context = run_context()
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def forget_absent_widgets() -> None:
    """Free the callbacks of widgets that are gone, and so the tables that they refer to."""
    with if_possible("free the widgets that are gone"):
        session = run_context().session_state._state
        widgets = session._new_widget_state
        for absent in (
            widgets.widget_metadata.keys() - widgets.states.keys() - session._old_state.keys()
        ):
            del widgets.widget_metadata[absent]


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
        with if_possible("empty expired sessions"):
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
