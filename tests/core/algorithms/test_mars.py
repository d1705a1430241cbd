"""MARS against the frozen runs of R's earth, and on functions that it should find exactly."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtree_core import MARSClassifier, MARSRegressor, to_rules
from dtree_core.algorithms.mars import forward
from dtree_core.algorithms.mars.basis import Basis
from dtree_core.algorithms.mars.candidates import HingeCandidates, Spans
from dtree_core.algorithms.mars.inputs import numbers_of
from dtree_core.estimators.base import encode_for
from dtree_core.models.mars import Factor
from dtree_core.models.split import BLANK
from tests.memory import with_peak_bytes
from tests.notes import warns_of
from tests.references import (
    FEWEST_ROWS_FOR_CV,
    cv_score,
    frozen_runs,
    reference_table,
    tables_of,
    why_set_aside,
)


def named(term, schema):
    def factor(f):
        column = schema.features[f.feature]
        if f.level is None:
            return column.name, ("linear", "+", "-")[f.sign], round(f.knot, 6)
        return (
            f"{column.name}={'(blank)' if f.level == BLANK else column.levels[f.level]}",
            "linear",
            0,
        )

    return sorted(map(factor, term))


def frozen_name(term):
    return sorted((f["feature"], f["dir"], round(f.get("knot", 0), 6)) for f in term)


@pytest.mark.parametrize("table", tables_of("mars_earth"))
def test_earth(shared, table):
    frozen, (X, y) = frozen_runs(shared, "mars_earth", table), reference_table(shared, table)
    regression = frozen["task"] == "regression"
    for run in frozen["runs"].values():
        params = {name: run["params"][name] for name in ("degree", "minspan", "endspan")}
        estimator = (MARSRegressor if regression else MARSClassifier)(**params)
        if len(y) >= FEWEST_ROWS_FOR_CV:
            margin = {"rel": 0.03} if regression else {"abs": 0.015}
            assert cv_score(estimator, X, y) == pytest.approx(run["cv"]["score"], **margin)
        if why_set_aside(shared, "mars_earth", table, run):
            continue
        path = estimator._path(encode_for(estimator, X, y))
        model, theirs = path.model(), list(map(frozen_name, run["forward_terms"]))
        assert [named(term, model.schema) for term in path.terms] == theirs
        assert [named(t, model.schema) for t in model.terms] == [theirs[i] for i in run["selected"]]
        assert model.gcv == pytest.approx(run["gcv"])
        least_squares = path._squares.fit(run["selected"])[0]
        np.testing.assert_allclose(least_squares.ravel(), np.ravel(run["coefficients"]), 1e-6)
        if run.get("glm_well_posed"):
            np.testing.assert_allclose(
                model.coefficients.ravel(), np.ravel(run["glm_coefficients"]), 1e-5
            )


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_hinge_is_found_at_any_scale(scale):
    x = np.arange(200.0)
    y = 3 + 2 * np.maximum(x - 120, 0)
    model = MARSRegressor(minspan=1).fit(x[:, None] * scale, y).model_
    assert {factor.knot for term in model.terms for factor in term} == {120 * scale}
    np.testing.assert_allclose(model.predict(x[:, None] * scale), y, atol=1e-6)


def test_separable_classes_give_finite_coefficients_and_right_answers():
    x = np.arange(100.0)[:, None]
    fitted = MARSClassifier().fit(x, x[:, 0] > 40)
    assert np.abs(fitted.model_.coefficients).max() < 100
    assert fitted.score(x, x[:, 0] > 40) == 1


def test_a_row_outside_the_training_range_warns():
    X = pd.DataFrame({"dose": np.arange(50.0)})
    fitted = MARSRegressor().fit(X, 2 * X["dose"])
    with warns_of("outside_training_range", column="dose", n_rows=1):
        assert fitted.predict(pd.DataFrame({"dose": [10, 80]})) == pytest.approx([20, 160])


def test_a_median_between_two_microseconds_is_written_as_it_is_used():
    X = pd.DataFrame({"seen": np.datetime64("2024-01-01", "us") + np.arange(50) * 86_400_000_001})
    model = MARSRegressor().fit(X, np.arange(50.0)).model_
    said = "2024-01-25 12:00:00.000024"
    assert f"A missing seen is taken as {said}." in to_rules(model)
    assert model.fills[0] == np.datetime64(said, "us").astype(np.int64)
    assert to_rules(replace(model, fills=model.fills + 0.5)) == to_rules(model)


def test_memory_does_not_grow_with_the_number_of_indicators():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 50, (10_000, 20))
    estimator = MARSRegressor()
    y = 2.0 * (codes[:, 3] == 7) - (codes[:, 19] == 49)
    data = encode_for(estimator, pd.DataFrame(codes).astype("category"), y)
    model, peak = with_peak_bytes(lambda: estimator._build(data))
    assert [(f.feature, f.level) for (f,) in model.terms[1:]] == [(3, 7), (19, 49)]
    np.testing.assert_allclose(model.coefficients.ravel(), [0, 2, -1], atol=1e-9)
    assert peak < 8 * 49 * codes.size / 5  # A fifth of the indicators written out once.


def test_least_squares_by_blocks_of_rows_against_numpy():
    rng = np.random.default_rng(0)
    X, weights = rng.random((10_000, 3)), rng.random(10_000)
    y = np.abs(X - 0.5).sum(axis=1) + rng.normal(0, 0.1, 10_000)
    model = MARSRegressor().fit(X, y, sample_weight=weights).model_
    terms = np.array([model.values(term, X.T) for term in model.terms]) * np.sqrt(weights)
    expected = np.linalg.lstsq(terms.T, y * np.sqrt(weights))[0]
    np.testing.assert_allclose(model.coefficients.ravel(), expected, 1e-8)


def test_a_large_basis_stays_orthonormal_and_is_never_copied():
    X = np.random.default_rng(0).random((20_000, 2))
    y = np.sin(30 * X[:, 0]) + np.sin(30 * X[:, 1])
    hinges = [np.maximum(x - knot, 0) for x in X.T for knot in np.arange(20) / 20]
    values, basis = np.array([np.ones(len(y)), *hinges]), Basis(np.array([y]))
    first = basis.vectors
    _, peak = with_peak_bytes(lambda: [basis.add(term.copy()) for term in values])
    assert basis.vectors is first
    if np.lib.NumpyVersion(np.__version__) < "2.5.0":  # Later, a resized block is traced twice.
        assert peak < 1.5 * basis.vectors.nbytes
    np.testing.assert_allclose(basis.vectors[1:] @ basis.vectors[1:].T, np.eye(41), atol=1e-9)
    left = y - np.linalg.lstsq(values.T, y)[0] @ values
    np.testing.assert_allclose(basis.vectors[0], left, atol=1e-9)


@pytest.mark.parametrize("n_responses", [1, 3])
def test_kept_candidates_offer_what_least_squares_finds(n_responses):
    rng = np.random.default_rng(0)
    x, parent = rng.normal(size=60).round(1), np.maximum(rng.normal(size=60), 0)
    targets, terms = rng.normal(size=(n_responses, 60)), [np.ones(60), parent]

    def rss(*more):
        values = np.column_stack([*terms, *more])
        return np.sum((targets.T - values @ np.linalg.lstsq(values, targets.T)[0]) ** 2)

    basis = Basis(targets.copy())
    assert all(basis.add(term.copy()) for term in terms)
    numbers = numbers_of({0: Factor(0)}, lambda _: x, 60)
    candidates = HingeCandidates(numbers, parent, basis, Spans(10, 1, 1))
    order = np.argsort(x, kind="stable")
    knots = x[order[10:-1]][parent[order[11:]] > 0]
    for n_new in (0, 1, 2, 3):
        for term in rng.normal(size=(n_new, 60)):
            terms.append(term)
            basis.add(term.copy())
        left = {t: rss(parent * x, parent * np.maximum(x - t, 0)) for t in knots}
        offers = candidates.offers(n_slots=20, most=np.inf)
        assert offers.falls[0] == pytest.approx(rss() - min(left.values()))
        assert left[x[offers.knot_rows[0]]] == pytest.approx(min(left.values()))


@pytest.mark.parametrize("kept_cells", [0, 9_000])
def test_the_model_is_the_same_in_small_blocks_and_with_no_room_to_keep(monkeypatch, kept_cells):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((900, 3))).assign(kind=rng.choice(list("abc"), 900))
    y = np.sin(6 * X[0] * X[1]) + X[2] * (X["kind"] == "b") + rng.normal(0, 0.1, 900)
    X = X.rename(columns=str).mask(rng.random(X.shape) < 0.05)
    estimator, weights = MARSRegressor(degree=3), rng.random(900)
    expected = estimator.fit(X, y, sample_weight=weights).model_
    assert max(map(len, expected.terms)) > 1
    monkeypatch.setattr(forward, "_KEPT_CELLS", kept_cells)
    monkeypatch.setattr(forward, "_BLOCK_CELLS", 2_000)
    monkeypatch.setenv("DTREE_THREADS", "2")
    assert estimator.fit(X, y, sample_weight=weights).model_.terms == expected.terms
