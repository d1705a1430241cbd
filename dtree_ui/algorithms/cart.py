"""CART's default and settings."""

from typing import Any

import streamlit as st
from sklearn.base import clone

from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.data.schema import Task
from dtree_core.estimators.base import Estimator
from dtree_core.estimators.cart import CART
from dtree_core.evaluation.candidates import criteria_for
from dtree_core.evaluation.study import FEWEST_ROWS_TO_SPLIT, Study
from dtree_core.impurity import CRITERION_NAMES
from dtree_core.selection.scores import score_for, scores_for
from dtree_ui.algorithms.algorithm import Algorithm
from dtree_ui.pruning.methods import cart_methods
from dtree_ui.text import in_sentence

_ESTIMATORS: dict[Task, Any] = {Task.CLASSIFICATION: CARTClassifier, Task.REGRESSION: CARTRegressor}
_SIZES = {"cv": "Best score", "1se": "Smallest that is as good", "fixed": "Set by alpha"}


def default(study: Study) -> CART:
    """3 to 20 leaves, chosen by cross-validation. A table too small to test is fitted whole."""
    estimator = _ESTIMATORS[study.task](random_state=study.problem.seed)
    if study.test is None and study.train.n_rows < FEWEST_ROWS_TO_SPLIT:
        return estimator
    return estimator.set_params(
        max_leaf_nodes=20, min_leaf_nodes=3, min_samples_leaf=5, ccp_alpha="cv"
    )


def ask(start: Estimator, study: Study, prefix: str) -> Estimator:
    old, new = start.get_params(), {}

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"{prefix}_{name}", "persist_state": "session"}

    def limit(slot: Any, name: str, label: str, least: int, help_text: str) -> None:
        new[name] = slot.number_input(
            label, least, value=None, placeholder="No limit", help=help_text, **seeded(name)
        )

    def seeded(name: str) -> dict[str, Any]:
        # A value passed to the widget would stop the user from clearing it.
        st.session_state.setdefault(kept(name)["key"], old[name])
        return kept(name)

    first, second, third, fourth = st.columns(4)
    criteria = criteria_for(study.task)
    new["criterion"] = first.selectbox(
        "Criterion",
        criteria,
        criteria.index(old["criterion"]),
        CRITERION_NAMES.__getitem__,
        help="How a node's impurity is measured. The Impurity page compares them.",
        **kept("criterion"),
    )
    limit(second, "max_depth", "Maximum depth", 1, "The most questions on the way to a leaf.")
    limit(third, "max_leaf_nodes", "Maximum leaves", 1, "The most useful splits are made first.")
    new["min_samples_leaf"] = fourth.number_input(
        "Minimum rows in a leaf", 1, value=old["min_samples_leaf"], **kept("min_samples_leaf")
    )

    first, second, third, fourth = st.columns(4)
    alpha = old["ccp_alpha"]
    size = first.selectbox(
        "Pruning",
        list(_SIZES),
        list(_SIZES).index(alpha if isinstance(alpha, str) else "fixed"),
        _SIZES.__getitem__,
        help="Cross-validation on the training rows finds the size with the best score, or the "
        "smallest within one standard error of it.",
        **kept("size"),
    )
    if size == "fixed":
        new["ccp_alpha"] = second.number_input(
            "Alpha",
            0.0,
            value=0.0 if isinstance(alpha, str) else float(alpha),
            step=0.001,
            format="%g",
            help="The impurity that a leaf must remove to stay. 0 prunes nothing.",
            **kept("ccp_alpha"),
        )
    else:
        scores = {score.key: score.label for score in scores_for(study.task)}
        chosen = list(scores).index(score_for(study.task, old["scoring"]).key)
        new["ccp_alpha"] = size
        new["scoring"] = second.selectbox(
            "Judged by", scores, chosen, scores.__getitem__, **kept("scoring")
        )
    new["min_samples_split"] = third.number_input(
        "Minimum rows to split", 2, value=old["min_samples_split"], **kept("min_samples_split")
    )
    new["min_impurity_decrease"] = fourth.number_input(
        "Minimum gain",
        0.0,
        value=old["min_impurity_decrease"],
        step=0.001,
        format="%g",
        help="The least that a split must lower the whole tree's impurity.",
        **kept("min_impurity_decrease"),
    )
    if study.task is Task.CLASSIFICATION:
        balanced = st.checkbox(
            "Balance the classes",
            old["class_weight"] == "balanced",
            help="Rows of rare classes weigh more, so that every class counts the same.",
            **kept("balanced"),
        )
        new["class_weight"] = "balanced" if balanced else None
    return clone(start).set_params(**new)


def describe(estimator: Estimator) -> str:
    settings = estimator.get_params()
    criterion = in_sentence(CRITERION_NAMES[settings["criterion"]])
    return f"{criterion}, balanced" if settings.get("class_weight") else criterion


def cart_settings(estimator: Estimator, study: Study) -> CART:
    """The estimator if it is CART's, or else the default one."""
    return estimator if isinstance(estimator, CART) else default(study)


ALGORITHM = Algorithm(
    name="CART",
    advice="Two-way splits, pruned by cross-validation. The usual first choice.",
    estimators=_ESTIMATORS,
    default=default,
    ask=ask,
    describe=describe,
    pruning=cart_methods,
    splits="Two ways, by Gini, entropy or error",
    stops="Cost-complexity pruning",
)
