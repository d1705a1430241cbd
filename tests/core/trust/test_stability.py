from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.tree import DecisionTreeClassifier

import dtree_core as dt
from dtree_core.data.dataset import Dataset
from dtree_core.models.node_statistics import measured_tree
from dtree_core.models.split import Split
from dtree_core.models.tree import routes_of
from dtree_core.recipes.steps import Merge, Prune, PruneAt, SplitAt
from dtree_core.trust import refitting
from dtree_core.trust.split_agreement import SplitFinder, largest_splits
from dtree_core.trust.stability import FIRM, LUCK, stability_of
from tests.core.trust.fits import clean, experiment_of, fit_of, noise


def shares(estimator, frame, n_resamples=20, **options):
    return dt.stability(estimator, frame.drop(columns="y"), frame["y"], n_resamples, **options)


def test_the_shares_are_those_of_scikit_learn_on_the_same_halves():
    frame = noise(300)
    frame["y"] |= frame["a"] + frame["b"] > 1.3
    data = experiment_of(frame, test_share=0).train

    def refit(half):
        tree = DecisionTreeClassifier(max_depth=2, min_samples_leaf=10, random_state=0)
        used = tree.fit(half.columns.T, half.y).tree_.feature
        return [(f in used, f == used[0]) for f in range(6)]

    expected = np.mean(refitting.map_half_samples(refit, data, 20, 0), axis=0)
    table = shares(dt.CARTClassifier(max_depth=2, min_samples_leaf=20), frame)
    assert (list(table), list(table.index)) == (["used", "at_root"], list("abcdef"))
    assert table.to_numpy() == approx(expected)
    assert 0 < table["at_root"].max() < 1


@pytest.mark.parametrize(
    ("estimator", "has_root"),
    [
        (dt.CARTClassifier(ccp_alpha="cv"), True),
        (dt.CARTRegressor(min_samples_leaf=0.1), True),
        (dt.ID3Classifier(), True),
        (dt.C45Classifier(), True),
        (dt.C50Classifier(trials=3), True),
        (dt.C50Classifier(rules=True), False),
        (dt.CHAIDClassifier(), True),
        (dt.MARSRegressor(), False),
    ],
    ids=str,
)
def test_every_estimator_keeps_to_the_column_that_matters(estimator, has_root):
    frame = noise(160, columns="abc").assign(y=lambda f: 1 * (f["b"] > 0.5))
    frame.loc[::15, "b"] = np.nan
    table = shares(estimator, frame, 4)
    assert table.loc["b"].tolist() == [1, has_root]
    assert table["at_root"].sum() == has_root
    assert not hasattr(estimator, "model_")


def test_a_resample_is_half_of_the_groups_with_their_times_and_weights():
    frame = noise(240).assign(who=np.arange(240) // 4, when=np.arange(240) // 8)
    data = experiment_of(frame, 1 + frame["a"], group="who", time="when", test_share=0).train
    halves = refitting.map_half_samples(lambda half: half, data, 5, 0)
    for half in halves:
        assert np.unique(half.groups, return_counts=True)[1].tolist() == [4] * 30
        assert np.array_equal(half.times, half.groups // 2)
        assert np.array_equal(half.weights, 1 + half.columns[0])
        assert len(set(half.columns[0])) == half.n_rows
    assert len({tuple(half.groups) for half in halves}) == 5


def test_resampling_does_not_make_noise_significant():
    used = [shares(dt.CHAIDClassifier(), noise(400, seed, "a"), 10)["used"] for seed in range(12)]
    assert np.mean(used) < 0.1


def test_a_column_that_is_lucky_in_a_few_groups_is_shaky_once_they_are_named():
    groups = np.arange(600) // 30
    frame = noise(20, 3).iloc[groups]
    stump = dt.CARTClassifier(max_depth=1)
    by_row, by_group = (shares(stump, frame, 40, groups=g)["at_root"].max() for g in (None, groups))
    assert by_group < FIRM < by_row


def test_the_seed_alone_decides(monkeypatch):
    fit, results = fit_of(noise().assign(y=lambda f: f["a"] + f["b"] * f["c"])), []
    monkeypatch.setattr(Dataset, "is_large", True)
    for threads in "13":
        monkeypatch.setenv("DTREE_THREADS", threads)
        found = stability_of(fit, 12)
        results.append((found.splits, found.moves.tolist(), found.cuts.to_dict()))
    assert results[0] == results[1]
    one, same, other = (
        shares(dt.CARTClassifier(max_depth=1), noise(), random_state=seed) for seed in (1, 1, 2)
    )
    assert one.equals(same) and not one.equals(other)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="n_resamples"):
        shares(dt.CARTClassifier(), noise(), 0)
    with pytest.raises(TypeError, match="dtree_core estimator"):
        shares(DecisionTreeClassifier(), noise())
    with pytest.raises(dt.DataError, match="two rows"):
        shares(dt.CARTClassifier(), noise(1))


@pytest.mark.parametrize("steps", [(), (Merge(),), (Prune("depth", 3),), (Prune("leaf_size", 30),)])
def test_real_splits_are_firm_and_their_cuts_are_found(steps):
    found = stability_of(fit_of(clean(), steps=steps), 20)
    assert list(found.splits.values()) == [1, 1]
    assert found.columns["used"].tolist()[:2] == [1, 1]
    assert found.first_cut_range(0) == approx((0.3, 0.3), abs=0.04)
    assert found.mean_change < 0.03


def test_splits_of_noise_are_not_firm():
    found = stability_of(fit_of(noise(), "CART"), 20)
    assert max(found.splits.values()) < FIRM and np.median(list(found.splits.values())) < LUCK
    assert found.mean_change > 0.3


def test_a_size_that_cross_validation_chose_is_held():
    fit = fit_of(noise().assign(y=lambda f: f["a"] + f["b"] + f["y"] / 2))
    learn = refitting.recipe_for_halves(fit.recipe, fit.experiment.train, fit.model)
    sizes = refitting.map_half_samples(lambda half: learn(half).size, fit.experiment.train, 10, 0)
    assert np.median(sizes) == fit.model.size


def test_a_split_is_found_wherever_it_stands_but_only_near_its_cut():
    data = experiment_of(noise(2000), test_share=0).train

    def tree(*cuts):
        splits = [
            cut and Split(feature=cut[0], cuts=cut[1:], branch_of=(0, 1), blank_shares=(1.0, 0.0))
            for cut in cuts
        ]
        return measured_tree(routes_of(splits + [None] * (len(cuts) + 1)), data, "gini")

    own = tree((0, 0.5), (1, 0.5))  # The second split is of the rows with a low first column.
    found = SplitFinder(own, largest_splits(own), data).found_in
    assert found(tree((1, 0.5), (0, 0.5), (0, 0.5))).tolist() == [True, True]
    assert found(tree((0, 0.55), (1, 0.9))).tolist() == [True, False]
    assert found(tree((2, 0.2), (0, 0.5))).tolist() == [False, False]
    assert found(tree()).tolist() == [False, False]


def test_changes_are_counted_against_the_model_and_by_weight():
    frame = noise(200).assign(y=lambda f: f["y"] | (f["a"] > 0.6))
    fit = fit_of(
        experiment_of(frame, np.where(frame["b"] > 0.5, 5, frame["c"] > 0.2)), "CART", max_depth=3
    )
    test, learn = fit.experiment.test, refitting.recipe_for_halves(fit.recipe, None, fit.model)

    def changed(half):
        differs = learn(half).answers(test.columns) != fit.reported.answers
        return np.average(differs, weights=test.weights)

    expected = np.mean(refitting.map_half_samples(changed, fit.experiment.train, 10, 0))
    assert stability_of(fit, 10).mean_change == approx(expected)


def test_edits_are_left_out_of_the_refits_and_the_marks():
    whole = fit_of(clean())
    leaf = int(np.argmax(whole.model.is_leaf))
    by_hand = Split(feature=4, cuts=(0.5,), branch_of=(0, 1), blank_shares=(1.0, 0.0))
    found = stability_of(fit_of(clean(), steps=(SplitAt.of(whole.model, leaf, by_hand),)), 10)
    assert found.splits == stability_of(whole, 10).splits
    assert found.columns.loc["e", "used"] == 0
    found = stability_of(fit_of(clean(), steps=(PruneAt(()),)), 10)
    assert (found.splits, found.model.size) == ({}, 3)


def test_one_row_cannot_be_resampled():
    fit = fit_of(pd.DataFrame({"a": [1, 2], "y": [True, False]}))
    experiment = replace(
        fit.experiment, train=fit.experiment.train.reweighted(np.array([1.0, 0.0]))
    )
    assert stability_of(replace(fit, experiment=experiment, held_outputs=None)) is None
