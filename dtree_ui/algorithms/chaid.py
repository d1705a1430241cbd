"""CHAID's default and settings."""

from typing import Any

from dtree_core import CHAIDClassifier, CHAIDRegressor
from dtree_core.data.schema import Task
from dtree_core.estimators.base import Estimator
from dtree_core.selection.study import Study
from dtree_ui.algorithms.algorithm import Algorithm
from dtree_ui.algorithms.form import Form
from dtree_ui.pruning.methods import tree_methods

_ESTIMATORS: dict[Task, Any] = {
    Task.CLASSIFICATION: CHAIDClassifier,
    Task.REGRESSION: CHAIDRegressor,
}


def default(study: Study) -> Estimator:
    """SPSS's 100 and 50 rows suit a few thousand. Smaller and larger tables get their share."""
    n_rows = study.train.n_rows
    leaf = max(1, min(n_rows // 30, 50), n_rows // 100)
    return _ESTIMATORS[study.task](min_samples_split=2 * leaf, min_samples_leaf=leaf)


def ask(form: Form, study: Study) -> None:
    form.optional("max_depth", "Maximum depth", "No limit")
    form.whole("min_samples_leaf", "Minimum rows in a leaf", 1)
    form.whole("min_samples_split", "Minimum rows to split", 2)
    meaning = "A node splits only if its adjusted p is at most this."
    form.real("alpha_split", "Significance to split", 1e-6, 1.0, 0.01, help=meaning)
    meaning = "Categories merge while the p of their difference is above this."
    form.real("alpha_merge", "Significance to merge", 1e-6, 1.0, 0.01, help=meaning)


ALGORITHM = Algorithm(
    name="CHAID",
    advice=(
        "Wide, shallow trees in which every split is significant. Good for surveys and segments."
    ),
    estimators=_ESTIMATORS,
    default=default,
    ask=ask,
    describe=lambda _: [],
    pruning=tree_methods,
    splits="Merged categories, by a χ² or F test",
    stops="Stopping when nothing is significant",
    footnote="CHAID cuts numbers into tenths of the training rows. Each p is Bonferroni-adjusted. "
    "Categories can be given an order on Upload.",
)
