"""What a notebook is given. tests/browser/test_notebook.py opens it."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import dtree_core as dt
from dtree_core.models.ensemble import Ensemble, trees_of
from dtree_core.render.view.notebook import MOST_BYTES
from tests.strategies import CLASSIFIERS, REGRESSORS

HOSTILE = "</script><!--<script><b>$x$"
LIGHT = MOST_BYTES + 60_000


def rows(n_rows=200):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n_rows).round(2)
    kind = rng.choice([HOSTILE, "b", "c"], n_rows)
    X = pd.DataFrame({HOSTILE: pd.Series(x).mask(rng.random(n_rows) < 0.1), "kind": kind})
    y = x + (kind == HOSTILE) + rng.normal(size=n_rows) / 2
    return X, pd.Series(y, name=f"{HOSTILE} y"), rng.integers(1, 4, n_rows)


def classes(y):
    return y.gt(0.3).map({True: HOSTILE, False: "no"})


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, *REGRESSORS], ids=repr)
def test_every_model_shows_itself_and_its_names_stay_text(estimator):
    X, y, weights = rows()
    fitted = clone(estimator).fit(X, classes(y) if estimator in CLASSIFIERS else y, weights)
    model, html = fitted.model_, fitted._repr_mimebundle_()["text/html"]
    assert html == fitted._repr_html_() == model._repr_html_()
    is_drawn = bool(trees_of(model))
    assert html.count("</script") == html.count("<img") == is_drawn
    assert "<!--" not in html
    words = re.sub("<script>.*</script>", "", html, flags=re.S)
    assert words.count("<b>") == 1
    assert f"Predicting {y.name}" in unescape(words)
    assert is_drawn or unescape(words).count(HOSTILE) > 1
    assert ("first of" in words) == isinstance(model, Ensemble)


def test_scikit_learn_keeps_its_diagrams_and_its_text_setting():
    X, y, _ = rows()
    fitted = dt.CARTRegressor(max_depth=1).fit(X, y)
    assert "sk-estimator" not in fitted._repr_html_()
    for other in (dt.CARTRegressor(), make_pipeline(fitted)):
        for html in (other._repr_html_(), other._repr_mimebundle_()["text/html"]):
            assert "sk-estimator" in html and "showInNotebook" not in html
    with config_context(display="text"):
        assert fitted._repr_mimebundle_() == {"text/plain": "CARTRegressor(max_depth=1)"}
        assert not hasattr(fitted, "_repr_html_")


@pytest.mark.parametrize("name_length", [3, 3000])
def test_a_large_tree_is_light_and_says_what_it_leaves_out(name_length):
    X, y, _ = rows(3000)
    tree = dt.CARTRegressor().fit(X.set_axis(["a" * name_length, "b"], axis=1), y).model_
    html = tree._repr_html_()
    assert tree.n_nodes > 1000 and len(html.encode()) < LIGHT
    n_sent = html.count('"rank":')
    assert f"holds {n_sent} of the tree's {tree.n_nodes:,} nodes" in html


def test_a_small_tree_leaves_nothing_out():
    X, y, _ = rows()
    html = dt.CARTRegressor(max_depth=3).fit(X, y)._repr_html_()
    assert html.count('"rank":') == 15 and "This view holds" not in html


def test_a_split_with_hundreds_of_branches_is_listed_instead():
    X = pd.DataFrame({"code": [f"c{i % 300}" for i in range(1200)]})
    html = dt.ID3Classifier().fit(X, np.arange(1200) % 2)._repr_html_()
    assert html.count("<tr>") == 21 and "the first 20 of 300 leaves" in html
    assert len(html.encode()) < LIGHT


def test_a_decision_rule_is_stated():
    X, y, _ = rows()
    rules = dt.C50Classifier(rules=True).fit(X, classes(y))
    assert "12%" not in rules._repr_html_()
    assert "12%" in dt.with_decision(rules, positive="no", cutoff=0.12)._repr_html_()
