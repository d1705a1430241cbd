"""Load the engine in the background, so that the first page does not wait for it."""

from functools import cache
from importlib import import_module
from threading import Thread

import dtree_core
from dtree_ui.runtime import precompiling


def load() -> None:
    """Import the algorithms, or wait for the thread that is importing them.

    Two threads that entered scikit-learn by different modules could each meet the other's half
    loaded, so whatever needs it calls this first.
    """
    import_module("dtree_core.training.fitting")


@cache
def warm_up() -> None:
    """Get the kernels ready while the first visitor reads the first page."""
    Thread(target=_warm_up, name="dtree-warm-up", daemon=True).start()


def _warm_up() -> None:
    load()
    precompiling.fill_cache()
    dtree_core.CARTClassifier(ccp_alpha="cv").fit([[0], [1], [2], [3]], [0, 0, 1, 1])
