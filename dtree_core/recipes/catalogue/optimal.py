"""The optimal tree's settings and default."""

from dataclasses import replace

from dtree_core.recipes import references
from dtree_core.recipes.algorithm import (
    BALANCE,
    SHORT_THRESHOLDS,
    TREE_METHODS,
    Algorithm,
    Settings,
    count,
    depth_words,
    limit,
    max_depth,
)
from dtree_core.schema import Task

_USUAL_DEPTH = 3
#: Enough to finish at depth 3 on a few thousand rows. Folds and resamples each spend it again.
_QUICK_WORK = 100_000
_SETTINGS = {
    "max_depth": replace(max_depth(_USUAL_DEPTH), most=20, blank=""),
    "min_samples_leaf": count("Minimum rows in a leaf", 1),
    "max_work": limit(
        "Search budget",
        default=500_000,
        help="The search gives the best tree so far after this much work. 100,000 takes about a "
        "second for each fold. With no limit, a deep or large search can take hours.",
    ),
    "class_weight": BALANCE,
    "short_thresholds": SHORT_THRESHOLDS,
}


def _describe(settings: Settings) -> list[str]:
    return ["balanced"] * bool(settings["class_weight"]) + depth_words(settings, _USUAL_DEPTH)


OPTIMAL = Algorithm(
    name="Optimal tree",
    full_name="branch-and-bound search for optimal trees",
    references=(references.DEMIROVIC_2022, references.BRITA_2025),
    advice="Searches for the small tree with the fewest training errors. For a tree that must fit "
    "on a slide.",
    estimators={Task.CLASSIFICATION: "OptimalTreeClassifier"},
    settings=lambda task: _SETTINGS,
    default=lambda experiment: {"max_work": _QUICK_WORK},
    describe=_describe,
    pruning={"depth": "max_depth"} | {key: None for key in TREE_METHODS if key != "depth"},
    regrows_for_depth=True,
    splits="Two ways, all chosen together for the fewest errors",
    stops="A maximum depth",
    refusal="The optimal tree is for classes only.",
)
