"""A small run of the `verdicts` benchmark: praise is wrong at most 1 time in 20."""

import pytest

from benchmarks.verdicts import CLAIMS, SCENARIOS, names_a_best_model, project_of, tally
from dtree_core.trust.stability import stability_of
from dtree_core.trust.verdict import answers_finding

BEATS = CLAIMS[0]


@pytest.mark.slow
def test_tables_that_can_predict_nothing_are_seldom_praised():
    names = (
        "Noise",
        "Rare class, noise",
        "Leak",
        "Slow drift, time role",
        "Sudden drift, time role",
    )
    found = {name: tally(SCENARIOS[name], 4) for name in names}
    assert sum(each[BEATS] for each in found.values()) <= 1
    assert found["Leak"]["may_be_flattered"] == 4
    assert found["Sudden drift, time role"]["worse_over_time"] == 4


@pytest.mark.parametrize("name", ["Real signal", "No drift, time role"])
def test_a_real_signal_is_rightly_praised(name):
    found = tally(SCENARIOS[name], 3, n_resamples=0)
    assert (found[BEATS], found[f"wrongly {BEATS}"]) == (3, 0)


@pytest.mark.slow
def test_compare_names_a_best_model_for_a_signal_and_seldom_for_noise():
    quick = {"ID3", "C4.5", "CHAID"}
    assert sum(names_a_best_model(SCENARIOS["Noise"], seed, quick) for seed in range(20)) <= 1
    assert names_a_best_model(SCENARIOS["Real signal"], 0, quick)


@pytest.mark.parametrize("seed", [12, 28])
def test_a_pattern_that_fades_in_no_one_node_clearly_still_makes_the_date_the_time(seed):
    assert project_of(SCENARIOS["Slow drift"], seed).problem.time == "order_date"


def test_a_weak_signal_that_one_table_shows_with_luck_is_not_called_steady():
    """Its refits agree on nine answers in ten, and the other tables' models on far fewer."""
    fit = project_of(SCENARIOS["Weak signal"], 26).with_model().fit
    finding = answers_finding(fit, stability_of(fit, 20))
    assert finding.code == "some_answers_change" and finding.values["share"] < 0.106
