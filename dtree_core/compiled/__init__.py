"""The one way in which this package compiles a loop.

Kernels release the GIL, so that a fit never freezes a server, and never use `parallel=True`,
which aborts the process when two threads enter it. `fastmath` stays off: blanks are NaN.

`cache.py` saves compiling time through numba's private parts, and can be done without.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import is_jitted, register_jitable

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function that Python calls, or that allocates arrays, and cache it on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    if is_jitted(dispatcher):
        # With no writable folder, or a numba that caches otherwise, each process compiles anew.
        with suppress(Exception):
            from dtree_core.compiled.cache import keep_on_disk

            keep_on_disk(dispatcher)
    return cast(F, dispatcher)


def inner(function: F, *, inline: bool = False) -> F:
    """Compile a function that kernels call, and that neither allocates nor returns arrays.

    It keeps no reference counts, which would otherwise cost more than scanning a small node.
    Called from Python, it runs as plain Python.
    """
    if numba.config.DISABLE_JIT:
        return function
    options = {"forceinline": inline, "_nrt": False}
    return cast(F, register_jitable(error_model="numpy", **_accepted(options))(function))


def _accepted(options: dict[str, Any]) -> dict[str, Any]:
    """Numba refuses an option that it does not know. These only save time."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


def inlined(function: F) -> F:
    """As `inner`, and copied into each caller: faster per row, and slower to compile."""
    return inner(function, inline=True)


def frozen(array: Any, dtype: Any) -> np.ndarray:
    """A read-only, C-ordered view. Numba compiles anew for each layout and for writability."""
    view = np.ascontiguousarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view


_under_way: list[Any] = []

with suppress(ImportError, AttributeError, TypeError, ValueError):
    from numba.core import event

    class _Compilations(event.Listener):
        def on_start(self, event: Any) -> None:
            _under_way.append(event)

        def on_end(self, event: Any) -> None:
            del _under_way[-1:]

    event.register("numba:compile", _Compilations())


def is_compiling() -> bool:
    """Whether any thread is. All other first uses of a kernel wait for it."""
    return bool(_under_way)


#: Set while another process is putting the kernels that are wanted most into the cache.
compiling_elsewhere = Event()


def once_cached(load: Callable[[], Any]) -> Any:
    """What `load` finds in the cache, or None. To wait for another process saves starting over."""
    while True:
        may_come = compiling_elsewhere.is_set()
        if (found := load()) or not may_come:
            return found
        _under_way.append(load)
        time.sleep(0.2)
        _under_way.pop()
