"""The hiring table and its tree: the same for every visitor."""

from functools import cache

from dtree_core.algorithms.cart import grow_cart
from dtree_core.evaluation.study import Problem, Study, make_study
from dtree_core.models.tree import Tree
from dtree_ui.examples import EXAMPLES

EXAMPLE = EXAMPLES["hiring"]


@cache
def study() -> Study:
    frame = EXAMPLE.load().frame
    return make_study(frame, Problem(EXAMPLE.target, EXAMPLE.task, tuple(frame.columns)))


@cache
def tree() -> Tree:
    return grow_cart(study().train, "gini")
