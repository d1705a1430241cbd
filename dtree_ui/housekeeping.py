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
    """Streamlit drops an expired session only when its store is next read, which has no public
    call and is safe only on the server's own loop."""

    async def count_sessions() -> int:
        return server._session_mgr.num_sessions()

    n_before = 0
    while server.state is not runtime.RuntimeState.STOPPED:
        n_now = asyncio.run_coroutine_threadsafe(
            count_sessions(), server._get_async_objs().eventloop
        ).result()
        if n_now < n_before:
            gc.collect()
        n_before = n_now
        release_memory()
        time.sleep(INTERVAL)
