import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dtree_ui.runtime.page_queue import PageQueue

NEVER = 60


def draw(queue, visitor, drawn):
    with queue.turn(visitor):
        drawn.append(visitor)


def test_pages_are_drawn_one_at_a_time_in_the_order_of_their_clicks():
    queue, drawn = PageQueue(NEVER, NEVER), []
    with ThreadPoolExecutor(5) as pool, queue.turn("first"):
        for visitor in "abcde":
            pool.submit(draw, queue, visitor, drawn)
            while queue._last.visitor != visitor:
                time.sleep(0.001)
        assert drawn == []
    assert drawn == list("abcde")


@pytest.mark.parametrize(
    ("most_held", "most_waited", "visitor"),
    [(0.01, NEVER, "other"), (NEVER, 0.01, "other"), (NEVER, NEVER, "first")],
)
def test_a_page_that_never_ends_stops_no_one(most_held, most_waited, visitor):
    queue, drawn = PageQueue(most_held, most_waited), []
    with ThreadPoolExecutor(1) as pool, queue.turn("first"):
        pool.submit(draw, queue, visitor, drawn).result(NEVER / 2)
    assert drawn == [visitor]


def test_a_page_that_fails_gives_up_its_turn():
    queue, drawn = PageQueue(NEVER, NEVER), []
    with pytest.raises(KeyError), queue.turn("first"):
        raise KeyError
    with ThreadPoolExecutor(1) as pool:
        pool.submit(draw, queue, "other", drawn).result(NEVER / 2)
    assert drawn == ["other"]
