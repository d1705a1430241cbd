"""Kernels on disk, where numba's `cache=True` would not be safe.

That notices edits to a kernel's own file only, and raises if the cache is damaged or the disk is
full. When two processes write at once, its index can name another signature's code. These hooks are
private: whatever goes wrong in them, the kernel is compiled instead.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumType
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

from dtree_core.compiled import once_cached

_OWN_SOURCE = [
    hashlib.sha256(file.read_bytes()).hexdigest()
    for file in sorted(Path(__file__).parent.glob("*.py"))
]


def keep_on_disk(dispatcher: Any) -> None:
    """Raises AttributeError if numba lacks a hook, and RuntimeError with no writable folder."""
    for hook in ("load_overload", "save_overload"):
        getattr(FunctionCache, hook)
    dispatcher._cache = _Cache(dispatcher.py_func)


class _Cache(FunctionCache):
    _cache_file: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(self._cache_file, function)

    def load_overload(self, *arguments: Any, **named: Any) -> Any:
        return once_cached(lambda: self._load_if_sound(*arguments, **named))

    def _load_if_sound(self, *arguments: Any, **named: Any) -> Any:
        with suppress(Exception):  # There is no entry, or it is damaged: pickle raises anything.
            return super().load_overload(*arguments, **named)
        return None

    def save_overload(self, *arguments: Any, **named: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments, **named)


class _Entries:
    """It wraps numba's files, where a subclass could be bypassed and load stale code."""

    def __init__(self, files: Any, function: Callable[..., Any]) -> None:
        self.files, self.function, self.flush = files, function, files.flush

    def _whole(self, key: Any) -> tuple[Any, str]:
        built_from = (_OWN_SOURCE, np.__version__, numba.config.BOUNDSCHECK, self.function, key)
        described = "\n".join(_described(built_from, (), set()))
        return key, hashlib.sha256(described.encode()).hexdigest()

    def save(self, key: Any, data: Any) -> None:
        """Each entry holds its key: after a failed write or a race, the index may name another."""
        key = self._whole(key)
        try:
            self.files.save(key, (key, data))
        except Exception:  # The index may be damaged.
            self.flush()
            self.files.save(key, (key, data))

    def load(self, key: Any) -> Any:
        key = self._whole(key)
        saved_key, data = self.files.load(key)
        return data if saved_key == key else None


def _described(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    """All that numba builds into machine code from a value: code, callees, constants and fields.

    It is read from memory, since a file may have changed since its import. `names` are those that
    the function at hand mentions, and so the only attributes of a module that it can reach.
    """
    parts: Any = ()
    if is_jitted(value):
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
