"""Provide the hiring table and its tree, which are the same for every visitor."""

from functools import cache

from dtree_core.algorithms.cart import grow_cart
from dtree_core.model_selection.experiment import Experiment, Problem, make_experiment
from dtree_core.models.tree import Tree
from dtree_ui.examples import EXAMPLES
from dtree_ui.runtime import jobs

EXAMPLE = EXAMPLES["hiring"]


@cache
def experiment() -> Experiment:
    frame = EXAMPLE.load().frame
    problem = Problem(EXAMPLE.target, EXAMPLE.task, tuple(frame.columns), positive="Yes")
    return make_experiment(frame, problem)


def tree(criterion: str = "gini") -> Tree:
    """Return the hiring tree, grown to the end.

    Even on so few rows the engine may first have to compile, so every lesson's work is a job.
    """
    return jobs.compute(
        f"learn_{criterion}",
        None,
        lambda: grow_cart(experiment().train, criterion),
        "Growing the tree",
    )
