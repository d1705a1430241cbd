"""Small random tables, full of ties and blanks."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import dtree_core as dt

FEW_CLASSES = st.integers(2, 4)


@st.composite
def tables(draw, *, classes=FEW_CLASSES, max_rows=40, blanks=True, nominal=True):
    """X, y and weights. With no classes (`st.just(0)`), y is numeric."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, n_classes = draw(st.integers(4, max_rows)), draw(classes)
    columns = {}
    for i in range(draw(st.integers(1, 3))):
        if nominal and draw(st.booleans()):
            values = pd.Series(rng.choice(list("abcde"[: draw(st.integers(2, 5))]), n_rows))
        else:
            values = pd.Series(rng.integers(0, draw(st.sampled_from([2, 5, 50])), n_rows) / 10)
        share = draw(st.sampled_from([0, 0, 0.3])) if blanks else 0
        columns[f"c{i}"] = values.mask(rng.random(n_rows) < share)
    y = rng.integers(0, n_classes, n_rows) if n_classes else rng.integers(-20, 20, n_rows) / 4
    weights = rng.integers(1, 30, n_rows) / 10 if draw(st.booleans()) else np.ones(n_rows)
    return pd.DataFrame(columns), y, weights


CLASSIFIERS = [
    dt.CARTClassifier(),
    dt.ID3Classifier(),
    dt.C45Classifier(min_cases=1, confidence=0.5),
    dt.C50Classifier(min_cases=1, winnow=True),
    dt.C50Classifier(rules=True, min_cases=1),
    dt.C50Classifier(trials=4, min_cases=1),
    dt.C50Classifier(trials=3, rules=True, min_cases=1),
    dt.CHAIDClassifier(min_samples_split=2, min_samples_leaf=1, alpha_merge=0.5, alpha_split=1),
    dt.ConditionalTreeClassifier(alpha=1, min_samples_split=2, min_samples_leaf=1),
    dt.OptimalTreeClassifier(max_work=5000),
    dt.DistilledTreeClassifier(max_leaf_nodes=6),
    dt.MARSClassifier(degree=2, endspan=1),
]
REGRESSORS = [
    dt.CARTRegressor(),
    dt.CHAIDRegressor(min_samples_split=2, min_samples_leaf=1, alpha_merge=0.5, alpha_split=1),
    dt.ConditionalTreeRegressor(alpha=1, min_samples_split=2, min_samples_leaf=1),
    dt.DistilledTreeRegressor(max_leaf_nodes=6),
    dt.MARSRegressor(degree=2, endspan=1),
]
