import pytest

from dtree_core.data.profile import guess_task, left_out
from dtree_core.data.target_guess import guess_target
from dtree_core.project.tables import load
from dtree_ui.examples import EXAMPLES, later_file


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=list(EXAMPLES))
def test_examples_need_no_repair(example):
    table = example.load()
    assert table.notes == ()
    assert left_out(table.frame) == {}
    assert guess_target(table.frame).name == example.target
    assert guess_task(table.frame[example.target]) is example.task


def test_the_second_churn_file_has_new_rows_of_which_some_are_open():
    first, later = EXAMPLES["churn"].load().frame, load(later_file("churn")).table.frame
    assert list(later) == list(first) and later.merge(first, on=list(first)[:-1]).empty
    assert later["Churn"].isna().tolist() == [False] * 667 + [True] * 1000
    assert later_file("iris") is later_file(None) is None
