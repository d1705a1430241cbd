"""A wanted sensitivity or precision, against scikit-learn's curves and a hand calculation."""

from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_curve, precision_score, recall_score

from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import RATES, Goal
from dtree_core.decisions.plan import make_plan
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.recipes.recipe import Recipe
from dtree_core.training.fitting import train
from tests.core.decisions.test_plans import CLASSES, RECIPES, analysis_of, codes, held_out
from tests.core.reports.test_account import NEW, account_for


def plan_for(analysis, measure, percent):
    return make_plan(analysis, Goal(basis=measure, **{measure: percent}))


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("recipe", [RECIPES[0], RECIPES[5]], ids=["tree", "MARS"])
def test_the_cut_off_and_its_figures_match_scikit_learns(recipe, weight):
    analysis = analysis_of(recipe, weight=weight)
    experiment, rows = analysis.fit.experiment, held_out(analysis)
    held = experiment.train.take(np.concatenate([each for _, each in experiment.folds]))
    p = np.concatenate(analysis.fold_outputs)[:, 0]
    precision, recall, cuts = precision_recall_curve(held.y == 0, p, sample_weight=held.weights)
    expected = {
        "sensitivity": (70, cuts[recall[:-1] >= 0.7].max()),
        "precision": (50, cuts[precision[:-1] >= 0.5].min()),
    }
    for measure, (percent, cut) in expected.items():
        plan = plan_for(analysis, measure, percent)
        assert np.array_equal(p >= plan.cutoff, p >= cut)
        acted, weights = rows["p"] >= plan.cutoff, rows["w"] if weight else None
        for name, score in zip(RATES, (recall_score, precision_score), strict=True):
            own = score(rows["left"], acted, sample_weight=weights)
            assert plan.reported[name].value == pytest.approx(own)
        if not weight:
            hits = int((acted & rows["left"]).sum())
            for name, among in zip(RATES, (rows["left"], acted), strict=True):
                ends = binomtest(hits, int(among.sum())).proportion_ci(method="wilson")
                assert plan.reported[name][1:] == pytest.approx(ends, abs=1e-4)


def three_shops(**division):
    """Shops of 100 rows each, of which 80, 40 and 5 left."""
    left = np.concatenate([np.arange(100) < n for n in (80, 40, 5)])
    frame = pd.DataFrame({"shop": np.repeat(list("abc"), 100), "y": np.where(left, "left", "no")})
    experiment = make_experiment(frame, Problem("y", CLASSES, ("shop",), **division))
    return GainsAnalysis(train(Recipe("CART", CLASSES), experiment), frame)


@pytest.mark.parametrize(
    ("measure", "percent", "sensitivity", "precision", "code"),
    [
        ("sensitivity", 60, 80 / 125, 0.8, "cutoff_catches"),
        ("sensitivity", 96, 120 / 125, 0.6, "cutoff_catches"),
        ("sensitivity", 97, 1, 125 / 300, "sensitivity_takes_everyone"),
        ("precision", 60, 120 / 125, 0.6, "cutoff_catches"),
        ("precision", 40, 1, 125 / 300, "precision_needs_no_model"),
        ("precision", 95, 0, None, "precision_out_of_reach"),
    ],
)
def test_three_shops_by_hand(measure, percent, sensitivity, precision, code):
    plan = plan_for(three_shops(test_share=0), measure, percent)
    found = [each and each.value for each in plan.reported.values()]
    assert found == pytest.approx([sensitivity, precision])
    assert codes(plan)[0] == code


@pytest.mark.parametrize("measure", RATES)
def test_the_most_that_is_said_to_be_within_reach_is_so(measure):
    analysis = three_shops(test_share=0)
    best = plan_for(analysis, measure, 100).findings[0].values["best"]
    assert plan_for(analysis, measure, 100 * best).cutoff
    assert not plan_for(analysis, measure, 100 * best + 0.1).cutoff


def test_test_rows_do_not_move_the_cut_off_and_a_shortfall_on_them_is_said():
    analysis = analysis_of()
    usual, test = plan_for(analysis, "sensitivity", 70), analysis.fit.experiment.test
    assert "clearly_short" not in codes(usual)
    experiment = replace(analysis.fit.experiment, test=replace(test, y=1 - test.y))
    fit = train(analysis.fit.recipe, experiment)
    flipped = plan_for(GainsAnalysis(fit, analysis.frame), "sensitivity", 70)
    assert flipped.cutoff == usual.cutoff and "clearly_short" in codes(flipped)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("goal", [{"sensitivity": 70}, {"sensitivity": 100}, {"precision": 100}])
def test_the_list_takes_the_rows_from_the_cut_off(goal, n_classes):
    y = analysis_of().frame["y"].to_numpy(object, copy=True)
    y[::3] = y[::3] if n_classes == 2 else "moved"
    analysis = analysis_of(y=y, positive="left")
    account = account_for(analysis, NEW, basis=next(iter(goal)), **goal)
    p, cutoff = analysis.fit.model.predict_proba(NEW)[:, 0], account.plan.cutoff
    assert np.array_equal(account.listed.acted, p >= (2 if cutoff is None else cutoff))
    assert set(codes(account.plan)) <= set(codes(account))


def test_a_goal_stored_without_rates_keeps_its_meaning():
    goal = msgspec.json.decode('{"basis":"action","cutoff":30}', type=Goal).checked()
    assert goal.changes == {"basis": "action", "cutoff": 30}
