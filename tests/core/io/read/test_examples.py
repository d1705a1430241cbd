import pytest

from dtree_core.data.profile import guess_target, guess_task, left_out
from dtree_ui.examples import EXAMPLES


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=list(EXAMPLES))
def test_examples_need_no_repair(example):
    table = example.load()
    assert table.notes == ()
    assert left_out(table.frame) == {}
    assert guess_target(table.frame) == example.target
    assert guess_task(table.frame[example.target]) is example.task
