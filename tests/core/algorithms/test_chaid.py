"""CHAID against R's CHAID, the worked formulas, SciPy and a hand calculation."""

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dtree_core import CHAIDClassifier, CHAIDRegressor
from dtree_core.algorithms.chaid.p_values import log_chi_square_tail, log_f_tail
from dtree_core.models.wording import why_leaf
from tests.references import frozen_runs, reference_table, tables_of


def assert_same_tree(tree, node, expected):
    """Children are matched by their figures, since references list only the levels present."""
    assert tree.figures.n_rows[node] == expected["n"]
    assert tree.is_leaf[node] == ("children" not in expected)
    if tree.is_leaf[node]:
        return
    assert tree.schema.names[tree.routes.feature[node]] == expected["feature"]
    statistic, df, df_within, log_p = tree.figures.test[node]
    figures = expected["stats"]
    assert statistic == pytest.approx(figures["statistic"])
    assert ([df, df_within] if df_within else df) == figures["df"]
    assert np.exp(log_p) == pytest.approx(figures["adjusted_p"], rel=1e-6, abs=1e-300)

    def ours(child):
        nodes = tree.figures
        return nodes.class_rows[child].tolist() or [nodes.n_rows[child], nodes.value[child, 0]]

    def theirs(child):
        return child.get("counts") or [child["n"], child["mean"]]

    pairs = sorted(tree.children(node), key=ours), sorted(expected["children"], key=theirs)
    for child, frozen in zip(*pairs, strict=True):
        assert ours(child) == pytest.approx(theirs(frozen))
        assert_same_tree(tree, child, frozen)


def like_r(params):
    depth = params.get("maxheight", -1)
    return CHAIDClassifier(
        max_depth=None if depth < 0 else depth,
        min_samples_split=params["minsplit"],
        min_samples_leaf=params["minbucket"],
        alpha_merge=params["alpha2"],
        alpha_split=params["alpha4"],
    )


@pytest.mark.parametrize("table", [t for t in tables_of("chaid_r") if t != "spss_checked"])
def test_the_runs_of_r_chaid(shared, table):
    X, y = reference_table(shared, table)
    for run in frozen_runs(shared, "chaid_r", table)["runs"].values():
        fitted = like_r(run["params"]).fit(X.fillna(X.median(numeric_only=True)), y)
        assert_same_tree(fitted.model_, 0, run["tree"])


def test_the_six_trees_that_spss_gives(shared):
    runs = frozen_runs(shared, "chaid_r", "spss_checked")["runs"]
    assert len(runs) == 6
    for run in runs.values():
        counted = pd.DataFrame(run["table"]["rows"], columns=run["table"]["columns"])
        frame = counted.loc[counted.index.repeat(counted.iloc[:, -1].astype(int))]
        X = pd.DataFrame(
            {
                f["name"]: pd.Categorical(frame[f["name"]], f["levels"], f["type"] == "ordinal")
                for f in run["features"]
            }
        )
        fitted = like_r(run["params"]).fit(X, frame[run["target"]].to_numpy())
        assert_same_tree(fitted.model_, 0, run["tree"])


@pytest.mark.parametrize("table", tables_of("chaid_formula"))
def test_f_tests_and_floating_blanks(shared, table):
    frozen = frozen_runs(shared, "chaid_formula", table)
    for run in frozen["runs"].values():
        params = dict(run["params"])
        params["min_samples_split"] = params.pop("min_parent")
        params["min_samples_leaf"] = params.pop("min_child")
        estimator = CHAIDRegressor if frozen["task"] == "regression" else CHAIDClassifier
        fitted = estimator(**params).fit(*reference_table(shared, table))
        assert_same_tree(fitted.model_, 0, run["tree"])


def test_bonferroni_stops_a_split_that_looks_significant():
    X = pd.DataFrame({"group": np.repeat(list("abc"), 50)})
    y = np.concatenate([np.arange(50) < yes for yes in (30, 20, 21)])
    p = stats.chi2_contingency([[30, 20], [41, 59]], correction=False).pvalue
    assert p == pytest.approx(0.028, abs=5e-4)
    leaf = CHAIDClassifier().fit(X, y).model_
    assert leaf.n_nodes == 1
    assert f"adjusted p of {3 * p:.3g}" in why_leaf(leaf, 0)
    assert CHAIDClassifier(alpha_split=0.1).fit(X, y).model_.split(0).branch_of == (0, 1, 1)


def test_columns_still_rank_when_p_underflows():
    rng = np.random.default_rng(0)
    y = rng.random(40_000) < 0.5
    X = pd.DataFrame(
        {"weak": y ^ (rng.random(len(y)) < 0.3), "strong": y ^ (rng.random(len(y)) < 0.1)}
    )
    assert stats.chi2_contingency(pd.crosstab(X["weak"], y)).pvalue == 0
    assert CHAIDClassifier().fit(X, y).model_.split(0).feature == 1


def test_ordered_levels_merge_only_with_their_neighbours():
    size = pd.Series(np.repeat(["small", "medium", "large"], 60))
    y = size == "medium"
    ordered = pd.Categorical(size, ["small", "medium", "large"], ordered=True)
    assert CHAIDClassifier().fit(pd.DataFrame({"size": ordered}), y).get_n_leaves() == 3
    assert CHAIDClassifier().fit(pd.DataFrame({"size": size}), y).get_n_leaves() == 2


@numba.njit
def tails(statistic, df, df_within):
    return log_chi_square_tail(statistic, df), log_f_tail(statistic, df, df_within)


@given(st.floats(0.001, 300), st.integers(1, 200), st.sampled_from([1, 2, 7, 150]))
def test_tails_agree_with_scipy(statistic, df, df_within):
    expected = stats.chi2.logsf(statistic, df), stats.f.logsf(statistic, df, df_within)
    assert tails(statistic, float(df), float(df_within)) == pytest.approx(expected, 1e-8, 1e-12)
