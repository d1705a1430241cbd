import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.inspection import permutation_importance

import dtree_core as dt
from dtree_core.model_selection.scores import SCORES
from dtree_core.trust.correlated_columns import correlated_columns
from dtree_core.trust.importance import importance_of, is_important, shuffling_losses
from dtree_core.trust.sampling import subsample
from tests.core.trust.fits import clean, experiment_of, fit_of, noise

ACCURACY = SCORES["accuracy"]


@pytest.mark.parametrize(
    ("estimator", "key", "scoring"),
    [
        (dt.CARTClassifier(max_depth=4), "accuracy", "accuracy"),
        (dt.C50Classifier(rules=True), "roc_auc", "roc_auc"),
        (dt.MARSRegressor(), "rmse", "neg_root_mean_squared_error"),
    ],
)
def test_it_agrees_with_scikit_learn(estimator, key, scoring):
    frame = noise(600, columns="abc")
    signal = 2 * frame["a"] + frame["b"] + frame["y"] / 4
    frame["y"] = signal if key == "rmse" else signal > 1.6
    X, y, experiment = frame.drop(columns="y"), frame["y"], experiment_of(frame)
    estimator.fit(X.iloc[experiment.train_rows], y.iloc[experiment.train_rows])
    rows = experiment.train_rows  # Within the training range, outside which MARS warns.
    theirs = permutation_importance(
        estimator, X.iloc[rows], y.iloc[rows], scoring=scoring, n_repeats=30, random_state=0
    )
    ours = shuffling_losses(estimator.model_, experiment.train, SCORES[key], 0, n_shuffles=200)
    assert ours[:, 0] == approx(theirs.importances_mean, abs=0.012)


def test_a_weight_counts_as_so_many_rows():
    frame = clean()
    weights = np.where(frame["a"] < 0.3, 6, frame["c"] > 0.3)
    data = experiment_of(frame, weights, test_share=0).train
    repeated = experiment_of(frame.loc[frame.index.repeat(weights)], test_share=0).train
    model = fit_of(frame).model
    by_weight, by_rows, plain = (
        shuffling_losses(model, rows, ACCURACY, 0, n_shuffles=100)[:, 0]
        for rows in (data, repeated, data.reweighted(np.ones(400)))
    )
    assert by_weight == approx(by_rows, abs=0.01)
    assert by_weight != approx(plain, abs=0.05)


@pytest.mark.parametrize("test_share", [0.25, 0])
def test_noise_gets_credit_in_training_but_none_on_held_out_rows(test_share):
    frame = noise(1200).assign(y=lambda f: (f["a"] > 0.5) ^ (np.arange(1200) % 6 == 0))
    table = importance_of(fit_of(experiment_of(frame, test_share=test_share), "CART"), ACCURACY)
    assert table.index[0] == "a" and is_important(table)["a"]
    assert table["own"].iloc[1:].sum() > 0.3
    assert table["loss"].iloc[1:].abs().max() < 0.03


def test_the_interval_holds_the_truth_about_as_often_as_it_says():
    """Of a column of noise, shuffling truly costs nothing."""
    fits = (fit_of(noise(300, seed, "abc"), "CART", max_depth=4) for seed in range(30))
    table = pd.concat(importance_of(fit, ACCURACY) for fit in fits).query("own > 0")
    assert 0.88 < np.mean(table["loss"].abs() <= table["spread"]) < 1


def test_stand_ins_of_each_kind_are_named_and_nothing_else():
    frame = noise(600)
    town = (frame["b"] * 12).astype(int)
    frame = frame.assign(
        falling=np.exp(-9 * frame["a"]).mask(frame["c"] > 0.8),
        town="t" + town.astype(str),
        region="r" + (town % 3).astype(str),
        id=[f"n{i}" for i in range(600)],
        many="m" + (frame["d"] * 1e6 % 150).astype(int).astype(str),
        same=1,
    )
    data = experiment_of(frame).train
    assert correlated_columns(data, data.schema.names) == {
        "a": ["falling"],
        "b": ["town"],
        "town": ["region"],
    }


def test_stand_ins_follow_the_weights():
    frame = noise(600).assign(b=lambda f: f["a"].where(f["c"] > 0.6, f["b"]))
    assert correlated_columns(experiment_of(frame).train, ["a"]) == {}
    assert correlated_columns(experiment_of(frame, 1 + 99 * (frame["c"] > 0.6)).train, ["a"]) == {
        "a": ["b"]
    }


def test_a_sample_keeps_a_rare_class_and_its_rate():
    data = experiment_of(pd.DataFrame({"a": 0, "y": np.arange(8000) < 20}), test_share=0).train
    sample = subsample(data, 400)
    assert sample.n_rows < 500 and sample.y.sum() == 20
    assert sample.class_weights() == approx(data.class_weights())
