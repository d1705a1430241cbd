"""The hiring table and its tree: the same for every visitor."""

from functools import cache

from dtree_core.algorithms.cart import grow_cart
from dtree_core.models.tree import Tree
from dtree_core.selection.study import Problem, Study, make_study
from dtree_ui.examples import EXAMPLES
from dtree_ui.session import jobs

EXAMPLE = EXAMPLES["hiring"]


@cache
def study() -> Study:
    frame = EXAMPLE.load().frame
    return make_study(frame, Problem(EXAMPLE.target, EXAMPLE.task, tuple(frame.columns)))


def tree() -> Tree:
    """Even on so few rows the engine may first have to compile, so every lesson's work is a job."""
    return jobs.compute("learn_tree", None, _grow, "Growing the tree")


def _grow() -> Tree:
    return grow_cart(study().train, "gini")
