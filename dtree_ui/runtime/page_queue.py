"""Draw the visitors' pages one after another, in the order of their clicks.

Pages that are drawn side by side hand the interpreter to and fro at every array operation and
message, and in a full room each ends later for it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock


@dataclass(eq=False)
class _Place:
    visitor: object
    begun: Event = field(default_factory=Event)
    ended: Event = field(default_factory=Event)
    began_at: float = 0.0


class PageQueue:
    def __init__(self, most_held: float = 0.4, most_waited: float = 2.0) -> None:
        """Set the seconds for which a page may hold up the next, and may itself wait in all."""
        self._most_held, self._most_waited = most_held, most_waited
        self._lock = Lock()
        self._last: _Place | None = None

    @contextmanager
    def turn(self, visitor: object) -> Iterator[None]:
        """Wait for the page before, unless it is this visitor's own, which the click has ended."""
        own, latest = _Place(visitor), time.monotonic() + self._most_waited
        with self._lock:
            before, self._last = self._last, own
        if before and before.begun.wait(self._most_waited) and before.visitor is not visitor:
            before.ended.wait(min(before.began_at + self._most_held, latest) - time.monotonic())
        own.began_at = time.monotonic()
        own.begun.set()
        try:
            yield
        finally:
            own.ended.set()
