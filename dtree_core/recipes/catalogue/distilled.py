"""The distilled tree's settings and default."""

from dtree_core.algorithms.distilled.black_box import MOST_CLASSES
from dtree_core.model_selection.experiment import Experiment
from dtree_core.recipes import references
from dtree_core.recipes.algorithm import SHORT_THRESHOLDS, TREE_METHODS, Algorithm, Settings, count
from dtree_core.schema import Task
from dtree_core.text.phrases import counted

_USUAL_LEAVES, _MOST_LEAVES = 20, 500
_SETTINGS = {
    "max_leaf_nodes": count("Maximum leaves", _USUAL_LEAVES, most=_MOST_LEAVES),
    "short_thresholds": SHORT_THRESHOLDS,
}


def _default(experiment: Experiment) -> Settings:
    """Return settings for up to 20 leaves, or two per class."""
    return {"max_leaf_nodes": min(max(_USUAL_LEAVES, 2 * experiment.train.n_classes), _MOST_LEAVES)}


def _describe(settings: Settings) -> list[str]:
    leaves = settings["max_leaf_nodes"]
    return [f"at most {counted(leaves, 'leaf', 'leaves')}"] * (leaves != _USUAL_LEAVES)


DISTILLED = Algorithm(
    name="Distilled tree",
    full_name="distillation of gradient boosting into a single tree",
    references=(references.CRAVEN_1996, references.FRIEDMAN_2001, references.CARREIRA_2018),
    advice="Learns its splits from a boosted model. For a small tree that ranks rows well.",
    estimators={
        Task.CLASSIFICATION: "DistilledTreeClassifier",
        Task.REGRESSION: "DistilledTreeRegressor",
    },
    settings=lambda task: _SETTINGS,
    default=_default,
    describe=_describe,
    pruning=TREE_METHODS,
    is_slow=True,
    is_seeded=True,
    splits="Two ways, to imitate a boosted model",
    stops="A maximum number of leaves",
    footnote="A distilled tree's splits imitate a boosted model, but its nodes count real rows "
    f"only. With over {MOST_CLASSES} classes, it is grown as CART is.",
)
