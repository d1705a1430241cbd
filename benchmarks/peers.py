"""One tree from each of the other libraries, as unpruned as it allows. All but one are optional."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.tables import Table
from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.work import n_threads


class Fitted(NamedTuple):
    count_leaves: Callable[[], int]
    predict: Callable[[pd.DataFrame], np.ndarray]


#: From a table, a maximum depth and a criterion, which only we and scikit-learn can choose.
Learner = Callable[[Table, int | None, str], Fitted]


def _coded(X: pd.DataFrame) -> pd.DataFrame:
    """For the learners that have no categories."""
    named = X.select_dtypes("category")
    return X.assign(**{name: named[name].cat.codes for name in named}) if named.shape[1] else X


def ours(table: Table, depth: int | None, criterion: str) -> Fitted:
    kind = CARTRegressor if table.is_regression else CARTClassifier
    tree = kind(criterion=criterion, max_depth=depth).fit(table.X, table.y)
    return Fitted(tree.get_n_leaves, tree.predict)


def scikit_learn(table: Table, depth: int | None, criterion: str) -> Fitted:
    kind = DecisionTreeRegressor if table.is_regression else DecisionTreeClassifier
    tree = kind(criterion=criterion, max_depth=depth, random_state=0).fit(_coded(table.X), table.y)
    return Fitted(tree.get_n_leaves, lambda X: tree.predict(_coded(X)))


def ydf(table: Table, depth: int | None, criterion: str) -> Fitted:
    library: Any = import_module("ydf")
    learner = library.CartLearner(
        label="y", max_depth=depth + 1 if depth else -1, min_examples=1, validation_ratio=0.0,
        num_threads=n_threads(),
    )  # fmt: skip
    plain = dict.fromkeys(table.X.select_dtypes("category"), object)
    model = learner.train(table.X.astype(plain).assign(y=table.y), verbose=0)
    return Fitted(
        lambda: (model.num_nodes() + 1) // 2,
        lambda X: model.predict(X.astype(plain), use_slow_engine=True) > 0.5,
    )


def xgboost(table: Table, depth: int | None, criterion: str) -> Fitted:
    """Squared error on a 0/1 target ranks splits as Gini does. Exact trees need a depth limit."""
    model = import_module("xgboost").XGBRegressor(
        n_estimators=1, tree_method="exact", max_depth=depth or 200, learning_rate=1, reg_lambda=0,
        min_child_weight=0, n_jobs=n_threads(),
    ).fit(_coded(table.X), table.y)  # fmt: skip
    return Fitted(
        lambda: model.get_booster().get_dump()[0].count("leaf="),
        lambda X: model.predict(_coded(X)) > 0.5,
    )


def lightgbm(table: Table, depth: int | None, criterion: str) -> Fitted:
    model = import_module("lightgbm").LGBMRegressor(
        n_estimators=1, max_depth=depth or -1, num_leaves=2 ** (depth or 13), learning_rate=1,
        min_child_samples=1, n_jobs=n_threads(), verbose=-1,
    ).fit(table.X, table.y)  # fmt: skip
    return Fitted(
        lambda: model.booster_.dump_model()["tree_info"][0]["num_leaves"],
        lambda X: model.predict(X) > 0.5,
    )


def two_class_peers() -> dict[str, Learner]:
    return {peer.__name__: peer for peer in (ydf, xgboost, lightgbm) if find_spec(peer.__name__)}
