"""What a setting means where a link or a project file leaves it out.

Project files of format 1 and all links hold only the settings that differ from these values, so
the values never change, whatever becomes of the estimators' defaults. A new setting joins them with
the value that turns it off.
"""

from collections.abc import Mapping
from typing import Any

from dtree_core.recipes.recipe import Recipe
from dtree_core.schema import Task

_LIMITS = {"min_samples_leaf": 7, "min_samples_split": 20, "short_thresholds": False}
_QUINLAN = {"confidence": 0.25, "min_cases": 2, "short_thresholds": False}
_OF_ANY_TASK: dict[str, dict[str, Any]] = {
    "CART": {
        "max_depth": None,
        "max_leaf_nodes": None,
        "min_samples_leaf": 1,
        "ccp_alpha": 0.0,
        "min_samples_split": 2,
        "min_impurity_decrease": 0.0,
        "adjust_for_chance": False,
        "short_thresholds": False,
        "min_leaf_nodes": 1,
        "min_weight_fraction_leaf": 0.0,
        "monotonic_cst": None,
    },
    "ID3": {"max_bins": 5, "max_depth": None, "short_thresholds": False},
    "C4.5": _QUINLAN | {"prune": True, "subtree_raising": True},
    "C5.0": _QUINLAN
    | {"trials": 1, "rules": False, "subsets": True, "global_pruning": True}
    | {"winnow": False, "costs": None},
    "CHAID": _LIMITS | {"max_depth": 3, "alpha_split": 0.05, "alpha_merge": 0.05},
    "Conditional tree": _LIMITS | {"alpha": 0.05, "max_depth": None},
    "Optimal tree": {"max_depth": 3, "min_samples_leaf": 1, "max_work": 500_000}
    | {"class_weight": None, "short_thresholds": False},
    "Distilled tree": {"max_leaf_nodes": 20, "short_thresholds": False},
    "MARS": {"degree": 1, "max_terms": None, "n_terms": None, "minspan": None, "endspan": None},
}
_OF_ONE_TASK: dict[tuple[str, Task], dict[str, Any]] = {
    ("CART", Task.CLASSIFICATION): {"criterion": "gini", "scoring": "accuracy"}
    | {"class_weight": None},
    ("CART", Task.REGRESSION): {"criterion": "squared_error", "scoring": "rmse"},
}


def completed(algorithm: str, task: Task, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the stored settings, with those that were left out."""
    return {**_OF_ANY_TASK.get(algorithm, {}), **_OF_ONE_TASK.get((algorithm, task), {}), **stored}


def abridged(recipe: Recipe) -> dict[str, Any]:
    """Return the fewest settings from which `completed` gives all of this recipe's."""
    implied = completed(recipe.algorithm, recipe.task, {})
    return {name: value for name, value in recipe.all_settings.items() if value != implied[name]}
