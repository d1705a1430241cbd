"""The black box's score on an experiment's folds, and the sentence that places a model by it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from dtree_core.algorithms.distilled import black_box
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.model_selection.scores import SCORES, score_for
from dtree_core.recipes.recipe import Recipe
from dtree_core.schema import Task
from dtree_core.training.fit import CrossValidation
from dtree_core.training.fitting import train
from dtree_core.training.yardstick import measure_yardstick, yardstick_note
from tests.core.experiments import experiment_of

AUC = SCORES["roc_auc"]
RANDOM = np.random.default_rng(0)
A, B, NOISE = RANDOM.normal(size=(3, 360))
Y = 2 * A + 2 * B + NOISE > 1


@pytest.fixture(scope="module")
def yardstick():
    return measure_yardstick(experiment_of(a=A, b=B, y=Y))


@pytest.fixture(scope="module")
def stump(yardstick):
    return train(Recipe("CART", Task.CLASSIFICATION, {"max_depth": 1}), yardstick.experiment)


def scoring(fit, value, **options):
    return replace(fit, cv=CrossValidation({"roc_auc": [value] * 5}, **options))


def test_it_scores_the_experiments_folds_with_the_answers_that_suit_the_score(yardstick):
    data, cost = yardstick.experiment.train, score_for(AUC.task, "cost", [[0, 9], [1, 0]])
    for k, (fit, held) in enumerate(yardstick.experiment.folds):
        y, p = data.y[held], yardstick.held_outputs[k][:, 1]
        assert yardstick.fold_scores(AUC)[k] == pytest.approx(roc_auc_score(y, p))
        assert yardstick.fold_scores(cost)[k] == pytest.approx(
            np.mean(np.where(p > 0.1, 1 - y, 9 * y))
        )
        assert yardstick.fold_scores(SCORES["balanced_accuracy"])[k] == pytest.approx(
            balanced_accuracy_score(y, p > data.y[fit].mean())
        )


def test_the_share_is_of_the_way_from_the_baseline(yardstick, stump):
    said, top = yardstick_note(yardstick, stump, AUC), yardstick.fold_scores(AUC).mean()
    assert said.code == "share_of_yardstick" and top > 0.9
    assert said.values["share"] == pytest.approx((stump.cv_summary(AUC)[0] - 0.5) / (top - 0.5))
    assert (said.values["n_trees"], said.values["n_sampled"]) == (25, None)


def test_the_share_of_an_error_counts_downwards():
    experiment, rmse = experiment_of(Task.REGRESSION, a=A, b=B, y=1e6 * (A + B)), SCORES["rmse"]
    fit = train(Recipe("CART", Task.REGRESSION, {"max_depth": 1}), experiment)
    values = yardstick_note(measure_yardstick(experiment), fit, rmse).values
    spread = experiment.train.y.std()
    expected = (spread - fit.cv_summary(rmse)[0]) / (spread - values["boosted"])
    assert values["share"] == pytest.approx(expected, abs=0.03)


def test_no_share_is_claimed_where_it_would_be_false(yardstick, stump):
    def said(fit):
        return yardstick_note(yardstick, fit, AUC)

    full = train(Recipe("CART", Task.CLASSIFICATION), yardstick.experiment)
    assert said(scoring(full, 0.999)).code == "reaches_yardstick"
    assert said(scoring(stump, 0.48)).code == "no_way_to_yardstick"
    assert said(replace(stump, cv=None)).code == "yardstick_alone"
    assert said(scoring(stump, 0.7, optimistic=True)).values["is_optimistic"]
    assert not said(stump).values["is_optimistic"]


def test_on_noise_boosting_is_no_yardstick():
    experiment = experiment_of(a=A, b=B, y=NOISE > 0)
    fit = train(Recipe("CART", Task.CLASSIFICATION), experiment)
    said = yardstick_note(measure_yardstick(experiment), fit, AUC)
    assert said.code == "boosting_is_no_yardstick"


def test_a_random_column_of_many_levels_does_not_fool_it(yardstick):
    town = np.random.default_rng(1).integers(40, size=len(Y)).astype(str)
    with_town = measure_yardstick(experiment_of(a=A, b=B, town=town, y=Y))
    assert with_town.fold_scores(AUC).mean() > yardstick.fold_scores(AUC).mean() - 0.01


def test_it_finds_a_real_column_of_many_levels():
    town = np.random.default_rng(1).integers(30, size=len(Y))
    found = measure_yardstick(experiment_of(a=A, town=town.astype(str), y=town % 2 == 0))
    assert found.fold_scores(AUC).mean() > 0.9


def test_it_cannot_recognise_a_group_that_the_folds_hold_out():
    patient = np.arange(360) // 6
    frame = pd.DataFrame({"patient": patient, "height": A[patient], "y": NOISE[patient] > 0})
    scores = [
        measure_yardstick(make_experiment(frame, Problem("y", AUC.task, ("height",), group=group)))
        .fold_scores(AUC)
        .mean()
        for group in (None, "patient")
    ]
    assert scores[0] > 0.8 and scores[1] < 0.65


def test_a_large_table_is_sampled_and_a_tiny_one_has_none(monkeypatch):
    monkeypatch.setattr(black_box, "MOST_ROWS", 100)
    assert measure_yardstick(experiment_of(a=A, y=Y)).n_sampled == 100
    assert measure_yardstick(experiment_of(a=A[:20], y=Y[:20])) is None


def test_with_an_exposure_its_rates_stay_above_zero():
    years = 0.5 + np.abs(NOISE)
    claims = np.random.default_rng(1).poisson(years * 3 * (A > 0) * (B > 0))
    frame = pd.DataFrame({"a": A, "b": B, "years": years, "y": claims})
    problem = Problem("y", Task.REGRESSION, ("a", "b"), exposure="years")
    rates = np.vstack(measure_yardstick(make_experiment(frame, problem)).held_outputs)
    assert rates.min() > 0 and rates.mean() == pytest.approx(claims.sum() / years.sum(), rel=0.3)
