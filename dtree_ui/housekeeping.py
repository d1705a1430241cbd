"""Giving memory back once visitors have left."""

import asyncio
import ctypes
import gc
import time
from functools import cache
from threading import Thread
from typing import Any

import pyarrow as pa
from streamlit import runtime

INTERVAL = 10


@cache
def start() -> None:
    if runtime.exists() and type(server := runtime.get_instance()) is runtime.Runtime:
        Thread(target=_keep_tidy, args=(server,), name="dtree-housekeeping", daemon=True).start()


def release_memory() -> None:
    """Both allocators keep what has been freed, and a host counts it against its limit."""
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.pythonapi, "malloc_trim", None):  # Only glibc has it.
        trim(0)


def _keep_tidy(server: Any) -> None:
    """Streamlit drops an expired session only when its store is next read, and even then holds the
    last one that it served. It has no public call for either, and both need its own loop."""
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
    while server.state is not runtime.RuntimeState.STOPPED:
        loop = server._get_async_objs().eventloop
        if asyncio.run_coroutine_threadsafe(empty_expired(), loop).result():
            collections_due = 2  # The second is for what their jobs held while they stopped.
        if collections_due:
            collections_due -= 1
            gc.collect()
        release_memory()
        time.sleep(INTERVAL)
