"""Write and read links, which hold a bundled example's problem and recipe."""

from functools import cache
from typing import Any
from urllib.parse import urlencode

import msgspec
import streamlit as st
from msgspec.structs import asdict, replace

from dtree_core import DataError
from dtree_core.decisions.goal import Goal
from dtree_core.model_selection.experiment import ROLES
from dtree_core.prepare_steps import PrepareStep
from dtree_core.project.problems import plain_problem, with_features
from dtree_core.project.project import Project
from dtree_core.project.records import LeafNames
from dtree_core.project.tables import load
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.settings import SEED, TEST_PERCENT
from dtree_core.recipes.steps import Decision, Step
from dtree_core.recipes.stored_settings import abridged, completed
from dtree_core.schema import Task
from dtree_ui.examples import DEFAULT_EXAMPLE, EXAMPLES
from dtree_ui.examples.trained import trained

#: Learn's own part of the address. It is no part of the project, and so of no link to one.
LESSON = "lesson"


def query_of(project: Project) -> dict[str, Any]:
    """Return a link's query. It is empty for a visitor's own table, whose names are private."""
    source, problem = project.source, project.problem
    if not source.example or project.added or project.opened:
        return {}
    used = {problem.target, *problem.features, *problem.roles.values()}
    query = {
        "example": source.example,
        "target": problem.target,
        "task": problem.task.value,
        "without": [name for name in project.loaded.columns if name not in used],
        "orders": _as_json(project.options.get("orders")),
        "kinds": _as_json(project.options.get("kinds")),
        "prepare": _as_json(project.options.get("steps")),
        "test": str(round(100 * problem.test_share)),
        "seed": str(problem.seed),
        **problem.roles,
        "counts": "" if problem.counts is None else str(int(problem.counts)),
        "positive": problem.positive,
        "goal": _as_json(project.goal.changes),
        "copies": "first" if problem.copies_share_time else "together" * problem.copies_together,
        "divide": "counts" * problem.divides_counts,
        "names": _as_json(project.analysis.leaf_names),
    }
    if project.result:
        recipe = project.result.recipe
        own_seed = {} if recipe.seed == problem.seed else {"random_state": recipe.seed}
        query["algorithm"] = recipe.algorithm
        query["settings"] = _as_json(abridged(recipe) | own_seed)
        query["steps"] = _as_json(recipe.steps)
        query["decision"] = _as_json(recipe.decision)
    return {name: value for name, value in query.items() if value}


def _as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode() if value else ""


def link_of(project: Project) -> str:
    """Return the link's query as text."""
    return _as_text(query_of(project))


def in_address() -> str:
    """Return the address's link as `link_of` writes it, or an empty text if it holds none."""
    query = {name: st.query_params.get_all(name) for name in st.query_params if name != LESSON}
    return _as_text(query) if "example" in query else ""


def names_a_lesson() -> bool:
    """Return whether the address names a lesson.

    If so, a link beside it is only for a visitor who has no project of their own.
    """
    return LESSON in st.query_params


def _as_text(query: dict[str, Any]) -> str:
    return urlencode(sorted(query.items()), doseq=True)


@cache
def _usual_links() -> set[str]:
    """Return the links of the first example, before and after it has its default model."""
    return {link_of(EXAMPLES[DEFAULT_EXAMPLE].project()), link_of(trained(DEFAULT_EXAMPLE))}


def show_in_address(project: Project, *, is_lesson: bool) -> None:
    query = query_of(project)
    if is_lesson and query and _as_text(query) in _usual_links():
        query = {}
    if _as_text(query) != in_address() or query.keys() != set(st.query_params) - {LESSON}:
        lesson = {LESSON: st.query_params[LESSON]} if LESSON in st.query_params else {}
        st.query_params.from_dict(lesson | query)


def read_address() -> tuple[Project, Recipe | None]:
    """Return the address's project, and the recipe of its model. Raises `DataError`."""
    try:
        project = _read_project()
        return project, _read_recipe(project) if "algorithm" in st.query_params else None
    except DataError:
        raise
    except (KeyError, ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise DataError("It is incomplete, or was changed.") from error


def _read_project() -> Project:
    query = st.query_params
    example = EXAMPLES[query["example"]]
    orders = msgspec.json.decode(query.get("orders", "{}"), type=dict[str, list[Any]])
    kinds = msgspec.json.decode(query.get("kinds", "{}"), type=dict[str, str])
    steps = msgspec.json.decode(query.get("prepare", "[]"), type=tuple[PrepareStep, ...])
    loaded = load(example.source(), {"orders": orders, "kinds": kinds, "steps": steps})
    problem = plain_problem(loaded, query.get("target", example.target))
    problem = replace(problem, **{role: query.get(role) for role in ROLES})
    problem = replace(
        with_features(loaded, problem, loaded.columns.keys() - query.get_all("without")),
        counts=query["counts"] == "1" if "counts" in query else None,
        positive=query.get("positive"),
        copies_together="copies" in query,
        copies_share_time=query.get("copies") == "first",
        divides_counts="divide" in query,
        task=Task(query.get("task", problem.task)),
        test_share=TEST_PERCENT.checked(TEST_PERCENT.parsed(query.get("test", "25"))) / 100,
        seed=SEED.checked(SEED.parsed(query.get("seed", "0"))),
    )
    goal = msgspec.json.decode(query.get("goal", "{}"), type=Goal)
    names = msgspec.json.decode(query.get("names", "[]"), type=LeafNames)
    return (
        Project.start(loaded, problem)
        .with_goal(**asdict(goal))
        .with_analysis(leaf_names=tuple(names))
    )


def _read_recipe(project: Project) -> Recipe:
    query = st.query_params
    settings = msgspec.json.decode(query.get("settings", "{}"), type=dict[str, Any])
    steps = msgspec.json.decode(query.get("steps", "[]"), type=tuple[Step, ...])
    seed = settings.pop("random_state", project.problem.seed)
    decision = msgspec.json.decode(query.get("decision", "null"), type=Decision | None)
    algorithm, task = query["algorithm"], project.problem.task
    recipe = Recipe(algorithm, task, completed(algorithm, task, settings), steps, seed, decision)
    costs, n_classes = recipe.setting("costs"), project.experiment.train.n_classes
    if costs and len(costs) != n_classes:
        raise DataError(f"Costs must have a row and a column for each of the {n_classes} classes.")
    return recipe
