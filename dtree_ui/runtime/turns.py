"""Share the processor among visitors, by making their long jobs take turns.

All work starts at once. Work that goes on for long then pauses at the engine's checkpoints: for its
turn among the other long jobs, and for clicks, which would crawl if they had to share the
interpreter with it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock, get_ident, local

from dtree_core.work import Monitor

#: All in seconds. A job is long once it has had this much processor time, and never pauses before.
LONG = 0.5
#: Long jobs give way to a page, or to a job that is not long, for this long after it began.
SHORT = 2.0
#: The length of a turn, and how much a job that has just become long may have before the others.
TURN, HEAD_START = 1.0, 10.0
#: A long job runs for a stint, and then gives way to short work, but never for so long that a
#: stream of clicks could stop it altogether.
STINT, MOST_GIVEN = 0.05, 0.25
#: Work that no one asked for gives way for longer.
MOST_GIVEN_UNASKED = 2.0
_POLL = 0.02


@dataclass
class _Account:
    visitor: object
    #: Seconds of running. They count double for a visitor with two long jobs, and so on.
    used: float
    is_waiting: bool = False


class Turns:
    def __init__(
        self,
        n_at_once: int,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
        thread_time: Callable[[], float] = time.thread_time,
    ) -> None:
        self._thread_time = thread_time
        self._n_at_once, self._clock, self._sleep = n_at_once, clock, sleep
        self._lock, self._charged_at = Lock(), clock()
        #: When each page's thread, and each job, began.
        self._began: dict[int | Monitor, float] = {}
        self._long: dict[Monitor, _Account] = {}

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Mark the run of a page, which never pauses."""
        self._began[get_ident()] = self._clock()
        try:
            yield
        finally:
            self._began.pop(get_ident(), None)

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Mark the time in which a page only waits for a job, so that no job gives way to it."""
        was_drawing = self._began.pop(get_ident(), None) is not None
        yield
        if was_drawing:
            self._began[get_ident()] = self._clock()

    @contextmanager
    def working(
        self, monitor: Monitor, visitor: object, *, unasked: bool = False
    ) -> Iterator[None]:
        """Mark the run of a job, whose threads all pause together when it is not its turn."""
        self._began[monitor] = self._clock()
        runs_until, spent, gate, thread = self._clock(), LONG if unasked else 0.0, Lock(), local()
        thread.counted_to = self._thread_time()

        def pause() -> None:
            nonlocal runs_until, spent
            if spent < LONG:
                now = self._thread_time()
                spent += now - getattr(thread, "counted_to", now)
                thread.counted_to = now
            if spent < LONG or self._clock() < runs_until:
                return
            with gate:
                if (start := self._clock()) >= runs_until:
                    self._began.pop(monitor, None)
                    self._wait(monitor, visitor, MOST_GIVEN_UNASKED if unasked else MOST_GIVEN)
                    monitor.seconds_paused += self._clock() - start
                    runs_until = self._clock() + STINT

        monitor.pause = pause
        try:
            with monitor.watching():
                yield
        finally:
            self._began.pop(monitor, None)
            monitor.pause = None
            with self._lock:
                self._charge()
                self._long.pop(monitor, None)

    def n_competing_jobs(self, monitor: Monitor) -> int:
        """Return how many other jobs this one has to take turns with."""
        n_long = len(self._long)
        return n_long - 1 if monitor in self._long and n_long > self._n_at_once else 0

    def _wait(self, monitor: Monitor, visitor: object, most_given: float) -> None:
        while not (self._has_turn(monitor, visitor) or monitor.stop[0]):
            self._sleep(_POLL)
        until = self._clock() + most_given
        while self._has_short_work() and self._clock() < until and not monitor.stop[0]:
            self._sleep(_POLL)

    def _has_short_work(self) -> bool:
        return any(self._clock() - began < SHORT for began in self._began.copy().values())

    def _has_turn(self, monitor: Monitor, visitor: object) -> bool:
        """Return whether the job may run. Those with the fewest turns do; ties go by arrival."""
        with self._lock:
            self._charge()
            most = max((account.used for account in self._long.values()), default=0.0)
            own = self._long.setdefault(monitor, _Account(visitor, max(most - HEAD_START, 0.0)))
            monitor.n_sharing = len(self._long)
            ranked = sorted(self._long, key=lambda job: self._long[job].used // TURN)
            own.is_waiting = monitor not in ranked[: self._n_at_once]
            return not own.is_waiting

    def _charge(self) -> None:
        now, accounts = self._clock(), self._long.values()
        for account in accounts:
            if not account.is_waiting:
                n_jobs = sum(other.visitor is account.visitor for other in accounts)
                account.used += (now - self._charged_at) * n_jobs
        self._charged_at = now
