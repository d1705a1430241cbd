"""What the dashboard needs to know about an algorithm."""

from collections.abc import Callable
from dataclasses import dataclass

from dtree_core.data.schema import Task
from dtree_core.estimators.base import Estimator
from dtree_core.evaluation.study import Study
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
    #: Draws the settings, starting from an estimator's, and returns the estimator that they
    #: describe. The string is a prefix for widget keys.
    ask: Callable[[Estimator, Study, str], Estimator]
    #: The settings that matter, in a few words.
    describe: Callable[[Estimator], str]
    #: The ways to make its models smaller, the most natural first.
    pruning: Callable[[Estimator, Study], list[Method]]
    #: How it splits, and how it finds its size, for the Learn page.
    splits: str
    stops: str
    #: Why it cannot do the task that `estimators` lacks.
    refusal: str = ""
    #: What it did to the table so as to train on it.
    footnote: str = ""
