"""What the dashboard needs to know about an algorithm."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dtree_core.data.schema import Task
from dtree_core.estimators.base import Estimator
from dtree_core.selection.scores import scores_for
from dtree_core.selection.study import Study
from dtree_ui.algorithms.form import Form
from dtree_ui.pruning.methods import Method


@dataclass(frozen=True)
class Algorithm:
    name: str
    #: One line on when to use it.
    advice: str
    #: Its estimator class for each task that it can do.
    estimators: dict[Task, type[Estimator]]
    #: Settings that need no tuning on this table.
    default: Callable[[Study], Estimator]
    ask: Callable[[Form, Study], None]
    #: The settings that matter, in a word or two each.
    describe: Callable[[dict[str, Any]], list[str]]
    #: The ways to make its models smaller, the most natural first.
    pruning: Callable[[Any, Study], list[Method]]
    #: How it splits, and how it finds its size, for the Learn page.
    splits: str
    stops: str
    #: Why it cannot do the task that `estimators` lacks.
    refusal: str = ""
    #: What it does to the table so as to train on it.
    footnote: str = ""
    #: The changes to its default that the Compare page tries.
    contestants: tuple[dict[str, Any], ...] = ({},)

    def offers(self, estimator: Estimator) -> bool:
        """Whether settings from outside are ones that a form could show, and of bounded cost."""
        settings = changed_settings(estimator)
        sizes = (settings.get(name) or 0 for name in ("max_terms", "n_terms"))
        counts = (
            settings.get(name, 1) for name in ("min_samples_split", "min_samples_leaf", "min_cases")
        )
        return (
            "cv" not in settings
            and settings.get("class_weight") in (None, "balanced")
            and settings.get("scoring") in (None, *(s.key for s in scores_for(estimator._task)))
            and isinstance(settings.get("costs", []), list)
            and all(
                value != 0
                for name, value in settings.items()
                if name.startswith("max_") or name.endswith("span")
            )
            and all(type(count) is int and 0 < count < 10**9 for count in counts)
            and max(sizes) <= 201
        )


def changed_settings(estimator: Estimator) -> dict[str, Any]:
    usual = type(estimator)().get_params()
    return {name: value for name, value in estimator.get_params().items() if value != usual[name]}
