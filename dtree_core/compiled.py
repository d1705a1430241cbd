"""The one way in which this package compiles a loop.

Kernels release the GIL, so that a fit never freezes a server, and never use `parallel=True`,
which aborts the process when two threads enter it. `fastmath` stays off: blanks are NaN.
"""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.dispatcher import Dispatcher

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function that Python calls, or that allocates arrays, and cache it on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    if isinstance(dispatcher, Dispatcher):
        # With no writable folder for a cache, each process compiles for itself.
        with contextlib.suppress(RuntimeError):
            cast(Any, dispatcher)._cache = _CacheOfCallees(function)
    return cast(F, dispatcher)


def inner(function: F, *, inline: bool = False) -> F:
    """Compile a function that only kernels call, and that neither allocates nor returns arrays.

    It keeps no reference counts, which would otherwise cost more than scanning a small node.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiler = numba.njit(
        error_model="numpy", forceinline=inline, pipeline_class=_InnerCompiler, **options
    )
    return cast(F, compiler(function))


def inlined(function: F) -> F:
    """As `inner`, and copied into each caller: faster per row, and slower to compile."""
    return inner(function, inline=True)


class _InnerLibrary(JITCodeLibrary):
    """Code that is only ever linked into a kernel, which optimises it and makes machine code.

    Numba would also do both for the function alone, and again for each function that calls it:
    a third of the time to compile CART. These hooks are private, hence numba's narrow pin.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """With no machine code, there is no address at which to set Python's environment."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class _InnerCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _InnerLibrary(target.codegen(), "inner"), *others)


def frozen(array: Any, dtype: Any) -> np.ndarray:
    """A read-only, C-ordered view. Numba compiles anew for each layout and for writability."""
    view = np.ascontiguousarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view


class _Compilations(event.Listener):
    under_way = 0

    def on_start(self, event: Any) -> None:
        self.under_way += 1

    def on_end(self, event: Any) -> None:
        self.under_way -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)


def is_compiling() -> bool:
    """Whether any thread is. All other first uses of a kernel wait for it."""
    return _compilations.under_way > 0


class _CacheOfCallees(FunctionCache):
    """Numba's cache notices edits to a kernel's own file only; this one follows its callees too."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(sig, codegen), _source_digest(self._py_func.__module__))


def _source_digest(module: str) -> str:
    modules, pending = {module}, [module]
    while pending:
        members = vars(sys.modules[pending.pop()]).values()
        found = {m.py_func.__module__ for m in members if isinstance(m, Dispatcher)} - modules
        modules |= found
        pending += found
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in sorted(modules))
    return hashlib.sha256(b"".join(sources)).hexdigest()
