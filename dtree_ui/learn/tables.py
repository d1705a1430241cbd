"""Provide the table that the lessons run on: the hiring example, or the visitor's own."""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import streamlit as st

from dtree_core.algorithms.cart import grow_cart
from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.model_selection.experiment import Experiment, Problem, make_experiment
from dtree_core.models.tree import Tree
from dtree_core.models.wording import exact_text, why_leaf
from dtree_core.schema import Column
from dtree_ui.examples import EXAMPLES
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.text import md

MOST_ROWS = 200


@dataclass(frozen=True, eq=False)
class LessonTable:
    """A table whose every row is learnt from, and counts once."""

    experiment: Experiment
    is_own: bool

    @property
    def data(self) -> Dataset:
        return self.experiment.train

    @property
    def noun(self) -> str:
        return "row" if self.is_own else "applicant"

    def key(self, name: str) -> str:
        """Return a widget's key, so that no table takes over another's choices."""
        return state.key(name) if self.is_own else name

    def tree(self, criterion: str = "gini") -> Tree:
        """Return the table's tree, grown to the end.

        Even on so few rows the engine may first have to compile, so every lesson's work is a job.
        """
        grow = partial(grow_cart, self.data, criterion)
        return jobs.compute(f"learn_{criterion}", self, grow, "Growing the tree")


@cache
def hiring() -> LessonTable:
    """Return the hiring table, which is the same for every visitor."""
    example = EXAMPLES["hiring"]
    frame = example.load().frame
    problem = Problem(example.target, example.task, tuple(frame.columns), positive="Yes")
    return LessonTable(make_experiment(frame, problem), is_own=False)


def own_table(experiment: Experiment) -> LessonTable:
    """Return a project's training and test rows as one table, or raise `DataError` with why not."""
    schema, parts = experiment.train.schema, [experiment.train, *filter(None, [experiment.test])]
    rows = np.append(experiment.train_rows, experiment.test_rows)
    if not schema.classes:
        raise DataError(f"The lessons count classes, and {schema.target} is a number.")
    if schema.weight is not None:
        raise DataError(f"The lessons count each row once, and {schema.weight} weights yours.")
    if len(rows) > MOST_ROWS:
        raise DataError(
            f"The lessons take up to {MOST_ROWS} rows, and your table has {len(rows):,} to learn "
            "from. You can keep fewer on Upload."
        )
    order = np.argsort(rows)
    columns, y = np.hstack([p.columns for p in parts]), np.hstack([p.y for p in parts])
    data = Dataset(schema, columns[:, order], y[order], np.ones(len(rows)))
    if (stump := grow_cart(data, "gini", max_depth=1)).n_nodes == 1:
        raise DataError(f"Your table's tree is a single leaf: {why_leaf(stump, 0)}.")
    problem = Problem(schema.target, schema.task, tuple(schema.names), test_share=0)
    return LessonTable(Experiment(problem, data, None, rows[order], rows[:0]), is_own=True)


def chosen_table(*, wants_own: bool) -> LessonTable:
    """Return the visitor's table if it is wanted and can serve, and otherwise the hiring table."""
    if not wants_own:
        return hiring()
    project = state.project()
    try:
        return jobs.compute(
            "learn_table",
            project.analysis.experiment_key,
            lambda: own_table(project.experiment),
            "Reading your table",
        )
    except DataError as error:
        st.info(f"{md(str(error))} This lesson stays on the hiring table.")
        return hiring()


def cell_text(value: float, column: Column) -> str:
    return "(blank)" if math.isnan(value) else exact_text(value, column)
