"""Run work in the background, with progress and cancel. Results stay in the visitor's session."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from dtree_core.compiled import is_compiling
from dtree_core.errors import Cancelled
from dtree_core.text.phrases import counted
from dtree_core.work import Monitor, n_cores
from dtree_ui.runtime.page_queue import PageQueue
from dtree_ui.runtime.turns import Turns

T = TypeVar("T")

#: Seconds after which work shows its progress.
PATIENCE = 0.7

#: Shared by all visitors. Each job has a thread at once, and `turns` says which of them run.
_pool = ThreadPoolExecutor(1000, thread_name_prefix="dtree-job")
#: Work that no one asked for queues here, so that a full room has one such job and not one each.
_unasked_pool = ThreadPoolExecutor(1, thread_name_prefix="dtree-unasked")
turns = Turns(n_at_once=n_cores())
_pages = PageQueue()
#: Those of every visitor's jobs that have not ended.
_unfinished: set[Monitor] = set()
# A job gives up the interpreter at every kernel, and the server at every message. By default each
# would then wait 5 ms for every page that is being drawn.
sys.setswitchinterval(0.001)


@dataclass(frozen=True)
class Job:
    key: object
    monitor: Monitor
    future: Future[Any]

    @property
    def cancelled(self) -> bool:
        return bool(self.monitor.stop[0])


class _SessionJobs(dict[str, Job]):
    def __init__(self) -> None:
        #: Stands for the visitor. A job that held the session itself would keep it alive.
        self.visitor = object()

    def __del__(self) -> None:
        """Cancel the jobs of a visitor who has gone."""
        for job in self.values():
            job.monitor.cancel()


@contextmanager
def drawing() -> Iterator[None]:
    """Mark the run of a page. It waits for other visitors' pages, and long jobs give way to it."""
    with _pages.turn(_jobs().visitor), turns.drawing():
        yield


def start(name: str, key: object, function: Callable[[], Any], *, unasked: bool = False) -> Job:
    """Return the session's job of this name, begun afresh unless it already has this key.

    The function runs in another thread, so it must not touch Streamlit or the session. No page
    may wait for an `unasked` one, which gives way to other work from its start.
    """
    jobs = _jobs()
    if name not in jobs or jobs[name].key != key:
        forget(name)
        monitor, visitor = Monitor(), jobs.visitor

        def watched() -> Any:
            with turns.working(monitor, visitor, unasked=unasked):
                return function()

        _unfinished.add(monitor)
        jobs[name] = Job(key, monitor, (_unasked_pool if unasked else _pool).submit(watched))
        jobs[name].future.add_done_callback(lambda _: _unfinished.discard(monitor))
    return jobs[name]


def running(name: str) -> Job | None:
    """Return the job of this name if it is unfinished, or else None."""
    job = _jobs().get(name)
    return job if job and not job.future.done() else None


def finished(name: str, key: object) -> Any:
    """Return the job's result if it has this key and is ready, or else None.

    It starts nothing, but ends a job that has another key.
    """
    job = _jobs().get(name)
    if job and job.key != key:
        forget(name)
    elif job and job.future.done() and not job.cancelled:
        return None if job.future.exception() else job.future.result()
    return None


def result(job: Job, name: str, message: str) -> Any:
    """Wait for the job's result, showing progress, and return it. Raises `Cancelled`.

    A click ends the wait but not the job.
    """
    slot = st.empty()
    if not job.cancelled and not wait([job.future], PATIENCE).done:
        with slot.container():
            bar = st.progress(0.0, message)
            st.button("Cancel", key=f"cancel_{name}", on_click=job.monitor.cancel)
        with turns.idle():
            while not wait([job.future], 0.15).done:
                bar.progress(job.monitor.fraction, progress_text(job, message))
        slot.empty()
    if job.cancelled:
        raise Cancelled
    return job.future.result()


def progress_text(job: Job, message: str) -> str:
    doing = job.monitor.message or message
    if n_competing_jobs := turns.n_competing_jobs(job.monitor):
        others = counted(n_competing_jobs, "other long task")
        return f"{doing}… The server is busy, so this takes turns with {others}."
    if is_compiling():
        return "Preparing the engine. This takes some seconds, the first time only…"
    return f"{doing}…"


def compute(name: str, key: object, function: Callable[[], T], message: str) -> T:
    """Return the function's result, computed in a thread. The page stops if it is cancelled.

    Each name keeps its latest result, until the key changes.
    """
    try:
        return result(start(name, key, function), name, message)
    except Cancelled:
        st.info("Cancelled.")
        st.button("Start again", key=f"again_{name}", on_click=forget, args=(name,))
        st.stop()


def remember(name: str, key: object, function: Callable[[], T]) -> T:
    """Return the function's result as `compute` does, for work too quick to need a thread."""
    memory = st.session_state.setdefault("remembered", {})
    if name not in memory or memory[name][0] != key:
        memory[name] = key, function()
    return memory[name][1]


def remembered(name: str) -> Any:
    """Return the latest result that `remember` has under this name, whatever its key, or None."""
    return st.session_state.get("remembered", {}).get(name, (None, None))[1]


def forget(name: str) -> None:
    """Cancel the job of this name, and drop its result."""
    if job := _jobs().pop(name, None):
        job.monitor.cancel()
        job.future.cancel()


def forget_all() -> None:
    for name in list(_jobs()):
        forget(name)
    st.session_state.pop("remembered", None)


def cancel_visitor(session_state: Any) -> None:
    """Cancel one visitor's unfinished jobs, from any thread. Finished ones keep their results."""
    with suppress(KeyError):
        for job in list(session_state["jobs"].values()):
            if not job.future.done():
                job.monitor.cancel()


def cancel_every_visitor() -> None:
    for monitor in _unfinished.copy():
        monitor.cancel()


def _jobs() -> _SessionJobs:
    return st.session_state.setdefault("jobs", _SessionJobs())
