"""Sharing the processor. The clock is the test's own, and one thread moves at a time."""

from itertools import count
from queue import Queue
from threading import Barrier, Event, Thread, get_ident

import pytest

from dtree_core import work
from dtree_core.errors import Cancelled
from dtree_core.work import Monitor, checkpoint, in_threads
from dtree_ui.runtime import jobs
from dtree_ui.runtime.turns import HEAD_START, LONG, MOST_GIVEN, SHORT, STINT, Turns
from tests.ui.driver import App

TICK = 1 / 8


class Room:
    """At each tick, every job either does a piece of work or is found paused."""

    def __init__(self, n_at_once=1):
        self.now, self.jobs = 0.0, {}
        self.done, self.moving = Queue(), None
        self.share_of_processor = 1.0
        self.turns = Turns(
            n_at_once,
            lambda: self.now,
            lambda _: self._rest("paused"),
            lambda: self.now * self.share_of_processor,
        )

    def start(self, name, visitor=None, unasked=False):
        monitor = Monitor()

        def run():
            try:
                with self.turns.working(monitor, visitor or name, unasked=unasked):
                    while True:
                        self._rest("worked")
                        checkpoint()
            except Cancelled:
                self.done.put("ended")

        self.moving = Queue()
        self.jobs[name] = monitor, self.moving
        Thread(target=run, daemon=True).start()
        self.done.get(timeout=30)
        return monitor

    def _rest(self, what):
        own = self.moving
        self.done.put(what)
        own.get()

    def move(self, name):
        self.moving = self.jobs[name][1]
        self.moving.put(None)
        return self.done.get(timeout=30)

    def run(self, seconds):
        """The seconds for which each job worked."""
        worked = dict.fromkeys(self.jobs, 0.0)
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            for name in self.jobs:
                worked[name] += TICK * (self.move(name) == "worked")
        return worked


@pytest.fixture
def room():
    room = Room()
    yield room
    for name, (monitor, _) in room.jobs.items():
        monitor.cancel()
        assert room.move(name) == "ended"


def test_a_job_on_its_own_never_pauses(room):
    monitor = room.start("only")
    assert room.run(20) == {"only": 20}
    assert monitor.seconds_paused == room.turns.n_competing_jobs(monitor) == 0


def test_however_busy_the_server_a_job_never_pauses_until_it_unasked(room):
    room.share_of_processor = LONG / 10
    for name in "abc":
        room.start(name)
    with room.turns.drawing():
        assert room.run(9) == dict.fromkeys("abc", 9)
    room.run(2)
    assert room.run(9) == pytest.approx(dict.fromkeys("abc", 3), abs=1)


def test_long_jobs_divide_the_threads(room, monkeypatch):
    monkeypatch.setenv("DTREE_THREADS", "6")
    first, shares = room.start("first"), []
    for name in "abcdef":
        room.run(SHORT + 1)
        with first.watching():
            shares.append(work.n_threads())
        room.start(name)
    assert shares == [6, 3, 2, 1, 1, 1]


def test_long_jobs_take_equal_turns_and_know_of_each_other(room):
    monitors = [room.start(name) for name in "abcde"]
    room.run(SHORT)
    assert room.run(50) == pytest.approx(dict.fromkeys("abcde", 10), abs=1)
    assert [room.turns.n_competing_jobs(monitor) for monitor in monitors] == [4] * 5
    assert monitors[0].seconds_paused == pytest.approx(40, abs=5)


def test_as_many_run_at_once_as_there_is_room_for():
    room = Room(n_at_once=2)
    monitors = [room.start(name) for name in "ab"]
    room.run(SHORT)
    assert room.run(10) == {"a": 10, "b": 10}
    assert room.turns.n_competing_jobs(monitors[0]) == 0


def test_a_visitor_gains_nothing_by_having_more_jobs(room):
    for name in "abcd":
        room.start(name, visitor="greedy")
    room.start("other")
    room.run(SHORT)
    worked = room.run(60)
    assert worked["other"] == pytest.approx(sum(worked[name] for name in "abcd"), rel=0.2)


def test_a_new_job_goes_first_but_only_for_its_head_start(room):
    for name in "abcdef":
        room.start(name)
    room.run(120)
    room.start("new")
    assert room.run(HEAD_START)["new"] == HEAD_START
    room.run(SHORT + 1)
    assert room.run(35) == pytest.approx(dict.fromkeys([*"abcdef", "new"], 5), abs=1)


def test_a_long_job_gives_way_to_a_page_but_is_not_stopped_by_it(room):
    room.start("long")
    room.run(SHORT)
    with room.turns.drawing():
        assert 0 < room.run(SHORT - TICK)["long"] <= SHORT * max(STINT, TICK) / MOST_GIVEN
    assert room.run(1) == {"long": 1}
    with room.turns.drawing(), room.turns.idle():
        assert room.run(1) == {"long": 1}


def test_unasked_work_gives_way_to_a_page_from_its_start(room):
    room.share_of_processor = 0.0
    room.start("asked")
    room.start("unasked", unasked=True)
    with room.turns.drawing():
        worked = room.run(1)
    assert worked == {"asked": 1, "unasked": 0}
    assert room.run(SHORT + 2)["unasked"] >= 2


def test_unasked_jobs_run_one_at_a_time(monkeypatch):
    monkeypatch.setattr(jobs.st, "session_state", {})
    release = Event()
    first = jobs.start("first", None, lambda: release.wait(120), unasked=True)
    second = jobs.start("second", None, first.future.done, unasked=True)
    assert jobs.start("asked", None, second.future.done).future.result(120) is False
    release.set()
    assert second.future.result(120) is True


def test_all_of_a_jobs_threads_pause_and_its_clock_stands_still(monkeypatch):
    monkeypatch.setenv("DTREE_THREADS", "2")
    monkeypatch.setattr(work.time, "perf_counter", lambda: 100.0)
    monitor, pauses = Monitor(), []
    monitor.pause, monitor.seconds_paused = lambda: pauses.append(None), 30
    with monitor.watching():
        assert in_threads(lambda _: work.clock(), range(4)) == [70] * 4
    assert len(pauses) == 4


@pytest.mark.parametrize(("seconds_each", "n_in_place"), [(0.01, 4), (1, 1)])
def test_on_little_data_threads_wait_for_a_slow_item(monkeypatch, seconds_each, n_in_place):
    monkeypatch.setenv("DTREE_THREADS", "2")
    monkeypatch.setattr(work.time, "thread_time", count(step=seconds_each).__next__)
    done = in_threads(lambda item: (item, get_ident()), range(4), worthwhile=False)
    assert [item for item, _ in done] == [0, 1, 2, 3]
    assert sum(thread == get_ident() for _, thread in done) == n_in_place


@pytest.mark.parametrize(("threads", "each", "at_once"), [(2, 2, 1), (4, 2, 2), (1, 1, 1)])
def test_items_with_threads_of_their_own_are_fewer_at_once(monkeypatch, threads, each, at_once):
    monkeypatch.setenv("DTREE_THREADS", str(threads))
    together = Barrier(at_once, timeout=60)

    def item(_):
        together.wait()
        return get_ident(), work.n_threads(), in_threads(lambda _: work.n_threads(), range(2))

    idents, own, nested = zip(*in_threads(item, range(4), threads_each=2), strict=True)
    assert (len(set(idents)), own, nested) == (at_once, (each,) * 4, ([1, 1],) * 4)


def test_a_visitor_trains_while_many_jobs_are_stuck():
    release = Event()
    stuck = [jobs._pool.submit(release.wait, 120) for _ in range(30)]
    try:
        assert App("train").train("CHAID").fit.recipe.algorithm == "CHAID"
        assert not any(future.done() for future in stuck)
    finally:
        release.set()


def test_whoever_takes_turns_is_told_so(room, monkeypatch):
    monkeypatch.setattr(jobs, "turns", room.turns)
    job = jobs.Job(None, room.start("own"), None)
    room.run(5)
    assert "busy" not in jobs.progress_text(job, "Training")
    room.start("other")
    room.run(5)
    assert jobs.progress_text(job, "Training") == (
        "Training… The server is busy, so this takes turns with 1 other long task."
    )
