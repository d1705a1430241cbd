import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtree_core import CARTClassifier
from dtree_core.data.encoding import encode_dataset
from dtree_core.inspection.split_gains import candidates_of, column_gains, ranks_of
from dtree_core.model_selection.scores import SCORES
from dtree_core.models.impurity import highest_impurity, impurity_range
from dtree_core.schema import Task
from dtree_core.training.criterion_comparison import agreement, clearest_gap, first_difference
from dtree_ui.examples import EXAMPLES
from tests.core.algorithms.cart.test_brute_force import risk
from tests.memory import with_peak_bytes
from tests.references import frozen_runs, reference_table
from tests.strategies import tables


@pytest.fixture
def hiring():
    frame = EXAMPLES["hiring"].load().frame
    return encode_dataset(frame.drop(columns="Hired"), frame["Hired"], Task.CLASSIFICATION)


def test_the_hiring_figures(hiring):
    scores = candidates_of(hiring, hiring.schema.names.index("Interned")).scores
    assert scores["gini"].impurities.tolist() == [[0.5, 0]]
    assert scores["gini"].index[0] == pytest.approx(4 / 13)
    assert scores["entropy"].gains[0] == pytest.approx(0.2751, abs=5e-5)
    assert scores["misclassification"].gains[0] == 0


def test_the_criteria_disagree_on_the_best_hiring_column(hiring):
    gains = column_gains(hiring).set_axis(hiring.schema.names)
    assert gains.loc["Interned", "gain_ratio"] == pytest.approx(0.2751 / 0.9612, abs=1e-4)
    firsts = ranks_of(gains).idxmin()
    assert (firsts["gini"], firsts["misclassification"]) == ("Interned", "Experience")


@settings(max_examples=60)
@given(tables(classes=st.sampled_from([0, 2, 3]), max_rows=25))
def test_every_candidate_is_scored_as_its_rows_say_and_the_best_is_the_engines(table):
    X, y, w = table
    task = Task.REGRESSION if y.dtype.kind == "f" else Task.CLASSIFICATION
    data = encode_dataset(X, y, task, w)
    engine = column_gains(data)
    for feature in range(data.n_features):
        candidates = candidates_of(data, feature)
        for name, scores in candidates.scores.items():
            for i in range(len(candidates)):
                risks = [risk(name, side.y, side.weights) for side in candidates.sides(i, name)]
                assert scores.index[i] == pytest.approx(sum(risks) / w.sum(), abs=1e-9)
            if name != "absolute_error" or candidates.members is None:
                gain = engine[name][feature]
                if name == "squared_error":  # From a fall in RMSE back to one in variance.
                    gain = scores.parent - (scores.parent**0.5 - gain) ** 2
                assert scores.gains.max() == pytest.approx(gain, abs=1e-8)


def test_with_many_levels_the_groupings_still_hold_each_best():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"level": rng.choice(list("abcdefghij"), 200)})
    data = encode_dataset(X, rng.integers(0, 4, 200), Task.CLASSIFICATION)
    for name, scores in candidates_of(data, 0).scores.items():
        assert scores.gains.max() == pytest.approx(column_gains(data)[name][0])


def test_many_classes_need_no_table_of_rows_by_classes():
    rng, n_rows, n_classes = np.random.default_rng(0), 20_000, 200
    X = pd.DataFrame({"x": np.where(rng.random(n_rows) < 0.1, np.nan, rng.random(n_rows))})
    y, weights = rng.integers(n_classes, size=n_rows), rng.uniform(1, 2, n_rows)
    data = encode_dataset(X, y, Task.CLASSIFICATION, weights)
    candidates, peak = with_peak_bytes(lambda: candidates_of(data, 0))
    assert peak < 8 * n_rows * n_classes / 2
    for name, scores in candidates.scores.items():
        for i in (*range(0, len(candidates), 1500), len(candidates) - 1):
            risks = [risk(name, side.y, side.weights) for side in candidates.sides(i, name)]
            assert scores.weights[i] * scores.impurities[i] == pytest.approx(risks)


@pytest.mark.parametrize("table", ["hiring", "weather_nominal", "weather_numeric"])
def test_every_root_split_matches_the_frozen_arithmetic(shared, table):
    splits = frozen_runs(shared, "root_splits", "small_tables")["runs"][table]["splits"]
    data = encode_dataset(*reference_table(shared, table), Task.CLASSIFICATION)
    for feature, column in enumerate(data.schema.names):
        for name, scores in candidates_of(data, feature).scores.items():
            expected = [split[name] for split in splits if split["feature"] == column]
            assert sorted(scores.index) == pytest.approx(sorted(expected))


def test_ranges_follow_the_number_of_classes():
    assert [highest_impurity(name, 4) for name in ("gini", "entropy")] == pytest.approx([0.75, 2])
    least, most = impurity_range("gini", np.array([0.0, 0.5]), 3)
    assert (list(least), list(most)) == ([0, 0.5], [0.5, 0.625])


def test_the_first_difference_and_the_agreement_of_trees(hiring):
    trees = {
        name: CARTClassifier(criterion=name, max_depth=1)._grow(hiring)
        for name in ("gini", "entropy", "misclassification")
    }
    assert first_difference([trees["gini"], trees["entropy"]]) is None
    assert first_difference(list(trees.values())) == 0
    assert first_difference([trees["gini"], CARTClassifier()._grow(hiring)]) == 1
    # Gini turns down the eight who did not intern; error, only one of those.
    assert agreement(trees, hiring) == pytest.approx(
        {"gini": 1, "entropy": 1, "misclassification": 6 / 13}
    )


def test_a_gap_is_weighed_against_the_noise_of_paired_folds():
    base, steps = np.array([0.6, 0.7, 0.8, 0.7, 0.6]), np.array([1, 2, 3, 4, 5]) / 100
    noisy = clearest_gap({"a": base, "b": base + steps}, SCORES["accuracy"])
    assert (noisy.leader, noisy.size, noisy.exceeds_noise) == ("b", 0.03, True)
    assert noisy.noise == pytest.approx(2.776 * (0.00025 * 0.45) ** 0.5, abs=1e-5)
    assert clearest_gap({"a": base, "b": base + steps}, SCORES["rmse"]).leader == "a"
    assert not clearest_gap({"a": base, "b": base + steps - 0.01}, SCORES["rmse"]).exceeds_noise
