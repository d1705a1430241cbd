from concurrent.futures import ThreadPoolExecutor
from threading import Event

from dtree_core.lazy import cached_property


class Slow:
    """The first thread to ask for its value is held until `release`."""

    def __init__(self):
        self.begun, self.release = Event(), Event()

    @cached_property
    def value(self):
        if not self.begun.is_set():
            self.begun.set()
            assert self.release.wait(30)
        return object()


def test_nobody_waits_for_a_slow_value_and_all_get_the_same_one():
    slow, other = Slow(), Slow()
    other.release.set()
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(lambda: slow.value)
        assert slow.begun.wait(30)
        assert other.value is other.value
        first = slow.value
        slow.release.set()
        assert held.result() is first is slow.value
