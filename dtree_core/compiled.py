"""The one way in which this package compiles a loop.

Kernels release the GIL, so that a fit never freezes a server, and never use `parallel=True`,
which aborts the process when two threads enter it. `fastmath` stays off: blanks are NaN.
"""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from enum import EnumType
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.dispatcher import Dispatcher
from numba.core.registry import CPUDispatcher

F = TypeVar("F", bound=Callable[..., Any])
_OWN_SOURCE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()


def kernel(function: F) -> F:
    """Compile a function that Python calls, or that allocates arrays, and cache it on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    if isinstance(dispatcher, Dispatcher):
        # With no writable folder for a cache, each process compiles for itself.
        with contextlib.suppress(RuntimeError, OSError):
            cast(Any, dispatcher)._cache = _Cache(function)
    return cast(F, dispatcher)


def inner(function: F, *, inline: bool = False) -> F:
    """Compile a function that kernels call, and that neither allocates nor returns arrays.

    It keeps no reference counts, which would otherwise cost more than scanning a small node.
    Called from Python, it runs as plain Python.
    """
    if numba.config.DISABLE_JIT:
        return function
    options = {"nopython": True, "error_model": "numpy", "forceinline": inline, "_nrt": False}
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, _Inner(function, targetoptions=options, pipeline_class=_InnerCompiler))


def inlined(function: F) -> F:
    """As `inner`, and copied into each caller: faster per row, and slower to compile."""
    return inner(function, inline=True)


class _Inner(CPUDispatcher):
    def __call__(self, *arguments: Any, **named: Any) -> Any:
        """It has no machine code of its own for Python to enter."""
        return self.py_func(*arguments, **named)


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


class _Cache(FunctionCache):
    """Numba's cache notices edits to a kernel's own file only, and raises if it is damaged."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CacheFiles(self._cache_path, self._impl.filename_base, stamp)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        built_from = (_OWN_SOURCE, np.__version__, numba.config.BOUNDSCHECK, self._py_func, sig)
        digest = hashlib.sha256("\n".join(_described(built_from, (), set())).encode())
        return (*super()._index_key(sig, codegen), digest.hexdigest())

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


class _CacheFiles(IndexDataCacheFile):
    """Each entry holds its key: after a failed write or a race, the index may name another's."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        try:
            saved_key, data = super().load(key)
        except Exception:  # There is no entry, or it is damaged, and pickle may raise anything.
            return None
        return data if saved_key == key else None

    def _load_index(self) -> dict[Any, str]:
        try:
            return super()._load_index()
        except Exception:
            return {}


def _described(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    """All that numba builds into machine code from a value: code, callees, constants and fields.

    It is read from memory, since a file may have changed since its import. `names` are those that
    the function at hand mentions, and so the only attributes of a module that it can reach.
    """
    parts: Any = ()
    if isinstance(value, Dispatcher):
        parts = (sorted(value.targetoptions.items()), value.py_func)
    elif isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__qualname__}"
        if value not in seen:
            seen.add(value)
            names = _names_in(value.__code__)
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            parts = (value.__code__, value.__defaults__, cells, _named(value.__globals__, names))
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value is not np and (value, names) not in seen:
            seen.add((value, names))
            parts = _named(vars(value), names)
    elif isinstance(value, CodeType):
        parts = (value.co_code, value.co_consts, value.co_names, value.co_varnames)
    elif isinstance(value, np.ndarray):
        parts = (value.dtype, value.shape, value.tobytes())
    elif isinstance(value, numba.types.Type):  # Of an argument. It names a class, but no field.
        members = value.types if isinstance(value, numba.types.BaseTuple) else ()
        parts = (getattr(value, "instance_class", None), members)
    elif isinstance(value, tuple | list):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        parts = value
    elif isinstance(value, EnumType):
        yield repr(value.__members__)
    elif isinstance(value, type):
        yield repr(value)
        parts = (getattr(value, "_fields", ()), [*getattr(value, "_field_defaults", {}).items()])
    else:
        yield repr(value)
    for part in parts:
        yield from _described(part, names, seen)


def _names_in(code: CodeType) -> tuple[str, ...]:
    nested = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return sum(nested, code.co_names)


def _named(namespace: dict[str, Any], names: tuple[str, ...]) -> list[tuple[str, Any]]:
    return [(name, namespace[name]) for name in names if name in namespace]
