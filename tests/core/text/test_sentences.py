"""Each note's sentence is checked here. Other tests look at its code and values."""

import math

import pytest

from dtree_core.model_selection.scores import SCORES
from dtree_core.trust.baseline_gap import GapToBaseline, HeldOut
from tests.notes import check_sentence, sentences

SCORED = {"score": SCORES["accuracy"]}
GAPS = {"score": "accuracy", "gaps": (GapToBaseline(HeldOut.TEST, 0.56, 0.5, 0.07, 100),)}
PROOF = {"max_depth": 2, "min_leaf": 1, "weighted": False, "ungrouped": []}
GAIN = {"share": 0.2, "target": "y", "name": "left", "is_weighted": False}
REMEDIES = dict.fromkeys(("depth", "detail_depth", "turned_depth", "needed_cm"), 0)
SMALL = {"points": 3.0, "full_depth": 4, "detail": "Names", "sideways": False, **REMEDIES}
SPLITS = {"n_splits": 2, "n_firm": 2, "n_lucky": 0, "is_all": True}
CELLS = {"columns": ("x",), "n_cells": 2000, "examples": ("a", "b", "c")}
LIST = {"n_acted": 300, "target": "y", "name": "left", "found": 96.2, "low": 80, "high": 112}
LIST |= {"at_random": 53.0}


@pytest.mark.parametrize("code", sentences())
def test_a_sentence_is_whole_and_shows_its_values(code):
    check_sentence(sentences()[code])


def forgetful(*, n_rows: int) -> str:
    return "Some rows were dropped."


def miscounted(*, n_rows: int) -> str:
    return f"It dropped {n_rows + 1} rows."


def fragment(*, n_rows: int) -> str:
    return f"dropped: {n_rows}"


@pytest.mark.parametrize("write", [forgetful, miscounted, fragment])
def test_a_faulty_sentence_is_caught(write):
    with pytest.raises(AssertionError):
        check_sentence(write)


@pytest.mark.parametrize(
    ("code", "values", "words"),
    [
        ("budget_gain", GAIN | {"gain": 0.5}, "2.5 times as many"),
        ("budget_gain", GAIN | {"gain": 0.2}, "about as many"),
        ("budget_gain", GAIN | {"gain": 0.1}, "fewer than"),
        ("list_should_reach", LIST | {"weight": None}, "top 300 rows should reach about 96 "),
        ("list_should_reach", LIST | {"weight": 450.0}, "of weight 450,"),
        ("cutoff_chosen", {"is_edited": True}, "recounted"),
        ("few_positives", {"n_rows": 1, "name": "left"}, "1 test row is"),
        ("optimal_fits_better", SCORED | {"depth": 2, "greedy": 0.5, "optimal": 0.6},
         "10.0 points"),
        ("optimality_gap_in_cv", SCORED | {"greedy": 0.5, "optimal": 0.6, "is_clear": True},
         "optimal tree leads by 10.0 points, which is more than"),
        ("optimality_gap_in_cv", SCORED | {"greedy": 0.6, "optimal": 0.5, "is_clear": False},
         "greedy tree leads by 10.0 points, which is within"),
        ("beats_baseline", GAPS, "56.0% against 50.0% on the test rows."),
        ("baseline_gap_within_noise", GAPS | {"gap": 0.023, "noise": 0.054},
         "2.3 points, give or take 5.4 points."),
        ("baseline_gap_within_noise", GAPS | {"gap": 0.06, "noise": math.inf}, "test rows."),
        ("firm_splits", SPLITS, "its 2 splits, 2 are firm."),
        ("proven_best", PROOF, "the fewest training errors that"),
        ("proven_best", PROOF | {"min_leaf": 2, "weighted": True},
         "the least weight of training errors"),
        ("printed_text_too_small", SMALL, "print. Export the rules instead."),
        ("printed_text_too_small", SMALL | {"needed_cm": 30}, "6 pt at a width of 30 cm."),
        ("printed_text_too_small", SMALL | {"detail_depth": 3},
         "6 pt with Detail set to Names at depth 3."),
        ("printed_text_too_small", SMALL | {"turned_depth": 4, "depth": 2},
         "6 pt with Sideways on, or at depth 2."),
        ("non_numbers_blanked", CELLS | {"n_values": 2000}, "'c' and 1,997 more."),
        ("separator_guessed", {"separator": ";"}, "semicolons."),
    ],
)  # fmt: skip
def test_a_sentence_that_chooses_its_words_or_works_out_a_figure_is_true(code, values, words):
    sentence = sentences()[code](**values)
    assert sentence.endswith(words) if words.endswith(".") else words in sentence
