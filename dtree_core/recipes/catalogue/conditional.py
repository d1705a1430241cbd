"""The conditional inference tree's settings and default."""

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

_USUAL_ALPHA = 0.05
_SETTINGS = {
    "alpha": Number(
        label="Significance to split",
        default=_USUAL_ALPHA,
        least=1e-12,
        most=1,
        help="A node splits only if some column's adjusted p is below this.",
    ),
    "max_depth": max_depth(),
    "min_samples_leaf": count(
        "Minimum rows in a leaf", 7, help="Each side of a split also needs 1% of its node's rows."
    ),
    "min_samples_split": count("Minimum rows to split", 20, least=2),
    "short_thresholds": SHORT_THRESHOLDS,
}


def _default(experiment: Experiment) -> Settings:
    """Return the default settings for this table.

    The usual sizes would stop a tiny table before any column was tested.
    """
    return {"min_samples_split": 4, "min_samples_leaf": 2} if experiment.is_tiny else {}


def _describe(settings: Settings) -> list[str]:
    alpha = settings["alpha"]
    return [f"significance {alpha:g}"] * (alpha != _USUAL_ALPHA) + depth_words(settings)


CONDITIONAL = Algorithm(
    name="Conditional tree",
    full_name="conditional inference trees",
    references=(references.HOTHORN_2006,),
    advice="A significance test picks each column, so one with many values gets no head start. "
    "Needs no pruning.",
    estimators={
        Task.CLASSIFICATION: "ConditionalTreeClassifier",
        Task.REGRESSION: "ConditionalTreeRegressor",
    },
    settings=lambda task: _SETTINGS,
    default=_default,
    describe=_describe,
    pruning=TREE_METHODS,
    splits="Two ways, on the column that a χ² test picks",
    stops="Stopping when nothing is significant",
    footnote="A conditional inference tree (ctree) tests each number for a trend, so it can miss "
    "an effect that is the same for low and high values.",
)
