"""scikit-learn's tools on a raw table, in joblib's processes, against loops written by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from joblib.externals.loky import get_reusable_executor
from sklearn import __version__ as sklearn_version
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.isotonic import IsotonicRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.pipeline import Pipeline

import dtree_core as dt
from tests.core.estimators.tables import AMOUNT, GROUPS, WEIGHTS, X, Y
from tests.notes import warns_of
from tests.strategies import CLASSIFIERS, REGRESSORS

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.*outside the training range")

FOLDS = list(GroupKFold(3).split(X, Y, GROUPS))
EVERY = [*CLASSIFIERS, *REGRESSORS]


@pytest.fixture(scope="module", autouse=True)
def _one_pool():
    """Arrays reach its processes as read-only memory maps, as those of a large table would."""
    with parallel_config("loky", max_nbytes=1000):
        yield
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def target_for(estimator):
    return Y if is_classifier(estimator) else AMOUNT


def fitted_on(estimator, rows, weights=WEIGHTS):
    return clone(estimator).fit(X.iloc[rows], target_for(estimator)[rows], weights[rows])


@pytest.mark.slow
@pytest.mark.parametrize("estimator", EVERY, ids=str)
def test_another_process_fits_the_same_model(estimator):
    weights = {"sample_weight": WEIGHTS}
    found = cross_val_predict(
        estimator, X, target_for(estimator), cv=FOLDS, params=weights, n_jobs=2
    )
    for fit, held in FOLDS:
        assert found[held].tolist() == fitted_on(estimator, fit).predict(X.iloc[held]).tolist()


@pytest.mark.parametrize("estimator", EVERY, ids=str)
def test_a_pickle_predicts_and_exports_the_same(estimator):
    fitted = fitted_on(estimator, slice(None))
    answers, rules = fitted.predict(X), dt.to_rules(fitted)
    for copy in pickle.loads(pickle.dumps([fitted, fitted.model_])):
        assert copy.predict(X[X.columns[::-1]]).tolist() == answers.tolist()
        assert dt.to_rules(copy) == rules


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_a_pipeline_passes_on_text_dates_and_weights(output):
    if output == "polars" and sklearn_version.startswith("1.6."):
        pytest.skip("the ColumnTransformer of scikit-learn 1.6 refuses the tables of polars 2")
    fill = make_column_transformer(
        (SimpleImputer(strategy="median"), ["pay"]), remainder="passthrough"
    ).set_output(transform=output)
    pipeline = Pipeline([("fill", fill), ("tree", dt.CARTRegressor(max_depth=4))])
    fit, held = FOLDS[0]
    pipeline.fit(X.iloc[fit], AMOUNT[fit], tree__sample_weight=WEIGHTS[fit])
    filled = X.fillna({"pay": X["pay"].iloc[fit].median()})
    expected = dt.CARTRegressor(max_depth=4).fit(filled.iloc[fit], AMOUNT[fit], WEIGHTS[fit])
    assert pipeline.predict(X.iloc[held]) == pytest.approx(expected.predict(filled.iloc[held]))


@pytest.mark.slow
@pytest.mark.parametrize("routing", [False, True])
def test_a_grid_search_keeps_groups_together_and_uses_the_weights(routing):
    depths, cart = [1, 2, 4], dt.CARTClassifier()
    with config_context(enable_metadata_routing=routing):
        if routing:
            cart.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        search = GridSearchCV(cart, {"max_depth": depths}, cv=GroupKFold(3), n_jobs=2)
        search.fit(X, Y, groups=GROUPS, sample_weight=WEIGHTS)

    def accuracy(depth, fit, held):
        answers = fitted_on(dt.CARTClassifier(max_depth=depth), fit).predict(X.iloc[held])
        scorer_has_weights = routing or not sklearn_version.startswith("1.6.")
        return np.average(answers == Y[held], weights=WEIGHTS[held] if scorer_has_weights else None)

    expected = [np.mean([accuracy(depth, *fold) for fold in FOLDS]) for depth in depths]
    assert search.cv_results_["mean_test_score"] == pytest.approx(expected)
    best = fitted_on(dt.CARTClassifier(max_depth=depths[np.argmax(expected)]), slice(None))
    assert dt.to_rules(search.best_estimator_) == dt.to_rules(best)


@pytest.mark.parametrize("estimator", [dt.CARTClassifier(max_depth=3), dt.C45Classifier()], ids=str)
def test_calibration_is_an_isotonic_fit_on_each_fold(estimator):
    calibrated = CalibratedClassifierCV(estimator, method="isotonic", cv=FOLDS, n_jobs=2)
    calibrated.fit(X, Y, sample_weight=WEIGHTS)
    expected = []
    for fit, held in FOLDS:
        raw = fitted_on(estimator, fit).predict_proba(X)[:, 1]
        curve = IsotonicRegression(out_of_bounds="clip")
        expected.append(curve.fit(raw[held], Y[held] == "yes", WEIGHTS[held]).predict(raw))
    assert calibrated.predict_proba(X)[:, 1] == pytest.approx(np.mean(expected, axis=0))


@pytest.mark.parametrize("estimator", [dt.CARTClassifier(), dt.C45Classifier()], ids=str)
@pytest.mark.parametrize("table", [X, X[["pay", "joined"]].astype(object)], ids=["raw", "no text"])
def test_bagging_keeps_each_columns_type_though_it_makes_an_array(estimator, table):
    bag = BaggingClassifier(estimator, 4, max_features=0.75, random_state=0, n_jobs=2).fit(table, Y)
    expected = []
    for rows, columns in zip(bag.estimators_samples_, bag.estimators_features_, strict=True):
        typed = X[table.columns[columns]]
        member = clone(estimator).fit(typed, Y, np.bincount(rows, minlength=len(X)))
        expected.append(member.predict_proba(typed))
    assert bag.predict_proba(table) == pytest.approx(np.mean(expected, axis=0))
    blank = table["joined"].isna().to_numpy()
    assert bag.predict_proba(table[blank]) == pytest.approx(np.mean(expected, axis=0)[blank])


def test_permutation_importance_is_the_loss_from_shuffling_a_column():
    cart = dt.CARTRegressor(max_depth=3).fit(X, AMOUNT, WEIGHTS)
    found = permutation_importance(
        cart, X, AMOUNT, sample_weight=WEIGHTS, n_repeats=20, random_state=0, n_jobs=2
    )
    spread = np.cov(AMOUNT, aweights=WEIGHTS, ddof=0)

    def loss(table, repeats=1):
        errors = (cart.predict(table) - np.tile(AMOUNT, repeats)) ** 2
        return np.average(errors, weights=np.tile(WEIGHTS, repeats)) / spread

    # Giving every row each value in turn is the mean of all shuffles.
    copies = pd.concat([X] * len(X))
    expected = [loss(copies.assign(**{c: X[c].repeat(len(X)).array}), len(X)) - loss(X) for c in X]
    assert min(expected[:3]) > 0.15
    standard_errors = found.importances_std / np.sqrt(20)
    assert (np.abs(found.importances_mean - expected) <= 4 * standard_errors + 1e-12).all()


def test_numbers_that_numpy_turned_into_text_warn():
    rows = X[["pay", "town"]].to_numpy(na_value=np.nan).tolist()
    with warns_of("numbers_in_text_array", column="x0") as caught:
        BaggingClassifier(dt.CARTClassifier(), 1).fit(rows, Y)
    assert len(caught) == 1
    assert dt.CARTClassifier().fit(rows, Y).model_.schema.features[0].kind == "numeric"


def test_text_among_a_columns_numbers_warns():
    with warns_of("text_among_numbers", column="x0", example="n/a"):
        dt.CARTClassifier().fit(np.array([[1.5], ["n/a"], [8]], dtype=object), list("ABB"))
    assert dt.CARTClassifier().fit([["1"], ["n/a"], [True]], list("ABB")).get_n_leaves() == 2
