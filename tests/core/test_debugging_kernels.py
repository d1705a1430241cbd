"""Kernels also run as plain Python, where a debugger can follow them, with the same results."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.models.routing import route

ESTIMATORS = [
    dt.CARTClassifier(ccp_alpha="1se", cv=2),
    dt.CARTClassifier(criterion="entropy", max_leaf_nodes=6, class_weight="balanced"),
    dt.CARTRegressor(ccp_alpha="cv", cv=2),
    dt.CARTRegressor(criterion="absolute_error", max_depth=3),
    dt.ID3Classifier(),
    dt.C45Classifier(),
    dt.C50Classifier(winnow=True),
    dt.C50Classifier(rules=True),
    dt.C50Classifier(trials=3),
    dt.CHAIDClassifier(min_samples_split=10, min_samples_leaf=3),
    dt.CHAIDRegressor(min_samples_split=10, min_samples_leaf=3),
    dt.OptimalTreeClassifier(max_depth=2, min_samples_leaf=4),
    dt.OptimalTreeClassifier(max_work=100),
    dt.MARSClassifier(),
    dt.MARSRegressor(degree=2),
]
#: Quick to compile.
SOME = [dt.ID3Classifier()]


def every_model(estimators=ESTIMATORS):
    """Each estimator's size, rules and outputs, on a table with blanks: plain, then weighted."""
    random = np.random.default_rng(0)
    x, z, level = random.normal(size=90), random.normal(size=90), random.integers(4, size=90)
    number = 2 * x + z + 3 * (level % 2) + random.normal(size=90) / 2
    X = pd.DataFrame({"x": x, "z": z, "g": np.array(list("abcd"))[level]})
    X = X.mask(random.random(X.shape) < 0.08)
    found = []
    for estimator in estimators:
        y = np.digitize(number, [0, 3]) if hasattr(estimator, "predict_proba") else number
        for weights in (None, 1 + random.random(90)):
            model = estimator.fit(X, y, weights).model_
            outputs = model.predict_proba(X) if model.schema.classes else model.predict(X)
            found.append((repr(estimator), model.size, dt.to_rules(model), outputs))
    return found


def in_new_process(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        env=os.environ | environment,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.mark.slow
def test_every_algorithm_gives_the_same_model_with_compiling_turned_off():
    code = (
        "import pickle, sys; from tests.core.test_debugging_kernels import every_model, route\n"
        "pickle.dump((type(route).__name__, every_model()), sys.stdout.buffer)"
    )
    kind, plain = pickle.loads(in_new_process(code, NUMBA_DISABLE_JIT="1"))
    assert kind == "function" != type(route).__name__
    for (name, size, rules, outputs), compiled in zip(plain, every_model(), strict=True):
        assert size > 1, name
        assert (name, size, rules) == compiled[:3]
        assert outputs == pytest.approx(compiled[3], abs=1e-9), name


@pytest.mark.slow
def test_kernels_give_the_same_models_without_numbas_private_parts():
    code = """
import numba, pickle, sys
from unittest.mock import patch
gone = ("caching", "cpu")
kept = {f"numba.core.{name}": sys.modules[f"numba.core.{name}"] for name in gone}
sys.modules.update(dict.fromkeys(kept))
with patch.object(numba.core, "event", None):
    import dtree_core.algorithms.multiway.scans
    from tests.core.test_debugging_kernels import SOME, every_model, route
sys.modules.update(kept)  # Numba itself needs them.
models = every_model(SOME)
pickle.dump((route.stats.cache_path, models), sys.stdout.buffer)
"""
    folder, models = pickle.loads(in_new_process(code))
    assert folder is None
    for plain, usual in zip(models, every_model(SOME), strict=True):
        assert plain[:3] == usual[:3]
        np.testing.assert_array_equal(plain[3], usual[3])
