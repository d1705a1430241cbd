"""How many frozen runs the tests compare with, and why they set the others aside."""

from collections import Counter

import pytest

from tests.references import (
    FEWEST_ROWS_FOR_CV,
    frozen_runs,
    reference_table,
    tables_of,
    why_set_aside,
)

COMPARED = None
MODELS = {
    "cart_sklearn": {COMPARED: 31, "ties are broken at random": 53},
    "cart_rpart": {COMPARED: 24, "blanks are routed by surrogates": 15},
    "id3_weka": {COMPARED: 6},
    "c45_j48": {COMPARED: 44},
    "c50": {
        COMPARED: 58,
        "the published rules do not reproduce it": 9,
        "costs among more than two classes": 1,
    },
    "chaid_r": {COMPARED: 20},
    "chaid_formula": {COMPARED: 8},
    "ctree_partykit": {COMPARED: 9},
    "mars_earth": {COMPARED: 22, "the published rules do not reproduce it": 2},
    "root_splits": {COMPARED: 3},
}
UNUSED_TOOLS = {
    "chaid_python": "It makes no Bonferroni adjustment.",
}


def runs_of(shared, tool):
    for table in tables_of(tool):
        for run in frozen_runs(shared, tool, table)["runs"].values():
            yield table, run


def test_every_tool_is_accounted_for(shared):
    files = (shared / "reference/expected").glob("*__*.json")
    assert {file.name.split("__")[0] for file in files} == {*MODELS, *UNUSED_TOOLS}


@pytest.mark.parametrize("tool", MODELS)
def test_the_models_compared_and_set_aside(shared, tool):
    reasons = [why_set_aside(shared, tool, table, run) for table, run in runs_of(shared, tool)]
    assert Counter(reasons) == MODELS[tool]


@pytest.mark.parametrize(
    ("tool", "compared", "on_too_few_rows"),
    [("id3_weka", 3, 3), ("c45_j48", 28, 16), ("c50", 45, 23), ("mars_earth", 14, 10)],
)
def test_the_cross_validated_scores_compared(shared, tool, compared, on_too_few_rows):
    n_rows = {table: len(reference_table(shared, table)[1]) for table in tables_of(tool)}
    enough = Counter(n_rows[table] >= FEWEST_ROWS_FOR_CV for table, _ in runs_of(shared, tool))
    assert enough == {True: compared, False: on_too_few_rows}


def test_earths_logistic_coefficients_are_compared_only_where_they_are_well_posed(shared):
    flags = [run.get("glm_well_posed") for _, run in runs_of(shared, "mars_earth")]
    assert (flags.count(True), flags.count(False)) == (3, 5)
