"""Small invented tables, and ways to compare projects."""

from functools import cache

import numpy as np
import pandas as pd
from msgspec.structs import replace

from dtree_core.models import editing
from dtree_core.models.saved import to_json
from dtree_core.project import carrying
from dtree_core.project.carrying import Draft, draft_of_new_reading, draft_of_other_file
from dtree_core.project.changing import change_problem
from dtree_core.project.problems import first_problem, with_features
from dtree_core.project.project import Project
from dtree_core.project.refreshing import add_rows, read_later_file, replace_rows
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import SplitAt

SIZES = ["small", "medium", "large"]
ORDERED = {"orders": {"size": SIZES}}


@cache
def shop(seed=0, n_rows=90, colours=("red", "green", "blue"), age="age"):
    """Blanks, dates, categories, a spelling to merge, and three columns that could be predicted."""
    rng = np.random.default_rng(seed)
    years, size = rng.integers(18, 70, n_rows), rng.integers(0, 3, n_rows)
    colour = rng.choice(colours, n_rows)
    spend = years / 10 + 2 * size + 3 * (colour == "red") + rng.normal(0, 1.5, n_rows)
    frame = pd.DataFrame(
        {
            age: np.where(rng.random(n_rows) < 0.1, np.nan, years),
            "joined": np.datetime64("2020-01-01") + rng.integers(0, 30, n_rows),
            "size": np.array(SIZES)[size],
            "colour": np.where(rng.random(n_rows) < 0.1, "", colour),
            "spend": spend.round(1),
            "stars": np.clip(spend // 3, 1, 3).astype(int),
            "bought": np.where(spend + rng.normal(0, 2, n_rows) > 7, "yes", "no"),
        }
    )
    frame.loc[:1, "colour"] = "Red"
    return Source(f"shop-{seed}.csv", frame.to_csv(index=False).encode())


def started(target="bought", source=None, options=ORDERED):
    loaded = load(source or shop(), options)
    problem = first_problem(loaded, target)
    return Project.start(
        loaded, with_features(loaded, problem, {"age", "joined", "size", "colour"})
    )


def trained(project, algorithm="CART", steps=(), **settings):
    problem = project.problem
    return project.train(Recipe(algorithm, problem.task, settings, steps, problem.seed))


def stepped(project, step):
    return project.train(project.result.recipe.then(step))


def changed(project, **changes):
    return change_problem(project, project.loaded, replace(project.problem, **changes))


def reread(project, options):
    return draft_of_new_reading(project, options).applied_to(project)


def with_steps(project, *steps):
    draft = Draft(project.loaded, project.problem)
    return carrying.with_steps(project, draft, steps).applied_to(project)


def made_target(project, step):
    draft = Draft(project.loaded, project.problem)
    return carrying.with_new_target(project, draft, step).applied_to(project)


def next_month(project, source):
    return draft_of_other_file(project, source, {}).applied_to(project)


def added(project, source, with_repeats=None):
    return add_rows(project, read_later_file(project, source, {}), with_repeats=with_repeats)


def replaced(project, source):
    return replace_rows(project, read_later_file(project, source, {}))


def split_by_hand(project, name, node=0):
    """At the median, or the first category against the rest."""
    tree, rows = project.result.model, project.experiment.train
    feature = tree.schema.names.index(name)
    if tree.schema.features[feature].kind == "nominal":
        split = editing.grouped_split(rows, feature, [[0]])
    else:
        split = editing.threshold_split(rows, feature, np.nanmedian(rows.columns[feature]) + 0.5)
    return SplitAt.of(tree, node, split)


def _of_result(result):
    return result and (result.recipe, to_json(result.model), result.cv, result.seconds)


def facts(step):
    """All that a step of the history holds, as values that can be compared."""
    analysis, opened = step.analysis, step.opened
    return (
        (analysis.options, analysis.problem, analysis.score, analysis.frozen_pins),
        [(pin.name, _of_result(pin.result)) for pin in analysis.pins],
        _of_result(step.result),
        opened and (step.opened_name, to_json(opened)),
    )


def sharing(project):
    """For each step, the first that has the very same analysis."""
    analyses = [id(step.analysis) for step in project.history]
    return list(map(analyses.index, analyses))


def codes(project):
    return [note.code for note in project.notes]
