"""CART's default and settings."""

from typing import Any

from dtree_core import CARTClassifier, CARTRegressor
from dtree_core.data.schema import Task
from dtree_core.estimators.base import Estimator
from dtree_core.estimators.cart import CART
from dtree_core.evaluation.candidates import criteria_for
from dtree_core.impurity import CRITERION_NAMES
from dtree_core.selection.scores import score_for, scores_for
from dtree_core.selection.study import Study
from dtree_ui.algorithms.algorithm import Algorithm
from dtree_ui.algorithms.form import Form
from dtree_ui.pruning.methods import cart_methods
from dtree_ui.text import in_sentence

_ESTIMATORS: dict[Task, Any] = {Task.CLASSIFICATION: CARTClassifier, Task.REGRESSION: CARTRegressor}
_SIZES = {"cv": "Best score", "1se": "Smallest that is as good", "fixed": "Set by alpha"}


def default(study: Study) -> CART:
    """3 to 20 leaves (or two per class), by cross-validation. A tiny table is fitted whole."""
    estimator = _ESTIMATORS[study.task](random_state=study.problem.seed)
    if study.is_tiny:
        return estimator
    return estimator.set_params(
        max_leaf_nodes=max(20, 2 * study.train.n_classes),
        min_leaf_nodes=3,
        min_samples_leaf=5,
        ccp_alpha="cv",
    )


def ask(form: Form, study: Study) -> None:
    form.choice(
        "criterion",
        "Criterion",
        {name: CRITERION_NAMES[name] for name in criteria_for(study.task)},
        help="How a node's impurity is measured. The Impurity page compares them.",
    )
    form.optional(
        "max_depth", "Maximum depth", "No limit", help="The most questions on the way to a leaf."
    )
    form.optional(
        "max_leaf_nodes",
        "Maximum leaves",
        "No limit",
        help="The most useful splits are made first.",
    )
    form.whole("min_samples_leaf", "Minimum rows in a leaf", 1)
    alpha = form.old["ccp_alpha"]
    size = form.choice(
        "size",
        "Pruning",
        _SIZES,
        alpha if isinstance(alpha, str) else "fixed",
        help="Cross-validation on the training rows finds the size with the best score, or the "
        "smallest within one standard error of it.",
    )
    if size == "fixed":
        meaning = "The impurity that a leaf must remove to stay. 0 prunes nothing."
        form.real("ccp_alpha", "Alpha", 0.0, None, 0.001, help=meaning)
    else:
        scores = {score.key: score.label for score in scores_for(study.task)}
        form.choice("scoring", "Judged by", scores, score_for(study.task, form.old["scoring"]).key)
        form.new["ccp_alpha"] = size
    form.whole("min_samples_split", "Minimum rows to split", 2)
    meaning = "The least that a split must lower the whole tree's impurity."
    form.real("min_impurity_decrease", "Minimum gain", 0.0, None, 0.001, help=meaning)
    if study.task is Task.CLASSIFICATION:
        balanced = form.switch(
            "balanced",
            "Balance the classes",
            form.old["class_weight"] == "balanced",
            help="Rows of rare classes weigh more, so that every class counts the same.",
        )
        form.new["class_weight"] = "balanced" if balanced else None


def describe(settings: dict[str, Any]) -> list[str]:
    criterion = in_sentence(CRITERION_NAMES[settings["criterion"]])
    return [criterion, *["balanced"] * bool(settings.get("class_weight"))]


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
