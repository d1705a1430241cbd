"""Load the engine in the background, so that the first page does not wait for it."""

from functools import cache
from importlib import import_module
from math import inf
from threading import Thread

import dtree_core
from dtree_core.work import report
from dtree_ui.runtime import precompiling

_LARGE_FILE = 2 * 2**20


def load() -> None:
    """Import the algorithms, or wait for the thread that is importing them.

    Two threads that entered scikit-learn by different modules could each meet the other's half
    loaded, so whatever needs it calls this first.
    """
    import_module("dtree_core.training.fitting")


@cache
def warm_up() -> Thread:
    """Return the thread that readies the kernels while the first visitor reads the first page."""
    thread = Thread(target=_warm_up, name="dtree-warm-up", daemon=True)
    thread.start()
    return thread


def make_room_for(n_bytes: int) -> None:
    """Wait for the kernels before a large file is read, if the server's memory is limited.

    The table would stop the compiling child. The server would then compile for itself, and keep
    hundreds of megabytes that it cannot free.
    """
    if n_bytes < _LARGE_FILE or not 0 < precompiling.most_megabytes() < inf:
        return
    if (thread := warm_up()).is_alive():
        while thread.is_alive():
            report("Preparing the engine for a large table. This can take minutes, once", 0)
            thread.join(0.2)
        report("Reading the table", 0)


def _warm_up() -> None:
    load()
    precompiling.fill_cache()
    dtree_core.CARTClassifier(ccp_alpha="cv").fit([[0], [1], [2], [3]], [0, 0, 1, 1])
