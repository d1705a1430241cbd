"""Keep the values that are derived from a project, each with what it depends on."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """The latest value of each name, with its key. A project's successor starts with a copy."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}

    def has(self, name: str, key: object) -> bool:
        return name in self._entries and self._entries[name][0] == key

    def get(self, name: str, key: object, compute: Callable[[], T]) -> T:
        """Return the value for this key. Threads that compute it at once all get the first."""
        if (entry := self._entries.get(name)) and entry[0] == key:
            return entry[1]
        value = compute()
        if not self.has(name, key):
            self._entries[name] = key, value
        return self._entries[name][1]

    def latest(self, name: str) -> Any:
        """Return the value of this name whatever its key, or None."""
        return self._entries.get(name, (None, None))[1]

    def copy(self) -> "Cache":
        copy = Cache()
        copy._entries = self._entries.copy()
        return copy
