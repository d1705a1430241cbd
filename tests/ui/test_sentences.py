"""The sentences of the dashboard's own notes."""

import pytest

from tests.notes import check_sentence, sentences


@pytest.mark.parametrize("code", sentences("dtree_ui"))
def test_a_sentence_is_whole_and_shows_its_values(code):
    check_sentence(sentences("dtree_ui")[code])
