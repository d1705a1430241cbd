"""CHAID's settings and default."""

from dtree_core.model_selection.experiment import Experiment
from dtree_core.recipes import references
from dtree_core.recipes.algorithm import (
    SHORT_THRESHOLDS,
    TREE_METHODS,
    Algorithm,
    Settings,
    count,
    depth_words,
    max_depth,
)
from dtree_core.recipes.settings import Number
from dtree_core.schema import Task

_USUAL_DEPTH = 3
_SETTINGS = {
    "max_depth": max_depth(_USUAL_DEPTH),
    "min_samples_leaf": count("Minimum rows in a leaf", 7),
    "min_samples_split": count("Minimum rows to split", 20),
    "alpha_split": Number(
        label="Significance to split",
        default=0.05,
        least=1e-6,
        most=1,
        help="A node splits only if its adjusted p is at most this.",
    ),
    "alpha_merge": Number(
        label="Significance to merge",
        default=0.05,
        least=1e-6,
        most=1,
        help="Categories merge while the p of their difference is above this.",
    ),
    "short_thresholds": SHORT_THRESHOLDS,
}


def _default(experiment: Experiment) -> Settings:
    """Return the least sizes of a split and a leaf for this table.

    SPSS's 100 and 50 rows suit a few thousand. Smaller and larger tables get their share.
    """
    n_rows = experiment.train.n_rows
    leaf = max(1, min(n_rows // 30, 50), n_rows // 100)
    return {"min_samples_split": 2 * leaf, "min_samples_leaf": leaf}


CHAID = Algorithm(
    name="CHAID",
    full_name="chi-squared automatic interaction detection (CHAID)",
    references=(references.KASS_1980,),
    advice=(
        "Wide, shallow trees in which every split is significant. Good for surveys and segments."
    ),
    estimators={Task.CLASSIFICATION: "CHAIDClassifier", Task.REGRESSION: "CHAIDRegressor"},
    settings=lambda task: _SETTINGS,
    default=_default,
    describe=lambda settings: depth_words(settings, _USUAL_DEPTH),
    pruning=TREE_METHODS,
    splits="Merged categories, by a χ² or F test",
    stops="Stopping when nothing is significant",
    footnote="CHAID cuts numbers into tenths of the training rows. Each p is Bonferroni-adjusted. "
    "Categories can be given an order on Upload.",
)
