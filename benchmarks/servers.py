"""Starting a server as a host does, and weighing it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from unittest.mock import patch

import psutil

from benchmarks.timing import megabytes
from dtree_ui.shell.launcher import app_script
from tests.browser.dashboard import serving


@contextmanager
def serving_by_streamlit(**environment: str) -> Iterator[tuple[str, int]]:
    """The address and process id of `streamlit run`, which is how Community Cloud starts it."""
    command = "\n".join([sys.executable, "-m", "streamlit", "run", str(app_script())])
    with patch.dict(os.environ, DTREE_COMMAND=command), serving(**environment) as (address, server):
        yield address, server.pid


@contextmanager
def weighing(server: int) -> Iterator[list[float]]:
    """Readings of the server's megabytes, with what its children hold besides shared libraries."""
    readings: list[float] = []
    ended = Event()

    def read() -> None:
        while not ended.wait(0.05):
            with suppress(OSError, StopIteration, psutil.Error):  # A child has just ended.
                children = [child.pid for child in psutil.Process(server).children()]
                total = megabytes("VmRSS", server)
                for child in children:
                    total += megabytes("RssAnon", child)
                readings.append(total)

    Thread(target=read, daemon=True).start()
    try:
        yield readings
    finally:
        ended.set()
