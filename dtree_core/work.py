"""Progress, cancelling and threads for long work, without an argument on every function."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from itertools import islice
from typing import TypeVar

import numpy as np

from dtree_core.errors import Cancelled

T = TypeVar("T")
R = TypeVar("R")

#: Seconds of processor time.
_SLOW_ITEM = 0.15


class Monitor:
    """The link between a piece of work and whoever waits for it in another thread."""

    def __init__(self) -> None:
        self.message = ""
        self.fraction = 0.0
        #: One element, which kernels poll.
        self.stop = np.zeros(1, dtype=np.uint8)
        #: Called at each checkpoint, in any of the work's threads. It may hold the work up.
        self.pause: Callable[[], None] | None = None
        self.seconds_paused = 0.0
        #: How many pieces of work, this one included, divide the threads among them.
        self.n_sharing = 1

    def cancel(self) -> None:
        self.stop[0] = 1

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _monitor.set(self)
        try:
            yield
        finally:
            _monitor.reset(token)


_monitor: ContextVar[Monitor | None] = ContextVar("monitor", default=None)
#: Inside `in_threads`, how many threads an item may use. Elsewhere 0.
_worker_threads: ContextVar[int] = ContextVar("worker_threads", default=0)


def stop_flag() -> np.ndarray:
    """Return the flag to hand to a long kernel. Call `checkpoint` when the kernel returns."""
    return (_monitor.get() or Monitor()).stop


def checkpoint() -> None:
    """Pause or cancel the work here, if its `Monitor` says so. Hold no lock here."""
    if monitor := _monitor.get():
        if monitor.pause:
            monitor.pause()
        if monitor.stop[0]:
            raise Cancelled


def clock() -> float:
    """Return a time in seconds, for timing work. It stands still while the work is paused."""
    return time.perf_counter() - (_monitor.get() or Monitor()).seconds_paused


def interruptible(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, with a `checkpoint` now and then: for a long loop that runs in Python."""
    remaining = iter(items)
    while batch := list(islice(remaining, 1000)):
        checkpoint()
        yield from batch


def report(message: str, fraction: float) -> None:
    """Say what is being done and how far along it is. Work inside `in_threads` stays quiet."""
    checkpoint()
    monitor = _monitor.get()
    if monitor and not _worker_threads.get():
        monitor.message, monitor.fraction = message, fraction


def reported(items: Iterable[T], message: str, total: int) -> Iterator[T]:
    """Yield the items as `interruptible` does, and report how many of about `total` are done."""
    for done, item in enumerate(items):
        if done % 1000 == 0:
            report(message, min(done / max(total, 1), 1.0))
        yield item


def n_cores() -> int:
    """Return the number of cores, up to 8, past which the interpreter is the bottleneck."""
    return min(os.cpu_count() or 1, 8)


def n_threads() -> int:
    """Return the caller's share of `DTREE_THREADS`, or of the cores up to 8."""
    n_sharing = monitor.n_sharing if (monitor := _monitor.get()) else 1
    share = max(1, int(os.environ.get("DTREE_THREADS") or n_cores()) // n_sharing)
    return min(_worker_threads.get() or share, share)


def in_threads(
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    message: str = "",
    worthwhile: bool = True,
    threads_each: int = 1,
) -> list[R]:
    """Return `function` of each item, in order, and report progress under any `message`.

    On little data, threads spend longer handing the interpreter over than they save. So unless they
    are `worthwhile`, they start only once an item has proved slow. With more `threads_each`, fewer
    items are under way at once.
    """
    pending = [(copy_context(), item) for item in items]
    done: list[R] = []

    def as_worker(item: T) -> R:
        _worker_threads.set(min(_worker_threads.get() or threads_each, threads_each))
        checkpoint()
        return function(item)

    def run(task: tuple[Context, T]) -> R:
        return task[0].run(as_worker, task[1])

    def collect(result: R) -> None:
        done.append(result)
        if message:
            report(message, len(done) / len(pending))

    if message:
        report(message, 0.0)
    while rest := len(pending) - len(done):
        if worthwhile and (threads := min(n_threads() // threads_each, rest)) > 1:
            with ThreadPoolExecutor(threads) as pool:
                for result in pool.map(run, pending[len(done) :]):
                    collect(result)
        else:
            start = time.thread_time()
            collect(run(pending[len(done)]))
            worthwhile = time.thread_time() - start > _SLOW_ITEM
    return done
