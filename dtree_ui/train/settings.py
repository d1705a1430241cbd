"""Ask for the algorithm, its settings, and how the rows are divided."""

from functools import partial

import streamlit as st
from msgspec.structs import replace

from dtree_core import DataError
from dtree_core.model_selection.experiment import Experiment, Problem
from dtree_core.project.changing import change_problem
from dtree_core.project.project import Project
from dtree_core.recipes.catalogue import ALGORITHMS, algorithms_for
from dtree_core.recipes.purposes import starting_recipe
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.settings import SEED, TEST_PERCENT
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.train.form import Form
from dtree_ui.widgets.discarding import unless_edited
from dtree_ui.widgets.inputs import bound


def ask_training(experiment: Experiment) -> None:
    with st.expander("Algorithm and settings", key="train_settings"):
        _ask_settings(experiment)


def _ask_settings(experiment: Experiment) -> None:
    project = state.project()
    current = project.result.recipe if project.result else None
    with st.container(horizontal=True, vertical_alignment="center"):
        algorithm = ALGORITHMS[_ask_algorithm((current or starting_recipe(experiment)).algorithm)]
        applies = experiment.task in algorithm.estimators
        pressed = st.button("Train", type="primary", disabled=not applies, width=90)
        st.caption(algorithm.advice if applies else "", width="stretch")
    if not applies:
        able = ", ".join(each.name for each in algorithms_for(experiment.task))
        st.info(f"{algorithm.refusal} For this target, choose one of {able}.")
        return

    start, names = project.last_recipe(algorithm.name), experiment.train.schema.class_names
    form = Form(algorithm.name, start.all_settings, names)
    form.ask(algorithm.settings(experiment.task))
    form.ask_directions(algorithm.settings(experiment.task), experiment.train.schema)
    division = _ask_division(experiment)
    try:
        problem = replace(
            experiment.problem,
            test_share=TEST_PERCENT.checked(division.values["test"]) / 100,
            seed=SEED.checked(division.values["seed"]),
        )
        recipe = Recipe(algorithm.name, experiment.task, form.values, seed=problem.seed)
    except DataError as error:
        st.error(md(str(error)))
        return
    is_same = current and current.with_settings() == replace(recipe, seed=current.seed)
    if pressed and is_same and problem != experiment.problem:
        state.request_model(partial(_train, problem, None))  # Its prunings and edits carry over.
        st.rerun()
    elif pressed:
        unless_edited(partial(state.request_model, partial(_train, problem, recipe)))
    elif current and current.algorithm != algorithm.name:
        st.caption(
            f"Press Train to fit {algorithm.name}. The results below are still "
            f"{current.algorithm}'s."
        )
    elif current and (not is_same or problem != experiment.problem):
        st.caption("Press Train to use the changed settings. The results below are without them.")


def _ask_algorithm(trained: str) -> str:
    form = Form("algorithm", {"name": trained}, [])
    keep = partial(state.workspace().typed["algorithm"].__setitem__, "name")
    st.selectbox(
        "Algorithm",
        list(ALGORITHMS),
        width=190,
        label_visibility="collapsed",
        **bound("algorithm", form.values["name"], keep),
    )
    return form.values["name"]


def _ask_division(experiment: Experiment) -> Form:
    problem = experiment.problem
    form = Form("division", {"test": round(100 * problem.test_share), "seed": problem.seed}, [])
    form.ask({"test": TEST_PERCENT}, disabled=experiment.is_tiny)
    form.ask({"seed": SEED})
    return form


def _train(problem: Problem, recipe: Recipe | None, project: Project) -> Project:
    return change_problem(project, project.loaded, problem, recipe)
